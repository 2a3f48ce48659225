//! The one-word compilers `inlay-cc` and `inlay-c++`, which sit beside `inlay`.

use anyhow::{Context, Result, ensure};
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub const CC: &str = "inlay-cc";
pub const CXX: &str = "inlay-c++";

/// Cargo cannot build an executable with a `+` in its name, so the first run of any other links it.
pub fn link_cxx() {
    if let Ok(executable) = env::current_exe() {
        // This fails if the link is there, or in a read-only folder, where `set_compilers` does without.
        let _ = std::os::unix::fs::symlink("inlay", executable.with_file_name(CXX));
    }
}

/// As in `ccache inlay-cc`.
fn runs_behind_launcher(words: &str) -> bool {
    words.split_whitespace().skip(1).any(|word| [CC, CXX, "inlay"].iter().any(|name| Path::new(word).ends_with(name)))
}

/// Sets those of `CC` and `CXX` that `wanted` accepts, so that `command` compiles with Inlay.
pub fn set_compilers(command: &mut Command, wanted: impl Fn(&str) -> bool) -> Result<()> {
    let executable = env::current_exe().context("cannot find Inlay's own executable")?;
    let folder = executable.parent().context("Inlay's executable has no folder")?;
    ensure!(folder.join(CC).is_file(), "{CC} is missing from {}: install Inlay again", folder.display());

    // A whole path keeps working in a later plain `make`, but build tools hand it to the shell unquoted.
    let is_plain = |text: &&str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    let prefix = folder.to_str().filter(is_plain).map_or(String::new(), |folder| format!("{folder}/"));
    let cxx = if folder.join(CXX).is_file() { CXX } else { "inlay c++" };
    for (variable, name) in [("CC", CC), ("CXX", cxx)] {
        if wanted(variable) && !env::var(variable).is_ok_and(|words| runs_behind_launcher(&words)) {
            command.env(variable, format!("{prefix}{name}"));
        }
    }

    // With the folder on the path, `make CC=inlay-cc` works too.
    let inherited: OsString = env::var_os("PATH").unwrap_or_default();
    let mut folders: Vec<_> = env::split_paths(&inherited).collect();
    folders.push(folder.to_owned());
    command.env("PATH", env::join_paths(folders).context("cannot add Inlay's folder to PATH")?);
    Ok(())
}
