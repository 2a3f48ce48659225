//! Reads finished binaries. Knows neither LLVM nor the optimizer.

mod binary;
mod name;
mod suggest;

pub use binary::{Binary, Error, Problem, read_report};
pub use name::{Name, printable};
pub use suggest::{NoMatch, require_match};
