//! Inlay's commands. Each executable in `bin/` is one call into this library.

pub mod commands;

mod build;
mod build_system;
mod cache;
mod cargo;
mod cc;
mod config;
mod journal;
mod launchers;
mod link;
mod measure;
mod process;
mod profile;
mod progress;
mod rebuild;
mod response;
mod rustc;
mod skip;
mod summary;
mod toolchain;
mod tune;

use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// Runs `command` on the arguments, unless this executable was called through one of its links.
pub fn main(command: fn(Vec<OsString>) -> Result<ExitCode>) -> ExitCode {
    let mut args = std::env::args_os();
    let called_as = args.next().unwrap_or_default();
    let result = match Path::new(&called_as).file_name().and_then(|name| name.to_str()) {
        Some(cache::LINKER) => link::run(args.collect()),
        Some(cache::RUSTC_WRAPPER) => cargo::wrap_rustc(args.collect()),
        Some(launchers::CXX) => commands::cxx(args.collect()),
        _ => {
            launchers::link_cxx();
            command(args.collect())
        }
    };
    result.unwrap_or_else(|error| {
        eprintln!("inlay: error: {error:#}");
        ExitCode::FAILURE
    })
}
