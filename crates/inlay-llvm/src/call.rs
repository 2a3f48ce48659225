use crate::value::subkind;
use crate::{Access, Function, Inst, Opcode, Type, Value, ffi};
use llvm_sys::{LLVMTailCallKind, core::*};

subkind!(
    /// A `call` or an `invoke`.
    Call of Inst
);

/// What the attributes of a call and its callee allow it to touch.
#[derive(Clone, Copy, Debug)]
pub struct CallMemory {
    pub arguments: Access,
    /// State that the module cannot name, such as the allocator's.
    pub hidden: Access,
    pub errno: Access,
    pub other: Access,
}

impl<'m> Call<'m> {
    pub fn inst(self) -> Inst<'m> {
        self.0
    }

    pub fn target(self) -> Value<'m> {
        Value::new(llvm!(LLVMGetCalledValue(self.raw())))
    }

    pub fn signature(self) -> Type<'m> {
        Type::new(llvm!(LLVMGetCalledFunctionType(self.raw())))
    }

    /// The function of a direct call, if the call agrees with its type.
    pub fn callee(self) -> Option<Function<'m>> {
        self.target().as_function().filter(|callee| callee.signature() == self.signature())
    }

    pub fn is_indirect(self) -> bool {
        !self.target().is_constant() && !self.target().is_assembly()
    }

    /// An intrinsic's name without `llvm.` and its type suffixes, such as `memcpy` or `lifetime.start`.
    pub fn intrinsic(self) -> Option<&'static str> {
        let id = llvm!(LLVMGetIntrinsicID(self.target().raw()));
        (id != 0).then(|| {
            let mut size = 0;
            let data = llvm!(LLVMIntrinsicGetName(id, &mut size));
            // SAFETY: the names are in a table of constants.
            let name = unsafe { ffi::Text::new(data, size).bytes() };
            str::from_utf8(&name["llvm.".len()..]).expect("intrinsics have ASCII names")
        })
    }

    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'m>> + use<'m> {
        self.operands().take(llvm!(LLVMGetNumArgOperands(self.raw())) as usize)
    }

    /// Whether the call or its callee has this attribute.
    pub fn has(self, attribute: &str) -> bool {
        llvm!(ffi::inlay_call_has(self.raw(), attribute.into()))
    }

    /// `setjmp` and its kin. `__builtin_setjmp` lacks the attribute.
    pub fn returns_twice(self) -> bool {
        self.has("returns_twice") || self.intrinsic() == Some("eh.sjlj.setjmp")
    }

    /// Whether the call itself has this string attribute.
    pub fn has_property(self, key: &str) -> bool {
        let (slot, length) = (crate::Slot::Function.index(), ffi::count(key.len()));
        !llvm!(LLVMGetCallSiteStringAttribute(self.raw(), slot, key.as_ptr().cast(), length)).is_null()
    }

    pub fn argument_has(self, index: usize, attribute: &str) -> bool {
        assert!(index < self.arguments().len());
        llvm!(ffi::inlay_call_argument_has(self.raw(), ffi::count(index), attribute.into()))
    }

    pub fn argument_alignment(self, index: usize) -> u64 {
        assert!(index < self.arguments().len());
        llvm!(ffi::inlay_call_argument_alignment(self.raw(), ffi::count(index)))
    }

    /// Whether the callee may store or return this pointer, so that something uses it after the call.
    pub fn may_keep(self, index: usize) -> bool {
        assert!(index < self.arguments().len());
        llvm!(ffi::inlay_call_may_keep(self.raw(), ffi::count(index)))
    }

    /// Whether the callee may store or return this pointer, so that something writes through it after the call.
    pub fn may_keep_to_write(self, index: usize) -> bool {
        assert!(index < self.arguments().len());
        llvm!(ffi::inlay_call_may_keep_to_write(self.raw(), ffi::count(index)))
    }

    pub fn only_reads_argument(self, index: usize) -> bool {
        assert!(index < self.arguments().len());
        llvm!(ffi::inlay_call_only_reads(self.raw(), ffi::count(index)))
    }

    pub fn memory(self) -> CallMemory {
        let mut bits = [0; 4];
        llvm!(ffi::inlay_call_memory(self.raw(), &mut bits));
        let [arguments, hidden, errno, other] = bits.map(Access::from_bits);
        CallMemory { arguments, hidden, errno, other }
    }

    pub fn is_must_tail(self) -> bool {
        self.opcode() == Opcode::Call
            && llvm!(LLVMGetTailCallKind(self.raw())) == LLVMTailCallKind::LLVMTailCallKindMustTail
    }

    pub fn has_bundles(self) -> bool {
        llvm!(LLVMGetNumOperandBundles(self.raw())) != 0
    }

    /// Whether a direct call to `target` could take this call's place as it stands.
    pub fn could_call(self, target: Function<'m>) -> bool {
        target.signature() == self.signature()
            && llvm!(LLVMGetFunctionCallConv(target.raw()) == LLVMGetInstructionCallConv(self.raw()))
            && llvm!(ffi::inlay_can_promote_call(self.raw(), target.raw()))
    }
}
