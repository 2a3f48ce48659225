//! Has BOLT lay out a linked program anew, or add its counters for a training run.
//!
//! BOLT's profile names places in machine code, so it is used only for the very code that it was taken from.

use super::Linker;
use crate::process;
use crate::profile::Profile;
use crate::response::joined;
use anyhow::{Context, Result};
use inlay_settings::Layout;
use inlay_settings::profile::Record;
use object::{Object, ObjectSection, SectionKind};
use std::fs;
use std::path::Path;
use std::process::Command;
use xxhash_rust::xxh3::Xxh3Default;

const OPTIMIZE: [&str; 6] = [
    "--reorder-blocks=ext-tsp",
    "--reorder-functions=cdsort",
    "--split-functions",
    "--split-all-cold",
    "--update-debug-sections",
    "--use-gnu-stack",
];

/// BOLT needs the symbols and the relocations.
pub fn is_wanted(linker: &Linker) -> bool {
    linker.job.settings.layout == Layout::Bolt && !linker.has_any(&["-s", "--strip-all", "-strip-all"])
}

/// Says why, if it leaves the program as it is.
pub fn rewrite(linker: &Linker, profile: &Profile) -> Result<Option<String>> {
    let (settings, program) = (&linker.job.settings, linker.output());
    let (hash, rewritten) = (hash_code(program)?, linker.scratch.join("rewritten"));
    let Ok(tool) = linker.toolchain.tool("llvm-bolt") else {
        return Ok(Some("its layout is not used, because llvm-bolt is missing; it is in bolt-22".into()));
    };
    // BOLT finds its runtime from its own path.
    let mut bolt = Command::new(tool.canonicalize()?);
    bolt.arg(program).arg("-o").arg(&rewritten);
    if settings.record == Record::Jumps {
        let file = joined("--instrumentation-file=", Path::new(&settings.record_folder).join(hash));
        bolt.args(["--instrument", "--instrumentation-file-append-pid"]).arg(file);
    } else if let Some(jumps) = profile.jumps.get(&hash) {
        let data = linker.scratch.join("jumps.fdata");
        fs::write(&data, jumps.join("\n") + "\n").context("cannot write a temporary file")?;
        bolt.arg(joined("--data=", data)).args(OPTIMIZE);
    } else {
        return Ok(Some("its layout for BOLT is stale, because the code has changed; `inlay tune` renews it".into()));
    }
    process::read(&mut bolt)?;
    fs::write(program, fs::read(rewritten)?).with_context(|| format!("cannot write {}", program.display()))?;
    Ok(None)
}

fn hash_code(program: &Path) -> Result<String> {
    let (bytes, mut hasher) = (fs::read(program)?, Xxh3Default::new());
    for section in object::File::parse(&*bytes)?.sections().filter(|section| section.kind() == SectionKind::Text) {
        hasher.update(section.data()?);
    }
    Ok(format!("{:016x}", hasher.digest()))
}
