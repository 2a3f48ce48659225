//! Fills in [`Settings`] from `inlay.toml`, then `INLAY_*` variables, then flags.
//!
//! The variables and flags are derived from the struct's keys, so a new field gets both.

use crate::profile;
use anyhow::{Context, Result, bail};
use inlay_inspect::check::Rules;
use inlay_settings::Settings;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

pub const FILE_NAME: &str = "inlay.toml";
/// Names the settings file. Empty, it means that there is none.
const FILE_VARIABLE: &str = "INLAY_CONFIG";
const FLAG_PREFIX: &str = "--inlay-";
/// An empty variable counts as unset, so this stands for an empty list or text.
const EMPTY: &str = ",";

/// Settings from the command line, as keys and unparsed values.
#[derive(Clone, Default)]
pub struct Flags(Vec<(String, String)>);

impl Flags {
    /// Takes `--inlay-KEY[=VALUE]` out of the arguments meant for another tool.
    pub fn extract(args: &mut Vec<OsString>) -> Self {
        let end = args.iter().position(|arg| arg == "--").unwrap_or(args.len());
        let ours = args.extract_if(..end, |arg| arg.to_str().is_some_and(|arg| arg.starts_with(FLAG_PREFIX)));
        let pair = |arg: OsString| {
            let flag = &arg.to_string_lossy()[FLAG_PREFIX.len()..];
            let (key, value) = flag.split_once('=').unwrap_or((flag, "true"));
            (key.to_owned(), value.to_owned())
        };
        Self(ours.map(pair).collect())
    }
}

pub struct Config {
    pub settings: Settings,
    /// The `[check]` table, which does not steer the optimizer.
    pub rules: Rules,
    pub file: Option<PathBuf>,
    /// The keys that the user has set. A profile's choices fill in the others.
    pub given: BTreeSet<String>,
    flags: Flags,
}

impl Config {
    pub fn load(flags: Flags) -> Result<Self> {
        let file = find_file()?;
        let (mut settings, mut rules, mut given): (Settings, _, BTreeSet<_>) = Default::default();
        if let Some(file) = &file {
            let read = || parse(&fs::read_to_string(file)?);
            (settings, rules, given) = read().with_context(|| format!("cannot use {}", file.display()))?;
            if let Some(profile) = settings.profile() {
                settings.profile = file.with_file_name("").join(profile).display().to_string();
            }
        }
        for (name, value) in env::vars_os() {
            if let Some(key) = key_of_variable(&name.to_string_lossy())?
                && !value.is_empty()
            {
                settings = set(settings, &key, &value.to_string_lossy())
                    .with_context(|| format!("cannot use {}={}", name.display(), value.display()))?;
                given.insert(key);
            }
        }
        for (key, value) in &flags.0 {
            settings = set(settings, key, value).with_context(|| format!("cannot use {FLAG_PREFIX}{key}={value}"))?;
            given.insert(key.clone());
        }
        if let Some(path) = settings.profile().map(std::path::absolute).transpose()? {
            settings.profile = path.display().to_string();
            for (key, value) in profile::choices(&path).iter().filter(|(key, _)| !given.contains(*key)) {
                settings = set(settings, key, value).map_err(|error| profile::unusable(&path, error))?;
            }
        }
        Ok(Self { settings, rules, file, given, flags })
    }

    /// These settings with some keys overridden, as by more flags.
    pub fn with(&self, overrides: &[(&str, String)]) -> Result<Self> {
        let overrides = overrides.iter().map(|(key, value)| (key.to_string(), value.clone()));
        Self::load(Flags(self.flags.0.iter().cloned().chain(overrides).collect()))
    }

    /// Makes every compiler that `command` starts load the same settings, in whatever folder it runs.
    pub fn export(&self, command: &mut Command) {
        if let Some(file) = &self.file {
            command.env(FILE_VARIABLE, file);
        }
        for (key, value) in &self.flags.0 {
            command.env(variable(key), if value.is_empty() { EMPTY } else { value });
        }
        if let Some(profile) = self.settings.profile() {
            command.env(variable("profile"), profile);
        }
    }
}

