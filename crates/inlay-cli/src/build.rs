//! A user's build command, run with Inlay as the toolchain for C, C++ and Rust.

use crate::config::Config;
use crate::journal::{self, Event};
use crate::profile::Profile;
use crate::skip::{self, Skip};
use crate::toolchain::Toolchain;
use crate::{cargo, launchers, summary};
use anyhow::Result;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus};

pub struct Build {
    /// The program and its arguments.
    pub words: Vec<OsString>,
    pub config: Config,
}

impl Build {
    /// Checks the toolchain first: inside a configure script, its errors would end up in a log.
    pub fn new(words: Vec<OsString>, config: Config) -> Result<Self> {
        let build = Self { words, config };
        let toolchain = Toolchain::find()?;
        match build.is_cargo() {
            true => cargo::check_rustc()?,
            false => drop(toolchain.check_version("clang")?),
        }
        toolchain.check_version("ld.lld")?;
        build.config.settings.profile().map(Profile::read).transpose()?;
        Ok(build)
    }

    pub fn is_cargo(&self) -> bool {
        Path::new(&self.words[0]).ends_with("cargo")
    }

    /// Prepares any command so that what it builds goes through Inlay.
    pub fn command(&self, words: &[OsString]) -> Result<Command> {
        let mut command = Command::new(&words[0]);
        self.config.export(command.args(&words[1..]));
        if Skip::if_turned_off().is_some() {
            skip::bypass_compiler_caches(&mut command);
        }
        let is_cargo = self.is_cargo();
        launchers::set_compilers(&mut command, |variable| !(is_cargo && cargo::sets(variable)))?;
        cargo::set_wrapper(&mut command, &self.words, &self.config)?;
        Ok(command)
    }

    /// Runs the build, and ends with a summary.
    pub fn run(&self) -> Result<ExitStatus> {
        let (status, events) = journal::watch(&mut self.command(&self.words)?)?;
        let is_quiet = |option: &String| ["-h", "--help", "-q", "--quiet"].contains(&option.as_str());
        if !(self.is_cargo() && cargo::options(&self.words).iter().any(is_quiet)) {
            summary::print(&events, status, || self.diagnose(&events));
        }
        Ok(status)
    }

    /// The cause and the cure, when nothing was optimized.
    pub fn diagnose(&self, events: &[Event]) -> String {
        match self.is_cargo() {
            true => summary::diagnose_cargo(events, &cargo::options(&self.words)),
            false => summary::diagnose_build(events, &self.words),
        }
    }
}
