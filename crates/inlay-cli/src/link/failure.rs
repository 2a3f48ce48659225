//! Tells a failed link that is the machine's fault from one that is the program's, or Inlay's.

use anyhow::{Result, bail};
use signal_hook::consts::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Output;

/// Fails if the linker was stopped from outside, or ran out of room in one of the `folders` that it writes to.
pub fn blame_machine(link: &Output, folders: &[&Path]) -> Result<()> {
    // lld maps its output into memory, so it learns of a full disk by a bus error.
    let is_full = link.status.signal() == Some(SIGBUS)
        || String::from_utf8_lossy(&link.stderr).contains("No space left on device");
    let room = |folder: &Path| rustix::fs::statvfs(folder).map_or(u64::MAX, |disk| disk.f_bavail * disk.f_frsize);
    match folders.iter().min_by_key(|folder| room(folder)) {
        _ if link.status.success() => Ok(()),
        Some(folder) if is_full => bail!(
            "the linker could not write: No space left on device. Of its folders, {} has the least room, {} KiB",
            folder.display(),
            room(folder) / 1024
        ),
        _ if was_stopped(link) => bail!("the linker was stopped ({})", link.status),
        _ => Ok(()),
    }
}

pub fn was_stopped(link: &Output) -> bool {
    link.status.signal().is_some_and(|it| ![SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP].contains(&it))
}

pub fn first_error(link: &Output) -> String {
    let text = String::from_utf8_lossy(&link.stderr);
    let error = text.lines().find_map(|line| line.split_once("error: ")).map(|(_, error)| error);
    error.or(text.lines().next()).unwrap_or("lld failed").to_owned()
}
