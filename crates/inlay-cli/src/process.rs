//! Running other programs so that they end as they would have without Inlay in between.

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGQUIT};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus, Output};
use std::sync::Arc;

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

/// Becomes `command`. Returns only if that fails.
pub fn exec(command: &mut Command) -> Result<ExitCode> {
    Err(command.exec()).context(cannot_run(command))
}

/// Waits for `command`. As with `system`, Ctrl-C is for the child to act on, so our temporary files get removed.
pub fn run(command: &mut Command) -> Result<ExitStatus> {
    let mut child = command.spawn().with_context(|| cannot_run(command))?;
    for signal in [SIGINT, SIGQUIT] {
        signal_hook::flag::register(signal, Arc::default())?;
    }
    Ok(child.wait()?)
}

pub fn capture(command: &mut Command) -> Result<Output> {
    command.output().with_context(|| cannot_run(command))
}

/// What a command that must succeed prints.
pub fn read(command: &mut Command) -> Result<String> {
    let output = capture(command)?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    anyhow::ensure!(output.status.success(), "{} failed: {}", command.get_program().display(), complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

/// A child's exit code as our own, with the shell's convention for signals.
pub fn exit_code(status: ExitStatus) -> ExitCode {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}

/// A private folder that goes away with its owner.
pub fn scratch() -> Result<tempfile::TempDir> {
    use std::os::unix::fs::PermissionsExt;
    tempfile::Builder::new()
        .prefix("inlay-")
        .permissions(std::fs::Permissions::from_mode(0o700))
        .tempdir()
        .context("cannot create a temporary folder; TMPDIR says where they go")
}
