//! Jobs for those who work on Inlay, run through `./x`.

mod bench;
mod cache;
mod debian;
mod files;
mod language;
mod process;
mod recall;
mod rewrites;
mod scale;
mod stress;
mod toolchain;
mod waits;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "./x")]
enum Task {
    /// Build programs with and without Inlay, check that they agree, and compare speed, size and build time.
    Bench(bench::Options),
    /// Look for programs that behave differently when Inlay builds them.
    Stress(stress::Options),
    /// Take a check out of each pass, and show that the generated programs notice.
    Sabotage(stress::sabotage::Options),
    /// Measure the time and memory of linking very large generated programs.
    Scale(scale::Options),
    /// Time compiles, rebuilds and reports.
    Waits(waits::Options),
    /// Compare the costs that `inlay calls` shows with measured ones.
    Calibrate,
    /// Run a program under callgrind, and look for its costliest calls in `inlay explain`.
    Recall(recall::Options),
    /// Measure the estimate of hotness against real runs, and fit the weights of its cues.
    Estimate(bench::estimate::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Stress(options) => stress::run(&options),
        Task::Sabotage(options) => stress::sabotage::run(&options),
        Task::Scale(options) => scale::run(&options),
        Task::Waits(options) => waits::run(&options),
        Task::Estimate(options) => bench::estimate::run(&options),
        Task::Calibrate => bench::calibrate::run(),
        Task::Recall(options) => recall::run(&options),
    }
}
