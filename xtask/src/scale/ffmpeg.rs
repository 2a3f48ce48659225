//! FFmpeg, built by its own configure script and Makefiles: over a million lines of C in one link.

use crate::language::Language;
use crate::process::{self, Log};
use crate::toolchain::Toolchain;
use crate::{cache, debian, files};
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Without `--disable-asm`, most of the time would go to code that no compiler sees. The baseline's link needs its `-O3`.
const BUILD: &str = r#"
    "$SOURCE/configure" --cc="$CC" --cxx="$CXX" --ar="${AR:-ar}" --nm="${NM:-nm} -g" --ranlib="${RANLIB:-ranlib}" \
        --extra-cflags="$FLAGS" --disable-asm --disable-autodetect --disable-doc --disable-debug --disable-network \
        --disable-stripping --disable-ffprobe --extra-ldflags=-O3
    make -j"$(nproc)" ffmpeg_g
    find . -name '*.[oa]' -delete"#;

const QUIET: &str = "-nostdin -v error -y";
const PICTURES: &str = "-f lavfi -i testsrc2=size=1280x720:rate=25:duration=8";
const SOUND: &str = "-f lavfi -i sine=beep_factor=4:duration=8";
const EXACTLY: &str = "-threads 1 -filter_threads 1 -bitexact -sws_flags bicubic+bitexact+accurate_rnd";
const ROUNDS: usize = 5;

pub fn run(inlay: &Toolchain, cache: &Path) -> Result<()> {
    let source = debian::unpack("ffmpeg", "", cache)?;
    let variants = [
        ("baseline", &Toolchain::Stock, ""),
        ("control", &Toolchain::Stock, ""),
        ("no inlining", &Toolchain::Stock, "-fno-inline"),
        ("inlay, ThinLTO", inlay, "-flto=thin"),
        ("inlay", inlay, ""),
    ];
    // Inlay's builds are the ones that may fail, so they go first.
    let builds = variants.iter().rev().map(|(_, toolchain, flags)| build(&source.dir, toolchain, flags, cache));
    let mut builds = builds.collect::<Result<Vec<_>>>()?;
    builds.reverse();
    let (mut expected, mut least) = (None, vec![f64::MAX; builds.len()]);
    for (index, (program, ..)) in (0..ROUNDS).flat_map(|_| builds.iter().enumerate()) {
        let (frames, seconds) = transcode(program)?;
        if let Some(difference) = process::first_difference(&frames, expected.get_or_insert(frames.clone())) {
            bail!("{} ({}) gives other frames: {difference}", program.display(), variants[index].0);
        }
        least[index] = least[index].min(seconds);
    }

    println!("\nFFmpeg {}", source.version);
    println!(
        "{:<18}{:>12}{:>10}{:>10}{:>10}{:>8}",
        "build", "build CPU s", "peak MiB", "file MiB", "run CPU s", "speed"
    );
    for (((label, ..), (program, build_seconds, peak_bytes)), seconds) in variants.iter().zip(builds).zip(&least) {
        let [peak, size] = [peak_bytes, program.metadata()?.len()].map(|bytes| bytes as f64 / f64::from(1 << 20));
        let speed = least[0] / seconds;
        println!("{label:<18}{build_seconds:>12.0}{peak:>10.0}{size:>10.1}{seconds:>10.2}{speed:>8.3}");
    }
    Ok(())
}

/// The program, and the CPU time and peak memory of its build.
fn build(source: &Path, toolchain: &Toolchain, flags: &str, cache: &Path) -> Result<(PathBuf, f64, u64)> {
    let key = cache::key((source, BUILD, flags, toolchain.identity(Language::C)?));
    let dir = cache.join("scale/ffmpeg").join(key);
    cache::once(&dir, || {
        eprintln!("building FFmpeg in {}", dir.display());
        let (mut log, program) = (Log::in_dir(&dir), dir.join("ffmpeg_g"));
        log.run(toolchain.script(BUILD).env("SOURCE", source).env("FLAGS", flags).current_dir(&dir))?;
        if let Toolchain::Inlay(_) = toolchain {
            ensure!(!crate::rewrites::count(toolchain, &program)?.is_empty(), "Inlay rewrote nothing in FFmpeg");
        }
        Ok((program, log.cpu_seconds, log.peak_bytes))
    })
}

/// Encodes, scales, encodes anew and decodes. Returns a checksum for each frame, and the CPU time.
fn transcode(program: &Path) -> Result<(String, f64)> {
    let steps = [
        format!("{PICTURES} {SOUND} {EXACTLY} -c:v mpeg4 -q:v 4 -bf 2 -c:a flac first.mkv"),
        format!("-threads 1 -i first.mkv {EXACTLY} -vf scale=960:540 -c:v ffv1 -c:a ac3_fixed second.mkv"),
        format!("-threads 1 -i second.mkv {EXACTLY} -c:a copy -f framemd5 frames.txt"),
    ];
    let dir = tempfile::tempdir()?;
    let mut log = Log::in_dir(dir.path());
    for step in &steps {
        log.run(Command::new(program).args(QUIET.split(' ')).args(step.split(' ')).current_dir(&dir))?;
    }
    Ok((files::read_text(&dir.path().join("frames.txt"))?, log.cpu_seconds))
}
