//! The benchmark. `docs/benchmark.md` describes the method.

mod build;
pub mod calibrate;
pub mod estimate;
mod measure;
mod plot;
mod program;
mod results;
mod stats;
mod tables;
mod timing;
mod variant;

use crate::{
    files,
    toolchain::{Places, Toolchain},
};
use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use measure::Contest;
use program::{Program, Set};
use results::Results;
use std::path::{Path, PathBuf};
use variant::{Kind, Variant};

#[derive(clap::Args, Default)]
pub struct Options {
    /// Only these programs and cases
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    only: Vec<String>,
    /// Only these sets
    #[arg(long, value_delimiter = ',')]
    set: Vec<Set>,
    /// Only these variants, and the baseline
    #[arg(long, value_delimiter = ',')]
    variants: Vec<Kind>,
    /// One more variant, as in 'no-guard=inlay INLAY_DISABLE=guard', 'old=inlay PATH/inlay' or
    /// 'v3=baseline -march=x86-64-v3 -Ctarget-cpu=x86-64-v3'
    #[arg(long, value_parser = Variant::parse, value_name = "LABEL=VARIANT WORDS")]
    extra: Vec<Variant>,
    /// Let the tuned variants try other settings for this long, as in 2m [default: they try none]
    #[arg(long, value_name = "TIME")]
    budget: Option<String>,
    /// Build, but run nothing
    #[arg(long)]
    build_only: bool,
    /// Repeat only Inlay's link, from the objects of its last full build
    #[arg(long)]
    relink: bool,
    /// How often to run each variant [default: 3, or once for each layout]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Run so many shuffled layouts of each variant. Five or more decide regressions
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..100))]
    layouts: Option<u32>,
    /// Where GCC is installed [default: GCC 16 from conda-forge]
    #[arg(long, value_name = "PREFIX")]
    gcc: Option<PathBuf>,
    #[command(flatten)]
    places: Places,
    /// Where results.md, results.json and results.svg go [default: the cache]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let programs = options.programs()?;
    let cache = options.places.cache()?;
    let variants = options.variants(&cache)?;

    let contests = programs.iter().map(|program| Contest::build(program, &variants, &cache, options));
    let mut measured = Vec::new();
    for (program, contest) in programs.iter().zip(contests.collect::<Result<Vec<_>>>()?) {
        if !options.build_only {
            eprintln!("timing {}", program.name);
        }
        measured.push(contest.finish(options)?);
    }
    let labels = variants.into_iter().map(|(variant, _)| variant.label).collect();
    let results = Results::new(labels, options.rounds(), options.layouts, measured);

    let tables = tables::all(&results);
    tables.iter().for_each(|table| print!("{}", table.text()));
    println!("\nBuilds, and scripts that run them: {}", cache.join("latest").display());
    if !options.build_only {
        let out = std::path::absolute(options.out.as_ref().unwrap_or(&cache))?;
        let markdown: String = tables.iter().rev().map(tables::Table::markdown).collect();
        files::write(&out.join("results.md"), markdown, 0o644)?;
        files::write(&out.join("results.json"), serde_json::to_vec_pretty(&results)?, 0o644)?;
        if let Some(plot) = plot::speeds(&results) {
            files::write(&out.join("results.svg"), plot, 0o644)?;
        }
        println!("Results: {} and .json", out.join("results.md").display());
    }
    let problems = results.problems();
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    Ok(())
}

impl Options {
    fn rounds(&self) -> u32 {
        match self.layouts {
            _ if self.build_only => 0,
            Some(layouts) => self.rounds.unwrap_or(1).next_multiple_of(layouts),
            None => self.rounds.unwrap_or(3),
        }
    }

    fn programs(&self) -> Result<Vec<Program>> {
        let mut programs = Program::all()?;
        let names: Vec<_> = programs.iter().map(|program| program.name.as_str()).collect();
        if let Some(unknown) = self.only.iter().find(|name| !names.contains(&name.as_str())) {
            bail!("no program is called `{unknown}`. There are: {}", names.join(", "));
        }
        programs.retain(|program| selects(&self.only, &program.name) && selects(&self.set, &program.set));
        ensure!(!programs.is_empty(), "none of those programs is in those sets");
        Ok(programs)
    }

    /// The baseline comes first.
    fn variants(&self, cache: &Path) -> Result<Vec<(Variant, Toolchain)>> {
        let is_chosen =
            |kind: &Kind| if self.variants.is_empty() { kind.is_default() } else { self.variants.contains(kind) };
        let kinds = Kind::value_variants().iter().filter(|&kind| *kind == Kind::Baseline || is_chosen(kind));
        let mut variants: Vec<(Variant, Toolchain)> = Vec::new();
        for variant in kinds.map(|&kind| Variant::of(kind)).chain(self.extra.clone()) {
            let label = &variant.label;
            ensure!(variants.iter().all(|(other, _)| &other.label != label), "two variants are called `{label}`");
            let same_tools =
                variants.iter().find(|(other, _)| (other.kind, &other.inlay) == (variant.kind, &variant.inlay));
            let toolchain = match (variant.kind, same_tools) {
                (_, Some((_, toolchain))) => toolchain.clone(),
                (Kind::Gcc, _) => Toolchain::gcc(self.gcc.as_deref(), cache)?,
                (kind, _) if kind.uses_inlay() => {
                    Toolchain::inlay(variant.inlay.as_deref().or(self.places.inlay.as_deref()), cache)?
                }
                _ => Toolchain::Stock,
            };
            variants.push((variant, toolchain));
        }
        Ok(variants)
    }
}

/// An empty choice means everything.
fn selects<T: PartialEq>(choice: &[T], item: &T) -> bool {
    choice.is_empty() || choice.contains(item)
}
