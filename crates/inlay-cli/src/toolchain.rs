//! Finds LLVM 22 by the names of its programs, which costs no process.

use crate::process;
use anyhow::{Context, Result, ensure};
use std::env;
use std::path::PathBuf;
use std::process::Command;

/// The major version of LLVM that the plugin is built for.
pub const LLVM: u32 = 22;
/// Names the folder that holds LLVM's `bin`. It is no key of `inlay.toml`, so no project can choose what runs.
pub const VARIABLE: &str = "INLAY_LLVM";

pub const SEE_DOCTOR: &str = "; `inlay doctor` says how to install it";

pub struct Toolchain {
    folders: Vec<PathBuf>,
    pub clang: PathBuf,
}

/// Where `./x` puts LLVM when it cannot use the system's packages.
pub fn user_prefix() -> Option<PathBuf> {
    let data = env::var_os("XDG_DATA_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(data.or_else(|| Some(env::home_dir()?.join(".local/share")))?.join(format!("inlay/llvm-{LLVM}")))
}

impl Toolchain {
    pub fn find() -> Result<Self> {
        let chosen = env::var_os(VARIABLE).filter(|prefix| !prefix.is_empty()).map(PathBuf::from);
        let folders: Vec<_> = match &chosen {
            Some(prefix) => vec![prefix.join("bin")],
            None => {
                let prefixes = [Some(PathBuf::from(format!("/usr/lib/llvm-{LLVM}"))), user_prefix()];
                let path = env::var_os("PATH").unwrap_or_default();
                env::split_paths(&path).chain(prefixes.into_iter().flatten().map(|at| at.join("bin"))).collect()
            }
        };
        let clang = versioned(&folders, "clang").with_context(|| match chosen {
            Some(prefix) => format!("{VARIABLE} is {}, which has no bin/clang-{LLVM}", prefix.display()),
            None => format!("cannot find clang-{LLVM}{SEE_DOCTOR}"),
        })?;
        Ok(Self { folders, clang })
    }

    /// Another of LLVM's programs, such as `ld.lld`.
    pub fn tool(&self, name: &str) -> Result<PathBuf> {
        let beside_clang = || Some(self.clang.canonicalize().ok()?.with_file_name(name)).filter(|path| path.is_file());
        versioned(&self.folders, name)
            .or_else(beside_clang)
            .with_context(|| format!("cannot find {name}-{LLVM}{SEE_DOCTOR}"))
    }

    /// Asks a program for its version, and returns that if the plugin fits it.
    pub fn check_version(&self, name: &str) -> Result<String> {
        let program = self.tool(name)?;
        let banner = process::read(Command::new(&program).arg("--version"))?;
        let is_version = |word: &&str| word.contains('.') && word.starts_with(|c: char| c.is_ascii_digit());
        let version = banner.split_whitespace().find(is_version).unwrap_or("unknown");
        ensure!(
            major(version) == Some(LLVM),
            "{} is version {version}, but Inlay needs LLVM {LLVM}",
            program.display()
        );
        Ok(version.to_owned())
    }
}

fn versioned(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(format!("{name}-{LLVM}"))).find(|path| path.is_file())
}

pub fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}
