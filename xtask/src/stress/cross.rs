//! The cases and traps, built for AArch64 and run under qemu-user.

use super::subject::{Cross, Subject};
use crate::files;
use crate::language::Language;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

pub const RUNNER: &str = "qemu-aarch64 -L /usr/aarch64-linux-gnu";

/// The traps come first, as they are quick.
pub fn cases() -> Result<Vec<PathBuf>> {
    files::matching(&files::checkout().join("tests/cases"), &["traps/*", "speed/*"])
}

pub fn case(dir: &Path) -> Result<Subject> {
    let sources = files::matching(dir, &["*.c", "*.cpp", "*.rs", "*.h"])?;
    let language = Language::of(sources.first().with_context(|| format!("{} has no sources", dir.display()))?);
    Ok(Subject {
        name: format!("aarch64-{}", files::name(dir)),
        language,
        files: sources.iter().map(|path| Ok((files::name(path), files::read_text(path)?))).collect::<Result<_>>()?,
        flags: match language {
            Language::Rust => "--target=aarch64-unknown-linux-gnu -Clinker=aarch64-linux-gnu-gcc",
            // The expected outputs are those of x86-64, which has a signed `char` and no fused multiplication.
            _ => "--target=aarch64-linux-gnu -fsigned-char -ffp-contract=off",
        },
        has_driver: false,
        cross: Some(Cross { runner: RUNNER, expected: files::read_text(&dir.join("expected.txt"))? }),
    })
}
