//! Builds a user's project again and again, each time with other settings.
//!
//! Nothing is cleaned. To make and ninja, compiled files are made to look older than their sources, and cargo sees
//! the settings in its fingerprints. Settings act at the link, so only the first build compiles.

mod adopt;
mod products;

use crate::build::Build;
use crate::config::Config;
use crate::journal::{self, Event, Link};
use crate::skip::{self, OFF_VARIABLE};
use crate::{build_system, process};
use anyhow::{Context, Result, bail, ensure};
use products::{Kind, Products};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// A failed command shows this many of its last lines.
const LINES_SHOWN: usize = 30;

pub struct Project {
    base: Config,
    build: Build,
    /// Whether the last build was made without Inlay.
    is_plain: bool,
    /// The links of the last build, if its objects can be used again.
    linked: Option<BTreeSet<String>>,
    /// The variables that make gets, as if from its command line.
    make_overrides: Option<OsString>,
    products: Products,
    scratch: TempDir,
}

pub struct Built {
    pub links: Vec<Link>,
    pub time: Duration,
}

impl Project {
    /// `words` are the build command. A build folder that is set up for another compiler is switched to Inlay.
    pub fn open(words: Vec<OsString>, config: Config) -> Result<Self> {
        let build = Build::new(words, config.with(&[])?)?;
        let mut folders = build_system::build_folders(&build.words);
        let mut make_overrides = None;
        if build.is_cargo() {
            folders = vec![target_folder(&build.words)?];
        } else {
            folders.iter().try_for_each(|folder| adopt::build_folder(folder, &build))?;
            make_overrides = adopt::make_overrides(&folders, &build.words);
        }
        let (products, scratch) = (Products::new(folders), process::scratch()?);
        Ok(Self { base: config, build, is_plain: false, linked: None, make_overrides, products, scratch })
    }

    /// Builds with Inlay. `overrides` are keys of `inlay.toml`, with values as flags spell them.
    pub fn build(&mut self, overrides: &[(&str, String)]) -> Result<Built> {
        (self.build.config, self.is_plain) = (self.base.with(overrides)?, false);
        let expected = self.linked.take();
        let (mut events, mut time) = self.run(if expected.is_some() { Kind::Linked } else { Kind::Compiled })?;
        // Behind libtool, or a rule that renames its output, the linked file is not the one that make looks at.
        if !self.build.is_cargo() && expected.as_ref().is_some_and(|expected| !expected.is_subset(&outputs(&events))) {
            (events, time) = self.run(Kind::Compiled)?;
        }
        let is_optimized = links(&events).any(|link| link.result.is_ok());
        let is_up_to_date = self.build.is_cargo() && events.is_empty();
        ensure!(is_optimized || is_up_to_date, "{}", self.build.diagnose(&events));
        self.linked = Some(outputs(&events));
        Ok(Built::new(events, time))
    }

    /// Builds with clang and rustc alone, on the project's own flags.
    pub fn build_plain(&mut self) -> Result<Built> {
        (self.is_plain, self.linked) = (true, None);
        let (events, time) = self.run(Kind::Compiled)?;
        Ok(Built::new(events, time))
    }

    /// Has the user's next build link again, whatever the last one here has left.
    pub fn abandon(&mut self) {
        self.products.outdate(Kind::Linked);
    }

    /// A line of the shell. Whatever it builds gets the settings of the last build.
    pub fn shell(&self, line: &str) -> Result<Command> {
        self.command(&["sh".into(), "-c".into(), line.into()])
    }

    /// The programs and shared libraries that have been written since the project was opened.
    pub fn programs(&self) -> Vec<PathBuf> {
        self.products.new_programs()
    }

    fn command(&self, words: &[OsString]) -> Result<Command> {
        let mut command = self.build.command(words)?;
        // It would send the counts of a training run elsewhere.
        command.env_remove("LLVM_PROFILE_FILE");
        command.stdin(Stdio::null()).envs(self.make_overrides.iter().map(|flags| ("MAKEFLAGS", flags)));
        match self.is_plain {
            // A value that cargo has not seen before makes it build everything.
            true => skip::bypass_compiler_caches(command.env(OFF_VARIABLE, self.scratch.path())),
            false => command.env_remove(OFF_VARIABLE),
        };
        Ok(command)
    }

    fn run(&mut self, from: Kind) -> Result<(Vec<Event>, Duration)> {
        self.products.outdate(from);
        let path = self.scratch.path().join("build.log");
        let log = File::create(&path).context("cannot write a temporary file")?;
        let mut command = self.command(&self.build.words)?;
        let start = Instant::now();
        let (status, events) = journal::watch(command.stdout(log.try_clone()?).stderr(log))?;
        let time = start.elapsed();
        if !status.success() {
            bail!("the build failed ({status}){}", last_lines(&fs::read(path)?));
        }
        links(&events).for_each(|link| self.products.notice(Path::new(&link.output)));
        Ok((events, time))
    }
}

impl Built {
    /// Repeats what the links had to say, which went to the build's log.
    pub fn warn(&self) {
        self.links.iter().for_each(Link::tell_if_skipped);
        self.links.iter().for_each(Link::tell_about_profile);
    }

    fn new(events: Vec<Event>, time: Duration) -> Self {
        let link = |event| if let Event::Linked(link) = event { Some(link) } else { None };
        Self { links: events.into_iter().filter_map(link).collect(), time }
    }
}

fn links(events: &[Event]) -> impl Iterator<Item = &Link> {
    events.iter().filter_map(|event| if let Event::Linked(link) = event { Some(link) } else { None })
}

fn outputs(events: &[Event]) -> BTreeSet<String> {
    links(events).map(|link| link.output.clone()).collect()
}

/// The end of what a command printed, to follow the message that it failed.
pub fn last_lines(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().map(|line| format!("\n  {line}")).collect()
}

fn target_folder(words: &[OsString]) -> Result<PathBuf> {
    let options = crate::cargo::options(words);
    let value = |name: &str| {
        let attached = options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='));
        attached.or_else(|| options.windows(2).find(|pair| pair[0] == name).map(|pair| pair[1].as_str()))
    };
    if let Some(folder) = value("--target-dir") {
        return Ok(folder.into());
    }
    let mut cargo = Command::new(&words[0]);
    cargo.args(["metadata", "--no-deps", "--format-version=1"]);
    cargo.args(value("--manifest-path").map(|path| format!("--manifest-path={path}")));
    let metadata: serde_json::Value = serde_json::from_str(&process::read(&mut cargo)?)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target folder")?.into())
}
