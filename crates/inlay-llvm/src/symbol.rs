//! The names and the linkage of functions and variables.

use crate::{Editor, Function, Global};
use llvm_sys::{LLVMLinkage, comdat::LLVMSetComdat, core::*};

impl<'e> Editor<'e> {
    /// LLVM appends a number if the name is taken.
    pub fn rename(&self, function: Function<'e>, name: &str) {
        assert!(function.is_local());
        llvm!(LLVMSetValueName2(function.raw(), name.as_ptr().cast(), name.len()));
    }

    /// Makes this definition win over a weak one in another object.
    pub fn make_strong(&self, global: Global<'e>) {
        llvm!(LLVMSetComdat(global.raw(), std::ptr::null_mut()));
        llvm!(LLVMSetLinkage(global.raw(), LLVMLinkage::LLVMExternalLinkage));
    }
}
