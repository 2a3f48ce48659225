//! Downloads source packages from wherever apt gets its binaries, leaving the system's apt state alone.

use crate::process::{self, Log};
use crate::{cache, files};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Unpacked {
    pub dir: PathBuf,
    pub version: String,
}

/// `prepare` is a shell script, run once in the unpacked source.
pub fn unpack(name: &str, prepare: &str, cache: &Path) -> Result<Unpacked> {
    let entry = cache.join("sources").join(format!("{name}-{}", cache::key(prepare)));
    let (state, dir) = (cache.join("apt"), entry.join("source"));
    let version = cache::once(&entry, || {
        cache::once(&state, || update(&state))?;
        eprintln!("downloading {name}");
        let mut log = Log::in_dir(&entry);
        log.run(apt(&state).args(["source", "--only-source", "--download-only", name]).current_dir(&entry))
            .with_context(|| format!("if the package list is out of date, delete {}", state.display()))?;
        log.run(Command::new("dpkg-source").arg("-x").arg(files::first_matching(&entry, "*.dsc")?).arg(&dir))?;
        log.run(Command::new("sh").args(["-ec", prepare]).current_dir(&dir))?;
        process::output(Command::new("dpkg-parsechangelog").arg("-SVersion").current_dir(&dir))
    })?;
    Ok(Unpacked { dir, version })
}

/// Lists only the release itself: its update suites change from week to week, and the programs should not.
fn update(state: &Path) -> Result<()> {
    let release = process::output(Command::new("sh").args(["-c", ". /etc/os-release && echo $VERSION_CODENAME"]))?;
    let mut targets = Command::new("apt-get");
    targets.args(["indextargets", "--no-release-info", "--format", "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"]);
    let list = process::output(targets.arg("Created-By: Packages").arg(format!("Release: {release}")))?;
    ensure!(!list.is_empty(), "apt knows no archive for this system's release, `{release}`");
    files::write(&state.join("sources.list"), list, 0o600)?;
    fs::create_dir_all(state.join("lists/partial"))?;
    fs::create_dir(state.join("empty"))?;
    Log::in_dir(state).run(apt(state).args(["update", "--error-on=any"]))
}

fn apt(state: &Path) -> Command {
    let mut apt = Command::new("apt-get");
    for (option, path) in
        [("Etc::SourceList", "sources.list"), ("Etc::SourceParts", "empty"), ("State::Lists", "lists"), ("Cache", ".")]
    {
        apt.arg("-o").arg(format!("Dir::{option}={}", state.join(path).display()));
    }
    apt
}
