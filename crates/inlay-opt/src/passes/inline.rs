//! Inlining by benefit: over the whole program, the calls that save most for each instruction they add go first.
//!
//! LLVM has inlined what is small wherever it stands. This takes larger callees, and the heads that `split` left, but
//! only at the sites that matter. Each round also sees the calls that the one before brought in.

pub mod features;

use super::{split, tidy};
use crate::analysis::assumption::Assumption;
use crate::analysis::call_graph::{self, Cycles};
use crate::analysis::copying;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::site::{Site, symbol};
use inlay_llvm::{Call, Function, FunctionId, InstId, Module};
use inlay_report::{Reason, Rewrite};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const ROUNDS: usize = 3;

/// Beyond this size the call is a small part of the callee's time, and its body crowds the caller's registers.
const LARGEST_CALLEE: u32 = 300;

/// What inlining may add to a frame. That of a recursive function may grow by a tenth.
const FRAME_GROWTH: u64 = 192;

/// The property that says how much it has added.
const GROWTH: &str = "inlay-frame-growth";

/// The return address and the saved registers.
const LEAST_FRAME: u64 = 56;

/// A head this small is no larger than a call to it.
const TINY_HEAD: u32 = 8;

pub fn run(module: &mut Module, cx: &mut Context) {
    let mut limits = Limits::new(module);
    for _ in 0..ROUNDS {
        let mut sites = find(module, cx, &limits);
        sites.sort_by(|a, b| b.2.total_cmp(&a.2));
        for (id, site, _) in sites {
            let Some(call) = module.find(&id).and_then(|inst| inst.as_call()) else { continue };
            // Earlier sites have used up budget, and may have made this callee larger.
            let Ok(bargain) = limits.decide(module, cx, call, site.count) else { continue };
            let callee = call.callee().expect("a direct call");
            let (caller, frame, callee) = (call.function().id(), limits.measure(callee).frame, symbol(callee));
            if module.inline(&id) {
                limits.measures.get_mut().remove(&caller);
                let growth = frame_growth(module.get(&caller)) + frame;
                module.edit(|edit| edit.set_property(edit.get(&caller), GROWTH, &growth.to_string()));
                cx.done(&caller, site, bargain, Rewrite::Inlined { callee });
            }
        }
        let changed = cx.take_changed();
        if changed.is_empty() {
            break;
        }
        for function in &changed {
            tidy::folds(module, function);
            limits.measures.get_mut().remove(function);
        }
    }
}

pub fn frame_growth(function: Function) -> u64 {
    function.property(GROWTH).and_then(|bytes| bytes.parse().ok()).unwrap_or(0)
}

/// The warm calls that pay as things stand, with their gain for each instruction added.
fn find(module: &Module, cx: &Context, limits: &Limits) -> Vec<(InstId, Site, f64)> {
    let mut sites = Vec::new();
    for function in module.get(&cx.functions(module)) {
        let analysis = module.analyze(function);
        for call in function.calls().filter(|call| call.callee().is_some_and(|callee| callee.has_body())) {
            let count = cx.count(analysis, call.block());
            let bargain = cx.is_warm(count).then(|| limits.decide(module, cx, call, count).ok()).flatten();
            let site = bargain.and_then(|_| cx.site(analysis, call.inst()));
            sites.extend(site.zip(bargain).map(|(site, bargain)| (call.inst().id(), site, bargain.gain_per_size())));
        }
    }
    sites
}

/// LLVM's inliner runs again after Inlay. It would copy each small head to its cold sites too, and would put a
/// function that the rewrites left with one caller into that caller, whatever its frame.
pub fn hold_back_llvm(module: &mut Module) {
    let (limits, mut calls) = (Limits::new(module), Vec::new());
    for function in module.definitions() {
        let callers = function.callers();
        let overfills =
            |call: &Call| function.is_local() && cost::frame_size(function) > limits.room_in_frame(call.function());
        if (split::is_head(function) && cost::function_size(function) > TINY_HEAD)
            || matches!(&callers[..], [call] if overfills(call))
        {
            calls.extend(callers.into_iter().filter(|call| !call.has("alwaysinline")).map(|call| call.inst().id()));
        }
    }
    module.edit(|edit| {
        edit.get(&calls)
            .into_iter()
            .filter_map(|inst| inst.as_call())
            .for_each(|call| edit.add_call_attribute(call, "noinline"));
    });
}

pub struct Limits {
    cycles: Cycles,
    /// A function may have thousands of callers, so it is read once for all of them.
    measures: RefCell<FxHashMap<FunctionId, Measures>>,
}

