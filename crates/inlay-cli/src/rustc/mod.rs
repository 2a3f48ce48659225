//! `inlay rustc`: rustc, with the flags that bring the whole program, std included, to Inlay's linker as bitcode.

mod args;

pub use args::Invocation;

use crate::config::{Config, Flags};
use crate::journal::{self, Event, Link};
use crate::link::Job;
use crate::response::joined;
use crate::skip::Skip;
use crate::toolchain::{self, LLVM};
use crate::{cache, process};
use anyhow::{Context, Result, ensure};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

/// Simplify each crate but leave its loops scalar, as clang does before ThinLTO.
const BEFORE_THE_LINK: [&str; 4] =
    ["-Cno-prepopulate-passes", "-Cpasses=thinlto-pre-link<O3>", "-Ccodegen-units=1", "-Cembed-bitcode=yes"];
/// Since this release, rustc puts its own lld first in the search path for this target.
const BRINGS_ITS_OWN_LLD: (u32, &str) = (90, "x86_64-unknown-linux-gnu");

/// The compiler, behind any wrappers of the user's.
pub struct Rustc {
    pub command: Vec<OsString>,
    pub under_cargo: bool,
}

pub struct Version {
    pub release: String,
    pub llvm: String,
    host: String,
}

impl Rustc {
    pub fn new(program: impl Into<OsString>) -> Self {
        Self { command: vec![program.into()], under_cargo: false }
    }

