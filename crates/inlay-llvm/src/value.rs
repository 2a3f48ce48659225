use crate::ffi::{self, Text, non_null};
use crate::{Function, Global, Inst, Type};
use llvm_sys::{core::*, prelude::*};
use std::{fmt, iter::successors, marker::PhantomData};

/// An instruction, argument, constant or global.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<'m>(pub(crate) LLVMValueRef, PhantomData<&'m ()>);

/// Declares a handle to one kind of value, which can stand wherever the more general handle can.
macro_rules! subkind {
    ($(#[$doc:meta])* $name:ident of $general:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'m>(pub(crate) $general<'m>);

        impl<'m> std::ops::Deref for $name<'m> {
            type Target = $general<'m>;
            fn deref(&self) -> &$general<'m> {
                &self.0
            }
        }

        impl<'m> From<$name<'m>> for $crate::Value<'m> {
            fn from(handle: $name<'m>) -> Self {
                handle.0.into()
            }
        }
    };
}
pub(crate) use subkind;

impl<'m> Value<'m> {
    pub(crate) fn new(raw: LLVMValueRef) -> Self {
        assert!(!raw.is_null());
        Self(raw, PhantomData)
    }

    pub(crate) fn raw(self) -> LLVMValueRef {
        self.0
    }

    pub(crate) fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !llvm!(test(self.0)).is_null()
    }

    pub fn ty(self) -> Type<'m> {
        Type::new(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut size = 0;
        let data = llvm!(LLVMGetValueName2(self.0, &mut size));
        llvm!(Text::new(data, size).read())
    }

    pub fn as_inst(self) -> Option<Inst<'m>> {
        self.is(LLVMIsAInstruction).then_some(Inst(self))
    }

    pub fn as_function(self) -> Option<Function<'m>> {
        self.is(LLVMIsAFunction).then_some(Function(self))
    }

    pub fn as_global(self) -> Option<Global<'m>> {
        self.is(LLVMIsAGlobalVariable).then_some(Global(self))
    }

    /// The position of an argument among its function's parameters.
    pub fn as_argument(self) -> Option<usize> {
        self.is(LLVMIsAArgument).then(|| llvm!(ffi::inlay_argument_index(self.0)) as usize)
    }

    /// The function that an argument belongs to.
    pub fn parent_of_argument(self) -> Option<Function<'m>> {
        self.is(LLVMIsAArgument).then(|| Function(Value::new(llvm!(LLVMGetParamParent(self.0)))))
    }

    /// The value of an integer constant of at most 64 bits, sign-extended.
    pub fn as_integer(self) -> Option<i64> {
        let fits = self.is(LLVMIsAConstantInt) && self.ty().integer_bits().is_some_and(|bits| bits <= 64);
        fits.then(|| llvm!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// Whether it is a constant NaN, or a vector with one.
    pub fn holds_nan(self) -> bool {
        match self.is(LLVMIsAConstantFP) {
            true => llvm!(LLVMConstRealGetDouble(self.0, &mut 0)).is_nan(),
            false if self.ty().is_vector() && self.is_constant() => {
                let parts = (0..).map_while(|index| non_null(llvm!(LLVMGetAggregateElement(self.0, index))));
                parts.map(Self::new).any(Self::holds_nan)
            }
            false => false,
        }
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    /// A constant that is computed from others, such as an address within a global.
    pub fn is_expression(self) -> bool {
        self.is(LLVMIsAConstantExpr)
    }

    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// `undef` or `poison`.
    pub fn is_undefined(self) -> bool {
        self.is(LLVMIsAUndefValue)
    }

    pub fn is_assembly(self) -> bool {
        self.is(LLVMIsAInlineAsm)
    }

    /// The operands of an instruction, or the parts of a constant.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'m>> + ExactSizeIterator + use<'m> {
        let count = if self.is(LLVMIsAUser) { llvm!(LLVMGetNumOperands(self.0)) as u32 } else { 0 };
        (0..count).map(move |index| Value::new(llvm!(LLVMGetOperand(self.0, index))))
    }

    pub fn operand(self, index: usize) -> Value<'m> {
        assert!(index < self.operands().len());
        Value::new(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    /// One entry for each use. Numbers and other plain constants have none.
    pub fn users(self) -> Vec<Value<'m>> {
        let uses = successors(non_null(llvm!(LLVMGetFirstUse(self.0))), |&at| non_null(llvm!(LLVMGetNextUse(at))));
        uses.map(|at| Value::new(llvm!(LLVMGetUser(at)))).collect()
    }

    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self.0)).is_null()
    }

    /// What `strlen` gives, if the pointer is sure to lead to a constant text.
    pub fn constant_text_length(self) -> Option<u64> {
        llvm!(ffi::inlay_text_size(self.0)).checked_sub(1)
    }

    /// The characters of a constant text, ahead of its terminator. The pointer too must be a constant.
    pub fn constant_text(self) -> Option<Vec<u8>> {
        let mut text = ffi::Text::from("");
        // SAFETY: the bytes are those of a constant, which outlives this call.
        (self.is_constant() && llvm!(ffi::inlay_constant_text(self.0, &mut text)))
            .then(|| unsafe { text.bytes() }.to_vec())
    }

    /// The object that a pointer points into, or the first value that hides which one it is.
    pub fn underlying_object(self) -> Value<'m> {
        Value::new(llvm!(ffi::inlay_underlying_object(self.0)))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = llvm!(LLVMPrintValueToString(self.0));
        let result = out.write_str(&llvm!(std::ffi::CStr::from_ptr(text)).to_string_lossy());
        llvm!(LLVMDisposeMessage(text));
        result
    }
}
