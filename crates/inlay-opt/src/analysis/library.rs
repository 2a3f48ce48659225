//! What the C, C++ and Rust libraries' functions are for, and what LLVM's attributes leave unsaid about them.

use inlay_llvm::{Call, Function, Module};

/// Marks a call that is to the library's function, though LLVM must not know it.
pub const PINNED: &str = "inlay-pinned";

pub fn is_known(module: &Module, call: Call) -> bool {
    module.is_library_call(call) || call.has_property(PINNED)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Allocate,
    Free,
    /// Writes text for people.
    Print,
    /// Asks the operating system for something.
    System,
}

pub fn purpose(function: Function) -> Option<Purpose> {
    let name = function.name();
    let plain = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")).unwrap_or(&name);
    Some(match plain {
        "malloc" | "calloc" | "realloc" | "reallocarray" | "aligned_alloc" | "posix_memalign" | "strdup" => {
            Purpose::Allocate
        }
        "free" => Purpose::Free,
        "printf" | "fprintf" | "vprintf" | "vfprintf" | "sprintf" | "snprintf" | "vsprintf" | "vsnprintf" | "puts"
        | "fputs" | "perror" | "strerror" | "syslog" | "vsyslog" => Purpose::Print,
        "read"
        | "write"
        | "fread"
        | "fwrite"
        | "fflush"
        | "open"
        | "close"
        | "fopen"
        | "fclose"
        | "mmap"
        | "munmap"
        | "getenv"
        | "syscall"
        | "pthread_once"
        | "__cxa_guard_acquire" => Purpose::System,
        _ if name.starts_with("_Znw") || name.starts_with("_Zna") || name.contains("_M_mutate") => Purpose::Allocate,
        _ if name.starts_with("_Zdl") || name.starts_with("_Zda") => Purpose::Free,
        _ if name.starts_with("_ZSt16__ostream_insert") || name.starts_with("_ZNSo") => Purpose::Print,
        _ if name.ends_with("3std2io5stdio6__print") || name.ends_with("3std2io5stdio7__eprint") => Purpose::Print,
        _ => return None,
    })
}

/// What a library function without a body can touch. Neither kind calls back or synchronizes.
#[derive(Clone, Copy)]
pub enum Reach {
    /// `errno`, and the objects that its arguments point to.
    Arguments,
    /// Whatever pointers lead to, but no variable whose address is never taken.
    Pointers,
}

pub fn reach(function: Function) -> Option<Reach> {
    const CONTAINERS: [&str; 4] = [
        "_ZSt29_Rb_tree_insert_and_rebalance",
        "_ZSt28_Rb_tree_rebalance",
        "_ZSt18_Rb_tree_",
        "_ZNSt8__detail15_List_node_base",
    ];
    let name = function.name();
    match name.strip_prefix("__isoc23_").unwrap_or(&name) {
        "strtol" | "strtoul" | "strtoll" | "strtoull" | "strtod" | "strtof" | "_ZSt11_Hash_bytesPKvmm" => {
            Some(Reach::Arguments)
        }
        _ if CONTAINERS.iter().any(|prefix| name.starts_with(prefix)) => Some(Reach::Pointers),
        _ => None,
    }
}

/// A function of `<math.h>` whose result depends on its arguments alone, and whose only effect is to set `errno`.
pub fn is_math(function: Function) -> bool {
    const NAMES: [&str; 29] = [
        "acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt", "cos", "cosh", "erf", "erfc", "exp",
        "exp10", "exp2", "expm1", "fmod", "hypot", "ldexp", "log", "log10", "log1p", "log2", "pow", "sin", "sinh",
        "sqrt", "tan", "tanh",
    ];
    let name = function.name();
    let is_known = |name: &str| NAMES.contains(&name);
    !function.has_body() && (is_known(&name) || name.strip_suffix(['f', 'l']).is_some_and(is_known))
}

/// Whether the program sets the rounding mode or looks at the exception flags, which math functions read and write.
pub fn uses_float_modes(module: &Module) -> bool {
    const NAMES: [&str; 11] = [
        "fesetround",
        "fesetenv",
        "fesetmode",
        "fegetexceptflag",
        "fesetexceptflag",
        "feupdateenv",
        "feclearexcept",
        "feholdexcept",
        "fetestexcept",
        "llvm.set.rounding",
        "llvm.x86.sse.ldmxcsr",
    ];
    NAMES.iter().any(|name| module.function(name).is_some())
}
