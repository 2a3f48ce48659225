//! Inlay's commands. Each executable in `bin/` is one call into this library.

pub mod commands;

use std::process::ExitCode;

/// Turns a command's result into the exit code of the process, and prints an error with its causes.
pub fn finish(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        eprintln!("inlay: error: {error:#}");
        ExitCode::FAILURE
    })
}
