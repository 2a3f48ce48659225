//! Takes one program through all its variants: build, check, time.

use super::build::{self, Build};
use super::program::{Program, Set, Workload};
use super::results::{Measurement, ProgramResult, REGRESSION_LAYOUTS, is_slower};
use super::variant::{Kind, Variant};
use super::{Options, stats, timing};
use crate::files;
use crate::language::Language;
use crate::toolchain::Toolchain;
use anyhow::{Context, Result};
use bench_inputs::Purpose;
use std::path::{Path, PathBuf};

/// Keeps the control's layouts apart from the baseline's.
const CONTROL_SEEDS: u32 = 1000;

/// A variant that is built and ready to be timed.
pub struct Entrant<'a> {
    variant: &'a Variant,
    build: Build,
    /// One binary for each layout.
    binaries: Vec<PathBuf>,
}

pub struct Contest<'a> {
    program: &'a Program,
    workload: Workload,
    entrants: Vec<Entrant<'a>>,
    result: ProgramResult,
}

impl<'a> Contest<'a> {
    /// A variant that fails is recorded and left behind. The first variant is the baseline.
    pub fn build(
        program: &'a Program,
        variants: &'a [(Variant, Toolchain)],
        cache: &Path,
        options: &Options,
    ) -> Result<Self> {
        let workload = program.workload(Purpose::Measure, cache)?;
        let mut contest = Self { program, workload, entrants: vec![], result: ProgramResult::new(program) };
        let twin = program.twin()?;
        for (variant, toolchain) in variants {
            let source = match (variant.kind, &twin) {
                (Kind::Twin, Some(twin)) => twin,
                (Kind::Twin, None) => continue,
                (Kind::Boost, _) if program.set != Set::Allocators => continue,
                (Kind::Gcc, _) if program.language == Language::Rust => continue,
                _ => program,
            };
            let built = build::build(source, variant, toolchain, cache, options);
            if let Err(error) = built.and_then(|build| contest.enter(variant, build, cache, options.layouts)) {
                contest.result.fail(&variant.label, &error);
            }
        }
        Ok(contest)
    }

    fn enter(&mut self, variant: &'a Variant, build: Build, cache: &Path, layouts: Option<u32>) -> Result<()> {
        let binaries = match (variant.kind, layouts) {
            (Kind::Control, _) => (1..=layouts.unwrap_or(1)).map(|n| build.shuffled(CONTROL_SEEDS + n)).collect(),
            (_, Some(layouts)) => (1..=layouts).map(|seed| build.shuffled(seed)).collect(),
            (_, None) => Ok(vec![build.binary()]),
        }?;
        let latest = cache.join("latest").join(&self.program.name);
        files::point(&latest.join(&variant.label), &build.dir)?;
        let binary = if variant.kind == Kind::Control { binaries[0].clone() } else { build.binary() };
        files::write(&latest.join(format!("{}.sh", variant.label)), self.workload.script(&binary)?, 0o755)?;
        self.entrants.push(Entrant { variant, build, binaries });
        Ok(())
    }

    pub fn finish(mut self, options: &Options) -> Result<ProgramResult> {
        if self.entrants.first().is_none_or(|first| first.variant.label != Kind::Baseline.to_string()) {
            return Ok(self.result);
        }
        let everyone: Vec<_> = self.entrants.iter().collect();
        let times = self.time(&everyone, options.rounds())?;
        let mut verdicts = Vec::new();
        let baseline_seconds = times[0].as_ref().cloned().unwrap_or_default();
        for (entrant, seconds) in everyone.iter().zip(times) {
            verdicts.push(seconds.and_then(|seconds| self.judge(entrant, &baseline_seconds, seconds, options)));
        }
        for (entrant, verdict) in everyone.iter().zip(verdicts) {
            match verdict {
                Ok(measurement) => _ = self.result.variants.insert(entrant.variant.label.clone(), measurement),
                Err(error) => self.result.fail(&entrant.variant.label, &error),
            }
        }
        Ok(self.result)
    }

    fn judge(&self, entrant: &Entrant, baseline: &[f64], seconds: Vec<f64>, options: &Options) -> Result<Measurement> {
        let speed = stats::speed(baseline, &seconds);
        let decides = entrant.variant.kind == Kind::Inlay && options.layouts >= Some(REGRESSION_LAYOUTS);
        let mut second_speed = None;
        if decides && speed.is_some_and(is_slower) {
            let again = self.time(&[&self.entrants[0], entrant], options.rounds())?;
            let again = again.into_iter().collect::<Result<Vec<_>>>()?;
            second_speed = stats::speed(&again[0], &again[1]);
        }
        let Build { facts, versions, .. } = &entrant.build;
        let own = &self.entrants[0].build.facts;
        Ok(Measurement {
            speed,
            second_speed,
            size: facts.text_bytes as f64 / own.text_bytes as f64,
            build_time: facts.build_seconds.zip(own.build_seconds).map(|(seconds, baseline)| seconds / baseline),
            build_memory: facts.peak_bytes.zip(own.peak_bytes).map(|(bytes, baseline)| bytes as f64 / baseline as f64),
            seconds,
            facts: facts.clone(),
            versions: versions.clone(),
        })
    }

    /// Each entrant's seconds by round, or how it went wrong. Outputs must equal the first entrant's.
    fn time(&self, entrants: &[&Entrant], rounds: u32) -> Result<Vec<Result<Vec<f64>>>> {
        let mut expected = self.program.expected_output()?;
        let mut times: Vec<_> = entrants.iter().map(|_| Ok(Vec::new())).collect();
        for round in 0..rounds as usize {
            let mut running: Vec<_> = entrants.iter().zip(&mut times).filter(|(_, time)| time.is_ok()).collect();
            let binaries: Vec<_> = running.iter().map(|(e, _)| &e.binaries[round % e.binaries.len()]).collect();
            let runs = timing::run_together(binaries.iter().map(|binary| self.workload.command(binary)).collect())?;
            for (((_, time), run), binary) in running.iter_mut().zip(runs).zip(binaries) {
                let expected = expected.get_or_insert_with(|| run.output.clone());
                match run.seconds_if_it_printed(expected).with_context(|| binary.display().to_string()) {
                    Ok(seconds) => time.iter_mut().for_each(|time| time.push(seconds)),
                    Err(error) => **time = Err(error),
                }
            }
        }
        Ok(times)
    }
}
