//! `inlay cc` and `inlay c++`: clang, with the flags that put Inlay's passes into its link.

mod args;

use crate::config::{Config, Flags};
use crate::journal::{self, Event, Link};
use crate::link::{self, Inputs, Job};
use crate::response::{self, joined};
use crate::skip::Skip;
use crate::toolchain::Toolchain;
use crate::{cache, process};
use anyhow::{Context, Result};
use args::{Goal, Invocation};
use inlay_settings::request::THIN_VARIABLE;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode, ExitStatus};

#[derive(Clone, Copy)]
pub enum Language {
    C,
    Cxx,
}

pub fn run(language: Language, mut args: Vec<OsString>) -> Result<ExitCode> {
    let flags = Flags::extract(&mut args);
    let toolchain = Toolchain::find()?;
    let program = match language {
        Language::C => toolchain.clang,
        Language::Cxx => toolchain.tool("clang++")?,
    };
    let expanded = response::expand(&args);
    let driver = Driver { program, invocation: Invocation::parse(&expanded), args, expanded };
    let Invocation { goal, sources, has_other_inputs, .. } = &driver.invocation;
    match goal {
        Goal::Objects if !sources.is_empty() => driver.compile(flags),
        Goal::Link if !sources.is_empty() || *has_other_inputs => driver.link(flags),
        _ => process::exec(&mut driver.plain()),
    }
}

struct Driver {
    program: PathBuf,
    args: Vec<OsString>,
    expanded: Vec<OsString>,
    invocation: Invocation,
}

impl Driver {
    fn compile(&self, flags: Flags) -> Result<ExitCode> {
        let skip = self.invocation.skip();
        self.record(Event::Compiled(skip.clone()));
        if skip.is_some() {
            return process::exec(&mut self.plain());
        }
        // Only the link uses the settings, but a mistake in them should not wait for it.
        Config::load(flags)?;
        let status = process::run(&mut self.extended(self.compile_flags(&cache::unpack()?)))?;
        if status.success() {
            for object in self.invocation.objects() {
                // Left in place, it would count as up to date and never be optimized.
                link::seal(&object, &self.invocation.carried)
                    .inspect_err(|_| drop(std::fs::remove_file(&object)))
                    .with_context(|| format!("cannot finish {}", object.display()))?;
            }
        }
        self.end(status)
    }

    /// Another version of clang fails on the plugin, with a message that does not say why.
    fn end(&self, status: ExitStatus) -> Result<ExitCode> {
        if status.code().is_some_and(|code| code != 0) {
            Toolchain::find()?.check_version("clang")?;
        }
        Ok(process::exit_code(status))
    }

    fn link(&self, flags: Flags) -> Result<ExitCode> {
        let invocation = &self.invocation;
        if let Some(skip) = invocation.skip() {
            let status = process::run(&mut self.plain())?;
            if status.success() {
                self.report(Link { output: invocation.program().display().to_string(), result: Err(skip) });
            }
            return Ok(process::exit_code(status));
        }

        let unpacked = cache::unpack()?;
        let mut ours = vec!["-fuse-ld=lld".into(), joined("--ld-path=", unpacked.folder.join(cache::LINKER))];
        if invocation.sources.is_empty() {
            // Makes clang hand its code generation flags to the linker.
            ours.push("-flto".into());
        } else if invocation.optimizes() {
            ours.extend(self.compile_flags(&unpacked));
        }
        let job = Job {
            settings: Config::load(flags)?.settings,
            carried: invocation.carried.clone(),
            saved_objects: invocation.saved_objects(),
            user_asked_for_lto: invocation.lto == Some(true),
            linker_search: invocation.linker.is_none().then(|| invocation.linker_search.clone()),
            drop_debug_info: false,
            optimizing_lld: None,
        };
        let (status, link) = job.supervise(&mut self.extended(ours))?;
        link.into_iter().for_each(|link| self.report(link));
        self.end(status)
    }

    /// ThinLTO's compile pipeline leaves loops scalar. The plugin then marks the module for full LTO, unless `-flto=thin` is the user's.
    fn compile_flags(&self, unpacked: &cache::Unpacked) -> Vec<OsString> {
        let lto = if self.invocation.needs_full_lto { "-flto=full" } else { "-flto=thin" };
        let mut flags = vec![lto.into(), "-ffat-lto-objects".into(), joined("-fpass-plugin=", unpacked.plugin())];
        // Asking for remarks, here of no pass, makes clang track source positions without writing debug information.
        if !self.expanded.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"-Rpass")) {
            flags.push("-Rpass=^inlay$".into());
        }
        flags
    }

    fn plain(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        command
    }

    /// Our flags go after the user's, so that they win, but before `--`.
    fn extended(&self, ours: Vec<OsString>) -> Command {
        let is_end = |arg: &OsString| arg == "--";
        let args = if self.expanded.iter().any(is_end) { &self.expanded } else { &self.args };
        let (options, inputs) = args.split_at(args.iter().position(is_end).unwrap_or(args.len()));
        let mut command = Command::new(&self.program);
        process::ask_for_huge_pages(&mut command);
        match self.invocation.is_thin {
            true => command.env(THIN_VARIABLE, "1"),
            false => command.env_remove(THIN_VARIABLE),
        };
        command
            .args(options)
            .arg("--start-no-unused-arguments")
            .args(ours)
            .arg("--end-no-unused-arguments")
            .args(inputs);
        command
    }

    fn record(&self, event: Event) {
        journal::record(&if self.invocation.is_probe() { Event::Probed } else { event });
    }

    /// A build that never asked for optimization stays as quiet as with clang.
    fn report(&self, link: Link) {
        let was_wanted = match &link.result {
            Ok(_) | Err(Skip::Instrumented(_) | Skip::NoLevel | Skip::TurnedOff) => false,
            Err(Skip::Foreign(_) | Skip::Changed(_) | Skip::Assembly(_) | Skip::LinkFailed(_)) => true,
            Err(Skip::NoBitcode) => self.invocation.optimizes(),
            Err(_) => self.invocation.optimizes() || Inputs::scan(&self.expanded, None).has_fat_bitcode,
        };
        if was_wanted && !self.invocation.is_probe() {
            link.tell_if_skipped();
        }
        if !self.invocation.is_probe() {
            link.tell_about_profile();
        }
        self.record(Event::Linked(link));
    }
}
