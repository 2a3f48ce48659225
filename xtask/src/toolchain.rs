//! The compilers behind the variants.

use crate::language::Language;
use crate::process::{self, Log};
use crate::{cache, files};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The options that all tasks share.
#[derive(clap::Args, Default)]
pub struct Places {
    /// The `inlay` executable, with `inlay-cc` and `cargo-inlay` beside it [default: built from this checkout]
    #[arg(long, value_name = "PATH")]
    pub inlay: Option<PathBuf>,
    /// Where sources and builds are kept [default: target/bench]
    #[arg(long, env = "BENCH_CACHE", value_name = "DIR")]
    cache: Option<PathBuf>,
}

impl Places {
    pub fn cache(&self) -> Result<PathBuf> {
        let cache = self.cache.clone().unwrap_or_else(|| files::checkout().join("target/bench"));
        fs::create_dir_all(&cache).with_context(|| format!("cannot create {}", cache.display()))?;
        Ok(fs::canonicalize(cache)?)
    }
}

#[derive(Clone, Debug)]
pub enum Toolchain {
    /// clang 22 and rustc.
    Stock,
    /// GCC, installed under this prefix.
    Gcc(PathBuf),
    /// Inlay's executables, copied to this folder.
    Inlay(PathBuf),
}

impl Toolchain {
    pub fn gcc(prefix: Option<&Path>, cache: &Path) -> Result<Self> {
        if let Some(prefix) = prefix {
            return Ok(Self::Gcc(std::path::absolute(prefix)?));
        }
        let dir = cache.join("tools/gcc");
        let prefix = dir.join("16");
        cache::once(&dir, || {
            eprintln!("installing GCC 16");
            let mut install = Command::new("micromamba");
            install.args(["create", "--yes", "--override-channels", "-c", "conda-forge", "gcc=16", "gxx=16", "-p"]);
            Log::in_dir(&dir).run(install.arg(&prefix))
        })
        .context("cannot install GCC 16: name one with --gcc, or leave it out with --variants")?;
        Ok(Self::Gcc(prefix))
    }

    /// Takes a copy, so that Inlay can be rebuilt during a run and compared with its earlier self afterwards.
    pub fn inlay(executable: Option<&Path>, cache: &Path) -> Result<Self> {
        let executable = match executable {
            Some(path) => path.to_owned(),
            None => build_inlay()?,
        };
        let names = ["inlay", "inlay-cc", "cargo-inlay"];
        let originals = names.map(|name| executable.with_file_name(name));
        let dir = cache.join("tools").join(format!("inlay-{}", cache::key_of_files(&originals)?));
        cache::once(&dir, || {
            for (original, name) in originals.iter().zip(names) {
                fs::copy(original, dir.join(name))?;
            }
            Ok(())
        })?;
        eprintln!("using {}", dir.join("inlay").display());
        Ok(Self::Inlay(dir))
    }

    /// The driver that compiles C or C++ and links. Rust's objects are linked like C's.
    pub fn driver(&self, language: Language) -> Command {
        let pick = |c, cxx| if language == Language::Cxx { cxx } else { c };
        match self {
            Self::Stock => Command::new(pick("clang-22", "clang++-22")),
            Self::Gcc(prefix) => Command::new(prefix.join("bin").join(pick("gcc", "g++"))),
            Self::Inlay(dir) => {
                let mut inlay = Command::new(dir.join("inlay"));
                inlay.arg(pick("cc", "c++"));
                inlay
            }
        }
    }

    /// A shell script that runs a build system, for which `CC`, `CXX` and cargo optimize the whole program.
    pub fn script(&self, script: &str) -> Command {
        let mut command = match self {
            Self::Inlay(dir) => {
                let mut inlay = Command::new(dir.join("inlay"));
                inlay.args(["build", "--", "sh"]);
                inlay
            }
            Self::Stock => {
                let mut shell = Command::new("sh");
                let lto = "-flto -fuse-ld=lld -Qunused-arguments";
                shell.env("CC", format!("clang-22 {lto}")).env("CXX", format!("clang++-22 {lto}"));
                shell.envs([("AR", "llvm-ar-22"), ("NM", "llvm-nm-22"), ("RANLIB", "llvm-ranlib-22")]);
                shell.envs([("CARGO_PROFILE_RELEASE_LTO", "fat"), ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1")]);
                shell
            }
            Self::Gcc(_) => unreachable!("GCC builds only the benchmark's programs"),
        };
        command.args(["-ec", script]).env_remove("CARGO_TARGET_DIR").env_remove("CARGO_INCREMENTAL");
        command
    }

    /// Changes whenever the toolchain would build something else.
    pub fn identity(&self, language: Language) -> Result<String> {
        if let Self::Inlay(dir) = self {
            return Ok(format!("{} over {}", files::name(dir), Self::Stock.identity(language)?));
        }
        let mut compiler = if language == Language::Rust { Command::new("rustc") } else { self.driver(language) };
        Ok(process::output(compiler.arg("--version"))?.lines().next().unwrap_or_default().to_owned())
    }
}

fn build_inlay() -> Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--release", "--package", "inlay-cli"]).current_dir(files::checkout());
    // What `cargo run` tells us about our own package would make build scripts that watch it run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    anyhow::ensure!(cargo.status()?.success(), "Inlay does not build");
    let target = env::current_exe()?.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned();
    Ok(target.join("release/inlay"))
}
