//! `inlay doctor`.

use anyhow::{Context, Result};
use std::process::{Command, ExitCode};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<ExitCode> {
    Command::new("clang-22").arg("--version").status().context("cannot run clang-22")?;
    Ok(ExitCode::SUCCESS)
}
