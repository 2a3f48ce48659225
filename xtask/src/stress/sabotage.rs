//! Tests the tests: takes one check out of each pass, and generates programs until one goes wrong.
//!
//! A copy of the sources is built once, with every check behind a test of a variable.

use super::generated::{Plan, Size};
use super::subject::Build;
use super::trial::{Failure, Mode, Trial, Workshop};
use crate::files;
use crate::language::Language;
use crate::process::Log;
use crate::toolchain::{Places, Toolchain};
use anyhow::{Context, Result, bail, ensure};
use inlay_settings::Pass;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

const VARIABLE: &str = "WITHOUT_GUARD_OF";
const GUARDS: &str = include_str!("../../stress/guards.toml");
const OPTIMIZER: &str = "crates/inlay-opt/src";
const SOURCES: [&str; 5] = ["Cargo.toml", "Cargo.lock", "bench", "crates", "xtask"];

#[derive(clap::Args)]
#[command(mut_arg("inlay", |inlay| inlay.hide(true)))]
pub struct Options {
    /// Only these passes
    passes: Vec<Pass>,
    /// How many programs of C may be needed. There is one of C++ for every four.
    #[arg(long, default_value_t = 2000)]
    count: u64,
    #[command(flatten)]
    places: Places,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Guard {
    file: PathBuf,
    guard: String,
    without: String,
    /// The programs run under this command.
    #[serde(default)]
    runner: String,
    /// Whether the pass needs a profile.
    #[serde(default)]
    tuned: bool,
}

pub fn run(options: &Options) -> Result<()> {
    ensure!(options.places.inlay.is_none(), "--inlay cannot be used: the checks are taken out of this checkout");
    let cache = options.places.cache()?;
    let mut guards: BTreeMap<Pass, Guard> = toml::from_str(GUARDS)?;
    guards.retain(|pass, _| options.passes.is_empty() || options.passes.contains(pass));
    ensure!(!guards.is_empty(), "these passes have no check to take out");
    let inlay = Toolchain::inlay(Some(&build(&guards, &cache.join("sabotage"))?), &cache)?;
    let workshop = Workshop::new(inlay, &cache)?;

    let programs = (1..=options.count).flat_map(|seed| [(seed, Language::C), (seed, Language::Cxx)]);
    for (seed, language) in programs.filter(|&(seed, language)| language == Language::C || seed % 4 == 0) {
        let subject = Plan::new(language, seed, Size::Smallest).subject();
        let mut trial = Trial::new(&workshop, &subject)?;
        let Ok(expected) = trial.run(Build::Baseline, "")? else { continue };
        let mut caught = Vec::new();
        for (pass, guard) in &guards {
            trial.runner = &guard.runner;
            let intact = if guard.tuned { Mode::Tuned } else { Mode::Stress }.settings();
            let Some(failure) = trial.failure(&format!("{VARIABLE}={pass} {intact}"), &expected)? else { continue };
            ensure!(!matches!(failure, Failure::Build(_)), "without the check of {pass}, {failure}");
            if let Some(failure) = trial.failure(intact, &expected)? {
                bail!("{} fails with every check in place: {failure}", subject.name);
            }
            println!("{:<14}{:<20}{}", pass.to_string(), subject.name, super::first_line(&failure.to_string()));
            caught.push(*pass);
        }
        guards.retain(|pass, _| !caught.contains(pass));
        if guards.is_empty() {
            return Ok(());
        }
    }
    bail!("no program missed the check of: {}", Vec::from_iter(guards.keys().map(Pass::to_string)).join(", "))
}

fn build(guards: &BTreeMap<Pass, Guard>, dir: &Path) -> Result<PathBuf> {
    let copy = dir.join("checkout");
    if copy.exists() {
        std::fs::remove_dir_all(&copy)?;
    }
    std::fs::create_dir_all(&copy)?;
    let mut log = Log::in_dir(&copy);
    log.run(Command::new("cp").arg("-a").args(SOURCES).arg(&copy).current_dir(files::checkout()))?;
    for (pass, guard) in guards {
        let path = copy.join(OPTIMIZER).join(&guard.file);
        let text = guard.make_optional(*pass, &files::read_text(&path)?);
        files::write(
            &path,
            text.with_context(|| format!("the entry for {pass} in guards.toml is out of date"))?,
            0o644,
        )?;
    }
    eprintln!("building Inlay with checks that can be taken out");
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--locked", "--package=inlay-cli", "--target-dir"]).arg(dir.join("target"));
    log.run(cargo.current_dir(&copy))?;
    Ok(dir.join("target/debug/inlay"))
}

impl Guard {
    fn make_optional(&self, pass: Pass, source: &str) -> Result<String> {
        let Self { file, guard, without, .. } = self;
        let count = source.matches(guard).count();
        ensure!(count == 1, "{} has `{guard}` {count} times", file.display());
        let is_out = format!("std::env::var({VARIABLE:?}).is_ok_and(|pass| pass == \"{pass}\")");
        Ok(source.replace(guard, &format!("(if {is_out} {{ {without} }} else {{ {guard} }})")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_check_is_still_in_the_source() {
        for (pass, guard) in toml::from_str::<BTreeMap<Pass, Guard>>(GUARDS).unwrap() {
            let source = files::read_text(&files::checkout().join(OPTIMIZER).join(&guard.file)).unwrap();
            guard.make_optional(pass, &source).unwrap();
        }
    }
}
