//! Lets a running test ask what Inlay did. Copy this file into your crate, and declare it as `#[macro_use] mod inlay;`.

#![allow(unused_macros)]

/// True if the enclosing function was inlined at the call that is running. Always false unless `inlay_is_active!()`.
macro_rules! inlay_was_inlined {
    () => {
        inlay_probe!("/* inlay.was_inlined {} */")
    };
}

/// True if Inlay optimized this code. Under plain cargo, or in a debug build, a test can skip itself.
macro_rules! inlay_is_active {
    () => {
        inlay_probe!("/* inlay.is_active {} */")
    };
}

macro_rules! inlay_probe {
    ($question:literal) => {{
        let mut answer = 0usize;
        // SAFETY: the assembly code is only a comment.
        #[allow(unsafe_code, unused_unsafe)]
        unsafe {
            core::arch::asm!($question, inout(reg) answer, options(nomem, nostack, preserves_flags));
        }
        answer & 1 != 0
    }};
}
