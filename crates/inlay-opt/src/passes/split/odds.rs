//! A profile's odds in the rest of a function. Only the calls that leave the head get there, so the odds of the whole
//! function would have its fast path taken a second time.

use super::head::Head;
use crate::analysis::loops::edge_frequency;
use crate::rewrite::weights;
use inlay_llvm::{Analysis, Block, Editor, Function};
use rustc_hash::FxHashMap;

/// Enough for the proportions in a head's small loops.
const SWEEPS: usize = 16;

/// For some of the rest's blocks, by position: how often each successor is taken, in any unit.
pub struct Odds(Vec<(usize, Vec<f64>)>);

impl Odds {
    /// Before the split.
    pub fn of<'m>(analysis: Analysis<'m>, head: &Head) -> Self {
        let (blocks, exits): (Vec<Block<'m>>, Vec<Block<'m>>) =
            (analysis.module.get(&head.blocks), analysis.module.get(&head.exits));
        if !head.restarts {
            let sources = |exit: Block<'m>| blocks.iter().filter(move |from| from.successors().any(|to| to == exit));
            let flow = |&exit: &Block<'m>| sources(exit).map(|&from| edge_frequency(analysis, from, exit)).sum();
            return Self(vec![(0, exits.iter().map(flow).collect())]);
        }
        let mut chance_to_leave: FxHashMap<_, _> = exits.iter().map(|&exit| (exit, 1.0)).collect();
        let ways = |chances: &FxHashMap<Block<'m>, f64>, block: Block<'m>| -> Vec<f64> {
            let way = |(way, to)| analysis.edge_probability(block, way) * chances.get(&to).unwrap_or(&0.0);
            block.successors().enumerate().map(way).collect()
        };
        for &block in (0..SWEEPS).flat_map(|_| blocks.iter().rev()) {
            chance_to_leave.insert(block, ways(&chance_to_leave, block).iter().sum());
        }
        // A block that the slow path comes back to keeps its odds.
        let shared: Vec<_> = exits.iter().flat_map(|exit| exit.reverse_postorder(|_| true)).collect();
        let own = analysis.function.blocks().enumerate().filter(|(_, it)| blocks.contains(it) && !shared.contains(it));
        Self(own.map(|(position, block)| (position, ways(&chance_to_leave, block))).collect())
    }

    /// Before the rest loses its unreachable blocks.
    pub fn apply<'e>(&self, edit: &Editor<'e>, rest: Function<'e>) {
        let blocks: Vec<_> = rest.blocks().collect();
        for (position, ways) in &self.0 {
            let total: f64 = ways.iter().sum();
            if ways.len() > 1 && total > 0.0 {
                let shares: Vec<_> = ways.iter().map(|way| way / total).collect();
                edit.set_weights(blocks[*position].terminator(), &weights(&shares));
            }
        }
    }
}
