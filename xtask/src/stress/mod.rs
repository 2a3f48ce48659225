//! Differential testing. `docs/stress.md` describes the method.

mod cross;
mod generated;
mod grammar;
mod journal;
mod kernel;
mod outside;
mod projects;
pub mod sabotage;
mod subject;
mod tally;
mod trial;

use crate::language::Language;
use crate::toolchain::{Places, Toolchain};
use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use generated::{Plan, Size};
use journal::Journal;
use projects::Project;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use strum::IntoEnumIterator;
use subject::{Build, Subject};
use tally::{Tally, Verdict};
use trial::{Failure, Mode, Trial, Workshop};

#[derive(clap::Args)]
pub struct Options {
    /// Only these suites
    #[arg(long, value_delimiter = ',', default_values = ["c", "cxx", "rust", "csmith", "torture"])]
    #[arg(default_value_if("project", clap::builder::ArgPredicate::IsPresent, "projects"))]
    suite: Vec<Suite>,
    /// Only these of the suite `projects`
    #[arg(long, value_delimiter = ',', value_name = "NAME")]
    project: Vec<String>,
    /// The first seed, and the number of the first torture program or case
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..1 << 48))]
    seed: u64,
    /// How many programs of each suite to test
    #[arg(long, default_value_t = 20)]
    count: u32,
    /// How many kernels each generated program has [default: the seed decides]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    kernels: Option<u8>,
    /// Make only small generated and Csmith programs, which take half the time
    #[arg(long, conflicts_with = "kernels")]
    small: bool,
    /// Give the generated C and C++ programs only these shapes, which are rare otherwise
    #[arg(long, value_delimiter = ',', value_name = "SHAPES", value_parser = PossibleValuesParser::new(kernel::shapes()))]
    aim: Vec<String>,
    /// How many programs to test at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<std::num::NonZeroUsize>,
    /// Where failing programs are kept [default: faults, in the cache]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Keep failing programs whole, and do not look for the pass at fault
    #[arg(long)]
    no_reduce: bool,
    /// Link each program twice in each mode but the tuned one, and compare the binaries
    #[arg(long)]
    twice: bool,
    /// Also train each generated C and C++ program with `inlay tune`, and build it with its profile
    #[arg(long)]
    tuned: bool,
    /// Add each verdict to this file. What it has for the same Inlay and options is counted, and not tested again.
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write the programs to this folder, and test nothing
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    #[command(flatten)]
    places: Places,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, strum::Display, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
enum Suite {
    /// Generated C
    C,
    /// Generated C++
    Cxx,
    /// Generated Rust
    Rust,
    Csmith,
    /// GCC's gcc.c-torture/execute
    Torture,
    /// The cases and traps, under qemu-user
    Aarch64,
    /// The test suites of real programs
    Projects,
}

enum Job {
    Program(Suite, u64),
    Project(Project),
}

impl Job {
    fn key(&self) -> (Suite, String) {
        match self {
            Self::Program(suite, seed) => (*suite, seed.to_string()),
            Self::Project(project) => (Suite::Projects, project.name.clone()),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let cache = options.places.cache()?;
    let torture = if options.suite.contains(&Suite::Torture) { outside::torture_files(&cache)? } else { vec![] };
    let seeds = options.seed..options.seed + u64::from(options.count);
    let seeded = || options.suite.iter().filter(|&&suite| suite != Suite::Projects);
    let programs = seeds.flat_map(|seed| seeded().map(move |&suite| (suite, seed)));
    let cases = cross::cases()?;
    let listed = |suite| match suite {
        Suite::Torture => Some(&torture[..]),
        Suite::Aarch64 => Some(&cases[..]),
        _ => None,
    };
    let programs = programs.filter(|&(suite, seed)| listed(suite).is_none_or(|list| seed <= list.len() as u64));
    if let Some(dir) = &options.write {
        return programs.into_iter().try_for_each(|(suite, seed)| {
            let (subject, _) = make(suite, seed, listed(suite).unwrap_or_default(), options)?;
            subject.keep(&dir.join(&subject.name), Mode::Stress.settings())
        });
    }

    let mut projects = projects::select(&options.project)?;
    projects.retain(|_| options.suite.contains(&Suite::Projects));
    let jobs = projects.into_iter().map(Job::Project).chain(programs.map(|(suite, seed)| Job::Program(suite, seed)));
    let inlay = Toolchain::inlay(options.places.inlay.as_deref(), &cache)?;
    let workshop = Workshop::new(inlay.clone(), &cache)?;
    let faults = options.keep.clone().unwrap_or_else(|| cache.join("faults"));
    let Options { kernels, twice, tuned, .. } = options;
    let small = if options.small { ", small" } else { "" };
    let aims: String = options.aim.iter().map(|shape| format!(", {shape}")).collect();
    let setup =
        format!("{}, kernels {kernels:?}, twice {twice}, tuned {tuned}{small}{aims}", inlay.identity(Language::C)?);
    let (journal, earlier) = options.log.as_ref().map(|path| Journal::open(path, setup)).transpose()?.unzip();
    let (mut tally, mut done) = (Tally::default(), BTreeSet::new());
    for (key, verdict) in earlier.unwrap_or_default() {
        tally.add(key.0, verdict);
        done.insert(key);
    }
    let (jobs, tally) = (Mutex::new(jobs.filter(|job| !done.contains(&job.key()))), Mutex::new(tally));
    let work = || -> Result<()> {
        let next = || jobs.lock().unwrap().next();
        while let Some(job) = next() {
            let key = job.key();
            let (verdict, name) = match job {
                Job::Project(project) => (project.judge(&inlay, &cache, &faults)?, project.name),
                Job::Program(suite, seed) => {
                    let (subject, plan) = make(suite, seed, listed(suite).unwrap_or_default(), options)?;
                    (judge(&workshop, suite, &subject, plan, &faults, options)?, subject.name)
                }
            };
            match &verdict {
                Verdict::Agrees(_) => eprintln!("{name}: agrees"),
                Verdict::Skipped(reason) => eprintln!("{name}: skipped, as {}", first_line(reason)),
                Verdict::Fault(description) => eprintln!("{description}"),
            }
            journal.iter().try_for_each(|journal| journal.add(key.clone(), &verdict))?;
            tally.lock().unwrap().add(key.0, verdict);
        }
        Ok(())
    };
    let at_once = options.jobs.map_or_else(thread::available_parallelism, Ok)?;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..at_once.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })?;
    let tally = tally.into_inner()?;
    print!("{tally}");
    ensure!(tally.faults.is_empty(), "{}", tally.faults.join("\n"));
    Ok(())
}

