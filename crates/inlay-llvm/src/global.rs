use crate::Value;
use crate::ffi::{self, non_null};
use crate::value::subkind;
use llvm_sys::core::*;

subkind!(
    /// A global variable.
    Global of Value
);

impl<'m> Global<'m> {
    pub fn value(self) -> Value<'m> {
        self.0
    }

    pub fn initializer(self) -> Option<Value<'m>> {
        non_null(llvm!(LLVMGetInitializer(self.raw()))).map(Value::new)
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.raw())) != 0
    }

    pub fn is_thread_local(self) -> bool {
        llvm!(LLVMIsThreadLocal(self.raw())) != 0
    }

    /// Whether code outside the module could reach it, by its name or by the bounds of its section.
    pub fn is_visible_outside(self) -> bool {
        !self.is_local() || self.has_section()
    }

    pub fn is_local(self) -> bool {
        llvm!(ffi::inlay_is_local(self.raw()))
    }

    /// Whether it only shows the optimizer what another module defines.
    pub fn is_copy(self) -> bool {
        llvm!(LLVMGetLinkage(self.raw())) == llvm_sys::LLVMLinkage::LLVMAvailableExternallyLinkage
    }

    pub fn has_section(self) -> bool {
        has_section(self.0)
    }
}

pub(crate) fn has_section(symbol: Value) -> bool {
    let section = llvm!(LLVMGetSection(symbol.raw()));
    !section.is_null() && llvm!(*section) != 0
}