#[derive(Clone, Copy)]
pub struct Measures {
    size: u32,
    frame: u64,
    pub register_saves: f64,
    calls_itself: bool,
    may_clone: bool,
    has_fixed_frame: bool,
}

impl Measures {
    fn of(function: Function) -> Self {
        Self {
            size: cost::function_size(function),
            frame: cost::frame_size(function),
            register_saves: cost::register_saves(function),
            calls_itself: call_graph::calls_itself(function),
            may_clone: copying::may_clone(function),
            has_fixed_frame: copying::has_fixed_frame(function),
        }
    }

    /// Whether it could come within the limit, if constant arguments fold most of it.
    fn is_candidate(self) -> bool {
        self.size <= LARGEST_CALLEE * 4
    }
}

impl Limits {
    pub fn new(module: &Module) -> Self {
        Self { cycles: Cycles::of(module), measures: RefCell::default() }
    }

    pub fn measure(&self, function: Function) -> Measures {
        *self.measures.borrow_mut().entry(function.id()).or_insert_with(|| Measures::of(function))
    }

    /// For a direct call of a function with a body, which runs `count` times.
    pub fn decide(&self, module: &Module, cx: &Context, call: Call, count: f64) -> Result<Bargain, Reason> {
        let (caller, function) = (call.function(), call.callee().expect("a direct call"));
        let (callee, measures) = (|| symbol(function), self.measure(function));
        let Measures { size, frame: bytes, register_saves, .. } = measures;
        prove_legal(module, call, measures)?;
        let too_large = |cost, budget| Reason::TooLarge { callee: callee(), cost, budget };
        let per_call = cost::call_overhead(call) + register_saves * 0.7;
        if !measures.is_candidate() {
            return Err(too_large(size, cx.allowance(per_call * count).min(LARGEST_CALLEE)));
        }

        let added = inlined_size(call, size);
        // Much of what folds would not have run anyway.
        let folded = f64::from(size.saturating_sub(added + cost::size(call.inst())).min(40)) * 0.25;
        let bargain = Bargain { added, gain: count * (per_call + folded) };
        let budget = cx.allowance(bargain.gain).min(LARGEST_CALLEE);
        if added > budget {
            return Err(too_large(added, budget));
        }
        let budget = self.room_in_frame(caller);
        if bytes > budget { Err(Reason::FrameTooLarge { callee: callee(), bytes, budget }) } else { Ok(bargain) }
    }

    fn room_in_frame(&self, caller: Function) -> u64 {
        let used = frame_growth(caller);
        let tenth = || (cost::frame_size(caller).saturating_sub(used) + LEAST_FRAME) / 10;
        if self.cycles.contains(caller) { tenth() } else { FRAME_GROWTH }.saturating_sub(used)
    }
}

/// What is left of the callee once this call's constant arguments have folded, less the call itself.
fn inlined_size(call: Call, size: u32) -> u32 {
    let callee = call.callee().expect("a direct call");
    let facts: Vec<_> =
        callee.parameters().zip(call.arguments()).filter(|(_, argument)| argument.is_constant()).collect();
    let folded = || Assumption::new(&callee.entry().reverse_postorder(|_| true), facts.iter().copied()).size();
    if facts.is_empty() { size } else { folded() }.saturating_sub(cost::size(call.inst()))
}

/// For a callee that is too large anyway, it gives only the reasons that a user could act on.
fn prove_legal(module: &Module, call: Call, measures: Measures) -> Result<(), Reason> {
    let function = call.callee().expect("a direct call");
    let (callee, is_candidate) = (|| symbol(function), measures.is_candidate());
    Err(if function.is_interposable() {
        Reason::Interposable { callee: callee() }
    } else if split::is_rest(function) {
        Reason::SlowPath { callee: callee() }
    } else if function == call.function() || (is_candidate && measures.calls_itself) {
        Reason::Recursive { callee: callee() }
    } else if function.signature().is_variadic() {
        Reason::Variadic { callee: callee() }
    } else if ["noinline", "optnone", "cold"].iter().any(|attribute| call.has(attribute)) {
        Reason::Noinline { callee: callee() }
    } else if !is_candidate {
        return Ok(());
    } else if let Some(obstacle) = module.inline_obstacle(call) {
        Reason::CannotInline { callee: callee(), obstacle }
    } else if !measures.may_clone || call.is_must_tail() {
        Reason::CannotInline { callee: callee(), obstacle: "it must not be copied".into() }
    } else if !measures.has_fixed_frame {
        Reason::CannotInline { callee: callee(), obstacle: "its frame has no fixed size".into() }
    } else {
        return Ok(());
    })
}
