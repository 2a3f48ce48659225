//! `cargo inlay`: cargo, with Inlay in front of rustc and of the user's own wrapper.
//!
//! Cargo does not notice a wrapper, so this one makes itself known twice. A line added to `rustc -vV` gives Inlay's
//! artifacts names of their own, beside those of plain builds. Variables added to each crate's dependency file
//! make cargo rebuild the crate when Inlay changes, and relink it when the settings do.

use crate::config::{Config, Flags};
use crate::rustc::{Invocation, Rustc};
use crate::toolchain::Toolchain;
use crate::{cache, journal, launchers, process, summary};
use anyhow::{Context, Result};
use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};
use xxhash_rust::xxh3::xxh3_64;

const USER_WRAPPER: &str = "INLAY_USER_RUSTC_WRAPPER";
const VERSION_KEY: &str = "INLAY_VERSION_KEY";
const SETTINGS_KEY: &str = "INLAY_SETTINGS_KEY";

/// Runs cargo with `args`, which start at its subcommand.
pub fn run(mut args: Vec<OsString>) -> Result<ExitCode> {
    let config = Config::load(Flags::extract(&mut args))?;
    let cargo_config = cargo_config2::Config::load().context("cannot read cargo's configuration")?;
    Rustc::new(cargo_config.build.rustc.clone().unwrap_or("rustc".into())).check_version()?;
    Toolchain::find()?.check_version("ld.lld")?;

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(&args).env("RUSTC_WRAPPER", cache::unpack()?.folder.join(cache::RUSTC_WRAPPER));
    let wrapper = env::var_os("RUSTC_WRAPPER")
        .or_else(|| wrapper_from_flags(&args))
        .or(cargo_config.build.rustc_wrapper.clone().map(OsString::from))
        .unwrap_or_default();
    // In a `cargo inlay` inside another, the wrapper is ours and the user's is already recorded.
    if !Path::new(&wrapper).ends_with(cache::RUSTC_WRAPPER) {
        cargo.env(USER_WRAPPER, wrapper);
    }
    cargo.env(VERSION_KEY, xxh3_64(&fs::read(env::current_exe()?)?).to_string());
    cargo.env(SETTINGS_KEY, xxh3_64(&serde_json::to_vec(&config.settings)?).to_string());
    config.export(&mut cargo);
    launchers::set_compilers(&mut cargo, |name| env::var_os(name).is_none() && !cargo_config.env.contains_key(name))?;

    let (status, events) = journal::watch(&mut cargo)?;
    let options: Vec<_> =
        args.iter().take_while(|arg| *arg != "--").map(|arg| arg.to_string_lossy().into_owned()).collect();
    if !options.iter().any(|arg| ["-h", "--help", "-q", "--quiet"].contains(&arg.as_str())) {
        summary::print(&events, status, || summary::diagnose_cargo(&events, &options));
    }
    Ok(process::exit_code(status))
}

/// The `build.rustc-wrapper` of the last `--config` that has one. Each is a line of TOML or names a file.
fn wrapper_from_flags(args: &[OsString]) -> Option<OsString> {
    let args: Vec<_> = args.iter().take_while(|arg| *arg != "--").map(|arg| arg.to_string_lossy()).collect();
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
    for key in [Some(VERSION_KEY), is_optimized_link.then_some(SETTINGS_KEY)].into_iter().flatten() {
        writeln!(file, "# env-dep:{key}={}", env::var(key).unwrap_or_default())
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
