//! The parts of a module that concern the linker and the assembler: flags, assembly code, symbols and debug information.

use crate::ffi::Text;
use crate::{Call, Module};
use llvm_sys::{core::*, debuginfo::LLVMStripModuleDebugInfo, prelude::LLVMModuleRef};
use std::ffi::c_char;

unsafe extern "C" {
    fn inlay_remove_module_flag(module: LLVMModuleRef, key: Text);
    fn inlay_set_module_flag(module: LLVMModuleRef, key: Text, value: u32);
    fn inlay_has_symbol(module: LLVMModuleRef, name: Text) -> bool;
    fn inlay_emits_debug_info(module: LLVMModuleRef) -> bool;
    fn inlay_keep_symbol(module: LLVMModuleRef, name: Text);
}

impl Module {
    pub fn remove_flag(&mut self, key: &str) {
        llvm!(inlay_remove_module_flag(self.raw, key.into()));
    }

    /// Linking fails if another module has this flag with another value.
    pub fn set_flag(&mut self, key: &str, value: u32) {
        llvm!(inlay_set_module_flag(self.raw, key.into(), value));
    }

    pub fn has_flag(&self, key: &str) -> bool {
        !llvm!(LLVMGetModuleFlag(self.raw, key.as_ptr().cast(), key.len())).is_null()
    }

    /// The assembly code outside of functions.
    pub fn assembly(&self) -> String {
        copy_text(|length| llvm!(LLVMGetModuleInlineAsm(self.raw, length)))
    }

    pub fn append_assembly(&mut self, text: &str) {
        llvm!(LLVMAppendModuleInlineAsm(self.raw, text.as_ptr().cast(), text.len()));
    }

    /// Whether the module defines or declares a function, a variable or an alias of this name.
    pub fn has_symbol(&self, name: &str) -> bool {
        llvm!(inlay_has_symbol(self.raw, name.into()))
    }

    /// Tells LLVM that this symbol, if there is one, has uses that it cannot see.
    pub fn keep_symbol(&mut self, name: &str) {
        self.forget_analyses();
        llvm!(inlay_keep_symbol(self.raw, name.into()));
    }

    /// False where source positions are only tracked, and reach no object file.
    pub fn emits_debug_info(&self) -> bool {
        llvm!(inlay_emits_debug_info(self.raw))
    }

    pub fn strip_debug_info(&mut self) {
        self.forget_analyses();
        llvm!(LLVMStripModuleDebugInfo(self.raw));
    }
}

impl Call<'_> {
    /// The text of the inline assembly that this call runs.
    pub fn assembly(self) -> Option<String> {
        let target = self.target();
        target.is_assembly().then(|| copy_text(|length| llvm!(LLVMGetInlineAsmAsmString(target.raw(), length))))
    }
}

fn copy_text(get: impl FnOnce(*mut usize) -> *const c_char) -> String {
    let mut length = 0;
    let start = get(&mut length);
    // SAFETY: LLVM returns the contents of a string that the module owns, and that is not null even when empty.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
}
