use crate::ffi::{self, non_null};
use crate::{Function, Inst, Opcode, Value};
use llvm_sys::{core::*, prelude::*};
use std::{iter::successors, marker::PhantomData};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block<'m>(pub(crate) LLVMBasicBlockRef, PhantomData<&'m ()>);

impl<'m> Block<'m> {
    pub(crate) fn new(raw: LLVMBasicBlockRef) -> Self {
        assert!(!raw.is_null(), "the instruction was erased");
        Self(raw, PhantomData)
    }

    pub(crate) fn value(self) -> Value<'m> {
        Value::new(llvm!(LLVMBasicBlockAsValue(self.0)))
    }

    /// Tells the block from all others, until the module's version changes.
    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn function(self) -> Function<'m> {
        Function(Value::new(llvm!(LLVMGetBasicBlockParent(self.0))))
    }

    pub fn insts(self) -> impl Iterator<Item = Inst<'m>> + use<'m> {
        successors(non_null(llvm!(LLVMGetFirstInstruction(self.0))).map(Inst::new), |inst| inst.next())
    }

    pub fn phis(self) -> Vec<Inst<'m>> {
        self.insts().take_while(|inst| inst.opcode() == Opcode::Phi).collect()
    }

    /// The first instruction that others may be put ahead of.
    pub fn start(self) -> Inst<'m> {
        let is_pinned = |inst: &Inst| matches!(inst.opcode(), Opcode::Phi | Opcode::LandingPad);
        self.insts().find(|inst| !is_pinned(inst)).expect("a block ends in a terminator")
    }

    pub fn terminator(self) -> Inst<'m> {
        Inst::new(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// One entry for each edge. A conditional branch gives the block for `true` first.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block<'m>> + ExactSizeIterator + use<'m> {
        let terminator = self.terminator().raw();
        (0..llvm!(LLVMGetNumSuccessors(terminator))).map(move |i| Block::new(llvm!(LLVMGetSuccessor(terminator, i))))
    }

    pub fn successor(self, index: usize) -> Block<'m> {
        self.successors().nth(index).expect("a successor")
    }

    /// One entry for each edge.
    pub fn predecessors(self) -> Vec<Block<'m>> {
        self.value().users().into_iter().filter_map(Value::as_inst).map(Inst::block).collect()
    }

    /// The block that all edges to this one come from.
    pub fn only_predecessor(self) -> Option<Block<'m>> {
        let all = self.predecessors();
        all.first().copied().filter(|first| all.iter().all(|other| other == first))
    }

    pub fn is_landing_pad(self) -> bool {
        self.insts().find(|inst| inst.opcode() != Opcode::Phi).is_some_and(|inst| inst.opcode() == Opcode::LandingPad)
    }

    /// Whether a constant is computed from its address, as in `&&one - &&other`.
    pub fn is_in_address_arithmetic(self) -> bool {
        let address = || crate::Value::new(llvm!(LLVMBlockAddress(self.function().raw(), self.0)));
        self.is_address_taken() && address().users().into_iter().any(crate::Value::is_expression)
    }

    /// Whether a computed goto may name this block.
    pub fn is_address_taken(self) -> bool {
        llvm!(ffi::inlay_block_is_address_taken(self.0))
    }

    /// This block and those it reaches through blocks that `within` accepts, each ahead of those it leads to, back
    /// edges aside.
    pub fn reverse_postorder(self, within: impl Fn(Block<'m>) -> bool) -> Vec<Block<'m>> {
        let (mut order, mut seen) = (Vec::new(), rustc_hash::FxHashSet::from_iter([self]));
        let mut stack = vec![(self, self.successors())];
        while let Some((block, rest)) = stack.last_mut() {
            match rest.rfind(|&next| within(next) && seen.insert(next)) {
                Some(next) => stack.push((next, next.successors())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
