//! Shows the optimizer the bodies of `std::string`, which libstdc++ declares `extern template`.
//!
//! They are compiled once, from the user's own headers, and offered to the link as a library ahead of libstdc++. They
//! are hidden, so the program keeps only those that it calls and exports none.

use super::is_any;
use crate::cache::Unpacked;
use crate::process;
use crate::response::joined;
use crate::toolchain::Toolchain;
use anyhow::Result;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

/// Under its own name, `npos` would get a second address.
const SOURCE: &str = "#define npos inlay_npos
#include <bits/c++config.h>
#undef _GLIBCXX_VISIBILITY
#define _GLIBCXX_VISIBILITY(kind)
#include <string>
template class std::basic_string<char>;
";

/// A module without the last flag would turn control-flow protection off for the whole program.
const FLAGS: [&str; 6] = ["-std=c++17", "-O3", "-fPIC", "-fvisibility=hidden", "-flto=thin", "-fcf-protection=full"];

/// The link's arguments with the bodies added, if it is for x86-64 and uses the libstdc++ that clang finds by default.
pub fn add(args: &[OsString], toolchain: &Toolchain, cache: &Unpacked, scratch: &Path) -> Option<Vec<OsString>> {
    let at = args.iter().position(|arg| arg == "-lstdc++").filter(|_| args.iter().any(|arg| arg == "elf_x86_64"))?;
    let library = process::read(Command::new(&toolchain.clang).arg("-print-file-name=libstdc++.so")).ok()?;
    let searched = args.iter().filter_map(|arg| arg.to_str()?.strip_prefix("-L")).map(Path::new);
    let linked = searched.filter_map(|folder| fs::metadata(folder.join("libstdc++.so")).ok()).next();
    let identity = |file: fs::Metadata| format!("{}-{}", file.ino(), file.mtime());
    let version = linked.map(identity).filter(|it| fs::metadata(&library).map(identity).is_ok_and(|own| own == *it))?;

    let object = cache.folder.join(format!("string-{version}.o"));
    // Without headers, or with a read-only cache, the link goes on with the library's own code.
    if !object.exists() {
        compile(toolchain, cache, scratch, &object).ok()?;
    }
    // lld takes no such library inside a group.
    let after_groups = args[..at].iter().rposition(|arg| is_any(arg, &["--end-group", "-)"])).map_or(0, |end| end + 1);
    let at = (after_groups..at).find(|&index| is_any(&args[index], &["--start-group", "-("])).unwrap_or(at);
    Some([&args[..at], &["--start-lib".into(), object.into(), "--end-lib".into()], &args[at..]].concat())
}

fn compile(toolchain: &Toolchain, cache: &Unpacked, scratch: &Path, object: &Path) -> Result<()> {
    let (source, draft) = (scratch.join("string.cpp"), tempfile::NamedTempFile::new_in(&cache.folder)?);
    fs::write(&source, SOURCE)?;
    let mut clang = Command::new(&toolchain.clang);
    clang.args(FLAGS).arg(joined("-fpass-plugin=", cache.plugin())).current_dir(scratch);
    process::read(clang.args(["-c", "string.cpp", "-o"]).arg(draft.path()))?;
    draft.persist(object)?;
    Ok(())
}