    pub fn plain(&self) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]);
        command
    }

    /// Fails if LLVM cannot read this compiler's bitcode.
    pub fn check_version(&self) -> Result<Version> {
        let text = process::read(self.plain().arg("-vV"))?;
        let field = |name: &str| {
            let value = text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
            value.map(str::to_owned).with_context(|| format!("`rustc -vV` names no {name}"))
        };
        let version = Version { release: field("release")?, llvm: field("LLVM version")?, host: field("host")? };
        ensure!(
            toolchain::major(&version.llvm).is_some_and(|major| major <= LLVM),
            "rustc {} uses LLVM {}, whose bitcode Inlay's LLVM {LLVM} cannot read; \
             use an older Rust, as with `rustup override set {}`",
            version.release,
            version.llvm,
            env!("CARGO_PKG_RUST_VERSION"),
        );
        Ok(version)
    }

    pub fn run(&self, args: &[OsString], flags: Flags) -> Result<ExitStatus> {
        let invocation = Invocation::parse(args);
        let is_build_script = self.under_cargo && invocation.name().starts_with("build_script_");
        if !invocation.builds() || is_build_script || invocation.crate_types().contains(&"proc-macro") {
            return process::run(self.plain().args(args));
        }
        let kinds = self.crate_types(&invocation, args)?;
        let dylib = kinds.iter().find(|kind| ["dylib", "proc-macro"].contains(&kind.as_str()));
        let (libraries, products): (Vec<_>, Vec<_>) =
            kinds.iter().partition(|kind| ["lib", "rlib"].contains(&kind.as_str()));

        let skip = invocation.skip().or(dylib.cloned().map(Skip::CrateType));
        journal::record(&Event::Compiled(skip.clone()));
        if let Some(skip) = skip {
            let status = process::run(self.plain().args(args))?;
            if status.success() && !products.is_empty() {
                report(Link { output: invocation.name(), result: Err(skip) });
            }
            return Ok(status);
        }

        let config = Config::load(flags)?;
        if kinds.len() == 1 {
            return self.build(&kinds[0], self.plain().args(args), &invocation, &config);
        }
        // rustc merges std into a product only when that is all it builds, so each gets a run of its own.
        let mut status = ExitStatus::default();
        for (index, kind) in libraries.into_iter().take(1).chain(products).enumerate() {
            let mut command = self.plain();
            match index {
                0 => command.args(invocation.without(&["--crate-type"])),
                _ => command
                    .args(invocation.without(&["--crate-type", "--emit", "--json", "--cap-lints"]))
                    .arg("--cap-lints=allow"),
            };
            status = self.build(kind, command.args(["--crate-type", kind]), &invocation, &config)?;
            if !status.success() {
                break;
            }
        }
        Ok(status)
    }

    /// A `crate_type` attribute in the source counts when the command line names none. The files show what it says.
    fn crate_types(&self, invocation: &Invocation, args: &[OsString]) -> Result<Vec<String>> {
        let mut kinds = invocation.crate_types();
        if kinds.is_empty() && !invocation.reads_standard_input() {
            let mut query = self.plain();
            query.args(if invocation.has("-o") { invocation.without(&["-o"]) } else { args.to_vec() });
            let files = process::capture(query.arg("--print=file-names").stdin(Stdio::null()))?.stdout;
            let kind = |file: &str| match file.rsplit_once('.') {
                Some((_, "rlib")) => "rlib",
                Some((_, "so")) => "cdylib",
                Some((_, "a")) => "staticlib",
                _ => "bin",
            };
            kinds = String::from_utf8_lossy(&files).lines().map(kind).collect();
        }
        if kinds.is_empty() {
            kinds.push("bin");
        }
        Ok(kinds.into_iter().map(str::to_owned).collect())
    }

    fn build(&self, kind: &str, command: &mut Command, invocation: &Invocation, config: &Config) -> Result<ExitStatus> {
        if kind == "staticlib" {
            // Another linker will read it, so rustc finishes the optimization and writes native code.
            let status = process::run(command.args(["-Clto=fat", "-Cembed-bitcode=yes", "-Clinker-plugin-lto=no"]))?;
            if status.success() {
                report(Link { output: invocation.name(), result: Err(Skip::CrateType(kind.into())) });
            }
            return Ok(status);
        }
        command.args(BEFORE_THE_LINK);
        if !invocation.has_debug_info() {
            command.arg("-Cdebuginfo=line-tables-only");
        }
        if ["lib", "rlib"].contains(&kind) {
            return process::run(command);
        }

        let version = self.check_version()?;
        let folder = cache::unpack()?.folder;
        command
            .args(["-Clto=fat", "-Clinker-plugin-lto", "-Clink-arg=-fuse-ld=lld"])
            .arg(joined("-Clink-arg=-B", &folder));
        if invocation.names_linker_path() {
            command.arg(joined("-Clink-arg=--ld-path=", folder.join(cache::LINKER)));
        }
        let minor = version.release.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or(u32::MAX);
        if minor >= BRINGS_ITS_OWN_LLD.0
            && invocation.values("--target").next().unwrap_or(&version.host) == BRINGS_ITS_OWN_LLD.1
        {
            command.arg("-Clinker-features=-lld");
        }
        // Cargo asks to strip debug information unless some package of the build wants it.
        let is_stripped = invocation.codegen("strip").is_some_and(|what| what != "none");
        let job = Job {
            settings: config.settings.clone(),
            carried: Default::default(),
            saved_objects: Vec::new(),
            user_asked_for_lto: true,
            linker_search: None,
            drop_debug_info: is_stripped || !(self.under_cargo || invocation.has_debug_info()),
            optimizing_lld: self.own_lld(&version)?,
        };
        let (status, link) = job.supervise(command)?;
        link.into_iter().for_each(report);
        Ok(status)
    }

    /// rustup's LLVM is built with a profile, and saves a quarter of the link. On these hosts it loads plugins.
    fn own_lld(&self, version: &Version) -> Result<Option<PathBuf>> {
        if !version.llvm.starts_with(&format!("{LLVM}.1.")) || !version.host.ends_with("-linux-gnu") {
            return Ok(None);
        }
        let sysroot = PathBuf::from(process::read(self.plain().args(["--print", "sysroot"]))?);
        let lld = sysroot.join("lib/rustlib").join(&version.host).join("bin/gcc-ld/ld.lld");
        Ok(lld.is_file().then_some(lld))
    }
}

/// A build that never asked for optimization stays as quiet as with rustc.
fn report(link: Link) {
    if !matches!(link.result, Err(Skip::NoLevel | Skip::Level(_) | Skip::Instrumented(_) | Skip::TurnedOff)) {
        link.tell_if_skipped();
    }
    link.tell_about_profile();
    journal::record(&Event::Linked(link));
}
