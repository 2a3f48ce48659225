//! Times several builds of a project fairly on the user's own commands.
//!
//! Each build's programs are put aside, and put back in their places for each run. The builds take turns, and the one
//! that goes first alternates, so that whatever else the machine does falls on both.

mod snapshot;
mod speed;

pub use speed::Speed;

use crate::process;
use crate::progress::Progress;
use crate::rebuild::{Built, Project, last_lines};
use anyhow::{Context, Result, bail, ensure};
use snapshot::Snapshot;
use std::io::{Read, Seek};
use std::time::{Duration, Instant};

/// Without `--runs`, a race goes on for this long, within these numbers of rounds.
const RACE_TIME: Duration = Duration::from_secs(10);
const MOST_ROUNDS: usize = 100;

/// How often a build must repeat its output before another one is blamed for not doing so.
const REPEATS: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    /// Time each build this often, at least 6 times [default: for 10 seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(speed::FEWEST_ROUNDS as i64..))]
    runs: Option<u32>,
    /// Do not require the builds to print the same
    #[arg(long)]
    ignore_output: bool,
}

/// Lines of the shell, which run one after the other.
pub struct Workload {
    pub lines: Vec<String>,
    pub options: Options,
}

/// One build, ready to be timed.
pub struct Contender {
    snapshot: Snapshot,
    output: Vec<u8>,
    pub built: Built,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    Same,
    Varying,
    Ignored,
}

impl Workload {
    /// The time that the programs now in place take, and what they print.
    pub fn run(&self, project: &Project) -> Result<(Duration, Vec<u8>)> {
        let (mut time, mut printed) = (Duration::ZERO, Vec::new());
        for line in &self.lines {
            let (more_time, more_printed) = self.run_line(project, line)?;
            time += more_time;
            printed.extend(more_printed);
        }
        Ok((time, printed))
    }

    pub fn run_line(&self, project: &Project, line: &str) -> Result<(Duration, Vec<u8>)> {
        // A pipe would make the run wait for its reader.
        let files = tempfile::tempfile().and_then(|first| Ok([first, tempfile::tempfile()?]));
        let files = files.context("cannot write a temporary file")?;
        let mut command = project.shell(line)?;
        command.stdout(files[0].try_clone()?).stderr(files[1].try_clone()?);
        let start = Instant::now();
        let status = process::run(&mut command)?;
        let time = start.elapsed();
        let [stdout, stderr] = files.map(|mut file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
        });
        ensure!(!process::was_interrupted(), "interrupted");
        ensure!(status.success(), "`{line}` failed ({status}){}", last_lines(&[stdout?, stderr?].concat()));
        Ok((time, stdout?))
    }

    /// Takes in the project's last build. Its first run warms the caches, and builds what the commands build.
    pub fn enter(&self, project: &Project, built: Built) -> Result<Contender> {
        let (_, output) = self.run(project)?;
        Ok(Contender { snapshot: Snapshot::take(project.programs())?, output, built })
    }

    /// Fails if `challenger` prints something else than `reference` always does. Leaves `challenger` in place.
    pub fn check_outputs(&self, project: &Project, reference: &Contender, challenger: &Contender) -> Result<Outputs> {
        if self.options.ignore_output {
            return Ok(Outputs::Ignored);
        }
        let Some(difference) = first_difference(&reference.output, &challenger.output) else {
            return Ok(Outputs::Same);
        };
        reference.install()?;
        let repeats: Result<Vec<_>> = (0..REPEATS).map(|_| self.run(project)).collect();
        challenger.install()?;
        if repeats?.iter().any(|(_, output)| *output != reference.output) {
            return Ok(Outputs::Varying);
        }
        bail!(
            "the builds print different things, first in {difference}\n\
             `inlay bisect` finds a rewrite at fault. If the output is meant to vary, pass --ignore-output."
        )
    }

    /// How much faster `challenger` is than `reference`. Leaves `challenger` in place.
    pub fn race(&self, project: &Project, reference: &Contender, challenger: &Contender) -> Result<Speed> {
        let (progress, start, mut rounds) = (Progress::start("timing"), Instant::now(), Vec::new());
        let goes_on = |done: usize| match self.options.runs {
            Some(runs) => done < runs as usize,
            None => done < speed::FEWEST_ROUNDS || (done < MOST_ROUNDS && start.elapsed() < RACE_TIME),
        };
        let time = |contender: &Contender| contender.install().and_then(|()| Ok(self.run(project)?.0));
        let mut run_rounds = || {
            while goes_on(rounds.len()) {
                progress.say(format!("round {}", rounds.len() + 1));
                rounds.push(if rounds.len() % 2 == 0 {
                    (time(reference)?, time(challenger)?)
                } else {
                    let own = time(challenger)?;
                    (time(reference)?, own)
                });
            }
            anyhow::Ok(())
        };
        run_rounds().and(challenger.install())?;
        Ok(Speed::of(&rounds))
    }

    /// Checks and times a build against the plain one, and prints the result.
    pub fn report(&self, project: &Project, plain: &Contender, optimized: &Contender) -> Result<()> {
        let outputs = self.check_outputs(project, plain, optimized)?;
        let speed = self.race(project, plain, optimized)?;
        let (before, after) = plain.snapshot.code_sizes(&optimized.snapshot)?;
        println!("speed-up    {speed}");
        println!("run time    {:.3?} plain, {:.3?} with Inlay", speed.reference_time, speed.time);
        println!("code size   {before} bytes plain, {after} with Inlay ({:.2}x)", after as f64 / before.max(1) as f64);
        let outputs = match outputs {
            Outputs::Same if plain.output.is_empty() => "not compared: nothing is printed",
            Outputs::Same => "the same",
            Outputs::Varying => "not compared: it varies from run to run, also without Inlay",
            Outputs::Ignored => "not compared",
        };
        println!("output      {outputs}");
        Ok(())
    }
}

impl Contender {
    pub fn install(&self) -> Result<()> {
        self.snapshot.install()
    }
}

fn first_difference(expected: &[u8], found: &[u8]) -> Option<String> {
    let [mut expected, mut found] = [expected, found].map(|text| text.split(|&byte| byte == b'\n'));
    let pairs = std::iter::from_fn(|| Some((expected.next(), found.next())).filter(|pair| *pair != (None, None)));
    let (index, (expected, found)) = pairs.enumerate().find(|(_, (expected, found))| expected != found)?;
    let show = |line: Option<&[u8]>| {
        line.map_or("nothing".into(), |line| format!("{:?}", String::from_utf8_lossy(&line[..line.len().min(200)])))
    };
    Some(format!("line {}: {} without Inlay, {} with it", index + 1, show(expected), show(found)))
}
