//! Differential testing. `docs/stress.md` describes the method.

mod cross;
mod generated;
mod grammar;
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
use generated::Plan;
use projects::Project;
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
    /// How many programs to test at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<std::num::NonZeroUsize>,
    /// Where failing programs are kept [default: faults, in the cache]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Keep failing programs whole, and do not look for the pass at fault
    #[arg(long)]
    no_reduce: bool,
    /// Link each program twice in each mode, and compare the binaries
    #[arg(long)]
    twice: bool,
    /// Write the programs to this folder, and test nothing
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    #[command(flatten)]
    places: Places,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, strum::Display)]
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
            let (subject, _) = make(suite, seed, listed(suite).unwrap_or_default())?;
            subject.keep(&dir.join(&subject.name), Mode::Stress.settings())
        });
    }

    let mut projects = projects::select(&options.project)?;
    projects.retain(|_| options.suite.contains(&Suite::Projects));
    let jobs = projects.into_iter().map(Job::Project).chain(programs.map(|(suite, seed)| Job::Program(suite, seed)));
    let inlay = Toolchain::inlay(options.places.inlay.as_deref(), &cache)?;
    let workshop = Workshop::new(inlay.clone(), &cache)?;
    let faults = options.keep.clone().unwrap_or_else(|| cache.join("faults"));
    let (jobs, tally) = (Mutex::new(jobs), Mutex::new(Tally::default()));
    let work = || -> Result<()> {
        let next = || jobs.lock().unwrap().next();
        while let Some(job) = next() {
            let (suite, verdict, name) = match job {
                Job::Project(project) => (Suite::Projects, project.judge(&inlay, &cache, &faults)?, project.name),
                Job::Program(suite, seed) => {
                    let (subject, plan) = make(suite, seed, listed(suite).unwrap_or_default())?;
                    (suite, judge(&workshop, &subject, plan, &faults, options)?, subject.name)
                }
            };
            match &verdict {
                Verdict::Agrees(_) => eprintln!("{name}: agrees"),
                Verdict::Skipped(reason) => eprintln!("{name}: skipped, as {}", first_line(reason)),
                Verdict::Fault(description) => eprintln!("{description}"),
            }
            tally.lock().unwrap().add(suite.to_string(), verdict);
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

fn make(suite: Suite, seed: u64, listed: &[PathBuf]) -> Result<(Subject, Option<Plan>)> {
    let language = match suite {
        Suite::C => Language::C,
        Suite::Cxx => Language::Cxx,
        Suite::Rust => Language::Rust,
        Suite::Csmith => return Ok((outside::csmith(seed)?, None)),
        Suite::Torture => return Ok((outside::torture(&listed[seed as usize - 1])?, None)),
        Suite::Aarch64 => return Ok((cross::case(&listed[seed as usize - 1])?, None)),
        Suite::Projects => unreachable!("projects have no seeds"),
    };
    let plan = Plan::new(language, seed);
    Ok((plan.subject(), Some(plan)))
}

fn judge(
    workshop: &Workshop,
    subject: &Subject,
    plan: Option<Plan>,
    faults: &Path,
    options: &Options,
) -> Result<Verdict> {
    let mut trial = Trial::new(workshop, subject)?;
    let known = subject.cross.as_ref().map(|cross| Ok(Ok(cross.expected.clone())));
    let expected = match known.unwrap_or_else(|| trial.run(Build::Baseline, ""))? {
        Ok(output) => output,
        Err(Failure::Build(error)) if plan.is_some() => anyhow::bail!("{} does not build: {error}", subject.name),
        Err(failure) => return Ok(Verdict::Skipped(format!("with the baseline {failure}"))),
    };
    let mut fired = BTreeSet::new();
    for mode in Mode::iter() {
        let Some(failure) = trial.failure(mode.settings(), &expected)? else {
            if options.twice && !trial.is_reproducible(mode.settings())? {
                return Ok(Verdict::Fault(format!("{}: two links under {} differ", subject.name, mode.settings())));
            }
            fired.extend(trial.rewrites()?.into_iter().map(|rewrite| (rewrite, mode)));
            continue;
        };
        // LLVM has faults of its own, and may round differently where it folds constants.
        if !matches!(failure, Failure::Build(_)) && trial.run(Build::Unoptimized, "")?.is_ok_and(|out| out != expected)
        {
            return Ok(Verdict::Skipped("the baseline and an unoptimized build disagree".into()));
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
