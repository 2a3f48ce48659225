//! The command line: one file for each subcommand, with its `Args` and its `run`.

mod doctor;
mod explain;
mod output;

use anyhow::Result;
use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Makes C, C++ and Rust programs faster by removing calls and loop-invariant work.
#[derive(Parser)]
#[command(name = "inlay", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say what Inlay did to a binary, what is left, and what to change
    Explain(explain::Args),
    /// Check that the toolchain is usable, and say how to mend it if not
    Doctor(doctor::Args),
}

/// The `inlay` executable.
pub fn inlay() -> Result<ExitCode> {
    match Cli::parse().command {
        Command::Explain(args) => explain::run(args),
        Command::Doctor(args) => doctor::run(args),
    }
}
