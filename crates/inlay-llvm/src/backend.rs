//! LLVM's ThinLTO backend, for a job that runs apart from its link.

use crate::Module;
use crate::ffi::Text;
use llvm_sys::prelude::LLVMModuleRef;

/// The paths of the job's files.
pub struct BackendFiles<'a> {
    pub input: &'a str,
    pub index: &'a str,
    pub output: &'a str,
    pub plugin: &'a str,
}

#[repr(C)]
struct BackendJob([Text; 4]);

unsafe extern "C" {
    fn inlay_run_backend(host: LLVMModuleRef, job: *const BackendJob);
}

impl Module {
    /// Imports, optimizes and generates code, under the host's code generation flags.
    /// This module is left alone: only its context is used, to report errors.
    pub fn run_backend(&self, BackendFiles { input, index, output, plugin }: BackendFiles) {
        llvm!(inlay_run_backend(self.raw, &BackendJob([input, index, output, plugin].map(Text::from))));
    }
}
