//! Whether a function's loops end, without the language's promise that they do.

use crate::analysis::loops::back_edges;
use inlay_llvm::{Analysis, Block, FunctionId, Loop, Module};

/// Enough for scalar evolution to see counters. None of these passes deletes a loop.
const TIDY: &str = "sroa,instsimplify,simplifycfg,loop-simplify";

pub fn loops_end(module: &mut Module, function: &FunctionId) -> bool {
    if back_edges(module.get(function)).is_empty() {
        return true;
    }
    let copy = module.edit(|edit| {
        let copy = edit.clone_function(edit.get(function), "inlay.termination", &[]);
        edit.doubt_progress(copy);
        copy.id()
    });
    module.run_function_passes(&copy, TIDY);
    let analysis = module.analyze(module.get(&copy));
    // A cycle with two entries is no loop to LLVM.
    let all_end = back_edges(analysis.function).into_iter().all(|(from, to)| analysis.dominates(to, from))
        && analysis.loops().into_iter().all(|it| ends(analysis, it));
    module.delete_function(&copy);
    all_end
}

/// It counts towards a bound, or it reads its way along an object, as along a string.
fn ends<'m>(analysis: Analysis<'m>, of: Loop<'m>) -> bool {
    let evolution = analysis.evolution();
    let advances = |address| {
        let recurrence = evolution.of(address).and_then(|address| address.recurrence()).filter(|it| it.of == of);
        recurrence.and_then(|it| evolution.signed_range(it.step)).is_some_and(|steps| !steps.contains(&0))
    };
    let always_run =
        of.blocks().into_iter().filter(|&it| of.latch().is_some_and(|latch| analysis.dominates(it, latch)));
    let mut addresses = always_run.flat_map(Block::insts).filter_map(|inst| Some(inst.plain_access()?.0));
    evolution.most_backedges(of).is_some() || addresses.any(advances)
}
