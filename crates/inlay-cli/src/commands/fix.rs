//! `inlay fix`.

use super::output::{Output, print};
use anyhow::Result;
use inlay_fix::Plan;
use inlay_report::printable;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
The edits are `pure`, `const` and `cold` attributes, #[cold] and #[inline], and local copies of conditions that a loop
cannot change. They help any compiler. Only files under --source-root are edited, and only if none has changed since
the build. The diff goes to standard output, and the list of edits and advice to standard error.

Examples:
  inlay fix ./app > faster.patch
  inlay fix build/app --apply")]
pub struct Args {
    /// An executable or shared library that was linked through Inlay
    binary: PathBuf,
    /// Write the edits to the source files
    #[arg(long)]
    apply: bool,
    #[command(flatten)]
    output: Output,
}

pub fn run(Args { binary, apply, output }: Args) -> Result<ExitCode> {
    let report = inlay_inspect::read_report(&binary)?;
    let plan = Plan::new(&report.proofs, &binary, &output.source_root)?;
    match apply {
        true => plan.patch.apply()?,
        false if output.has_colour() => print(inlay_render::patch::coloured(&plan.patch.diff()))?,
        false => print(plan.patch.diff())?,
    }
    for (kind, notes) in [("edit", &plan.edits), ("advice", &plan.advice)] {
        notes.iter().for_each(|note| eprintln!("{kind}: {}", printable(note)));
    }
    let edits = format!("{} edit{}", plan.edits.len(), if plan.edits.len() == 1 { "" } else { "s" });
    match apply {
        _ if plan.edits.is_empty() => {
            eprintln!("No edit is proved safe. `inlay explain` has advice to follow by hand.")
        }
        true => eprintln!("Made {edits}."),
        false => eprintln!("Proved {edits} safe; --apply writes to the files."),
    }
    Ok(ExitCode::SUCCESS)
}
