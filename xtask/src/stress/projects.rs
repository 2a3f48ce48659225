//! Real programs, built by their own build systems and judged by their own tests.

use super::tally::Verdict;
use super::trial::Mode;
use crate::language::Language;
use crate::process::{self, Log};
use crate::toolchain::Toolchain;
use crate::{cache, debian, files, rewrites};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Project {
    #[serde(skip)]
    pub name: String,
    source: Source,
    build: String,
    test: String,
    /// A script that must print what it prints with the baseline.
    #[serde(default)]
    compare: String,
    /// Patterns for files that Inlay must have optimized.
    binaries: Vec<String>,
}

#[derive(Deserialize, Hash)]
#[serde(rename_all = "kebab-case")]
enum Source {
    /// With a script that is run once in the unpacked package.
    Debian(String),
    /// With a version requirement.
    Crate(String),
}

/// The named projects, or without names all.
pub fn select(names: &[String]) -> Result<Vec<Project>> {
    let all: BTreeMap<String, Project> = toml::from_str(include_str!("../../stress/projects.toml"))?;
    if let Some(unknown) = names.iter().find(|name| !all.contains_key(*name)) {
        bail!("no project is called {unknown}; there are {}", Vec::from_iter(all.into_keys()).join(", "));
    }
    let wanted = all.into_iter().filter(|(name, _)| names.is_empty() || names.contains(name));
    Ok(wanted.map(|(name, project)| Project { name, ..project }).collect())
}

impl Project {
    /// A build that fails stays in `faults`.
    pub fn judge(&self, inlay: &Toolchain, cache: &Path, faults: &Path) -> Result<Verdict> {
        let source = self.download(cache)?;
        let versions = [Language::C, Language::Rust].map(|language| Toolchain::Stock.identity(language).ok());
        let dir = cache.join("projects").join(format!("{}-{}", self.name, cache::key((self, versions))));
        let expected = match cache::once(&dir, || self.try_out(&source, &dir, &Toolchain::Stock, "")) {
            Ok(output) => output,
            Err(error) => return Ok(Verdict::Skipped(format!("with the baseline {error:#}"))),
        };

        let mut fired = BTreeSet::new();
        for mode in [Mode::Default, Mode::Stress] {
            std::fs::create_dir_all(faults)?;
            let dir = tempfile::TempDir::with_prefix_in(format!("{}-", self.name), std::path::absolute(faults)?)?;
            let result = self.try_out(&source, dir.path(), inlay, mode.settings()).and_then(|output| {
                if let Some(difference) = process::first_difference(&output, &expected) {
                    bail!("wrong output in {difference}");
                }
                self.rewrites(inlay, &dir.path().join("source"))
            });
            match result {
                Ok(rewrites) => fired.extend(rewrites.into_iter().map(|rewrite| (rewrite, mode))),
                Err(error) => {
                    let (dir, settings) = (dir.keep(), mode.settings());
                    return Ok(Verdict::Fault(format!("{}: under {settings}, {error:#}", dir.display())));
                }
            }
        }
        Ok(Verdict::Agrees(fired))
    }

    fn download(&self, cache: &Path) -> Result<PathBuf> {
        match &self.source {
            Source::Debian(prepare) => Ok(debian::unpack(&self.name, prepare, cache)?.dir),
            Source::Crate(version) => download_crate(&self.name, version, cache),
        }
    }

    /// Builds and tests a copy of `source` in `dir`, and returns what `compare` prints.
    fn try_out(&self, source: &Path, dir: &Path, toolchain: &Toolchain, settings: &str) -> Result<String> {
        let (mut log, copy) = (Log::in_dir(dir), dir.join("source"));
        log.run(Command::new("cp").arg("-a").arg(source).arg(&copy))?;
        let variables = settings.split_whitespace().filter_map(|setting| setting.split_once('='));
        for script in [&self.build, &self.test] {
            log.run(toolchain.script(script).envs(variables.clone()).current_dir(&copy))?;
        }
        let mut compare = Command::new("sh");
        process::output(compare.args(["-ec", &self.compare]).env("CHECKOUT", files::checkout()).current_dir(&copy))
    }

    /// Fails if the build went past Inlay.
    fn rewrites(&self, inlay: &Toolchain, dir: &Path) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for pattern in &self.binaries {
            names.extend(rewrites::count(inlay, &files::first_matching(dir, pattern)?)?.into_keys());
        }
        ensure!(!names.is_empty(), "Inlay rewrote nothing");
        Ok(names)
    }
}

/// Has cargo fetch the crate as a dependency, and copies it out with its tests.
fn download_crate(name: &str, version: &str, cache: &Path) -> Result<PathBuf> {
    let entry = cache.join("sources").join(format!("{name}-{}", cache::key(version)));
    let dir = entry.join("source");
    cache::once(&entry, || {
        eprintln!("downloading {name}");
        let user = "[workspace]\n[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'none.rs'";
        files::write(&entry.join("Cargo.toml"), format!("{user}\n[dependencies]\n{name} = '{version}'\n"), 0o644)?;
        let json = process::output(Command::new("cargo").args(["metadata", "--format-version=1"]).current_dir(&entry))?;
        let metadata: serde_json::Value = serde_json::from_str(&json)?;
        let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
        let manifest =
            package.and_then(|package| package["manifest_path"].as_str()).context("cargo names no source")?;
        Log::in_dir(&entry).run(Command::new("cp").arg("-a").arg(Path::new(manifest).with_file_name("")).arg(&dir))?;
        // The cache may lie inside a checkout, whose workspace would claim the crate.
        files::write(&dir.join("Cargo.toml"), files::read_text(Path::new(manifest))? + "\n[workspace]\n", 0o644)
    })?;
    Ok(dir)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projects_are_chosen_by_name() {
        assert!(select(&[]).unwrap().len() >= 6);
        assert_eq!(select(&["expat".into()]).unwrap()[0].name, "expat");
        assert!(select(&["expt".into()]).err().unwrap().to_string().contains("there are bzip2, expat"));
    }
}
