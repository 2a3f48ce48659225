//! Compiles the shim against LLVM's headers. Nothing links libLLVM: the tool that loads the plugin brings its own.

use std::process::Command;

const SOURCES: [&str; 7] = [
    "shim/backend.cpp",
    "shim/plugin.cpp",
    "shim/analysis.cpp",
    "shim/ir.cpp",
    "shim/linkage.cpp",
    "shim/provenance.cpp",
    "shim/transform.cpp",
];

fn include_directory() -> Option<String> {
    let configured = std::env::var("LLVM_SYS_221_PREFIX").map(|prefix| format!("{prefix}/bin/llvm-config"));
    configured.into_iter().chain(["llvm-config-22".into(), "llvm-config".into()]).find_map(|program| {
        let output = Command::new(program).args(["--version", "--includedir"]).output().ok()?;
        let output = String::from_utf8(output.stdout).ok()?;
        let (version, directory) = output.trim_end().split_once('\n')?;
        version.starts_with("22.").then(|| directory.to_owned())
    })
}

fn main() {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let Some(include) = include_directory() else {
        println!("cargo::error=LLVM 22's headers are missing: install llvm-22-dev, or set LLVM_SYS_221_PREFIX");
        return;
    };
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(1)
        .debug(false)
        .flags(["-fno-exceptions", "-fno-rtti", "-fvisibility=hidden", "-DNDEBUG", "-isystem", &include])
        .files(SOURCES)
        .compile("inlay-shim");
}