fn find_file() -> Result<Option<PathBuf>> {
    Ok(match env::var_os(FILE_VARIABLE) {
        Some(file) if file.is_empty() => None,
        Some(file) => Some(std::path::absolute(file)?),
        None => env::current_dir()?.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.exists()),
    })
}

fn parse(text: &str) -> Result<(Settings, Rules, BTreeSet<String>)> {
    let mut table = toml::de::DeTable::parse(text).map_err(|error| match text.contains('\u{a0}') {
        // It comes with text that is copied from a web page, and cannot be seen.
        true => anyhow::anyhow!("{error}the file has a no-break space (U+00A0), which TOML does not take for a space"),
        false => error.into(),
    })?;
    let check = table.get_mut().remove("check").map(toml::de::ValueDeserializer::from);
    let rules = check.map_or(Ok(Rules::default()), Rules::deserialize);
    let keys = table.get_ref().keys().map(|key| key.get_ref().to_string()).collect();
    let both = rules.and_then(|rules| Ok((Settings::deserialize(toml::de::Deserializer::from(table))?, rules, keys)));
    both.map_err(|mut error| {
        error.set_input(Some(text));
        error.into()
    })
}

fn table(settings: &Settings) -> Map<String, Value> {
    match serde_json::to_value(settings) {
        Ok(Value::Object(table)) => table,
        _ => unreachable!("settings are a struct of plain data"),
    }
}

fn variable(key: &str) -> String {
    format!("INLAY_{}", key.to_uppercase().replace('-', "_"))
}

/// Other programs' variables may start with `INLAY_` too, so only a near miss counts as a mistake.
fn key_of_variable(name: &str) -> Result<Option<String>> {
    if !name.starts_with("INLAY_") {
        return Ok(None);
    }
    let distances =
        table(&Settings::default()).into_iter().map(|(key, _)| (strsim::osa_distance(name, &variable(&key)), key));
    match distances.min() {
        Some((0, key)) => Ok(Some(key)),
        Some((1, key)) => bail!("{name} is not a setting; did you mean {}?", variable(&key)),
        _ => Ok(None),
    }
}

/// Replaces one setting by `text`, read as the type that the setting has.
fn set(settings: Settings, key: &str, text: &str) -> Result<Settings> {
    let mut table = table(&settings);
    let value = match table.get(key) {
        Some(Value::Bool(_)) => match text.to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => true.into(),
            "0" | "false" | "no" | "off" => false.into(),
            _ => bail!("expected true or false"),
        },
        Some(Value::Number(_)) => Value::Number(text.trim().parse().ok().context("expected a number")?),
        Some(Value::Array(_)) => text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect(),
        Some(Value::Object(_)) if text.starts_with('@') => serde_json::from_slice(&fs::read(&text[1..])?)?,
        Some(Value::Object(_)) => Value::deserialize(toml::de::ValueDeserializer::parse(text)?)?,
        _ if text == EMPTY => "".into(),
        _ => text.into(),
    };
    table.insert(key.to_owned(), value);
    Ok(serde_json::from_value(table.into())?)
}

/// Gives Inlay's own commands a `--KEY` for each setting.
impl clap::Args for Flags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(table(&Settings::default()).into_iter().map(|(key, default)| {
            let flag = clap::Arg::new(&key)
                .long(&key)
                .alias(format!("inlay-{key}"))
                .help_heading("Settings")
                .help(format!("Override `{key}` of {FILE_NAME} and {} [default: {default}]", variable(&key)));
            match default {
                Value::Bool(_) => {
                    flag.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true")
                }
                Value::Array(_) => flag.value_name("A,B"),
                _ => flag.value_name("VALUE"),
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Flags {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let given = |(key, _): (String, Value)| matches.get_one::<String>(&key).map(|value| (key, value.clone()));
        Ok(Self(table(&Settings::default()).into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
