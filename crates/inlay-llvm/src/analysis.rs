//! LLVM's analyses of one function. Each is computed on first use and kept until the next edit.

use crate::alias::IS_OWN_QUESTION;
use crate::ffi::{self, Opaque, non_null};
use crate::{Access, Block, Call, Function, Inst, Location, Module, Value};
use std::marker::PhantomData;

#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Analysis<'m> {
    pub module: &'m Module,
    pub function: Function<'m>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop<'m>(pub(crate) Opaque, PhantomData<&'m ()>);

impl Module {
    pub fn analyze<'m>(&'m self, function: Function<'m>) -> Analysis<'m> {
        assert!(function.has_body());
        Analysis { module: self, function }
    }

    /// Whether the call is to a library function that LLVM knows, with the expected type, and `-fno-builtin` is off.
    pub fn is_library_call(&self, call: Call) -> bool {
        llvm!(ffi::inlay_is_library_call(self.host, call.raw()))
    }

    /// LLVM's reason why this direct call must stay a call.
    pub fn inline_obstacle(&self, call: Call) -> Option<String> {
        assert!(call.callee().is_some_and(Function::has_body));
        Some(llvm!(ffi::inlay_inline_obstacle(self.host, call.raw()).read())).filter(|reason| !reason.is_empty())
    }
}

impl<'m> Analysis<'m> {
    pub(crate) fn host(self) -> ffi::Host {
        self.module.host
    }

    /// Or another function that returns twice.
    pub fn calls_setjmp(self) -> bool {
        let known = self.module.calls_setjmp.get().filter(|&(function, _)| function == self.function.raw());
        let answer = known.map_or_else(|| self.function.calls().any(Call::returns_twice), |(_, answer)| answer);
        self.module.calls_setjmp.set(Some((self.function.raw(), answer)));
        answer
    }

    pub fn dominates(self, a: Block<'m>, b: Block<'m>) -> bool {
        llvm!(ffi::inlay_dominates(self.host(), a.0, b.0))
    }

    pub fn immediate_dominator(self, block: Block<'m>) -> Option<Block<'m>> {
        non_null(llvm!(ffi::inlay_dominator(self.host(), block.0))).map(Block::new)
    }

    /// The innermost loop around the block.
    pub fn loop_of(self, block: Block<'m>) -> Option<Loop<'m>> {
        Loop::new(llvm!(ffi::inlay_loop_of(self.host(), block.0)))
    }

    pub fn loop_headed_by(self, block: Block<'m>) -> Option<Loop<'m>> {
        self.loop_of(block).filter(|found| found.header() == block)
    }

    /// Each loop comes ahead of those inside it.
    pub fn loops(self) -> Vec<Loop<'m>> {
        let blocks = self.function.entry().reverse_postorder(|_| true);
        blocks.into_iter().filter_map(|block| self.loop_headed_by(block)).collect()
    }

    /// How often the block runs for each call of the function.
    pub fn frequency(self, block: Block<'m>) -> f64 {
        llvm!(ffi::inlay_block_frequency(self.host(), block.0))
    }

    pub fn edge_probability(self, block: Block<'m>, successor: usize) -> f64 {
        assert!(successor < block.successors().len());
        llvm!(ffi::inlay_edge_probability(self.host(), block.0, ffi::count(successor)))
    }

    /// What `inst` may do to the memory that a load or store touches, in the same iteration of a loop or in another.
    /// Alias scopes hold only within one run of the code that declares them, so this ignores them. The answer is no
    /// licence to move a store ahead of `inst`: the store may give a new type to what `inst` reads.
    pub fn access_to(self, inst: Inst<'m>, access: Inst<'m>) -> Access {
        assert!(access.access().is_some());
        IS_OWN_QUESTION.set(true);
        let bits = llvm!(ffi::inlay_mod_ref(self.host(), inst.raw(), access.raw(), true, true));
        IS_OWN_QUESTION.set(false);
        Access::from_bits(bits)
    }

    /// Whether `inst` may write where `store` does, whatever their types. A store may give memory a new type.
    pub fn may_overwrite(self, inst: Inst<'m>, store: Inst<'m>) -> bool {
        assert!(store.opcode() == crate::Opcode::Store);
        Access::from_bits(llvm!(ffi::inlay_mod_ref(self.host(), inst.raw(), store.raw(), true, false))).writes
    }

    /// What `inst` may do to any part of the object that `pointer` points into.
    pub fn access_to_object(self, inst: Inst<'m>, pointer: Value<'m>) -> Access {
        assert!(pointer.ty().is_pointer());
        Access::from_bits(llvm!(ffi::inlay_mod_ref(self.host(), inst.raw(), pointer.raw(), false, false)))
    }

    pub fn is_dereferenceable(self, pointer: Value<'m>, size: u64, at: Inst<'m>) -> bool {
        assert!(pointer.ty().is_pointer());
        llvm!(ffi::inlay_is_dereferenceable(self.host(), pointer.raw(), size, at.raw()))
    }
}

impl<'m> Loop<'m> {
    pub(crate) fn new(raw: Opaque) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub fn header(self) -> Block<'m> {
        Block::new(llvm!(ffi::inlay_loop_header(self.0)))
    }

    /// The only block that enters the loop, if it leads nowhere else.
    pub fn preheader(self) -> Option<Block<'m>> {
        non_null(llvm!(ffi::inlay_loop_preheader(self.0))).map(Block::new)
    }

    /// The only block that goes back to the header.
    pub fn latch(self) -> Option<Block<'m>> {
        non_null(llvm!(ffi::inlay_loop_latch(self.0))).map(Block::new)
    }

    pub fn parent(self) -> Option<Loop<'m>> {
        Self::new(llvm!(ffi::inlay_loop_parent(self.0)))
    }

    pub fn is_innermost(self) -> bool {
        llvm!(ffi::inlay_loop_is_innermost(self.0))
    }

    /// By a pragma in the source.
    pub fn asks_for_vectors(self) -> bool {
        llvm!(ffi::inlay_loop_asks_for_vectors(self.0))
    }

    pub fn contains(self, block: Block<'m>) -> bool {
        llvm!(ffi::inlay_loop_contains(self.0, block.0))
    }

    pub fn defines(self, value: Value<'m>) -> bool {
        value.as_inst().is_some_and(|inst| self.contains(inst.block()))
    }

    /// In reverse postorder, so the header is first and definitions come ahead of their uses.
    pub fn blocks(self) -> Vec<Block<'m>> {
        self.header().reverse_postorder(|block| self.contains(block))
    }

    pub fn location(self) -> Option<Location<'m>> {
        Location::new(llvm!(ffi::inlay_loop_location(self.0)))
    }
}
