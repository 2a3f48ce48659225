//! `inlay doctor`: tries each part of the toolchain, and names the command that mends a broken one.

use crate::config::{Config, Flags};
use crate::journal::{self, Event};
use crate::rustc::Rustc;
use crate::toolchain::{self, LLVM, Toolchain};
use crate::{cache, process};
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<ExitCode> {
    let mut checkup = Checkup { is_healthy: true };
    let version = |tool| {
        Toolchain::find().and_then(|it| Ok(format!("{} at {}", it.check_version(tool)?, it.tool(tool)?.display())))
    };
    for (tool, package) in [("clang", "clang"), ("clang++", "clang"), ("ld.lld", "lld"), ("llvm-ar", "llvm")] {
        checkup.check(tool, version(tool), &install(&format!("{package}-{LLVM}")));
    }
    let plugin = cache::unpack().map(|unpacked| unpacked.plugin().display().to_string());
    checkup.check("plugin", plugin, "export XDG_CACHE_HOME=A_FOLDER_OF_YOUR_OWN");
    let settings = Config::load(Flags::default())
        .map(|it| it.file.map_or("no inlay.toml".into(), |file| file.display().to_string()));
    checkup.check("settings", settings, "correct the setting named above");

    if checkup.is_healthy {
        let mend = install("build-essential");
        checkup.check(
            "C",
            try_out("cc", "try.c", "#include <stdlib.h>\nint main(void) { return EXIT_SUCCESS; }"),
            &mend,
        );
        checkup.check("C++", try_out("c++", "try.cpp", "#include <new>\nint main() { delete new int; }"), &mend);
        checkup.check("profiling", profile_runtime(), &install(&format!("libclang-rt-{LLVM}-dev")));
    }
    let rustc = Rustc::new("rustc");
    if rustc.plain().arg("-V").output().is_ok() {
        let version = rustc.check_version().map(|it| format!("{} with LLVM {}", it.release, it.llvm));
        checkup.check("rustc", version, concat!("rustup default ", env!("CARGO_PKG_RUST_VERSION")));
    } else {
        println!("absent   {:<10} only Rust programs need it", "rustc");
    }
    Ok(if checkup.is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Checkup {
    is_healthy: bool,
}

impl Checkup {
    fn check(&mut self, part: &str, result: Result<String>, mend: &str) {
        match result {
            Ok(detail) => println!("ok       {part:<10} {detail}"),
            Err(error) => {
                let error = format!("{error:#}").replace(toolchain::SEE_DOCTOR, "");
                println!("broken   {part:<10} {}\n{:20}to mend it: {mend}", error.trim_end(), "");
                self.is_healthy = false;
            }
        }
    }
}

/// The command that installs a Debian package, or LLVM as a whole where that cannot work.
fn install(package: &str) -> String {
    let is_chosen = env::var_os(toolchain::VARIABLE).is_some_and(|prefix| !prefix.is_empty());
    if is_chosen {
        return format!("unset {}, or point it at a whole LLVM {LLVM}", toolchain::VARIABLE);
    }
    if Path::new("/etc/debian_version").exists() {
        return format!("sudo apt-get install {package}");
    }
    let packages = ["clang", "clangxx", "lld", "llvm-tools", "compiler-rt"].map(|name| format!("{name}={LLVM}"));
    let prefix = toolchain::user_prefix().unwrap_or_default();
    format!("micromamba create -p '{}' -c conda-forge {}", prefix.display(), packages.join(" "))
}

/// Builds and runs a program, and checks that the passes ran on it.
fn try_out(compiler: &str, file: &str, source: &str) -> Result<String> {
    let scratch = process::scratch()?;
    let log = scratch.path().join("log");
    fs::write(scratch.path().join(file), source)?;
    let mut build = Command::new(env::current_exe()?);
    build.args([compiler, "-O2", file]).current_dir(&scratch).stderr(fs::File::create(&log)?);
    let (_, events) = journal::watch(&mut build)?;
    if !events.iter().any(|event| matches!(event, Event::Linked(link) if link.result.is_ok())) {
        bail!("a small program was not optimized: {}", fs::read_to_string(log)?);
    }
    process::read(&mut Command::new(scratch.path().join("a.out"))).context("a small program did not run")?;
    Ok("a small program builds through the passes and runs".into())
}

fn profile_runtime() -> Result<String> {
    let builtins =
        process::read(Command::new(Toolchain::find()?.clang).args(["--rtlib=compiler-rt", "-print-libgcc-file-name"]))?;
    let runtime = builtins.replace("clang_rt.builtins", "clang_rt.profile");
    ensure!(Path::new(&runtime).is_file(), "clang's runtime libraries are missing");
    Ok(runtime)
}
