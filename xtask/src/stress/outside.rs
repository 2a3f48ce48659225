//! Programs that others wrote: Csmith's and GCC's.

use super::subject::Subject;
use crate::language::Language;
use crate::process::{self, Log};
use crate::{cache, files};
use anyhow::{Context, Result};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

const SMALL: &str = "--max-funcs 3 --max-block-depth 3 --max-block-size 3 --max-expr-complexity 4 --max-array-dim 2 \
    --max-array-len-per-dim 5 --max-struct-fields 5 --concise";

/// Many of Csmith's small programs do nothing at all.
const SMALL_BYTES: Range<usize> = 4_000..10_000;
const TRIES: u64 = 64;

pub fn csmith(seed: u64, is_small: bool) -> Result<Subject> {
    // A program of the default size takes ten times as long to build as most.
    let size = match seed % 40 {
        0 => "",
        1..=4 => "--max-funcs 5 --max-block-depth 4 --max-array-dim 2",
        _ => "--max-funcs 4 --max-block-depth 3 --max-expr-complexity 6 --max-array-dim 2",
    };
    let text = match is_small {
        true => (0..TRIES)
            .map(|index| run_csmith(seed * TRIES + index, SMALL))
            .find(|text| text.as_ref().map_or(true, |text| SMALL_BYTES.contains(&text.len())))
            .context("Csmith makes no small program")??,
        false => run_csmith(seed, size)?,
    };
    Ok(one_file(format!("csmith-{seed}"), text, "-I/usr/include/csmith"))
}

fn run_csmith(seed: u64, size: &str) -> Result<String> {
    // It leaves a file in its working folder.
    let dir = tempfile::tempdir()?;
    process::output(
        Command::new("csmith").arg("--seed").arg(seed.to_string()).args(size.split_whitespace()).current_dir(&dir),
    )
}

/// Downloads the programs of `gcc.c-torture/execute`.
pub fn torture_files(cache: &Path) -> Result<Vec<PathBuf>> {
    const UNPACK: &str = "apt-get download gcc-12-source
        dpkg-deb -x gcc-12-source_*.deb package
        tar -xf package/usr/src/gcc-12/gcc-*.tar.xz --strip-components=4 --wildcards '*/gcc.c-torture/execute'
        rm -r package gcc-12-source_*.deb";
    let dir = cache.join("sources/gcc-torture");
    cache::once(&dir, || {
        eprintln!("downloading GCC's torture programs");
        Log::in_dir(&dir).run(Command::new("sh").args(["-ec", UNPACK]).current_dir(&dir))
    })?;
    files::matching(&dir, &["execute/*.c"])
}

pub fn torture(file: &Path) -> Result<Subject> {
    let name = format!("torture-{}", file.file_stem().context("a file has a name")?.display());
    let text = escape_invalid_utf8(&files::read(file)?);
    let flags = match ["-fwrapv", "-fno-strict-overflow", "-fno-strict-aliasing"].iter().any(|flag| text.contains(flag))
    {
        true => "-std=gnu89 -Wno-everything -fwrapv -fno-strict-aliasing",
        false => "-std=gnu89 -Wno-everything",
    };
    let mut subject = one_file(name, text.clone(), flags);
    // Some include their neighbours.
    for included in text.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next()) {
        if let Ok(neighbour) = files::read_text(&file.with_file_name(included)) {
            let main = subject.files.get_mut("main.c").expect("it was just made");
            *main = main.replace(&format!("#include \"{included}\""), &neighbour);
        }
    }
    Ok(subject)
}

/// Some programs have raw bytes in their strings.
fn escape_invalid_utf8(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:03o}")));
    }
    text
}

fn one_file(name: String, text: String, flags: &'static str) -> Subject {
    Subject {
        name,
        language: Language::C,
        files: [("main.c".into(), text)].into(),
        flags,
        has_driver: false,
        cross: None,
    }
}
