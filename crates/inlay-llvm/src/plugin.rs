//! The entry point through which clang, lld and opt load a plugin.

use crate::{Module, ffi};
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A point in LLVM's pipelines at which the plugin runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// One source file, before any optimization.
    CompileStart,
    /// The whole program, after internalization and before inlining.
    LinkStart,
    /// The whole program, just before code generation.
    LinkEnd,
    /// One source file of a ThinLTO link with what it has imported, before inlining.
    ThinStart,
    /// The same, just before code generation.
    ThinEnd,
    /// The pass `inlay-backend`, whose module is of no account.
    Backend,
}

pub trait Plugin {
    /// An error, or a panic, fails the compile or the link with that message.
    fn run(stage: Stage, module: &mut Module) -> Result<(), String>;
}

/// LLVM's `PassPluginLibraryInfo`, in version 2 of its plugin interface.
#[repr(C)]
pub struct PluginInfo {
    interface_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(*mut c_void),
    before_code_generation: *const c_void,
}

impl PluginInfo {
    pub fn of<P: Plugin>() -> Self {
        Self {
            interface_version: 2,
            name: c"inlay".as_ptr(),
            version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
            register: register::<P>,
            before_code_generation: std::ptr::null(),
        }
    }
}

/// Makes a [`Plugin`] the one that LLVM finds in this shared library.
#[macro_export]
macro_rules! export_plugin {
    ($plugin:ty) => {
        #[allow(unsafe_code)]
        #[unsafe(no_mangle)]
        extern "C" fn llvmGetPassPluginInfo() -> $crate::PluginInfo {
            $crate::PluginInfo::of::<$plugin>()
        }
    };
}

extern "C" fn register<P: Plugin>(builder: *mut c_void) {
    // SAFETY: LLVM passes its pass builder, which outlives the pipelines that it builds.
    unsafe { ffi::inlay_register(builder, hook::<P>) }
}

extern "C" fn hook<P: Plugin>(host: ffi::Host, stage: u32) {
    use Stage::*;
    let stage = [CompileStart, LinkStart, LinkEnd, ThinStart, ThinEnd, Backend][stage as usize];
    // Unwinding into LLVM would abort the linker.
    let outcome = catch_unwind(AssertUnwindSafe(|| P::run(stage, &mut Module::new(host)))).unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("internal error: {}", cause.unwrap_or("unknown cause")))
    });
    if let Err(message) = outcome {
        llvm!(ffi::inlay_fail(host, format!("inlay: {message}").as_str().into()));
    }
}
