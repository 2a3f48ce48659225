//! Builds one program with and without Inlay, and compares what it does.

use super::subject::{self, BUILD_DRIVER, Build, Subject};
use crate::toolchain::Toolchain;
use crate::{cache, files, process, rewrites};
use anyhow::{Context, Result};
use inlay_settings::Pass;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};
use strum::IntoEnumIterator;
use tempfile::TempDir;

/// Limits in CPU seconds, which do not depend on how busy the machine is.
const BUILD_LIMIT: u32 = 300;
const REFERENCE_LIMIT: u32 = 2;
const RUN_LIMIT: u32 = 20;
const EMULATED_LIMIT: u32 = 200;

const BRIEFLY: &str = include_str!("../../stress/runtime/briefly.c");

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumIter, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Default,
    Stress,
    Tuned,
}

impl Mode {
    /// What stands ahead of the command that links.
    pub fn settings(self) -> &'static str {
        match self {
            Self::Default => "INLAY_VERIFY=1",
            Self::Stress => "INLAY_VERIFY=1 INLAY_STRESS=1",
            Self::Tuned => "INLAY_VERIFY=1 INLAY_STRESS=1 inlay tune --no-measure --profile trained --train ./inlay --",
        }
    }
}

#[derive(Debug, PartialEq, strum::Display)]
pub enum Failure {
    #[strum(to_string = "the build fails: {0}")]
    Build(String),
    #[strum(to_string = "the program ends with {0}")]
    Crash(String),
    #[strum(to_string = "wrong output in {0}")]
    Output(String),
}

/// What all trials share.
pub struct Workshop {
    inlay: Toolchain,
    path: String,
    /// Has `driver.o` and `briefly`.
    dir: PathBuf,
}

impl Workshop {
    pub fn new(inlay: Toolchain, cache: &Path) -> Result<Self> {
        let Toolchain::Inlay(tools) = &inlay else { unreachable!("only Inlay is tested") };
        let path = format!("{}:{}", tools.display(), env::var("PATH")?);
        let key = cache::key((super::generated::DRIVER, super::generated::RUNTIME_HEADER, BUILD_DRIVER, BRIEFLY));
        let dir = cache.join("tools").join(format!("driver-{key}"));
        let workshop = Self { inlay, path, dir: dir.clone() };
        cache::once(&dir, || {
            subject::write_driver(&dir)?;
            files::write(&dir.join("briefly.c"), BRIEFLY, 0o644)?;
            workshop
                .shell(&dir, &format!("{BUILD_DRIVER} && clang-22 briefly.c -o briefly"), BUILD_LIMIT)?
                .map_err(anyhow::Error::msg)
        })?;
        Ok(workshop)
    }

    /// What the command printed, or how it failed.
    fn shell(&self, dir: &Path, line: &str, limit: u32) -> Result<Result<String, String>> {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("ulimit -c 0; ulimit -t {limit}; {line}")).current_dir(dir).stdin(Stdio::null());
        let output = shell.env("PATH", &self.path).output().context("cannot run sh")?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        // No flag silences rustc's warning about a shadowed label.
        let errors = text(&output.stderr);
        let errors: Vec<_> = errors.lines().filter(|line| !line.contains("warning: label name")).take(30).collect();
        let failure = || format!("{}\n{}", output.status, errors.join("\n")).trim().to_owned();
        Ok(output.status.success().then(|| text(&output.stdout)).ok_or_else(failure))
    }
}

pub struct Trial<'a> {
    workshop: &'a Workshop,
    subject: &'a Subject,
    /// The emulator under which the program runs, if any.
    pub runner: &'a str,
    /// Whether the baseline's program ends at once if it ends at all.
    pub is_brief: bool,
    dir: TempDir,
    /// Whose objects are in the folder.
    compiled: Option<Build>,
}

impl<'a> Trial<'a> {
    pub fn new(workshop: &'a Workshop, subject: &'a Subject) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        subject.write(dir.path())?;
        fs::copy(workshop.dir.join("driver.o"), dir.path().join("driver.o"))?;
        Ok(Self { workshop, subject, runner: subject.runner(), is_brief: false, dir, compiled: None })
    }

    /// What the program prints.
    pub fn run(&mut self, build: Build, settings: &str) -> Result<Result<String, Failure>> {
        let shell = |line: &str, limit| self.workshop.shell(self.dir.path(), line, limit);
        if self.compiled.take() != Some(build)
            && let Err(error) = shell(&self.subject.compile(build), BUILD_LIMIT)?
        {
            return Ok(Err(Failure::Build(error)));
        }
        self.compiled = Some(build);
        if let Err(error) = shell(&format!("{settings} {}", self.subject.link(build)), BUILD_LIMIT)? {
            return Ok(Err(Failure::Build(error)));
        }
        let limit = match build {
            _ if !self.runner.is_empty() => EMULATED_LIMIT,
            Build::Baseline => REFERENCE_LIMIT,
            _ => RUN_LIMIT,
        };
        let runner = match self.is_brief && build == Build::Baseline {
            true => shlex::try_quote(&self.workshop.dir.join("briefly").to_string_lossy())?.into_owned(),
            false => self.runner.into(),
        };
        Ok(shell(&format!("exec {runner} ./{build}"), limit)?.map_err(Failure::Crash))
    }

    pub fn failure(&mut self, settings: &str, expected: &str) -> Result<Option<Failure>> {
        let compare = |output: String| process::first_difference(&output, expected).map(Failure::Output);
        Ok(self.run(Build::Inlay, settings)?.map_or_else(Some, compare))
    }

    /// What a sanitizer finds wrong with a C program, if anything. Other ways to fail under one prove nothing.
    pub fn undefined_behaviour(&mut self) -> Result<Option<String>> {
        for (build, mark) in [(Build::Undefined, "runtime error: "), (Build::Memory, "WARNING: MemorySanitizer: ")] {
            if let Err(Failure::Crash(report)) = self.run(build, "")?
                && let Some((_, finding)) = report.split_once(mark)
            {
                return Ok(Some(super::first_line(finding).into()));
            }
        }
        Ok(None)
    }

    /// Links once more, and says whether that gives the same bytes.
    pub fn is_reproducible(&mut self, settings: &str) -> Result<bool> {
        let binary = self.dir.path().join(Build::Inlay.to_string());
        let first = fs::read(&binary)?;
        Ok(self.run(Build::Inlay, settings)?.is_ok() && fs::read(binary)? == first)
    }

    /// The names of the rewrites in Inlay's last binary.
    pub fn rewrites(&self) -> Result<BTreeSet<String>> {
        let binary = self.dir.path().join(Build::Inlay.to_string());
        Ok(rewrites::count(&self.workshop.inlay, &binary)?.into_keys().collect())
    }

    /// Names the passes that the fault needs.
    pub fn blame(&mut self, mode: Mode) -> Result<String> {
        let expected = self.run(Build::Baseline, "")?.unwrap_or_default();
        let mut needed = Vec::new();
        for pass in Pass::iter() {
            if self.failure(&format!("INLAY_DISABLE={pass} {}", mode.settings()), &expected)?.is_none() {
                needed.push(pass.to_string());
            }
        }
        Ok(match needed.is_empty() {
            true => "No single pass in INLAY_DISABLE makes it go away.".into(),
            false => format!("It goes away with any of these in INLAY_DISABLE: {}", needed.join(", ")),
        })
    }
}
