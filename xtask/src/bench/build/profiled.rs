//! The variants that train on another input, and the allocator that some link.

use super::{BINARY, Recipe};
use crate::bench::program::Workload;
use crate::process::{self, Log};
use crate::{cache, files};
use anyhow::{Context, Result};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What BOLT's manual recommends.
const BOLT_OPTIONS: [&str; 5] =
    ["--reorder-blocks=ext-tsp", "--reorder-functions=cdsort", "--split-functions", "--split-all-cold", "--split-eh"];

/// How `inlay tune` trains.
#[derive(Clone)]
pub struct Tuning<'a> {
    pub inlay: PathBuf,
    pub training: &'a Workload,
    pub budget: Option<&'a str>,
}

impl Tuning<'_> {
    /// Puts `inlay tune` around a command that makes `binary`.
    pub fn around(&self, build: &Command, binary: &Path, dir: &Path) -> Result<Command> {
        let mut tune = Command::new(&self.inlay);
        tune.args(["tune", "--train", &self.training.script(binary)?, "--profile"]).arg(dir.join("inlay.profile"));
        tune.arg(self.budget.map_or("--no-measure".into(), |budget| format!("--budget={budget}")));
        tune.arg("--").arg(build.get_program()).args(build.get_args());
        for (name, value) in build.get_envs() {
            match value {
                Some(value) => tune.env(name, value),
                None => tune.env_remove(name),
            };
        }
        tune.current_dir(build.get_current_dir().unwrap_or(dir));
        Ok(tune)
    }
}

impl Recipe<'_> {
    pub(super) fn build_with_profile(&self, training: &Workload, dir: &Path, log: &mut Log) -> Result<()> {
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

/// Rewrites a binary that was linked with `--emit-relocs`.
pub fn bolt(training: &Workload, dir: &Path, log: &mut Log) -> Result<()> {
    let [binary, before, instrumented, data] =
        [BINARY, "before-bolt", "counting", "jumps.fdata"].map(|it| dir.join(it));
    fs::rename(&binary, &before)?;
    // BOLT finds its runtime from its own path.
    let tool = Path::new(&process::output(Command::new("llvm-config-22").arg("--bindir"))?).join("llvm-bolt");
    let bolt = |output: &Path| {
        let mut bolt = Command::new(&tool);
        bolt.arg(&before).arg("-o").arg(output);
        bolt
    };
    log.run(bolt(&instrumented).args(["--instrument", "--instrumentation-file"]).arg(&data))?;
    log.run(&mut training.command(&instrumented))?;
    log.run(bolt(&binary).arg("--data").arg(&data).args(BOLT_OPTIONS))?;
    Ok(fs::remove_file(instrumented)?)
}

/// The mimalloc that Inlay has, as the one object that its manual says to link.
pub fn plain_mimalloc(cache: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(["metadata", "--locked", "--format-version=1", "--filter-platform=host-tuple"]);
    let metadata: serde_json::Value = serde_json::from_str(&process::output(cargo.current_dir(files::checkout()))?)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|it| it["name"] == "libmimalloc-sys").and_then(|it| it["manifest_path"].as_str());
    let source = Path::new(manifest.context("cargo does not know libmimalloc-sys")?).with_file_name("mimalloc");
    let dir = cache.join("tools").join(format!("mimalloc-{}", cache::key(&source)));
    let object = dir.join("mimalloc.o");
    cache::once(&dir, || {
        let mut clang = Command::new("clang-22");
        clang.args(["-O3", "-w", "-fPIC", "-fvisibility=hidden", "-ftls-model=initial-exec", "-fno-builtin-malloc"]);
        clang.args(["-DNDEBUG", "-DMI_DEBUG=0", "-DMI_PROFILE=0", "-DMI_STATS=0", "-DMI_MALLOC_OVERRIDE"]);
        clang.args(["-Iinclude", "-c", "src/static.c", "-o"]);
        Log::in_dir(&dir).run(clang.arg(&object).current_dir(&source))
    })?;
    Ok(object)
}
