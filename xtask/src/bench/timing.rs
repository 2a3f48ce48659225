//! Runs the variants of a program at once on one core, so that whatever disturbs one disturbs all.

use crate::process;
use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};

/// Ends a miscompiled program that would never stop.
const CPU_LIMIT_SECONDS: u64 = 60;

pub struct Run {
    status: ExitStatus,
    pub output: String,
    seconds: f64,
}

impl Run {
    /// A time counts only if the work was done right.
    pub fn seconds_if_it_printed(&self, expected: &str) -> Result<f64> {
        ensure!(self.status.success(), "ended with {}", self.status);
        ensure!(!self.output.is_empty(), "printed nothing");
        if let Some(difference) = process::first_difference(&self.output, expected) {
            anyhow::bail!("wrong output in {difference}");
        }
        Ok(self.seconds)
    }
}

/// Uses the last core that we may run on; `taskset` chooses another.
pub fn run_together(commands: Vec<Command>) -> Result<Vec<Run>> {
    let allowed = sched_getaffinity(None)?;
    let mut one_core = CpuSet::new();
    one_core.set((0..CpuSet::MAX_CPU).rfind(|&core| allowed.is_set(core)).context("no core to run on")?);
    sched_setaffinity(None, &one_core)?;
    let started: Vec<_> = commands.into_iter().map(start).collect();
    sched_setaffinity(None, &allowed)?;
    let runs: Vec<_> = started.into_iter().map(|started| finish(started?)).collect();
    runs.into_iter().collect()
}

fn start(mut command: Command) -> Result<(Child, File)> {
    let output = tempfile::tempfile()?;
    let child = command.stdin(Stdio::null()).stdout(output.try_clone()?).spawn();
    let child = child.with_context(|| format!("cannot run {command:?}"))?;
    let limit = Rlimit { current: Some(CPU_LIMIT_SECONDS), maximum: Some(CPU_LIMIT_SECONDS) };
    prlimit(Some(Pid::from_child(&child)), Resource::Cpu, limit)?;
    Ok((child, output))
}

fn finish((mut child, mut file): (Child, File)) -> Result<Run> {
    let process::Usage { status, seconds, .. } = process::finish(&mut child)?;
    let mut output = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut output)?;
    Ok(Run { status, output: String::from_utf8_lossy(&output).into_owned(), seconds })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(scripts: &[&str]) -> Vec<Run> {
        let shell = |script: &&str| {
            let mut command = Command::new("sh");
            command.args(["-c", script]);
            command
        };
        run_together(scripts.iter().map(shell).collect()).unwrap()
    }

    #[test]
    fn only_a_run_that_agrees_has_a_time() {
        let runs = run(&["echo 1; echo 2", "echo 1; echo 3", "echo 1", "seq 3", "seq 2; exit 4", "true"]);
        let verdicts: Vec<_> = runs.iter().map(|run| run.seconds_if_it_printed("1\n2\n")).collect();
        let errors: Vec<_> = verdicts.iter().map(|verdict| verdict.as_ref().err().map(ToString::to_string)).collect();
        let expected = [
            None,
            Some(r#"wrong output in line 2: "3", expected "2""#),
            Some(r#"wrong output in line 2: "", expected "2""#),
            Some(r#"wrong output in line 3: "3", expected """#),
            Some("ended with exit status: 4"),
            Some("printed nothing"),
        ];
        assert_eq!(errors.iter().map(Option::as_deref).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn all_run_on_the_same_single_core() {
        let runs = run(&["grep Cpus_allowed_list /proc/self/status"; 2]);
        assert_eq!(runs[0].output, runs[1].output);
        assert!(runs[0].output.split_whitespace().last().unwrap().parse::<u32>().is_ok());
    }
}
