//! Splitting: a function keeps its short common paths, and the rest moves to a function of its own.
//! ```text
//! before: fn f(x) { if ready(x) { return x.a }; much work }
//! after:  fn f(x) { if ready(x) { return x.a }; return f.rest(x) }
//! ```
//! The head needs no frame, and is small enough to inline. It keeps the name and the address. The rest is a clone that
//! either starts over, if the head has done nothing yet, or resumes where the head left off. The call to it is a tail
//! call with all arguments in registers, so the stack is no deeper than it was.
//!
//! A variadic function cannot pass its arguments on. There each hot site gets a head that calls the whole original.

mod head;
mod odds;
mod rest;

use crate::analysis::call_graph::{self, Cycles};
use crate::analysis::copying::{may_clone, may_forward, may_jump_on};
use crate::context::{Bargain, Context};
use crate::cost;
use head::Head;
use inlay_llvm::{Function, FunctionId, Module};
use inlay_report::{Reason, Rewrite};
use odds::Odds;
pub use rest::drop_promises;

const HEAD: &str = "inlay-head";
const REST: &str = "inlay-rest";

/// A function with less to move is better inlined whole.
const SMALLEST_REST: u32 = 24;

/// A head that cannot be inlined saves little, so it must finish this share of calls.
const USUAL: f64 = 0.8;

pub fn is_head(function: Function) -> bool {
    function.property(HEAD).is_some()
}

pub fn is_rest(function: Function) -> bool {
    function.property(REST).is_some()
}

pub fn run(module: &mut Module, cx: &mut Context) {
    let mut plans: Vec<_> =
        module.get(&cx.functions(module)).into_iter().filter_map(|it| find(module, cx, it)).collect();
    plans.sort_by(|a, b| b.2.gain_per_size().total_cmp(&a.2.gain_per_size()));
    let cycles = Cycles::of(module);
    for (id, head, bargain) in plans {
        let function = module.get(&id);
        let site = cx.function_site(function);
        match prove_legal(function, &cycles).and_then(|()| cx.weigh(bargain)) {
            Ok(_) if function.signature().is_variadic() => split_at_sites(module, cx, &id, &head),
            Ok(bargain) => {
                let rewrite = Rewrite::Split { kept: head.size, moved: head.moved };
                let odds = cx.hotness.is_measured().then(|| Odds::of(module.analyze(function), &head));
                let rest = module.edit(|edit| {
                    let (function, rest) = (edit.get(&id), rest::move_out(edit, edit.get(&id), &head));
                    edit.set_property(function, HEAD, "");
                    edit.set_property(rest, REST, "");
                    odds.inspect(|odds| odds.apply(edit, rest));
                    rest.id()
                });
                [&id, &rest].into_iter().for_each(|function| module.remove_unreachable_blocks(function));
                cx.move_calls(module, &id, &rest, site.count * (1.0 - head.probability));
                cx.done(&id, site, bargain, rewrite);
            }
            Err(reason) => cx.missed(site, bargain.gain, reason),
        }
    }
}

fn find<'m>(module: &'m Module, cx: &Context, function: Function<'m>) -> Option<(FunctionId, Head, Bargain)> {
    let entries = cx.hotness.entries(function);
    if !cx.is_warm(entries) || ["alwaysinline", "cold"].iter().any(|attribute| function.has(attribute)) {
        return None;
    }
    let head = Head::find(module.analyze(function))?;
    let stays_a_call = (function.has("noinline") && head.probability > USUAL) || call_graph::calls_itself(function);
    if (head.moved < SMALLEST_REST || function.has("noinline")) && !stays_a_call && !cx.settings.stress {
        return None;
    }
    // LLVM often moves the saves off a lone early exit by itself.
    let saves = cost::register_saves(function) * if head.blocks.len() > 2 { 0.8 } else { 0.4 };
    let calls = function
        .callers()
        .first()
        .filter(|_| !function.has("noinline"))
        .map_or(0.0, |&call| cost::call_overhead(call) * 0.5);
    let gain = entries * (head.probability * (saves + calls) - (1.0 - head.probability) * head.detour);
    let bargain = Bargain { added: head.copied + 4, gain };
    Some((function.id(), head, bargain))
}

fn prove_legal(function: Function, cycles: &Cycles) -> Result<(), Reason> {
    // Where the call to the rest cannot be a jump, each step of a recursion would have one more frame.
    let deepens_stack = cycles.size_around(function) > 1 && !may_jump_on(function);
    if may_clone(function) && may_forward(function) && !deepens_stack { Ok(()) } else { Err(Reason::CannotCopy) }
}

fn split_at_sites(module: &mut Module, cx: &mut Context, id: &FunctionId, head: &Head) {
    let function = module.get(id);
    if function.is_interposable() {
        return;
    }
    let mut sites = Vec::new();
    for call in
        function.callers().into_iter().filter(|call| call.function() != function && cx.may_edit(call.function()))
    {
        let is_plain = !call.has("noinline")
            && !call.has_bundles()
            && !call.is_must_tail()
            && !(0..call.arguments().len()).any(|index| call.argument_has(index, "byval"))
            && call.function().property("target-features") == function.property("target-features");
        let site = cx.site(module.analyze(call.function()), call.inst()).filter(|_| is_plain);
        sites.extend(site.map(|site| (call.inst().id(), call.function().id(), site, cost::call_overhead(call))));
    }
    for (call, caller, site, overhead) in sites {
        let bargain = Bargain { added: head.size, gain: site.count * head.probability * (overhead + 12.0) };
        if module.find(&call).is_none() || cx.weigh(bargain).is_err() {
            continue;
        }
        let (copy, call) = module.edit(|edit| {
            let (copy, call) = rest::head_for_site(edit, edit.get(&call).as_call().expect("a call"), head);
            (copy.id(), call.inst().id())
        });
        module.remove_unreachable_blocks(&copy);
        super::tidy::folds(module, &copy);
        let fits = module.inline_obstacle(module.get(&call).as_call().expect("a call")).is_none();
        if fits && module.inline(&call) {
            module.delete_function(&copy);
        }
        let rewrite = Rewrite::Split { kept: head.size, moved: head.moved };
        cx.done(&caller, site, bargain, rewrite);
    }
}
