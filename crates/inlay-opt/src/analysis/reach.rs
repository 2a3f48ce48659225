//! Whether something is sure to happen once a loop is entered. That is what allows a load to move ahead of it.

use super::effects;
use crate::cost;
use inlay_llvm::{Block, Inst, Value};
use rustc_hash::FxHashMap;

/// A search gives up after so many blocks.
const MOST_BLOCKS: usize = 200;

/// Whether every path from the start of `from` meets an instruction that `is_goal` accepts, with no call, no
/// synchronization and no cycle on the way, given these outcomes of conditions.
pub fn surely_meets<'m>(from: Block<'m>, given: &[(Value<'m>, bool)], is_goal: &dyn Fn(Inst<'m>) -> bool) -> bool {
    Search { given, is_goal, answers: FxHashMap::default() }.meets(from)
}

struct Search<'a, 'm> {
    given: &'a [(Value<'m>, bool)],
    is_goal: &'a dyn Fn(Inst<'m>) -> bool,
    answers: FxHashMap<Block<'m>, bool>,
}

impl<'m> Search<'_, 'm> {
    fn meets(&mut self, block: Block<'m>) -> bool {
        if let Some(&answer) = self.answers.get(&block) {
            return answer;
        }
        self.answers.insert(block, false);
        let answer = self.answers.len() <= MOST_BLOCKS && self.meets_in_or_after(block);
        self.answers.insert(block, answer);
        answer
    }

    fn meets_in_or_after(&mut self, block: Block<'m>) -> bool {
        for inst in block.insts().filter(|inst| !inst.is_terminator() || inst.as_call().is_some()) {
            if (self.is_goal)(inst) {
                return true;
            }
            // A call that writes could map or unmap the memory in question.
            let may_remap = cost::is_real_call(inst) && inst.may_write();
            if !inst.always_continues() || effects::synchronizes(inst) || may_remap {
                return false;
            }
        }
        let condition =
            block.terminator().condition().filter(|_| block.terminator().opcode() == inlay_llvm::Opcode::Branch);
        match self.given.iter().find(|&&(given, _)| Some(given) == condition) {
            Some(&(_, outcome)) => self.meets(block.successor(usize::from(!outcome))),
            None => block.successors().len() > 0 && block.successors().all(|next| self.meets(next)),
        }
    }
}
