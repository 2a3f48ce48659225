//! Builds one variant of one program into a folder of the cache.

mod cargo;
mod facts;
mod native;

pub use facts::Facts;

use super::program::{Program, Workload};
use super::variant::{Additions, Kind, Variant};
use crate::debian::{self, Unpacked};
use crate::language::Language;
use crate::process::Log;
use crate::toolchain::Toolchain;
use crate::{cache, files};
use anyhow::Result;
use bench_inputs::Purpose;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const BINARY: &str = "program";
/// The machine code that link-time optimization made. Other layouts are links of this alone.
const OPTIMIZED: &str = "program.lto.o";
/// The folder of what goes into the link.
const OBJECTS: &str = "objects";

/// Change this with the flags in `native` and `cargo`, which the cache's keys do not otherwise see.
const RECIPE_VERSION: u32 = 1;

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
        let optimized = self.dir.join(OPTIMIZED);
        if !optimized.exists() {
            return Ok(self.binary());
        }
        let dir = self.dir.join(format!("layout-{seed}"));
        cache::once(&dir, || {
            let mut link = native::link(&Toolchain::Stock, self.language, &[optimized], &dir)?;
            Log::in_dir(&dir).run(link.arg("-fuse-ld=lld").arg(format!("-Wl,--shuffle-sections=.text*={seed}")))
        })?;
        Ok(dir.join(BINARY))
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
}

/// With `relink`, Inlay starts from the objects of its last full build of the program, whichever Inlay made them.
pub fn build(program: &Program, variant: &Variant, toolchain: &Toolchain, cache: &Path, relink: bool) -> Result<Build> {
    let package =
        program.debian.as_ref().map(|package| debian::unpack(&program.name, &package.prepare, cache)).transpose()?;
    let version = package.as_ref().map(|package| format!("{} {}", program.name, package.version));
    let kind = if variant.kind == Kind::Control { Kind::Baseline } else { variant.kind };
    let additions = variant.additions.clone();
    let recipe =
        Recipe { program, package: package.as_ref(), toolchain, whole_program: kind != Kind::Plain, additions };

    let builds = cache.join("builds").join(&program.name);
    let Additions { c_flags, rust_flags, env } = &variant.additions;
    let code = cache::key((RECIPE_VERSION, program.code_key()?, &version, c_flags, rust_flags));
    let last_objects = builds.join(format!("objects-{code}"));
    let compiler = toolchain.identity(program.language)?;
    let training = (kind == Kind::Pgo).then(|| program.workload(Purpose::Train, cache)).transpose()?;
    let mut key = cache::key((&code, &compiler, env, training.as_ref().map(|training| &training.key)));

    let objects = fs::canonicalize(&last_objects).ok().filter(|_| relink && kind == Kind::Inlay);
    let objects = objects.filter(|objects| objects.parent() != Some(&builds.join(format!("{kind}-{key}"))));
    if let Some(objects) = &objects {
        key = cache::key((key, objects));
    }
    let dir = builds.join(format!("{kind}-{key}"));
    let facts = cache::once(&dir, || {
        eprintln!("building {} ({})", program.name, variant.label);
        let mut log = Log::in_dir(&dir);
        match (&training, &objects) {
            (Some(training), _) => recipe.build_with_profile(training, &dir, &mut log)?,
            (_, Some(objects)) => native::optimize(&recipe, &files::matching(objects, &["*.o"])?, &dir, &mut log)?,
            _ => recipe.build(&dir, &mut log)?,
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

    fn build_with_profile(&self, training: &Workload, dir: &Path, log: &mut Log) -> Result<()> {
        let (instrumented, profile) = (dir.join("instrumented"), dir.join("program.profdata"));
        let counts = instrumented.join("program.profraw");
        self.with_flag("profile-generate", &instrumented).build(&instrumented, log)?;
        log.run(training.command(&instrumented.join(BINARY)).env("LLVM_PROFILE_FILE", &counts))?;
        log.run(Command::new("llvm-profdata-22").arg("merge").arg(&counts).arg("-o").arg(&profile))?;
        self.with_flag("profile-use", &profile).build(dir, log)?;
        Ok(fs::remove_dir_all(instrumented)?)
    }

    /// Adds a flag that clang and rustc spell alike.
    fn with_flag(&self, name: &str, path: &Path) -> Self {
        let mut recipe = self.clone();
        recipe.additions.c_flags.push(format!("-f{name}={}", path.display()));
        recipe.additions.rust_flags.push(format!("-C{name}={}", path.display()));
        recipe
    }
}

/// Has lld leave the module before and after optimization beside its output, and the machine code in `dir`.
fn keep_intermediates(dir: &Path) -> String {
    let optimized = dir.join(OPTIMIZED);
    format!("-Wl,--save-temps=internalize,--save-temps=precodegen,--lto-obj-path={}", optimized.display())
}
