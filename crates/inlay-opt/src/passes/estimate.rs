//! Gives each branch that has no weights the odds that its cues suggest.
//!
//! Inlay's estimate of hotness reads them back, and so do LLVM's inliner, register allocator and block layout. They
//! only decide what pays, never what the program does.

use crate::analysis::loops;
use crate::analysis::odds::{Odds, Weights};
use crate::context::Context;
use crate::rewrite::weights;
use inlay_llvm::{InstId, Module};

/// LLVM has proof that a way this unlikely fails, or the source has said so.
const ALREADY_RARE: f64 = 0.002;

/// Where the rarer way is more likely than this, the odds serve LLVM no better than its own.
const UNSURE: f64 = 0.1;

/// Rarer than `__builtin_expect` makes a way.
const IMPOSSIBLE: f64 = 1e-6;

pub fn run(module: &mut Module, cx: &mut Context) {
    if module.definitions().all(|function| function.entry_count().is_none()) {
        weigh(module, cx, &Weights::built_in());
    }
}

/// Gives the branches that it weighed, with the cues of their ways.
pub fn weigh(module: &mut Module, cx: &Context, model: &Weights) -> Vec<(InstId, Vec<Vec<String>>)> {
    let odds = Odds::new(module);
    let (mut branches, mut failing) = (Vec::new(), Vec::new());
    for function in module.definitions().filter(|&function| cx.may_edit(function)) {
        let analysis = module.analyze(function);
        for (branch, ways) in odds.cues(analysis).into_iter().filter(|(branch, _)| !branch.has_weights()) {
            let known = (0..ways.len()).map(|way| analysis.edge_probability(branch.block(), way));
            if ways.len() > 2 || (ways.len() == 2 && known.fold(1.0, f64::min) > ALREADY_RARE) {
                branches.push((branch.id(), ways));
            }
        }
        // A function that loops may do all the program's work before it exits.
        let is_plain = function.is_local() && !function.has("hot") && analysis.loops().is_empty();
        failing.extend((is_plain && odds.surely_fails(function) && !function.has("noreturn")).then(|| function.id()));
    }
    module.edit(|edit| {
        for (branch, ways) in &branches {
            edit.set_weights(edit.get(branch), &weights(&model.probabilities(ways)));
        }
        edit.get(&failing).into_iter().for_each(|function| edit.add_attribute(function, "cold"));
    });
    branches
}

/// Leaves LLVM only the odds that are clear. It would also take those of a latch for a measured trip count, and
/// vectorize and unroll for that.
pub fn withdraw_guesses(module: &mut Module, cx: &mut Context) {
    if cx.hotness.is_measured() {
        return;
    }
    let mut guesses = Vec::new();
    for function in module.definitions().filter(|&function| cx.may_edit(function)) {
        let analysis = module.analyze(function);
        for block in function.blocks().filter(|it| it.successors().len() == 2 && it.terminator().has_weights()) {
            let least = analysis.edge_probability(block, 0).min(analysis.edge_probability(block, 1));
            let is_latch = analysis.loop_of(block).is_some_and(|around| {
                around.is_innermost()
                    && block.successors().any(|next| next == around.header())
                    && block.successors().any(|next| !around.contains(next))
            });
            let is_drain = is_latch && analysis.loop_of(block).is_some_and(loops::is_drain);
            // Rotating a loop that seems more often left than repeated makes its way back impossible.
            let is_guess = if is_latch { !(IMPOSSIBLE..=ALREADY_RARE).contains(&least) } else { least > UNSURE };
            if is_guess && !is_drain {
                guesses.push(block.terminator().id());
            }
        }
    }
    module.edit(|edit| edit.get(&guesses).into_iter().for_each(|branch| edit.remove_weights(branch)));
}
