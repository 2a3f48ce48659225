use crate::{Value, ffi};
use llvm_sys::{LLVMTypeKind, core::*, prelude::*};
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type<'m>(pub(crate) LLVMTypeRef, PhantomData<&'m ()>);

impl<'m> Type<'m> {
    pub(crate) fn new(raw: LLVMTypeRef) -> Self {
        Self(raw, PhantomData)
    }

    fn is(self, kind: LLVMTypeKind) -> bool {
        llvm!(LLVMGetTypeKind(self.0)) == kind
    }

    pub fn is_void(self) -> bool {
        self.is(LLVMTypeKind::LLVMVoidTypeKind)
    }

    /// A pointer into ordinary memory, which leaves out segments such as `__seg_gs`.
    pub fn is_pointer(self) -> bool {
        self.is(LLVMTypeKind::LLVMPointerTypeKind) && llvm!(LLVMGetPointerAddressSpace(self.0)) == 0
    }

    pub fn is_boolean(self) -> bool {
        self.integer_bits() == Some(1)
    }

    pub fn is_token(self) -> bool {
        self.is(LLVMTypeKind::LLVMTokenTypeKind)
    }

    pub fn is_vector(self) -> bool {
        self.is(LLVMTypeKind::LLVMVectorTypeKind) || self.is(LLVMTypeKind::LLVMScalableVectorTypeKind)
    }

    /// Whether a struct or an array has a vector among its parts.
    pub fn holds_vector(self) -> bool {
        let mut parts =
            vec![self.0; if self.is_aggregate() { llvm!(LLVMGetNumContainedTypes(self.0)) as usize } else { 0 }];
        if !parts.is_empty() {
            llvm!(LLVMGetSubtypes(self.0, parts.as_mut_ptr()));
        }
        parts.into_iter().map(Self::new).any(|part| part.is_vector() || part.holds_vector())
    }

    pub fn is_struct(self) -> bool {
        self.is(LLVMTypeKind::LLVMStructTypeKind)
    }

    pub fn is_aggregate(self) -> bool {
        self.is_struct() || self.is(LLVMTypeKind::LLVMArrayTypeKind)
    }

    /// `float` or `double`.
    pub fn is_float(self) -> bool {
        self.is(LLVMTypeKind::LLVMFloatTypeKind) || self.is(LLVMTypeKind::LLVMDoubleTypeKind)
    }

    pub fn is_double(self) -> bool {
        self.is(LLVMTypeKind::LLVMDoubleTypeKind)
    }

    pub fn is_half(self) -> bool {
        self.is(LLVMTypeKind::LLVMHalfTypeKind)
    }

    /// That of a vector, or the type itself.
    pub fn element(self) -> Self {
        if self.is_vector() { Self::new(llvm!(LLVMGetElementType(self.0))) } else { self }
    }

    pub fn integer_bits(self) -> Option<u32> {
        self.is(LLVMTypeKind::LLVMIntegerTypeKind).then(|| llvm!(LLVMGetIntTypeWidth(self.0)))
    }

    /// Whether one register holds a value of this type.
    pub fn is_scalar(self) -> bool {
        self.is_pointer() || self.is_float() || self.integer_bits().is_some_and(|bits| bits <= 64)
    }

    /// The type of a function that returns `self`.
    pub fn function_of(self, parameters: &[Type<'m>]) -> Type<'m> {
        let list = parameters.as_ptr().cast_mut().cast();
        Self::new(llvm!(LLVMFunctionType(self.0, list, ffi::count(parameters.len()), 0)))
    }

    pub fn result(self) -> Type<'m> {
        assert!(self.is(LLVMTypeKind::LLVMFunctionTypeKind));
        Self::new(llvm!(LLVMGetReturnType(self.0)))
    }

    pub fn is_variadic(self) -> bool {
        self.is(LLVMTypeKind::LLVMFunctionTypeKind) && llvm!(LLVMIsFunctionVarArg(self.0)) != 0
    }

    pub fn integer(self, value: i64) -> Value<'m> {
        let bits = self.integer_bits().expect("an integer type");
        let truncated = if bits < 64 { value as u64 & ((1 << bits) - 1) } else { value as u64 };
        Value::new(llvm!(LLVMConstInt(self.0, truncated, (bits > 64).into())))
    }

    pub fn zero(self) -> Value<'m> {
        Value::new(llvm!(LLVMConstNull(self.0)))
    }

    pub fn poison(self) -> Value<'m> {
        Value::new(llvm!(LLVMGetPoison(self.0)))
    }
}
