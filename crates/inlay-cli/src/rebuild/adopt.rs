//! Gets a build that names another compiler to use Inlay's, with the rest of its configuration as it was.

use crate::build::Build;
use crate::build_system::{cmake_variable, other_cmake_compiler, other_make_compilers, other_meson_compiler};
use crate::launchers::{CC, CXX};
use crate::process;
use anyhow::{Context, Result, bail};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// Variables on make's command line beat those in a makefile, and `MAKEFLAGS` counts as the command line.
pub fn make_overrides(folders: &[PathBuf], command: &[OsString]) -> Option<OsString> {
    let assignments = other_make_compilers(folders, command);
    let mut flags = std::env::var_os("MAKEFLAGS").unwrap_or_default();
    for (name, compiler) in [("CC", CC), ("CXX", CXX)] {
        let Some(assignment) = assignments.iter().find(|assignment| assignment.name == name) else { continue };
        let options = assignment.value.split_whitespace().skip_while(|word| !word.starts_with('-'));
        flags.push(format!(" {name}={compiler}"));
        options.for_each(|option| flags.push(format!("\\ {option}")));
    }
    (!assignments.is_empty()).then_some(flags)
}

/// Configures a folder of CMake or Meson again, if it has cached another compiler.
pub fn build_folder(folder: &Path, build: &Build) -> Result<()> {
    let (compiler, cache, words) = if let Some(compiler) = other_cmake_compiler(folder) {
        (compiler, "CMakeCache.txt", cmake_command(folder))
    } else if let Some(compiler) = other_meson_compiler(folder) {
        (compiler, "meson-private/coredata.dat", meson_command(folder))
    } else {
        return Ok(());
    };
    let cache = folder.join(cache);
    let words = words.with_context(|| format!("cannot read the configuration in {}", folder.display()))?;
    let kept = cache.with_added_extension("before-inlay");
    fs::rename(&cache, &kept).with_context(|| format!("cannot rename {}", cache.display()))?;
    match build.command(&words).and_then(|mut command| process::capture(&mut command)) {
        Ok(output) if output.status.success() => {
            eprintln!("inlay: {} now builds with Inlay in place of {compiler}", folder.display());
            Ok(())
        }
        failure => {
            fs::rename(&kept, &cache)?;
            let output = failure?;
            let complaint = super::last_lines(&[output.stdout, output.stderr].concat());
            bail!("cannot configure {} for Inlay in place of {compiler}{complaint}", folder.display())
        }
    }
}

/// CMake forgets its whole cache when the compiler changes, so the command repeats what the user can have set.
fn cmake_command(folder: &Path) -> Option<Vec<OsString>> {
    let variable = |name| cmake_variable(folder, name);
    let (source, generator) = (variable("CMAKE_HOME_DIRECTORY")?, variable("CMAKE_GENERATOR")?);
    let mut words: Vec<OsString> =
        [&variable("CMAKE_COMMAND")?, "-S", &source, "-G", &generator].map(Into::into).into();
    words.extend(["-B".into(), folder.into()]);
    let cache = fs::read_to_string(folder.join("CMakeCache.txt")).ok()?;
    let is_users = |line: &&str| {
        let Some((name, kind)) = line.split_once('=').and_then(|(entry, _)| entry.rsplit_once(':')) else {
            return false;
        };
        let is_compilers = ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"].iter().any(|start| name.starts_with(start));
        !line.starts_with(['#', '/']) && !["INTERNAL", "STATIC"].contains(&kind) && !is_compilers
    };
    words.extend(cache.lines().filter(is_users).map(|line| format!("-D{line}").into()));
    Some(words)
}

/// Meson's own `--wipe` would empty the folder.
fn meson_command(folder: &Path) -> Option<Vec<OsString>> {
    let info: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.join("meson-info/meson-info.json")).ok()?).ok()?;
    let source = info["directories"]["source"].as_str()?;
    let mut words: Vec<OsString> = vec!["meson".into(), "setup".into(), folder.into(), source.into()];
    let given = fs::read_to_string(folder.join("meson-private/cmd_line.txt")).ok()?;
    let options =
        given.lines().skip_while(|line| *line != "[options]").skip(1).take_while(|line| !line.starts_with('['));
    words.extend(
        options.filter_map(|line| line.split_once(" = ")).map(|(key, value)| format!("-D{key}={value}").into()),
    );
    Some(words)
}
