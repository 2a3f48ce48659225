//! `inlay build`.

use crate::config::{Config, Flags};
use crate::toolchain::Toolchain;
use crate::{journal, launchers, process, summary};
use anyhow::Result;
use std::ffi::OsString;
use std::process::{Command, ExitCode};

#[derive(clap::Args)]
pub struct Args {
    /// The build command, such as `make -j8` or `./configure`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    #[command(flatten)]
    settings: Flags,
}

pub fn run(Args { command, settings }: Args) -> Result<ExitCode> {
    // Inside a configure script, these errors would end up in a log.
    let config = Config::load(settings)?;
    let toolchain = Toolchain::find()?;
    toolchain.check_version("clang")?;
    toolchain.check_version("ld.lld")?;

    let mut build = Command::new(&command[0]);
    config.export(build.args(&command[1..]));
    launchers::set_compilers(&mut build, |_| true)?;
    let (status, events) = journal::watch(&mut build)?;
    summary::print(&events, status, || summary::diagnose_build(&events, &command));
    Ok(process::exit_code(status))
}
