//! Builds one variant of one program into a folder of the cache.

mod cargo;
mod facts;
mod native;
mod profiled;

pub use facts::Facts;

use super::Options;
use super::program::Program;
use super::variant::{Additions, Kind, Variant};
use crate::debian::{self, Unpacked};
use crate::language::Language;
use crate::process::Log;
use crate::toolchain::Toolchain;
use crate::{cache, files};
use anyhow::Result;
use bench_inputs::Purpose;
use profiled::Tuning;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARY: &str = "program";
/// The machine code that link-time optimization made. Other layouts are links of this alone.
const OPTIMIZED: &str = "program.lto.o";
/// The folder of what goes into the link.
const OBJECTS: &str = "objects";

/// Change this with the flags in `native` and `cargo`, which the cache's keys do not otherwise see.
const RECIPE_VERSION: u32 = 2;

pub struct Build {
    pub dir: PathBuf,
    pub facts: Facts,
    /// The package version or compiler that a reader of the results would ask about.
    pub versions: Vec<String>,
    language: Language,
}

impl Build {
    pub fn binary(&self) -> PathBuf {
        self.dir.join(BINARY)
    }

    /// The same code with its functions in another order. Builds that lld's optimizer had no part in have one order.
    pub fn shuffled(&self, seed: u32) -> Result<PathBuf> {
        if !self.dir.join(OPTIMIZED).exists() {
            return Ok(self.binary());
        }
        let dir = self.dir.join(format!("layout-{seed}"));
        cache::once(&dir, || self.link_again(format!("-Wl,--shuffle-sections=.text*={seed}"), &dir))?;
        Ok(dir.join(BINARY))
    }

    /// The same code with mimalloc, or after BOLT.
    fn relinked(self, kind: Kind, program: &Program, cache: &Path) -> Result<Self> {
        let dir = self.dir.join(kind.to_string());
        let facts = cache::once(&dir, || {
            if kind.has_mimalloc() {
                self.link_again(profiled::plain_mimalloc(cache)?, &dir)?;
            } else {
                self.link_again("-Wl,--emit-relocs", &dir)?;
                profiled::bolt(&program.workload(Purpose::Train, cache)?, &dir, &mut Log::in_dir(&dir))?;
            }
            Facts::read(&dir.join(BINARY), None, &Toolchain::Stock)
        })?;
        Ok(Self { dir, facts, ..self })
    }

    fn link_again(&self, argument: impl AsRef<OsStr>, dir: &Path) -> Result<()> {
        let mut link = native::link(&Toolchain::Stock, self.language, &[self.dir.join(OPTIMIZED)], dir)?;
        Log::in_dir(dir).run(link.arg("-fuse-ld=lld").arg(argument))
    }
}

#[derive(Clone)]
struct Recipe<'a> {
    program: &'a Program,
    package: Option<&'a Unpacked>,
    toolchain: &'a Toolchain,
    /// Off for what most users start from: `-O2`, or cargo's default release profile.
    whole_program: bool,
    additions: Additions,
    tuning: Option<Tuning<'a>>,
}

/// With `--relink`, Inlay starts from the objects of its last full build of the program, whichever Inlay made them.
pub fn build(
    program: &Program,
    variant: &Variant,
    toolchain: &Toolchain,
    cache: &Path,
    options: &Options,
) -> Result<Build> {
    if let Some(kind) = variant.kind.relinks() {
        let first = build(program, &Variant { kind, ..variant.clone() }, toolchain, cache, options)?;
        return first.relinked(variant.kind, program, cache);
    }
    let package =
        program.debian.as_ref().map(|package| debian::unpack(&program.name, &package.prepare, cache)).transpose()?;
    let version = package.as_ref().map(|package| format!("{} {}", program.name, package.version));
    let kind = if variant.kind == Kind::Control { Kind::Baseline } else { variant.kind };
    let additions = variant.additions.clone();
    let training =
        (kind == Kind::Pgo || kind.is_tuned()).then(|| program.workload(Purpose::Train, cache)).transpose()?;
    let tuning = match (toolchain, &training) {
        (Toolchain::Inlay(tools), Some(training)) => {
            Some(Tuning { inlay: tools.join("inlay"), training, budget: options.budget.as_deref() })
        }
        _ => None,
    };
    let recipe =
        Recipe { program, package: package.as_ref(), toolchain, whole_program: kind != Kind::Plain, additions, tuning };

    let builds = cache.join("builds").join(&program.name);
    let Additions { c_flags, rust_flags, env } = &recipe.additions;
    let code = cache::key((RECIPE_VERSION, program.code_key()?, &version, c_flags, rust_flags));
    let last_objects = builds.join(format!("objects-{code}"));
    let compiler = toolchain.identity(program.language)?;
    let mut key = cache::key((&code, &compiler, env, training.as_ref().map(|training| &training.key)));
    if let Some(tuning) = &recipe.tuning {
        key = cache::key((key, tuning.budget));
    }

    let objects = fs::canonicalize(&last_objects).ok().filter(|_| options.relink && kind == Kind::Inlay);
    let objects = objects.filter(|objects| objects.parent() != Some(&builds.join(format!("{kind}-{key}"))));
    if let Some(objects) = &objects {
        key = cache::key((key, objects));
    }
    let dir = builds.join(format!("{kind}-{key}"));
    let facts = cache::once(&dir, || {
        eprintln!("building {} ({})", program.name, variant.label);
        let mut log = Log::in_dir(&dir);
        match (&training, &objects) {
            (Some(training), _) if kind == Kind::Pgo => recipe.build_with_profile(training, &dir, &mut log)?,
            (_, Some(objects)) => native::optimize(&recipe, &files::matching(objects, &["*.o"])?, &dir, &mut log)?,
            _ => recipe.build(&dir, &mut log)?,
        }
        // These arrange their own functions, or have code from outside the optimizer, so they have one layout.
        if !kind.is_default() {
            fs::remove_file(dir.join(OPTIMIZED))?;
        }
        Facts::read(&dir.join(BINARY), objects.is_none().then_some(&log), toolchain)
    })?;
    if kind == Kind::Inlay && objects.is_none() {
        files::point(&last_objects, &dir.join(OBJECTS))?;
    }
    Ok(Build { dir, facts, versions: version.into_iter().chain([compiler]).collect(), language: program.language })
}

impl Recipe<'_> {
    fn build(&self, dir: &Path, log: &mut Log) -> Result<()> {
        fs::create_dir_all(dir.join(OBJECTS))?;
        match self.program.language {
            Language::Rust => cargo::build(self, dir, log),
            Language::C | Language::Cxx => native::build(self, dir, log),
        }
    }

    /// Runs the command that makes `binary` with whole-program optimization.
    fn finish(&self, command: &mut Command, binary: &Path, dir: &Path, log: &mut Log) -> Result<()> {
        match &self.tuning {
            Some(tuning) => log.run(&mut tuning.around(command, binary, dir)?),
            None => log.run(command),
        }
    }
}

fn keep_machine_code(dir: &Path) -> String {
    format!("-Wl,--lto-obj-path={}", dir.join(OPTIMIZED).display())
}
