//! How the link's time and memory grow with the program. `docs/stress.md` describes the method.

mod ffmpeg;
mod programs;

use crate::language::Language;
use crate::process::{self, Log};
use crate::toolchain::{Places, Toolchain};
use crate::{cache, files};
use anyhow::{Result, ensure};
use inlay_settings::Pass;
use programs::Shape;
use std::path::{Path, PathBuf};
use std::process::Command;
use strum::IntoEnumIterator;

#[derive(clap::Args)]
pub struct Options {
    /// The programs to generate
    #[arg(default_values = ["10000-functions", "100000-functions", "50000-blocks"])]
    shapes: Vec<Shape>,
    /// Build FFmpeg in four ways instead, and compare the frames that they give
    #[arg(long, conflicts_with = "shapes")]
    ffmpeg: bool,
    #[command(flatten)]
    places: Places,
}

pub fn run(options: &Options) -> Result<()> {
    let cache = options.places.cache()?;
    let inlay = Toolchain::inlay(options.places.inlay.as_deref(), &cache)?;
    if options.ffmpeg {
        return ffmpeg::run(&inlay, &cache);
    }
    let all_passes = Pass::iter().map(|pass| pass.to_string()).collect::<Vec<_>>().join(",");
    println!("{:<18}{:<22}{:>10}{:>10}{:>8}{:>8}", "program", "link", "CPU s", "peak MiB", "time", "memory");
    for shape in &options.shapes {
        let dir = cache.join("scale").join(shape.to_string());
        let sources = shape.sources();
        let mut baseline = None;
        for (label, toolchain, disabled) in
            [("baseline", &Toolchain::Stock, ""), ("inlay, passes off", &inlay, &all_passes), ("inlay", &inlay, "")]
        {
            let objects = compile(&sources, toolchain, &dir)?;
            let scratch = tempfile::tempdir()?;
            let (mut log, binary) = (Log::in_dir(scratch.path()), scratch.path().join("program"));
            log.run(compiler(toolchain).args(objects).arg("-o").arg(&binary).env("INLAY_DISABLE", disabled))?;
            let (seconds, mebibytes) = (log.cpu_seconds, log.peak_bytes as f64 / f64::from(1 << 20));
            let output = process::output(&mut Command::new(binary))?;
            let (expected, base_seconds, base_mebibytes) = baseline.get_or_insert((output.clone(), seconds, mebibytes));
            ensure!(output == *expected, "{shape} ({label}) prints {output}, not {expected}");
            let (name, time, memory) = (shape.to_string(), seconds / *base_seconds, mebibytes / *base_mebibytes);
            println!("{name:<18}{label:<22}{seconds:>10.1}{mebibytes:>10.0}{time:>8.2}{memory:>8.2}");
        }
    }
    Ok(())
}

fn compiler(toolchain: &Toolchain) -> Command {
    let mut command = toolchain.driver(Language::C);
    command.args(["-O3", "-w"]);
    if let Toolchain::Stock = toolchain {
        command.args(["-flto", "-fuse-ld=lld"]);
    }
    command
}

fn compile(sources: &[String], toolchain: &Toolchain, dir: &Path) -> Result<Vec<PathBuf>> {
    let dir = dir.join(cache::key((sources, toolchain.identity(Language::C)?)));
    cache::once(&dir, || {
        let mut log = Log::in_dir(&dir);
        sources.iter().enumerate().try_for_each(|(index, text)| {
            let name = format!("{index:03}.c");
            files::write(&dir.join(&name), text, 0o644)?;
            log.run(compiler(toolchain).args(["-c", &name]).current_dir(&dir))
        })
    })?;
    files::matching(&dir, &["*.o"])
}
