//! `cargo install` ships only executables, so the plugin travels inside them.

use std::env;

fn main() {
    // Cargo puts the libraries of build-dependencies on the build script's library path.
    let search = env::var_os("LD_LIBRARY_PATH").expect("cargo sets LD_LIBRARY_PATH for build scripts");
    let plugin = env::split_paths(&search)
        .filter(|folder| folder.ends_with("deps"))
        .map(|folder| folder.join("libinlay_plugin.so"))
        .find(|path| path.is_file())
        .expect("cargo has built libinlay_plugin.so as a build-dependency");
    let hash = xxhash_rust::xxh3::xxh3_128(&std::fs::read(&plugin).expect("the plugin is readable"));
    println!("cargo::rerun-if-changed={}", plugin.display());
    println!("cargo::rustc-env=EMBEDDED_PLUGIN={}", plugin.display());
    println!("cargo::rustc-env=EMBEDDED_PLUGIN_HASH={hash:032x}");
}
