//! The command line: one file for each subcommand, with its `Args` and its `run`.

mod backend;
mod bisect;
mod build;
mod calls;
mod check;
mod compare;
mod completions;
mod doctor;
mod explain;
mod fix;
mod man;
mod output;
mod tune;

use crate::build::Build;
use crate::cc::Language;
use crate::config::{Config, Flags};
use crate::rustc::Rustc;
use anyhow::Result;
use clap::{Parser, Subcommand};
use std::ffi::OsString;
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
    /// Run make, configure, CMake or Meson with Inlay as the toolchain
    Build(build::Args),
    /// Find the one rewrite that makes a test fail
    Bisect(bisect::Args),
    /// Stand in for clang, with all its flags
    Cc,
    /// Stand in for clang++, with all its flags
    #[command(name = "c++")]
    Cxx,
    /// Stand in for rustc, with all its flags
    Rustc,
    /// Train a program on a workload, and rebuild it with what was measured
    Tune(tune::Args),
    /// Build with and without Inlay, and say what it gained
    Compare(compare::Args),
    /// Say what Inlay did to a binary, what is left, and what to change
    Explain(explain::Args),
    /// Print the source edits that Inlay has proved safe, as a diff, or make them
    Fix(fix::Args),
    /// List the calls left in any x86-64 binary, and what each costs
    Calls(calls::Args),
    /// Fail unless the named calls are gone from a binary
    Check(check::Args),
    /// Check that the toolchain is usable, and say how to mend it if not
    Doctor(doctor::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Write the manual pages to a folder
    Man(man::Args),
    /// Run one job of a distributed ThinLTO link
    #[command(hide = true)]
    Backend(backend::Args),
}

/// The `inlay` executable.
pub fn inlay(args: Vec<OsString>) -> Result<ExitCode> {
    // What follows a compiler's name is all the compiler's, `--help` and `--` included.
    let is_compiler = args.first().is_some_and(|name| name == "cc" || name == "c++" || name == "rustc");
    let (ours, theirs) = args.split_at(if is_compiler { 1 } else { args.len() });
    match Cli::parse_from([&["inlay".into()], ours].concat()).command {
        Command::Build(args) => build::run(args),
        Command::Bisect(args) => bisect::run(args),
        Command::Cc => cc(theirs.to_vec()),
        Command::Cxx => cxx(theirs.to_vec()),
        Command::Rustc => rustc(theirs.to_vec()),
        Command::Tune(args) => tune::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Calls(args) => calls::run(args),
        Command::Check(args) => check::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Man(args) => man::run(args),
        Command::Backend(args) => backend::run(args),
        Command::Doctor(args) => doctor::run(args),
    }
}

/// The `inlay-cc` executable.
pub fn cc(args: Vec<OsString>) -> Result<ExitCode> {
    crate::cc::run(Language::C, args)
}

/// The `inlay-c++` link.
pub fn cxx(args: Vec<OsString>) -> Result<ExitCode> {
    crate::cc::run(Language::Cxx, args)
}

fn rustc(mut args: Vec<OsString>) -> Result<ExitCode> {
    let flags = Flags::extract(&mut args);
    Rustc::new("rustc").run(&args, flags).map(crate::process::exit_code)
}

const CARGO_HELP: &str = "\
Runs cargo with Inlay as the optimizer.

Usage: cargo inlay <build|run|test|bench|install> [CARGO'S OPTIONS] [--inlay-KEY=VALUE]...
       cargo inlay tune --train COMMAND [-- CARGO'S OPTIONS]

Inlay optimizes profiles with an opt-level of 2 or 3, so most commands need --release.
Each --inlay-KEY overrides that key of inlay.toml; `inlay build --help` lists them.";

/// The `cargo-inlay` executable. Cargo passes the subcommand's own name first.
pub fn cargo(mut args: Vec<OsString>) -> Result<ExitCode> {
    if args.first().is_some_and(|name| name == "inlay") {
        args.remove(0);
    }
    match args.first().and_then(|arg| arg.to_str()) {
        None | Some("-h" | "--help") => println!("{CARGO_HELP}"),
        Some("-V" | "--version") => println!("cargo-inlay {}", env!("CARGO_PKG_VERSION")),
        Some("tune") => return tune::run_cargo(args),
        Some(_) => {
            let config = Config::load(Flags::extract(&mut args))?;
            return Build::new(crate::cargo::words(args), config)?.run().map(crate::process::exit_code);
        }
    }
    Ok(ExitCode::SUCCESS)
}
