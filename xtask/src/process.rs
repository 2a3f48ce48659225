//! Runs tools, logs what they say and counts their CPU time.

use crate::files;
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use wait4::Wait4;

/// What a process and its children used.
pub struct Usage {
    pub status: ExitStatus,
    /// User and system time.
    pub seconds: f64,
    peak_bytes: u64,
}

pub fn finish(child: &mut Child) -> Result<Usage> {
    let wait4::ResUse { status, rusage } = child.wait4()?;
    Ok(Usage { status, seconds: (rusage.utime + rusage.stime).as_secs_f64(), peak_bytes: rusage.maxrss })
}

fn cannot_run(command: &Command) -> String {
    format!(
        "cannot run `{}`; docs/benchmark.md and docs/stress.md list what must be installed",
        command.get_program().display()
    )
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| cannot_run(command))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub fn first_difference(found: &str, expected: &str) -> Option<String> {
    let lines = found.split('\n').map(Some).chain([None]).zip(expected.split('\n').map(Some).chain([None]));
    let (index, (found, expected)) = lines.enumerate().find(|(_, (found, expected))| found != expected)?;
    Some(format!("line {}: {:?}, expected {:?}", index + 1, found.unwrap_or_default(), expected.unwrap_or_default()))
}

/// The commands that fill one folder.
pub struct Log {
    path: PathBuf,
    pub cpu_seconds: f64,
    /// Of the largest process.
    pub peak_bytes: u64,
}

impl Log {
    pub fn in_dir(dir: &Path) -> Self {
        Self { path: dir.join("build.log"), cpu_seconds: 0.0, peak_bytes: 0 }
    }

    pub fn run(&mut self, command: &mut Command) -> Result<()> {
        let mut log = File::options().create(true).append(true).open(&self.path)?;
        writeln!(log, "$ {command:?}")?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        let Usage { status, seconds, peak_bytes } = finish(&mut command.spawn().with_context(|| cannot_run(command))?)?;
        self.cpu_seconds += seconds;
        self.peak_bytes = self.peak_bytes.max(peak_bytes);
        if !status.success() {
            let text = files::read_text(&self.path)?;
            let lines: Vec<_> = text.lines().collect();
            let tail = lines[lines.len().saturating_sub(15)..].join("\n");
            bail!(
                "`{}` ended with {status}. The end of {}:\n{tail}",
                command.get_program().display(),
                self.path.display()
            );
        }
        Ok(())
    }
}
