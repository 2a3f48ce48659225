//! Indirect and virtual calls with few likely targets: test the pointer, and call directly.
//! ```text
//! before: p(x)
//! after:  if p == f { f(x) } else if p == g { g(x) } else { p(x) }
//! ```
//! The targets are only guesses. Any other, such as a class that `dlopen` brought in, takes the original call. Where a
//! loop cannot change the pointer, the tests go ahead of it and each target gets a copy of the loop.

mod runs;

use super::unswitch;
use crate::analysis::copying::may_be_wide_jump;
use crate::analysis::loops::Body;
use crate::analysis::targets::{self, Guesses};
use crate::context::{Bargain, Context};
use crate::cost;
use crate::rewrite::weights;
use crate::site::{Site, symbol};
use inlay_llvm::{Call, Function, FunctionId, InstId, Module};
use inlay_report::Rewrite;

const MOST_TARGETS: usize = 4;
const MOST_TARGETS_AHEAD: usize = 8;

/// The largest target that is expected to be inlined, and the largest loop that is copied for each target.
const SMALL_TARGET: u32 = 60;
const SMALL_LOOP: u32 = 80;

/// How likely it is that the guesses miss.
const UNKNOWN: f64 = 0.01;

pub fn run(module: &mut Module, cx: &mut Context) {
    for (call, targets, site) in find(module, cx) {
        let Some(found) = module.find(&call).and_then(|inst| inst.as_call()).filter(|call| call.is_indirect()) else {
            continue;
        };
        let (caller, functions) = (found.function().id(), module.get(&targets));
        let rewrite = Rewrite::Devirtualized { targets: functions.iter().map(|&target| symbol(target)).collect() };
        if let Some(plan) =
            plan_ahead(module, found, &functions, &site).filter(|plan| unswitch::decide(cx, plan).is_ok())
        {
            unswitch::apply(module, &plan);
            cx.done(&caller, site, plan.bargain, rewrite);
        } else if let Some(bargain) = plan_in_place(cx, found, &functions, &site) {
            let is_complete =
                targets::all_of(module, found).is_some_and(|all| all.iter().all(|it| functions.contains(it)));
            let batching = runs::decide(module, cx, found, &functions, &site);
            let tests = test_in_place(module, &call, &targets, is_complete);
            cx.done(&caller, site.clone(), bargain, rewrite);
            if let Some(bargain) = batching {
                runs::apply(module, &tests);
                cx.done(&caller, site, bargain, Rewrite::Batched { targets: tests.len() as u32 });
            }
        }
    }
}

/// Hottest first.
fn find(module: &Module, cx: &Context) -> Vec<(InstId, Vec<FunctionId>, Site)> {
    let (guesses, mut found) = (Guesses::new(module), Vec::new());
    for function in module.get(&cx.functions(module)) {
        let is_plain = |call: Call| !call.has_bundles() && !call.is_must_tail() && !may_be_wide_jump(call);
        for call in function.calls().filter(|&call| call.is_indirect() && is_plain(call)) {
            let Some(site) = cx.site(module.analyze(function), call.inst()) else { continue };
            let mut targets = guesses.of(call);
            // A weak declaration may be null, and a target that never returns is no common one.
            targets
                .retain(|&it| call.could_call(it) && !it.is_interposable() && !it.has("noreturn") && !it.has("cold"));
            // A library need not let code that is not position-independent take the address of a function.
            targets.retain(|it| it.has_body() || !it.is_dso_local());
            let least = if cx.hotness.is_measured() { site.count * UNKNOWN } else { f64::MIN_POSITIVE };
            targets.retain(|&target| cx.hotness.entries(target) >= least || !target.has_body());
            // A layer that passes its call on is seldom wrapped round its own kind. As a recursion it would not be inlined.
            if targets.len() > 1 && function.calls().filter(|it| it.is_indirect()).count() == 1 {
                targets.retain(|&target| target != function);
            }
            targets.sort_by(|&a, &b| cx.hotness.entries(b).total_cmp(&cx.hotness.entries(a)));
            if (1..=MOST_TARGETS_AHEAD).contains(&targets.len()) {
                found.push((call.inst().id(), targets.into_iter().map(Function::id).collect(), site));
            }
        }
    }
    found.sort_by(|a, b| b.2.count.total_cmp(&a.2.count));
    found
}

/// What a direct call saves, on average over the targets. A predicted indirect call costs little more than a direct
/// one, so the gain is in what can then be inlined.
fn saving(call: Call, targets: &[Function]) -> f64 {
    let of = |&target: &Function| match target.has_body()
        && !target.has("noinline")
        && cost::function_size(target) <= SMALL_TARGET
    {
        true => cost::call_overhead(call) + cost::register_saves(target) + 3.0,
        false => 3.0,
    };
    targets.iter().map(of).sum::<f64>() / targets.len() as f64
}

fn plan_ahead<'m>(module: &'m Module, call: Call<'m>, targets: &[Function<'m>], site: &Site) -> Option<unswitch::Plan> {
    let analysis = module.analyze(call.function());
    let body = Body::new(analysis, analysis.loop_of(call.block())?);
    if body.size() > SMALL_LOOP || !body.is_invariant(call.target()) || saving(call, targets) < 5.0 {
        return None;
    }
    let outer = unswitch::widest(&body, call.target());
    let probability = (1.0 - UNKNOWN) / targets.len() as f64;
    Some(unswitch::Plan {
        site: site.clone(),
        blocks: outer.blocks.iter().map(|block| block.id()).collect(),
        subject: call.target().id(),
        cases: targets.iter().map(|target| (target.value().id(), probability)).collect(),
        bargain: Bargain { added: (outer.size() + 2) * targets.len() as u32, gain: site.count * saving(call, targets) },
        may_copy: outer.may_copy(),
    })
}

fn plan_in_place(cx: &Context, call: Call, targets: &[Function], site: &Site) -> Option<Bargain> {
    // With a profile LLVM knows each site's targets, and tests them itself.
    if targets.len() > MOST_TARGETS || (cx.hotness.is_measured() && targets.len() > 1) {
        return None;
    }
    let tests = (targets.len() + 1) as f64 * 1.25;
    let added = (cost::size(call.inst()) + 3) * targets.len() as u32;
    cx.weigh(Bargain { added, gain: site.count * (saving(call, targets) - tests) }).ok()
}

/// Gives the branches to the direct calls. If the targets are complete, the original call is left unreachable.
fn test_in_place(module: &mut Module, call: &InstId, targets: &Vec<FunctionId>, is_complete: bool) -> Vec<InstId> {
    module.edit(|edit| {
        let call = edit.get(call).as_call().expect("a call");
        let each = (1.0 - UNKNOWN) / targets.len() as f64;
        let mut tests = Vec::new();
        for (index, target) in edit.get(targets).into_iter().enumerate() {
            let test = edit.guess_target(call, target).block().only_predecessor().expect("the test").terminator();
            edit.set_weights(test, &weights(&[each, 1.0 - each * (index + 1) as f64]));
            tests.push(test.id());
        }
        if is_complete {
            // A store through poison is how LLVM marks a place as unreachable without changing the edges.
            edit.before(call.inst()).store(edit.boolean(true), edit.pointer_type().poison());
        }
        tests
    })
}
