//! How often each call runs.
//!
//! A profile's odds drift as LLVM threads jumps through inlined code, and in a loop the error multiplies. A function's
//! entry count stays exact as long as the function is inlined nowhere. Its calls are scaled to add up to that count,
//! and where it has only one, that also corrects the calls which follow it.

use crate::context::Context;
use inlay_llvm::{Block, Call, Function, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use std::iter::successors;

/// A call with a smaller share of its callee's entries does not count as a second one.
const NEGLIGIBLE: f64 = 0.005;

pub struct Counts<'m> {
    module: &'m Module,
    by_block: FxHashMap<Block<'m>, f64>,
    by_callee: FxHashMap<Function<'m>, f64>,
}

impl<'m> Counts<'m> {
    pub fn new(module: &'m Module, cx: &Context) -> Self {
        let mut counts = Self { module, by_block: FxHashMap::default(), by_callee: FxHashMap::default() };
        let exact = if cx.hotness.is_measured() { exactly_counted(module, cx) } else { Vec::new() };
        let sites = |counts: &Self, callee: Function<'m>| -> (Vec<_>, f64) {
            let sites: Vec<_> = callee.callers().into_iter().map(|call| (call, counts.of(cx, call))).collect();
            let sum = sites.iter().map(|(_, count)| count).sum();
            (sites, sum)
        };
        let only_call = |&callee: &Function<'m>| {
            let (mut sites, sum) = sites(&counts, callee);
            sites.retain(|&(_, count)| count > sum * NEGLIGIBLE);
            (sites.len() == 1).then(|| (sites[0].0.block(), cx.hotness.entries(callee) / sum))
        };
        counts.by_block = exact.iter().filter_map(only_call).collect();
        let factors = exact.iter().map(|&callee| (callee, cx.hotness.entries(callee) / sites(&counts, callee).1));
        counts.by_callee = factors.filter(|(_, factor)| factor.is_finite()).collect();
        counts
    }

    pub fn of(&self, cx: &Context, call: Call<'m>) -> f64 {
        let (analysis, block) = (self.module.analyze(call.function()), call.block());
        let count = cx.count(analysis, block);
        if self.by_block.is_empty() && self.by_callee.is_empty() {
            return count;
        }
        let ahead = successors(Some(block), |&block| analysis.immediate_dominator(block));
        let mut around = ahead.filter(|&it| analysis.loop_of(it).is_none_or(|of| of.contains(block)));
        let by_block = around.find_map(|it| self.by_block.get(&it));
        count * by_block.unwrap_or(&1.0) * call.callee().and_then(|it| self.by_callee.get(&it)).unwrap_or(&1.0)
    }
}

/// The functions that ran, that only the program's direct calls reach, and that no other function has a copy of.
fn exactly_counted<'m>(module: &'m Module, cx: &Context) -> Vec<Function<'m>> {
    let name = |function: Function| function.location().map(|location| location.position().function);
    let mut inlined = FxHashSet::default();
    for holder in module.definitions() {
        let frames = holder.insts().flat_map(|inst| successors(inst.location(), |frame| frame.inlined_at()));
        let calls: FxHashMap<_, _> = frames.filter_map(|frame| Some((frame.inlined_at()?, frame))).collect();
        let own = name(holder);
        inlined
            .extend(calls.into_values().map(|frame| frame.position().function).filter(|it| Some(it) != own.as_ref()));
    }
    let is_exact = |&function: &Function| {
        cx.hotness.entries(function) > 0.0
            && function.has_only_known_callers()
            && name(function).is_some_and(|name| !inlined.contains(&name))
    };
    module.definitions().filter(is_exact).collect()
}
