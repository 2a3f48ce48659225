//! Measures the estimate of hotness against real runs of the tuning programs, and fits new weights for its cues.

mod model;

use super::build;
use super::program::{Program, Set};
use super::variant::{Kind, Variant};
use crate::toolchain::{Places, Toolchain};
use crate::{cache, files, process};
use anyhow::Result;
use bench_inputs::Purpose;
use inlay_settings::survey::{self, Survey};
use model::{Branches, Model};
use std::path::{Path, PathBuf};
use std::process::Command;

const TOP_SHARES: [f64; 3] = [0.02, 0.1, 0.2];

#[derive(clap::Args)]
pub struct Options {
    /// Also fit weights, and judge them on each program by a fit to the others. Writes the fit to all to this file
    #[arg(long, value_name = "FILE")]
    fit: Option<PathBuf>,
    #[command(flatten)]
    places: Places,
}

pub fn run(options: &Options) -> Result<()> {
    let cache = options.places.cache()?;
    let toolchain = Toolchain::inlay(options.places.inlay.as_deref(), &cache)?;
    let surveyor = Surveyor { cache: &cache, toolchain };
    let built_in = files::read_text(&files::checkout().join("crates/inlay-opt/src/analysis/odds.txt"))?;
    let programs: Vec<_> = Program::all()?.into_iter().filter(|program| program.set == Set::Tuning).collect();
    let runs = programs.iter().map(|program| surveyor.run(program, &built_in)).collect::<Result<Vec<_>>>()?;
    print("The built-in weights", &programs, runs.iter().map(|run| Ok(run.scores(&Model::parse(&built_in)?))))?;

    let Some(file) = &options.fit else { return Ok(()) };
    let fit = |left_out: Option<usize>| {
        let others = runs.iter().enumerate().filter(|&(index, _)| Some(index) != left_out);
        Model::fit(&others.map(|(_, run)| &run.branches).collect::<Vec<_>>())
    };
    files::write(file, fit(None).to_string(), 0o644)?;
    let judge = |(index, program)| {
        let model = fit(Some(index));
        Ok(surveyor.run(program, &model.to_string())?.scores(&model))
    };
    print("Weights fitted to the other programs", &programs, programs.iter().enumerate().map(judge))
}

struct Surveyor<'a> {
    cache: &'a Path,
    toolchain: Toolchain,
}

struct Run {
    branches: Branches,
    /// How often each call site ran, those with the highest estimates first.
    calls: Vec<f64>,
}

impl Surveyor<'_> {
    fn run(&self, program: &Program, weights: &str) -> Result<Run> {
        let key = cache::key((&program.name, self.toolchain.identity(program.language)?, weights));
        let folder = self.cache.join("surveys").join(key);
        files::write(&folder.join(survey::WEIGHTS), weights, 0o644)?;
        let mut variant = Variant::of(Kind::Inlay);
        variant.additions.env.insert(survey::VARIABLE.into(), folder.display().to_string());
        let relinking = super::Options { relink: true, ..Default::default() };
        let build = build::build(program, &variant, &self.toolchain, self.cache, &relinking)?;

        let script = program.workload(Purpose::Train, self.cache)?.script(&build.binary())?;
        let script = format!("exec {}>counts\n{script}", survey::DESCRIPTOR);
        process::output(Command::new("sh").args(["-c", &script]).current_dir(&folder))?;
        let bytes = files::read(&folder.join("counts"))?;
        let counts: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word) as f64).collect();
        let Survey { branches, mut calls } = serde_json::from_slice(&files::read(&folder.join(survey::SITES))?)?;
        calls.sort_by(|a, b| b.estimate.total_cmp(&a.estimate));
        Ok(Run {
            branches: Branches::new(branches, &counts),
            calls: calls.iter().map(|it| counts[it.counter]).collect(),
        })
    }
}

impl Run {
    fn scores(&self, model: &Model) -> Vec<f64> {
        let covered = |share: f64| {
            let top = &self.calls[..(self.calls.len() as f64 * share).ceil() as usize];
            top.iter().sum::<f64>() / self.calls.iter().sum::<f64>()
        };
        TOP_SHARES.map(covered).into_iter().chain([model.loss(&self.branches)]).collect()
    }
}

fn print(title: &str, programs: &[Program], rows: impl Iterator<Item = Result<Vec<f64>>>) -> Result<()> {
    let rows = rows.collect::<Result<Vec<_>>>()?;
    let mean = (0..rows[0].len()).map(|at| rows.iter().map(|row| row[at]).sum::<f64>() / rows.len() as f64).collect();
    println!("\n{title}: the share of executed calls that the top sites cover, and the branches' log-loss");
    println!("{:<16}{}{:>9}", "", TOP_SHARES.map(|share| format!("{:>8}%", share * 100.0)).concat(), "loss");
    for (name, row) in programs.iter().map(|program| program.name.as_str()).zip(&rows).chain([("mean", &mean)]) {
        println!("{name:<16}{}", row.iter().map(|score| format!("{score:>9.3}")).collect::<Vec<_>>().concat());
    }
    Ok(())
}
