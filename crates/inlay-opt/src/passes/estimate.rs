//! Gives each branch that has no weights the odds that its cues suggest.
//!
//! Inlay's estimate of hotness reads them back, and so do LLVM's inliner, register allocator and block layout. They
//! only decide what pays, never what the program does.

use crate::analysis::odds::{self, Odds};
use crate::context::Context;
use crate::rewrite::weights;
use inlay_llvm::Module;

/// LLVM has proof that a way this unlikely fails, or the source has said so.
const ALREADY_RARE: f64 = 0.002;

pub fn run(module: &mut Module, cx: &mut Context) {
    if module.definitions().any(|function| function.entry_count().is_some()) {
        return;
    }
    let odds = Odds::new(module);
    let (mut branches, mut failing) = (Vec::new(), Vec::new());
    for function in module.definitions().filter(|&function| cx.may_edit(function)) {
        let analysis = module.analyze(function);
        for (branch, ways) in odds.cues(analysis).into_iter().filter(|(branch, _)| !branch.has_weights()) {
            let known = (0..ways.len()).map(|way| analysis.edge_probability(branch.block(), way));
            if ways.len() > 2 || (ways.len() == 2 && known.fold(1.0, f64::min) > ALREADY_RARE) {
                branches.push((branch.id(), weights(&odds::probabilities(&ways))));
            }
        }
        // A function that loops may do all the program's work before it exits.
        let is_plain = function.is_local() && !function.has("hot") && analysis.loops().is_empty();
        failing.extend((is_plain && odds.surely_fails(function) && !function.has("noreturn")).then(|| function.id()));
    }
    module.edit(|edit| {
        branches.iter().for_each(|(branch, weights)| edit.set_weights(edit.get(branch), weights));
        edit.get(&failing).into_iter().for_each(|function| edit.add_attribute(function, "cold"));
    });
}
