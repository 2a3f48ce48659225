//! Why Inlay left a compile or a link to the plain toolchain.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::process::Command;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Skip {
    NoLevel,
    /// An optimization level other than 2 or 3, as it was spelt.
    Level(String),
    /// A flag that asks for sanitizers, coverage or profiling.
    Instrumented(String),
    /// A flag that rules out link-time optimization.
    Flag(String),
    Linker(String),
    Target(String),
    CrateType(String),
    NoBitcode,
    /// The object, here and below, that shows the cause.
    Foreign(String),
    Changed(String),
    Assembly(String),
    OldConstructors(String),
    /// The first error of a link that works without Inlay.
    LinkFailed(String),
    TurnedOff,
}

/// Set to anything, it makes every wrapper run the plain compiler.
pub const OFF_VARIABLE: &str = "INLAY_OFF";

/// A compiler cache does not see [`OFF_VARIABLE`], and would mix the objects of builds with and without it.
pub fn bypass_compiler_caches(command: &mut Command) -> &mut Command {
    command.env("CCACHE_DISABLE", "1").env("SCCACHE_C_CUSTOM_CACHE_BUSTER", OFF_VARIABLE)
}

impl Skip {
    pub fn if_turned_off() -> Option<Self> {
        std::env::var_os(OFF_VARIABLE).filter(|value| !value.is_empty()).map(|_| Self::TurnedOff)
    }

    pub fn cure(&self) -> String {
        match self {
            Self::NoLevel | Self::Level(_) => "build with -O2 or -O3".into(),
            Self::Instrumented(flag) | Self::Flag(flag) => format!("build without {flag}"),
            Self::Linker(_) => "drop that choice, or link with -fuse-ld=lld".into(),
            Self::Target(_) => "build for Linux".into(),
            Self::CrateType(_) => "build an executable or a cdylib".into(),
            Self::NoBitcode | Self::Foreign(_) => "remove the old objects and compile them with Inlay".into(),
            Self::Changed(_) => "link the object as it was compiled".into(),
            Self::Assembly(_) => "move the assembly code to a file of its own".into(),
            Self::OldConstructors(_) => "compile it without -fno-use-init-array".into(),
            Self::LinkFailed(_) => "mend that error, or compile the file at fault with -fno-lto".into(),
            Self::TurnedOff => format!("unset {OFF_VARIABLE}"),
        }
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoLevel => write!(out, "no optimization level was given"),
            Self::Level(level) => write!(out, "the optimization level is {level}"),
            Self::Instrumented(flag) => write!(out, "{flag} builds are left as they are"),
            Self::Flag(flag) => write!(out, "{flag} rules out link-time optimization"),
            Self::Linker(choice) => write!(out, "{choice} picks a linker that cannot run Inlay's passes"),
            Self::Target(target) => write!(out, "the target {target} is not Linux"),
            Self::CrateType(kind) => write!(out, "a {kind} has no link that sees the whole program"),
            Self::NoBitcode => write!(out, "none of its code was compiled by Inlay at -O2 or -O3"),
            Self::Foreign(object) => write!(out, "{object} was not compiled by Inlay"),
            Self::Changed(object) => write!(out, "{object} was changed after it was compiled"),
            Self::Assembly(object) => write!(out, "{object} has assembly code that cannot merge with other files"),
            Self::OldConstructors(object) => write!(out, "{object} has a .ctors or .dtors section, which lld ignores"),
            Self::LinkFailed(error) => write!(out, "it links only without Inlay ({error})"),
            Self::TurnedOff => write!(out, "{OFF_VARIABLE} is set"),
        }
    }
}
