//! `cargo install` ships only executables, so the plugin and the source of mimalloc travel inside them.

use std::path::Path;
use std::{env, fs};
use walkdir::WalkDir;

fn main() {
    embed_plugin();
    embed_allocator();
}

fn embed_allocator() {
    let include = env::var("DEP_MIMALLOC_INCLUDE").expect("libmimalloc-sys says where its headers are");
    let (mut hasher, mut list) = (xxhash_rust::xxh3::Xxh3Default::new(), String::new());
    for root in [Path::new(&include).with_file_name(""), Path::new(env!("CARGO_MANIFEST_DIR")).join("runtime")] {
        for entry in WalkDir::new(&root).sort_by_file_name() {
            let path = entry.expect("the sources are readable").into_path();
            if path.extension().is_some_and(|extension| extension == "c" || extension == "h") {
                hasher.update(&fs::read(&path).expect("the sources are readable"));
                list +=
                    &format!("({:?}, include_bytes!({path:?})),\n", path.strip_prefix(&root).expect("it is inside"));
            }
        }
    }
    let file = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("allocator_sources.rs");
    fs::write(file, format!("&[{list}]")).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=runtime");
    println!("cargo::rustc-env=ALLOCATOR_HASH={:016x}", hasher.digest());
}

fn embed_plugin() {
    // Cargo puts the libraries of build-dependencies on the build script's library path.
    let search = env::var_os("LD_LIBRARY_PATH").expect("cargo sets LD_LIBRARY_PATH for build scripts");
    let plugin = env::split_paths(&search)
        .filter(|folder| folder.ends_with("deps"))
        .map(|folder| folder.join("libinlay_plugin.so"))
        .find(|path| path.is_file())
        .expect("cargo has built libinlay_plugin.so as a build-dependency");
    let hash = xxhash_rust::xxh3::xxh3_128(&fs::read(&plugin).expect("the plugin is readable"));
    println!("cargo::rerun-if-changed={}", plugin.display());
    println!("cargo::rustc-env=EMBEDDED_PLUGIN={}", plugin.display());
    println!("cargo::rustc-env=EMBEDDED_PLUGIN_HASH={hash:032x}");
}
