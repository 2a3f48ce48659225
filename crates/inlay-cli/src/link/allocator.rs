//! Compiles mimalloc, whose source travels in this executable, once for each processor.

use super::Linker;
use crate::{cache, process};
use anyhow::{Context, Result, bail};
use inlay_settings::Allocator;
use object::{Object, ObjectSymbol};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each file's path and text.
static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/allocator_sources.rs"));

const NATIVE: &str = "allocator.o";
const BITCODE: &str = "fast_paths.bc";

/// A shared library gets the allocator of the program that loads it.
pub fn is_wanted(linker: &Linker) -> bool {
    linker.job.settings.allocator == Allocator::Mimalloc && !linker.makes_shared_library()
}

/// Otherwise the program would give mimalloc blocks that `strdup` got from the C library's allocator.
pub fn check_exported(program: &Path) -> Result<()> {
    let bytes = fs::read(program)?;
    let Ok(file) = object::File::parse(&*bytes) else { return Ok(()) };
    let exports = |name| file.dynamic_symbols().any(|symbol| symbol.name() == Ok(name) && symbol.is_definition());
    if file.section_by_name(".interp").is_some() && !["malloc", "calloc", "realloc", "free"].into_iter().all(exports) {
        fs::remove_file(program)?;
        bail!(
            "{} hides `malloc` from the C library, so it cannot use mimalloc; \
             export the allocation functions in its version script, or set `allocator` to `system`",
            program.display()
        );
    }
    Ok(())
}

/// The allocator as machine code, and its fast paths as bitcode.
pub fn objects(linker: &Linker) -> Result<[PathBuf; 2]> {
    let entry = cache::unpack()?.folder;
    let mut folder = entry.join(format!("mimalloc-{}-{}", env!("ALLOCATOR_HASH"), linker.architecture()?));
    if !folder.is_dir() {
        match tempfile::tempdir_in(&entry) {
            Ok(draft) => {
                compile(linker, draft.path())?;
                // This fails if a parallel link was first.
                let _ = fs::rename(draft.path(), &folder);
            }
            Err(_) => {
                folder = linker.scratch.clone();
                compile(linker, &folder)?;
            }
        }
    }
    Ok([NATIVE, BITCODE].map(|name| folder.join(name)))
}

fn compile(linker: &Linker, into: &Path) -> Result<()> {
    let sources = linker.scratch.join("mimalloc");
    for (name, text) in SOURCES {
        let path = sources.join(name);
        let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text));
        written.context("cannot write a temporary file")?;
    }
    let compiler = || {
        let mut clang = linker.compiler()?;
        clang.current_dir(&sources).args(["-Iinclude", "-Isrc", "-DNDEBUG", "-DMI_NO_CXX_NEW_HANDLER"]);
        clang.args(["-DMI_DEBUG=0", "-DMI_PROFILE=0", "-DMI_STATS=0"]);
        // A block holds the allocator's links at one time and the program's types at another.
        clang.args(["-fno-strict-aliasing", "-fno-builtin-malloc", "-fno-builtin-calloc", "-ftls-model=initial-exec"]);
        anyhow::Ok(clang)
    };
    process::read(compiler()?.arg("allocator.c").arg("-o").arg(into.join(NATIVE)))?;
    process::read(compiler()?.args(["-fexceptions", "-emit-llvm", "fast_paths.c", "-o", BITCODE]))?;
    // What else the file defines is in the machine code already.
    let mut opt = Command::new(linker.toolchain.tool("opt")?);
    opt.args(["-passes=internalize,globaldce", "-internalize-public-api-list=__inlay_*"]);
    process::read(opt.arg(sources.join(BITCODE)).arg("-o").arg(into.join(BITCODE))).map(drop)
}
