//! Reads finished binaries. Knows neither LLVM nor the optimizer.

mod binary;
pub mod check;
mod image;
mod machine;
mod names;
mod origin;
mod program;
mod scope;
mod suggest;
mod symbols;

pub use binary::{Binary, Error, Problem, read_report};
pub use machine::{Frame, Role};
pub use names::NameId;
pub use origin::Inlined;
pub use program::{Call, CallKind, Cost, Function, Line, Program, Target};
pub use scope::Scope;
pub use suggest::{NoMatch, require_match};
