use crate::ffi::{self, Text, non_null};
use crate::value::subkind;
use crate::{Block, Call, Inst, Location, Type, Value};
use llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMCallConv, LLVMLinkage, core::*};
use std::iter::successors;

subkind!(Function of Value);

/// Where an attribute sits.
#[derive(Clone, Copy)]
pub enum Slot {
    Function,
    Result,
    Parameter(usize),
}

impl Slot {
    pub(crate) fn index(self) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Result => LLVMAttributeReturnIndex,
            Self::Parameter(index) => ffi::count(index + 1),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention(pub(crate) u32);

impl Convention {
    pub const C: Self = Self(LLVMCallConv::LLVMCCallConv as u32);
    pub const FAST: Self = Self(LLVMCallConv::LLVMFastCallConv as u32);
    pub const PRESERVE_MOST: Self = Self(LLVMCallConv::LLVMPreserveMostCallConv as u32);
    /// LLVM's C interface has no name for it.
    pub const PRESERVE_NONE: Self = Self(21);
}

pub(crate) fn attribute_kind(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

impl<'m> Function<'m> {
    pub fn value(self) -> Value<'m> {
        self.0
    }

    pub fn signature(self) -> Type<'m> {
        Type::new(llvm!(LLVMGlobalGetValueType(self.raw())))
    }

    pub fn convention(self) -> Convention {
        Convention(llvm!(LLVMGetFunctionCallConv(self.raw())))
    }

    pub fn parameters(self) -> impl ExactSizeIterator<Item = Value<'m>> + use<'m> {
        (0..llvm!(LLVMCountParams(self.raw()))).map(move |index| Value::new(llvm!(LLVMGetParam(self.raw(), index))))
    }

    pub fn parameter(self, index: usize) -> Value<'m> {
        self.parameters().nth(index).expect("a parameter")
    }

    pub fn has_body(self) -> bool {
        llvm!(LLVMIsDeclaration(self.raw())) == 0
    }

    /// Whether the linker or the loader may put a different function in its place.
    pub fn is_interposable(self) -> bool {
        let is_external = llvm!(LLVMGetLinkage(self.raw())) == LLVMLinkage::LLVMExternalLinkage;
        // LLVM lets itself forget that what a shared library exports can be replaced.
        llvm!(ffi::inlay_is_interposable(self.raw())) || (is_external && self.has_body() && !self.is_dso_local())
    }

    /// Whether this very body runs, and not another compiler's version of the same source.
    pub fn is_exact(self) -> bool {
        llvm!(ffi::inlay_is_exact(self.raw())) && !self.is_interposable()
    }

    /// Whether only this module can name it.
    pub fn is_local(self) -> bool {
        llvm!(ffi::inlay_is_local(self.raw()))
    }

    /// Whether its name is sure to mean a function in the same executable or shared library.
    pub fn is_dso_local(self) -> bool {
        llvm!(ffi::inlay_is_dso_local(self.raw()))
    }

    /// The direct calls to it do not count.
    pub fn is_address_taken(self) -> bool {
        llvm!(ffi::inlay_is_address_taken(self.raw()))
    }

    /// Whether [`Self::callers`] are all the calls that can reach it. The code generator adds calls of such names as
    /// `memcpy`.
    pub fn has_only_known_callers(self) -> bool {
        self.is_local() && !self.is_address_taken() && !llvm!(ffi::inlay_is_runtime_call(self.raw()))
    }

    pub fn has_section(self) -> bool {
        crate::global::has_section(self.value())
    }

    pub fn has(self, attribute: &str) -> bool {
        self.has_at(Slot::Function, attribute)
    }

    pub fn has_at(self, slot: Slot, attribute: &str) -> bool {
        !llvm!(LLVMGetEnumAttributeAtIndex(self.raw(), slot.index(), attribute_kind(attribute))).is_null()
    }

    /// The value of a string attribute such as `target-features`.
    pub fn property(self, key: &str) -> Option<String> {
        let (index, length) = (Slot::Function.index(), ffi::count(key.len()));
        let attribute = non_null(llvm!(LLVMGetStringAttributeAtIndex(self.raw(), index, key.as_ptr().cast(), length)))?;
        let mut size = 0;
        let data = llvm!(LLVMGetStringAttributeValue(attribute, &mut size));
        Some(llvm!(Text::new(data, size as usize).read()))
    }

    /// How often it ran while a profile was taken.
    pub fn entry_count(self) -> Option<u64> {
        let mut count = 0;
        llvm!(ffi::inlay_entry_count(self.raw(), &mut count)).then_some(count)
    }

    pub fn location(self) -> Option<Location<'m>> {
        Location::new(llvm!(ffi::inlay_function_location(self.raw())))
    }

    /// A pointer that this function can name, as a base and a constant offset.
    pub fn base_and_offset(self, pointer: Value<'m>) -> (Value<'m>, i64) {
        self.strip_offsets(pointer, false)
    }

    /// As [`Self::base_and_offset`], where both are known to lie in the same object.
    pub fn base_and_offset_in_bounds(self, pointer: Value<'m>) -> (Value<'m>, i64) {
        self.strip_offsets(pointer, true)
    }

    fn strip_offsets(self, pointer: Value<'m>, in_bounds: bool) -> (Value<'m>, i64) {
        // An access may go through another address space, as with `__seg_fs`.
        if !pointer.ty().is_pointer() {
            return (pointer, 0);
        }
        let (module, mut offset) = (llvm!(LLVMGetGlobalParent(self.raw())), 0);
        let base = Value::new(llvm!(ffi::inlay_strip_offsets(module, pointer.raw(), in_bounds, &mut offset)));
        if base.ty().is_pointer() { (base, offset) } else { (pointer, 0) }
    }

    /// The alignment that a pointer has by its definition alone.
    pub fn known_alignment(self, pointer: Value<'m>) -> u64 {
        assert!(pointer.ty().is_pointer());
        llvm!(ffi::inlay_known_alignment(LLVMGetGlobalParent(self.raw()), pointer.raw()))
    }

    /// How many bytes a pointer leads to by its definition alone, for as long as their object lives.
    pub fn known_size(self, pointer: Value<'m>) -> u64 {
        assert!(pointer.ty().is_pointer());
        llvm!(ffi::inlay_known_size(LLVMGetGlobalParent(self.raw()), pointer.raw()))
    }

    pub fn entry(self) -> Block<'m> {
        self.blocks().next().expect("a function with a body")
    }

    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> + use<'m> {
        let first = non_null(llvm!(LLVMGetFirstBasicBlock(self.raw())));
        successors(first, |&block| non_null(llvm!(LLVMGetNextBasicBlock(block)))).map(Block::new)
    }

    pub fn insts(self) -> impl Iterator<Item = Inst<'m>> + use<'m> {
        self.blocks().flat_map(Block::insts)
    }

    pub fn calls(self) -> impl Iterator<Item = Call<'m>> + use<'m> {
        self.insts().filter_map(Inst::as_call)
    }

    /// The direct calls to this function. One that also passes it as an argument comes twice.
    pub fn callers(self) -> Vec<Call<'m>> {
        let calls = self.users().into_iter().filter_map(|user| user.as_inst()?.as_call());
        calls.filter(|call| call.callee() == Some(self)).collect()
    }
}
