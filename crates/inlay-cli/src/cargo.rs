//! `cargo inlay`: cargo, with Inlay in front of rustc and of the user's own wrapper.
//!
//! Cargo does not notice a wrapper, so this one makes itself known twice. A line added to `rustc -vV` gives Inlay's
//! artifacts names of their own, beside those of plain builds. Variables added to each crate's dependency file
//! make cargo rebuild the crate when Inlay changes, and relink it when the settings do.

use crate::config::{Config, Flags};
use crate::rustc::{Invocation, Rustc};
use crate::skip::OFF_VARIABLE;
use crate::{cache, launchers, process};
use anyhow::{Context, Result};
use inlay_settings::Settings;
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};
use xxhash_rust::xxh3::xxh3_64;

const USER_WRAPPER: &str = "INLAY_USER_RUSTC_WRAPPER";
const VERSION_KEY: &str = "INLAY_VERSION_KEY";
const SETTINGS_KEY: &str = "INLAY_SETTINGS_KEY";

/// The command line of cargo with `args`, which start at its subcommand.
pub fn words(args: Vec<OsString>) -> Vec<OsString> {
    [vec![env::var_os("CARGO").unwrap_or("cargo".into())], args].concat()
}

/// The words that are meant for cargo, and not for the program that it runs.
pub fn options(words: &[OsString]) -> Vec<String> {
    words.iter().take_while(|word| *word != "--").map(|word| word.to_string_lossy().into_owned()).collect()
}

/// A configuration that cannot be read is for cargo to report.
fn configuration() -> Option<cargo_config2::Config> {
    cargo_config2::Config::load().ok()
}

pub fn check_rustc() -> Result<()> {
    let rustc = configuration().and_then(|config| config.build.rustc.clone());
    Rustc::new(rustc.unwrap_or("rustc".into())).check_version().map(drop)
}

/// Whether the user has given build scripts this variable.
pub fn sets(variable: &str) -> bool {
    env::var_os(variable).is_some() || configuration().is_some_and(|config| config.env.contains_key(variable))
}

/// Makes every cargo under `command` compile through Inlay.
pub fn set_wrapper(command: &mut Command, words: &[OsString], config: &Config) -> Result<()> {
    command.env("RUSTC_WRAPPER", cache::unpack()?.folder.join(cache::RUSTC_WRAPPER));
    let wrapper = env::var_os("RUSTC_WRAPPER")
        .or_else(|| wrapper_from_flags(&options(words)))
        .or_else(|| Some(configuration()?.build.rustc_wrapper.clone()?.into()))
        .unwrap_or_default();
    // In a `cargo inlay` inside another, the wrapper is ours and the user's is already recorded.
    if !Path::new(&wrapper).ends_with(cache::RUSTC_WRAPPER) {
        command.env(USER_WRAPPER, wrapper);
    }
    // `inlay` and `cargo-inlay` are one version, and must not make each other rebuild.
    let version = fs::read(env::current_exe()?.with_file_name(launchers::CC))?;
    command.env(VERSION_KEY, xxh3_64(&version).to_string());
    // A profile counts by what it says, wherever it lies.
    let profile = config.settings.profile().map(fs::read).transpose()?.map(|bytes| xxh3_64(&bytes).to_string());
    let settings = Settings { profile: profile.unwrap_or_default(), ..config.settings.clone() };
    command.env(SETTINGS_KEY, xxh3_64(&serde_json::to_vec(&settings)?).to_string());
    Ok(())
}

/// The `build.rustc-wrapper` of the last `--config` that has one. Each is a line of TOML or names a file.
fn wrapper_from_flags(args: &[String]) -> Option<OsString> {
    (0..args.len()).rev().find_map(|index| {
        let value = match args[index].strip_prefix("--config")? {
            "" => args.get(index + 1)?,
            attached => attached.strip_prefix('=')?,
        };
        let table: toml::Table = fs::read_to_string(value).as_deref().unwrap_or(value).parse().ok()?;
        let wrapper = table.get("build")?.get("rustc-wrapper")?.as_str()?;
        // Cargo runs the wrapper in each package's folder.
        Some(if wrapper.contains('/') { std::path::absolute(wrapper).ok()?.into() } else { wrapper.into() })
    })
}

/// What cargo runs as `RUSTC_WRAPPER`. The arguments start with rustc, or with a workspace wrapper and then rustc.
pub fn wrap_rustc(mut args: Vec<OsString>) -> Result<ExitCode> {
    anyhow::ensure!(!args.is_empty(), "expected the path of rustc");
    let is_rustc = |arg: &OsString| Path::new(arg).file_name().is_some_and(|name| name == "rustc");
    let programs = if args.get(1).is_some_and(is_rustc) { 2 } else { 1 };
    let user_wrapper = env::var_os(USER_WRAPPER).filter(|wrapper| !wrapper.is_empty());
    let rustc = Rustc { command: user_wrapper.into_iter().chain(args.drain(..programs)).collect(), under_cargo: true };

    let status = rustc.run(&args, Flags::default())?;
    if status.success() {
        if args == ["-vV"] {
            println!("optimizer: inlay");
        }
        declare_keys(&Invocation::parse(&args))?;
    }
    Ok(process::exit_code(status))
}

fn declare_keys(invocation: &Invocation) -> Result<()> {
    let Some(path) = invocation.dep_info().filter(|path| path.is_file()) else { return Ok(()) };
    let is_optimized_link = invocation.builds()
        && invocation.skip().is_none()
        && !invocation.name().starts_with("build_script_")
        && invocation.crate_types().iter().any(|kind| ["bin", "cdylib"].contains(kind));
    let mut file = fs::OpenOptions::new().append(true).open(&path)?;
    for key in [Some(VERSION_KEY), Some(OFF_VARIABLE), is_optimized_link.then_some(SETTINGS_KEY)].into_iter().flatten()
    {
        let value = env::var(key).map(|value| format!("={value}")).unwrap_or_default();
        writeln!(file, "# env-dep:{key}{value}").with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
