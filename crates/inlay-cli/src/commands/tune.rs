//! `inlay tune` and `cargo inlay tune`.

use crate::config::{self, Config, Flags};
use crate::measure::{self, Contender, Workload};
use crate::profile::{self, Profile};
use crate::progress::step;
use crate::rebuild::Project;
use crate::tune::{Best, Search, Tuner};
use anyhow::{Context, Result};
use clap::Parser;
use inlay_settings::{Layout, Pass};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const FILE_NAME: &str = "inlay.profile";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: Options,
    /// The build command, such as `make -j8` or `cmake --build build`
    #[arg(required = true, trailing_var_arg = true, value_name = "BUILD")]
    command: Vec<OsString>,
}

/// Trains the release build on a workload, and rebuilds it with what was measured
#[derive(Parser)]
#[command(name = "cargo inlay tune", bin_name = "cargo inlay tune")]
struct CargoArgs {
    #[command(flatten)]
    options: Options,
    /// Options for `cargo build`, after `--`
    #[arg(last = true, value_name = "CARGO'S OPTIONS")]
    cargo: Vec<OsString>,
}

#[derive(clap::Args)]
#[group(skip)]
struct Options {
    /// A shell command that runs what was built on typical input; may be repeated
    #[arg(long, required = true, value_name = "COMMAND")]
    train: Vec<String>,
    #[command(flatten)]
    search: Search,
    /// Only train and rebuild: try no other settings, and time nothing
    #[arg(long, conflicts_with_all = ["budget", "allow_allocator", "runs"])]
    no_measure: bool,
    #[command(flatten)]
    timing: measure::Options,
    #[command(flatten)]
    settings: Flags,
}

/// `args` start at `tune`.
pub fn run_cargo(args: Vec<OsString>) -> Result<ExitCode> {
    let CargoArgs { options, cargo } = CargoArgs::parse_from(args);
    let names_profile =
        |arg: &OsString| arg == "--release" || arg == "-r" || arg.to_string_lossy().starts_with("--profile");
    let release = (!cargo.iter().any(names_profile)).then(|| "--release".into());
    let command = crate::cargo::words(["build".into()].into_iter().chain(release).chain(cargo).collect());
    run(Args { options, command })
}

pub fn run(Args { options, command }: Args) -> Result<ExitCode> {
    let config = Config::load(options.settings)?;
    let settings_file = config.file.clone().map_or_else(|| std::path::absolute(config::FILE_NAME), Ok)?;
    let path = config.settings.profile().map_or_else(|| settings_file.with_file_name(FILE_NAME), PathBuf::from);
    profile::check_replaceable(&path)?;

    // An earlier profile and its choices have no part in the new one.
    let fresh = || config.with(&[("profile", String::new())]);
    let workload = Workload { lines: options.train, options: options.timing };
    let mut tuner = Tuner::new(Project::open(command, fresh()?)?, workload)?;
    let plain = (!options.no_measure).then(|| plain_build(&mut tuner)).transpose()?;
    let (profile, best) = match train(&mut tuner, &fresh()?, plain.as_ref().map(|plain| (plain, &options.search))) {
        Ok(trained) => trained,
        Err(error) => {
            plain.iter().try_for_each(Contender::install)?;
            tuner.project.abandon();
            return Err(error);
        }
    };
    profile.write(&path)?;
    if config.settings.profile().is_none() {
        name_profile(&settings_file).with_context(|| format!("cannot write {}", settings_file.display()))?;
    }

    if let Some((plain, (tuned, tried))) = plain.zip(best) {
        tuner.workload.report(&tuner.project, &plain, &tuned)?;
        let choices: Vec<_> = profile.choices.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        match (tried, choices.is_empty()) {
            (0, _) => println!("settings    none tried within the budget"),
            (_, true) => println!("settings    {tried} tried, and none won beyond the noise"),
            (_, false) => println!("settings    {tried} tried; kept {}", choices.join("; ")),
        }
    }
    let shown = path.strip_prefix(std::env::current_dir()?).unwrap_or(&path);
    println!("profile     {}; commit it, and later builds with Inlay will use it", shown.display());
    Ok(ExitCode::SUCCESS)
}

fn plain_build(tuner: &mut Tuner) -> Result<Contender> {
    let built = step("building without Inlay", || tuner.project.build_plain())?;
    step("running the plain build", || tuner.workload.enter(&tuner.project, built))
}

/// Leaves the project built with the profile. After a search it also gives that build, and how many others it tried.
fn train(
    tuner: &mut Tuner,
    config: &Config,
    measured: Option<(&Contender, &Search)>,
) -> Result<(Profile, Option<(Contender, usize)>)> {
    let mut profile = tuner.record_counts()?;
    if !config.settings.disable.contains(&Pass::Values) {
        tuner.record_values(&mut profile)?;
    }
    if config.settings.layout == Layout::Bolt {
        tuner.record_jumps(&mut profile)?;
    }
    let built = step("building with the profile", || tuner.build(&profile))?;
    let Some((plain, search)) = measured else { return Ok((profile, None)) };
    let contender = step("running the tuned build", || tuner.workload.enter(&tuner.project, built))?;
    tuner.workload.check_outputs(&tuner.project, plain, &contender)?;

    let mut best = Best { profile, contender, tried: 0 };
    search.run(tuner, config, &mut best)?;
    if best.tried > 0 {
        best.contender = step("building the winner", || tuner.contender(&best.profile))?;
    }
    Ok((best.profile, Some((best.contender, best.tried))))
}

/// A key of the top level must come before any table, so it goes first.
fn name_profile(settings_file: &Path) -> Result<()> {
    let text = if settings_file.exists() { fs::read_to_string(settings_file)? } else { String::new() };
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    let line = format!("profile = \"{FILE_NAME}\"");
    if text.parse::<toml::Table>()?.contains_key("profile") {
        eprintln!("inlay: to use the profile, write `{line}` in {}", settings_file.display());
    } else {
        fs::write(settings_file, format!("{line}\n{text}"))?;
        eprintln!("inlay: added `{line}` to {}", settings_file.display());
    }
    Ok(())
}
