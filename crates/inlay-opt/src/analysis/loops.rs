//! The shape and the cost of a loop.

use super::assumption::Assumption;
use super::copying::{may_copy, may_copy_block};
use crate::cost;
use inlay_llvm::{Analysis, Block, Function, Inst, Loop, Opcode, Value};
use rustc_hash::FxHashMap;

pub fn edge_frequency<'m>(analysis: Analysis<'m>, from: Block<'m>, to: Block<'m>) -> f64 {
    let edges = from.successors().enumerate().filter(|&(_, successor)| successor == to);
    analysis.frequency(from) * edges.map(|(index, _)| analysis.edge_probability(from, index)).sum::<f64>()
}

/// An edge of each cycle, also of those with two entries, which are no loops to LLVM.
pub fn back_edges(function: Function) -> Vec<(Block, Block)> {
    let order = function.entry().reverse_postorder(|_| true);
    let places: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let edges = order.iter().flat_map(|&from| from.successors().map(move |to| (from, to)));
    edges.filter(|(from, to)| places[to] <= places[from]).collect()
}

/// A loop with its blocks listed.
pub struct Body<'m> {
    pub analysis: Analysis<'m>,
    pub of: Loop<'m>,
    /// The header first, and definitions ahead of their uses.
    pub blocks: Vec<Block<'m>>,
}

impl<'m> Body<'m> {
    pub fn new(analysis: Analysis<'m>, of: Loop<'m>) -> Self {
        Self { analysis, of, blocks: of.blocks() }
    }

    pub fn header(&self) -> Block<'m> {
        self.blocks[0]
    }

    pub fn insts(&self) -> impl Iterator<Item = Inst<'m>> {
        self.blocks.iter().flat_map(|block| block.insts())
    }

    pub fn size(&self) -> u32 {
        cost::total_size(self.blocks.iter().copied())
    }

    /// How often the block runs in one iteration.
    pub fn share(&self, block: Block<'m>) -> f64 {
        self.analysis.frequency(block) / self.analysis.frequency(self.header())
    }

    /// The cost of one iteration.
    pub fn time(&self) -> f64 {
        self.blocks.iter().map(|&block| self.share(block) * cost::block_time(block)).sum()
    }

    /// Whether the loop may be copied, and new edges led into it.
    pub fn may_copy(&self) -> bool {
        let header = self.header();
        !header.is_landing_pad()
            && self.blocks.iter().all(|&block| may_copy_block(block))
            && header.predecessors().iter().all(|from| may_copy(from.terminator()))
            // `longjmp` comes back into the middle of the function, with whatever the registers then hold.
            && !self.analysis.function.calls().any(|call| call.has("returns_twice"))
    }

    /// Whether the value is the same throughout the loop, and can be computed ahead of it.
    pub fn is_invariant(&self, value: Value<'m>) -> bool {
        self.is_computed_from(value, &|_| false)
    }

    /// As [`Self::is_invariant`], taking the instructions that `is_given` accepts as invariant.
    pub fn is_computed_from(&self, value: Value<'m>, is_given: &dyn Fn(Inst<'m>) -> bool) -> bool {
        let (mut pending, mut steps) = (vec![value], 0);
        while let Some(value) = pending.pop() {
            let Some(inst) = value.as_inst().filter(|&inst| self.of.defines(value) && !is_given(inst)) else {
                continue;
            };
            steps += 1;
            if steps > 32 || !inst.is_speculatable() || inst.opcode() == Opcode::Phi {
                return false;
            }
            pending.extend(inst.operands());
        }
        true
    }

    /// Whether the vectorizer may take the loop, were it only these of its blocks, and nothing in its way in memory.
    pub fn could_vectorize(&self, blocks: &[Block<'m>]) -> bool {
        let exits = |block: &&Block<'m>| block.successors().any(|next| !self.of.contains(next));
        let is_plain = |inst: Inst<'m>| !cost::is_real_call(inst) && !super::effects::synchronizes(inst);
        blocks.iter().all(|&block| self.analysis.loop_of(block) == Some(self.of))
            && blocks.iter().filter(exits).count() == 1
            && blocks.iter().flat_map(|block| block.insts()).all(is_plain)
    }

    /// What an iteration would save under an assumption about the loop.
    pub fn saving_under(&self, assumption: &Assumption<'m>) -> f64 {
        let scalar: f64 = assumption.vanished().map(|inst| self.share(inst.block()) * cost::time(inst)).sum();
        if !self.could_vectorize(&assumption.live) {
            return scalar;
        }
        // Vector code runs both sides of every branch, if it can be made at all.
        let dead = self.size() - cost::total_size(assumption.live.iter().copied());
        scalar + f64::from(dead) * 0.5
    }
}
