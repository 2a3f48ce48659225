//! Reads finished binaries. Knows neither LLVM nor the optimizer.

mod binary;

pub use binary::{Binary, Error, Problem, read_report};
