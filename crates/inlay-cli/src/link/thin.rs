//! What a link needs for objects compiled with `-flto=thin`: a cache that knows about Inlay, and Inlay's own compiler
//! for distributed jobs.

use super::has_option;
use super::inputs::values;
use crate::cache;
use crate::response::joined;
use anyhow::Result;
use inlay_settings::request::Request;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_128;

const CACHE_POLICY: &str = "--thinlto-cache-policy=cache_size_bytes=4g:prune_after=168h";
const REMOTE_COMPILER: &str = "--thinlto-remote-compiler";

pub fn is_distributed(args: &[OsString]) -> bool {
    has_option(args, "thinlto-distributor")
}

pub fn stops_at_index(args: &[OsString]) -> bool {
    args.iter().any(|arg| arg.as_bytes().starts_with(b"-") && arg.to_string_lossy().contains("thinlto-index-only"))
}

/// Whether this is how clang offers itself for the distributed jobs.
pub fn names_remote_compiler(arg: &OsStr) -> bool {
    let ending = arg.as_bytes().strip_prefix(REMOTE_COMPILER.as_bytes());
    ending.is_some_and(|ending| ending.starts_with(b"=") || ending.starts_with(b"-prepend-arg="))
}

/// Inlay's own cache, unless the link names another or can use none.
pub fn cache(args: &[OsString], unpacked: &cache::Unpacked) -> Option<PathBuf> {
    // A cached object would come without its file of split debug information.
    let splits_debug_info = args.iter().any(|arg| arg.to_string_lossy().contains("plugin-opt=dwo_dir="));
    // LLVM takes a `%` in the path for a random digit.
    let is_usable = !splits_debug_info && !unpacked.folder.as_os_str().as_bytes().contains(&b'%');
    (is_usable && !has_option(args, "thinlto-cache-dir")).then(|| unpacked.thin_objects())?
}

pub fn cache_options(args: &[OsString], folder: &Path) -> Vec<OsString> {
    let policy = (!has_option(args, "thinlto-cache-policy")).then(|| CACHE_POLICY.into());
    [joined("--thinlto-cache-dir=", folder)].into_iter().chain(policy).collect()
}

/// The options to add to `args`, which are all the linker's others.
pub fn options(args: &[OsString], request: &Request) -> Result<Vec<OsString>> {
    let request = serde_json::to_string(&Request { reply: None, ..request.clone() })?;
    // lld's cache knows nothing of plugins, but its keys cover LLVM's options. This one only filters debug output.
    let key = format!("-mllvm=-filter-print-funcs=inlay-{}-{:x}", cache::PLUGIN_HASH, xxh3_128(request.as_bytes()));
    let mut options = vec![key.into()];

    if is_distributed(args) {
        options.push(joined(&format!("{REMOTE_COMPILER}="), std::env::current_exe()?.with_file_name("inlay")));
        let ours = ["backend".into(), joined("--plugin=", cache::PLUGIN_HASH), joined("--request=", request)];
        let words = ours.into_iter().chain(llvm_options(args).map(|option| joined("--llvm=", option)));
        let words = words.chain(["--".into()]);
        options.extend(words.map(|word| joined(&format!("{REMOTE_COMPILER}-prepend-arg="), word)));
    }
    Ok(options)
}

/// What the linker hands to LLVM in its own process, and so to no distributed job.
fn llvm_options(args: &[OsString]) -> impl Iterator<Item = OsString> {
    let plugin_options = values(args, "--plugin-opt=", "-plugin-opt").filter_map(|option| match option.as_bytes() {
        [b'-', ..] => Some(option.to_owned()),
        bytes => bytes.starts_with(b"mcpu=").then(|| joined("-", option)),
    });
    plugin_options.chain(values(args, "--mllvm=", "-mllvm").map(OsStr::to_owned))
}
