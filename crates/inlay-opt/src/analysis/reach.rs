//! Whether something is sure to happen once a loop is entered. That is what allows a load to move ahead of it.

use super::effects;
use super::loops::Body;
use inlay_llvm::{Block, Call, Inst, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A search gives up after so many blocks.
const MOST_BLOCKS: usize = 200;

/// A search along every path from a loop's header. A call that writes, synchronization and a cycle all end it.
pub struct Reach<'a, 'm> {
    pub body: &'a Body<'m>,
    /// Conditions whose outcomes are known.
    pub given: &'a [(Value<'m>, bool)],
    /// What else must not lie on the way.
    pub is_obstacle: &'a dyn Fn(Inst<'m>) -> bool,
    pub is_goal: &'a dyn Fn(Inst<'m>) -> bool,
}

pub fn surely_meets<'m>(body: &Body<'m>, is_goal: &dyn Fn(Inst<'m>) -> bool) -> bool {
    Reach { body, given: &[], is_obstacle: &|_| false, is_goal }.is_sure()
}

impl<'m> Reach<'_, 'm> {
    pub fn is_sure(&self) -> bool {
        self.meets(self.body.header(), &mut FxHashMap::default())
    }

    fn meets(&self, block: Block<'m>, answers: &mut FxHashMap<Block<'m>, bool>) -> bool {
        if let Some(&answer) = answers.get(&block) {
            return answer;
        }
        answers.insert(block, false);
        // Round an outer loop, the same names stand for other values.
        let goes_round = block != self.body.header() && self.body.analysis.dominates(block, self.body.header());
        let answer = !goes_round && answers.len() <= MOST_BLOCKS && self.meets_in_or_after(block, answers);
        answers.insert(block, answer);
        answer
    }

    fn meets_in_or_after(&self, block: Block<'m>, answers: &mut FxHashMap<Block<'m>, bool>) -> bool {
        for inst in block.insts().filter(|inst| !inst.is_terminator() || inst.as_call().is_some()) {
            if (self.is_goal)(inst) {
                return true;
            }
            if !inst.always_continues() || may_remap(inst) || (self.is_obstacle)(inst) {
                return false;
            }
        }
        let condition = block.terminator().condition().filter(|_| block.terminator().opcode() == Opcode::Branch);
        match self.given.iter().find(|&&(given, _)| Some(given) == condition) {
            Some(&(_, outcome)) => self.meets(block.successor(usize::from(!outcome)), answers),
            None => block.successors().len() > 0 && block.successors().all(|next| self.meets(next, answers)),
        }
    }
}

/// Whether memory may appear or disappear here, in this thread or by leave of another.
pub fn may_remap(inst: Inst) -> bool {
    effects::synchronizes(inst) || (inst.as_call().is_some_and(|call| call.intrinsic().is_none()) && inst.may_write())
}

/// A callee that frees nothing may still wait for a thread that does.
pub fn may_free(inst: Inst) -> bool {
    let is_harmless = |call: Call| call.has("nofree") && call.has("nosync") && !effects::synchronizes(inst);
    may_remap(inst) && !inst.as_call().is_some_and(is_harmless)
}

/// The blocks that can run before one of these starts.
pub fn blocks_ahead(blocks: Vec<Block>) -> impl Iterator<Item = Block> {
    let (mut pending, mut seen) =
        (Vec::from_iter(blocks.into_iter().flat_map(Block::predecessors)), FxHashSet::default());
    std::iter::from_fn(move || {
        let block = std::iter::from_fn(|| pending.pop()).find(|&block| seen.insert(block))?;
        pending.extend(block.predecessors());
        Some(block)
    })
}