fn make(suite: Suite, seed: u64, listed: &[PathBuf], options: &Options) -> Result<(Subject, Option<Plan>)> {
    let language = match suite {
        Suite::C => Language::C,
        Suite::Cxx => Language::Cxx,
        Suite::Rust => Language::Rust,
        Suite::Csmith => return Ok((outside::csmith(seed, options.small)?, None)),
        Suite::Torture => return Ok((outside::torture(&listed[seed as usize - 1])?, None)),
        Suite::Aarch64 => return Ok((cross::case(&listed[seed as usize - 1])?, None)),
        Suite::Projects => unreachable!("projects have no seeds"),
    };
    let usual = if options.small { Size::Smallest } else { Size::BySeed };
    let size = options.kernels.map_or(usual, |count| Size::Kernels(count.into()));
    let plan = Plan::aimed(language, seed, size, if suite == Suite::Rust { Vec::new() } else { options.aim.clone() });
    Ok((plan.subject(), Some(plan)))
}

fn judge(
    workshop: &Workshop,
    suite: Suite,
    subject: &Subject,
    plan: Option<Plan>,
    faults: &Path,
    options: &Options,
) -> Result<Verdict> {
    let mut trial = Trial::new(workshop, subject)?;
    trial.is_brief = suite == Suite::Csmith;
    let known = subject.cross.as_ref().map(|cross| Ok(Ok(cross.expected.clone())));
    let expected = match known.unwrap_or_else(|| trial.run(Build::Baseline, ""))? {
        Ok(output) => output,
        Err(Failure::Build(error)) if plan.is_some() => anyhow::bail!("{} does not build: {error}", subject.name),
        Err(failure) => return Ok(Verdict::Skipped(format!("with the baseline {failure}"))),
    };
    let mut fired = BTreeSet::new();
    let is_tuned = options.tuned && matches!(suite, Suite::C | Suite::Cxx);
    for mode in Mode::iter().filter(|&mode| mode != Mode::Tuned || is_tuned) {
        let Some(failure) = trial.failure(mode.settings(), &expected)? else {
            // A training samples, so two may differ.
            if options.twice && mode != Mode::Tuned && !trial.is_reproducible(mode.settings())? {
                return Ok(Verdict::Fault(format!("{}: two links under {} differ", subject.name, mode.settings())));
            }
            fired.extend(trial.rewrites()?.into_iter().map(|rewrite| (rewrite, mode)));
            continue;
        };
        // LLVM has faults of its own, and may round differently where it folds constants.
        // It also drops an endless loop of Csmith's, and the baseline then runs off the end of its function.
        let disagrees = |run: Result<String, Failure>| run.map_or(suite == Suite::Csmith, |out| out != expected);
        if !matches!(failure, Failure::Build(_)) && disagrees(trial.run(Build::Unoptimized, "")?) {
            return Ok(Verdict::Skipped("the baseline and an unoptimized build disagree".into()));
        }
        // In a generated program, undefined behaviour is a fault of the generator and must show.
        if suite == Suite::Torture
            && !matches!(failure, Failure::Build(_))
            && let Some(finding) = trial.undefined_behaviour()?
        {
            return Ok(Verdict::Skipped(format!("it differs and has undefined behaviour: {finding}")));
        }
        let dir = faults.join(&subject.name);
        subject.keep(&dir, mode.settings())?;
        let mut description = format!("{}: under {}, {failure}", dir.join("run.sh").display(), mode.settings());
        if !options.no_reduce {
            let reduced = plan.map(|plan| plan.reduce(|plan| fails_alike(workshop, &plan.subject(), mode, &failure)));
            let reduced = reduced.map(|plan| plan.subject());
            let subject = reduced.as_ref().unwrap_or(subject);
            subject.keep(&dir, mode.settings())?;
            description += &format!("\n{}", Trial::new(workshop, subject)?.blame(mode)?);
        }
        crate::files::write(&dir.join("README"), format!("{description}\n"), 0o644)?;
        return Ok(Verdict::Fault(description));
    }
    Ok(Verdict::Agrees(fired))
}

/// Compares with an unoptimized build, which is the quickest to make.
fn fails_alike(workshop: &Workshop, subject: &Subject, mode: Mode, original: &Failure) -> bool {
    let failure = || -> Option<Failure> {
        let mut trial = Trial::new(workshop, subject).ok()?;
        let expected = trial.run(Build::Unoptimized, "").ok()?.ok()?;
        trial.failure(mode.settings(), &expected).ok()?
    };
    failure().is_some_and(|failure| discriminant(&failure) == discriminant(original))
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
