//! `inlay compare`.

use crate::config::{Config, Flags};
use crate::measure::{self, Workload};
use crate::progress::step;
use crate::rebuild::Project;
use anyhow::Result;
use std::ffi::OsString;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// A shell command that runs what was built; may be repeated
    #[arg(long, required = true, value_name = "COMMAND")]
    run: Vec<String>,
    #[command(flatten)]
    timing: measure::Options,
    /// The build command, such as `make -j8` or `cargo build --release`
    #[arg(required = true, trailing_var_arg = true, value_name = "BUILD")]
    command: Vec<OsString>,
    #[command(flatten)]
    settings: Flags,
}

pub fn run(Args { run, timing, command, settings }: Args) -> Result<ExitCode> {
    let workload = Workload { lines: run, options: timing };
    let mut project = Project::open(command, Config::load(settings)?)?;
    let built = step("building without Inlay", || project.build_plain())?;
    let plain = step("running the plain build", || workload.enter(&project, built))?;
    let built = step("building with Inlay", || project.build(&[]))?;
    built.warn();
    let optimized = step("running Inlay's build", || workload.enter(&project, built))?;
    workload.report(&project, &plain, &optimized)?;
    println!("build time  {:.1?} plain, {:.1?} with Inlay", plain.built.time, optimized.built.time);
    Ok(ExitCode::SUCCESS)
}
