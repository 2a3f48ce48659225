//! Compares the cost that `inlay calls` shows for a call with what the call is measured to cost.

use super::{stats, timing};
use crate::language::Language;
use crate::toolchain::Toolchain;
use crate::{files, process};
use anyhow::{Context, Result};
use inlay_inspect::{Binary, Program};
use std::path::{Path, PathBuf};
use std::process::Command;

const ELEMENTS: u64 = 40_000;
/// Counting instructions is slow, and what one call adds does not depend on the size.
const COUNTED_ELEMENTS: u64 = 2_000;
const ROUNDS: usize = 5;

/// A function of the sort, and how often it is called for so many elements.
type Callee = (&'static str, fn(u64) -> u64);

const CALLEES: [Callee; 2] = [("less", |n| n * (n - 1) / 2), ("smallest", |n| n)];

pub fn run() -> Result<()> {
    let dir = tempfile::tempdir()?;
    let names = ["inlined"].into_iter().chain(CALLEES.map(|(name, _)| name));
    let binaries = names.map(|name| build(dir.path(), name)).collect::<Result<Vec<_>>>()?;
    let (seconds, inlined_count) = (time(&binaries)?, instructions(&binaries[0])?);

    println!("{:<10}{:>12}{:>9}{:>12}{:>14}{:>10}", "called", "calls", "seconds", "cost shown", "instructions", "ns");
    println!("{:<10}{:>12}{:>9.3}", "nothing", 0, seconds[0]);
    for (index, (name, calls)) in (1..).zip(CALLEES) {
        let (cost, own) = (cost(&binaries[index], name)?, seconds[index]);
        let added = (instructions(&binaries[index])? - inlined_count) / calls(COUNTED_ELEMENTS) as f64;
        let nanoseconds = (own - seconds[0]) * 1e9 / calls(ELEMENTS) as f64;
        println!("{name:<10}{:>12}{own:>9.3}{cost:>12}{added:>14.1}{nanoseconds:>10.2}", calls(ELEMENTS));
    }
    println!("\nThe last two columns are what each call adds to the build in which nothing is called.");
    Ok(())
}

/// With all but the function `called` inlined.
fn build(dir: &Path, called: &str) -> Result<PathBuf> {
    let attribute = |name| if name == called { "noinline" } else { "always_inline" };
    let macros = CALLEES.map(|(name, _)| format!("-D{}={}", name.to_uppercase(), attribute(name)));
    let (source, binary) = (files::checkout().join("bench/calibration/sort.c"), dir.join(called));
    let mut compiler = Toolchain::Stock.driver(Language::C);
    // Version 4 is what valgrind is sure to read.
    process::output(compiler.args(["-O2", "-gdwarf-4"]).args(macros).arg(source).arg("-o").arg(&binary))?;
    Ok(binary)
}

fn cost(binary: &Path, callee: &str) -> Result<u32> {
    let program = Program::read(&Binary::open(binary)?)?;
    let sort = program.functions.iter().filter(|function| program.function_name(function).matches("sort"));
    let mut calls = sort.flat_map(|function| &function.calls);
    let call = calls.find(|call| program.callee(call).is_some_and(|name| name.matches(callee)));
    Ok(program.cost(call.with_context(|| format!("`sort` does not call `{callee}`"))?).instructions)
}

fn instructions(binary: &Path) -> Result<f64> {
    let counts = binary.with_extension("callgrind");
    let mut valgrind = Command::new("valgrind");
    valgrind.arg("--tool=callgrind").arg(format!("--callgrind-out-file={}", counts.display()));
    process::output(valgrind.arg("--toggle-collect=sort").arg(binary).arg(COUNTED_ELEMENTS.to_string()))?;
    let text = files::read_text(&counts)?;
    Ok(text.lines().find_map(|line| line.strip_prefix("totals: ")).context("callgrind gave no total")?.parse()?)
}

/// The median for each binary. All must print the same.
fn time(binaries: &[PathBuf]) -> Result<Vec<f64>> {
    let mut seconds = vec![Vec::new(); binaries.len()];
    for _ in 0..ROUNDS {
        let command = |binary| {
            let mut command = Command::new(binary);
            command.arg(ELEMENTS.to_string());
            command
        };
        let runs = timing::run_together(binaries.iter().map(command).collect())?;
        for (all, run) in seconds.iter_mut().zip(&runs) {
            all.push(run.seconds_if_it_printed(&runs[0].output)?);
        }
    }
    Ok(seconds.into_iter().filter_map(stats::median).collect())
}
