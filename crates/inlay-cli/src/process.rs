//! Running other programs so that they end as they would have without Inlay in between.

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{flag, iterator::Signals};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitCode, ExitStatus, Output};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

/// Becomes `command`. Returns only if that fails.
pub fn exec(command: &mut Command) -> Result<ExitCode> {
    Err(command.exec()).context(cannot_run(command))
}

/// Ctrl-C and a hang-up, which the terminal sends to the child too, and SIGTERM are for the child to act on, so that our
/// temporary files get removed.
struct Stops {
    /// Set for good by the first such signal.
    has_arrived: Arc<AtomicBool>,
    /// Without a child, SIGTERM ends this process.
    is_idle: Arc<AtomicBool>,
    catches_termination: bool,
}

static STOPS: LazyLock<Stops> = LazyLock::new(|| {
    // A signal that is ignored, as Ctrl-C is in a background job, must stay so for the children.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let is_caught = |signal: &i32| ignored.unwrap_or(0) >> (signal - 1) & 1 == 0;
    let stops =
        Stops { has_arrived: Arc::default(), is_idle: Arc::default(), catches_termination: is_caught(&SIGTERM) };
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(is_caught) {
        flag::register(signal, stops.has_arrived.clone()).expect("these signals can be caught");
    }
    if stops.catches_termination {
        flag::register_conditional_default(SIGTERM, stops.is_idle.clone()).expect("SIGTERM can be caught");
    }
    stops
});

/// Waits for `command`, and passes on a request to terminate.
pub fn run(command: &mut Command) -> Result<ExitStatus> {
    let mut signals = Signals::new([SIGCHLD].into_iter().chain(STOPS.catches_termination.then_some(SIGTERM)))?;
    STOPS.is_idle.store(false, Relaxed);
    let status = command.spawn().with_context(|| cannot_run(command)).and_then(|child| wait(child, &mut signals));
    STOPS.is_idle.store(true, Relaxed);
    status
}

fn wait(mut child: Child, signals: &mut Signals) -> Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        if signals.wait().any(|signal| signal == SIGTERM) {
            kill_process(Pid::from_child(&child), Signal::TERM)?;
        }
    }
}

/// Whether a command that failed may only have been stopped.
pub fn was_interrupted() -> bool {
    STOPS.has_arrived.load(Relaxed)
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
    // Paths in it travel as JSON.
    let place = std::env::temp_dir();
    anyhow::ensure!(place.to_str().is_some(), "TMPDIR is {}, which is not UTF-8", place.display());
    tempfile::Builder::new()
        .prefix("inlay-")
        .permissions(std::fs::Permissions::from_mode(0o700))
        .tempdir()
        .context("cannot create a temporary folder; TMPDIR says where they go")
}

/// LLVM follows pointers all over its heap, and runs about 4% faster with huge pages under it.
pub fn ask_for_huge_pages(command: &mut Command) {
    const VARIABLE: &str = "GLIBC_TUNABLES";
    command.envs(std::env::var_os(VARIABLE).is_none().then_some((VARIABLE, "glibc.malloc.hugetlb=1")));
}
