//! The CPU time of the commands that users wait for, beside the baseline's. `docs/figures.md` has the results.

use crate::process::Log;
use crate::toolchain::{Places, Toolchain};
use crate::{debian, files};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    places: Places,
}

/// A name, a script, and how often it runs in a row. The time is that of one run.
type Step = (&'static str, &'static str, u32);

const EMPTY: &[Step] = &[
    ("compile an empty file", "$CC -O2 -c -xc /dev/null -o empty.o", 200),
    ("the same at -O0", "$CC -c -xc /dev/null -o empty.o", 200),
];
const CONFIGURE: &[Step] = &[("configure", "cd expat; ./configure --without-docbook; cd ..", 1)];
const SCANNER: &[Step] = &[
    ("make", "make clean; make", 5),
    ("no change", "make", 50),
    ("one file", "touch log.c; make", 5),
    ("tune --no-measure", "inlay tune --no-measure --profile trained --train ./scanner -- make", 1),
    ("explain", "inlay explain scanner", 20),
    ("calls", "inlay calls scanner", 20),
];
const LUA: &[Step] = &[
    ("make", "make -C src linux CC=\"$CC\"", 1),
    ("no change", "make -C src linux CC=\"$CC\"", 20),
    ("one file", "touch src/lua.c; make -C src linux CC=\"$CC\"", 1),
    ("explain", "inlay explain src/lua", 5),
    ("calls", "inlay calls src/lua", 5),
    ("check", "inlay check src/lua --max-frame luaV_execute=4096", 5),
];
const CARGO: &[Step] = &[
    ("cargo build", "(cd quick-xml; cargo build --release)", 1),
    ("no change", "(cd quick-xml; cargo build --release)", 10),
    ("one file", "(cd quick-xml; touch main.rs; cargo build --release)", 1),
    ("explain", "inlay explain quick-xml/target/release/program", 5),
];

pub fn run(options: &Options) -> Result<()> {
    let cache = options.places.cache()?;
    let inlay = Toolchain::inlay(options.places.inlay.as_deref(), &cache)?;
    let example = files::checkout().join("examples/scanner");
    let lua = debian::unpack("lua5.4", "tar -xf ../*.orig.tar.gz --strip-components=1", &cache)?.dir;
    let projects: [(&str, PathBuf, &[Step]); 5] = [
        ("", example.clone(), EMPTY),
        ("expat", debian::unpack("expat", "cd expat; ./buildconf.sh", &cache)?.dir, CONFIGURE),
        ("scanner", example, SCANNER),
        ("lua5.4", lua, LUA),
        ("quick-xml", files::checkout().join("bench/programs"), CARGO),
    ];
    println!("{:<11}{:<24}{:>13}{:>10}", "project", "step", "baseline ms", "inlay ms");
    for (project, source, steps) in projects {
        let (plain, ours) = (copy(&source)?, copy(&source)?);
        for &(name, script, runs) in steps {
            let time = |toolchain, dir: &Path| milliseconds(toolchain, dir, script, runs).map(|it| format!("{it:.1}"));
            let baseline =
                if script.starts_with("inlay ") { String::new() } else { time(&Toolchain::Stock, plain.path())? };
            println!("{project:<11}{name:<24}{baseline:>13}{:>10}", time(&inlay, ours.path())?);
        }
    }
    Ok(())
}

fn copy(source: &Path) -> Result<tempfile::TempDir> {
    let dir = tempfile::tempdir()?;
    Log::in_dir(dir.path()).run(Command::new("cp").arg("-a").arg(source.join(".")).arg(dir.path()))?;
    Ok(dir)
}

fn milliseconds(toolchain: &Toolchain, dir: &Path, script: &str, runs: u32) -> Result<f64> {
    let mut command = toolchain.script(&format!("for run in $(seq {runs}); do {script}; done"));
    if let Toolchain::Inlay(tools) = toolchain {
        command.env("PATH", format!("{}:{}", tools.display(), std::env::var("PATH")?));
    }
    let mut log = Log::in_dir(dir);
    log.run(command.current_dir(dir))?;
    Ok(log.cpu_seconds * 1000.0 / f64::from(runs))
}
