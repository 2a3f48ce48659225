//! `inlay build`.

use crate::build::Build;
use crate::config::{Config, Flags};
use crate::process;
use anyhow::Result;
use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// The build command, such as `make -j8` or `./configure`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    #[command(flatten)]
    settings: Flags,
}

pub fn run(Args { command, settings }: Args) -> Result<ExitCode> {
    Build::new(command, Config::load(settings)?)?.run().map(process::exit_code)
}
