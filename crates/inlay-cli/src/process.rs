//! Running other programs so that they end as they would have without Inlay in between.

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus, Output};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

/// Becomes `command`. Returns only if that fails.
pub fn exec(command: &mut Command) -> Result<ExitCode> {
    Err(command.exec()).context(cannot_run(command))
}

/// Set for good by the first signal that asks us to stop.
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Waits for `command`. A signal that asks us to stop is for the child to act on, so our temporary files get removed.
/// The terminal sends Ctrl-C to the child itself.
pub fn run(command: &mut Command) -> Result<ExitStatus> {
    static IS_IDLE: OnceLock<Arc<AtomicBool>> = OnceLock::new();
    // The first child must inherit a signal that is ignored, so the handlers come after it.
    let mut child = command.spawn().with_context(|| cannot_run(command))?;
    let is_idle = IS_IDLE.get_or_init(|| {
        let is_idle = Arc::<AtomicBool>::default();
        signal_hook::flag::register_conditional_default(SIGTERM, is_idle.clone()).expect("SIGTERM can be caught");
        is_idle
    });
    is_idle.store(false, Relaxed);
    let mut signals = Signals::new([SIGCHLD, SIGINT, SIGQUIT, SIGTERM])?;
    let mut status = None;
    while status.is_none() {
        status = child.try_wait()?;
        let arrived = if status.is_some() { signals.pending() } else { signals.wait() };
        for signal in arrived.filter(|&signal| signal != SIGCHLD) {
            INTERRUPTED.store(true, Relaxed);
            if signal == SIGTERM && status.is_none() {
                kill_process(Pid::from_child(&child), Signal::TERM)?;
            }
        }
    }
    is_idle.store(true, Relaxed);
    Ok(status.expect("the child has ended"))
}

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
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
