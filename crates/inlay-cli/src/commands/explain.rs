//! `inlay explain`.

use super::output::{Output, print};
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use inlay_render::explain::{self, Explanation, Filter};
use inlay_report::{Name, Outcome};
use inlay_settings::Pass;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use strum::IntoEnumIterator;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  inlay explain ./app
  inlay explain ./app --kind missed --file src/parser.c
  inlay explain ./app --kind missed,inline     # only the calls that are left
  inlay explain ./app --format html > report.html")]
pub struct Args {
    /// An executable or shared library that was linked through Inlay
    binary: PathBuf,
    /// Only sites in this file or folder; may be repeated
    #[arg(long = "file", value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    files: Vec<String>,
    /// Only sites in this function, and calls of it, even those that seldom run; may be repeated
    #[arg(long = "function", value_name = "NAME")]
    functions: Vec<String>,
    /// Only `done`, `missed`, or the findings of this pass, reason or rewrite; may be repeated
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = kinds(), hide_possible_values = true)]
    kinds: Vec<String>,
    /// Show this many entries [default: 10 as text, 45 as HTML, all as JSON and SARIF]
    #[arg(long, short = 'n', value_name = "COUNT")]
    limit: Option<usize>,
    /// Show all entries
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// The form of the report
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Html,
}

fn kinds() -> PossibleValuesParser {
    let outcomes = Outcome::kinds().flat_map(|kind| [kind.status(), kind.name()]);
    outcomes.chain(Pass::iter().map(Into::into)).collect::<BTreeSet<&str>>().into()
}

pub fn run(Args { binary, files, functions, kinds, limit, all, format, output }: Args) -> Result<ExitCode> {
    let report = inlay_inspect::read_report(&binary)?;
    if !functions.is_empty() {
        let names: Vec<_> = report.symbols().into_iter().map(Name::new).collect();
        functions.iter().try_for_each(|query| inlay_inspect::require_match(query, &names))?;
    }
    let limit = limit.unwrap_or(match format {
        Format::Text if !all => 10,
        Format::Html if !all => 45,
        _ => usize::MAX,
    });
    let title = binary.to_string_lossy();
    let explanation = Explanation::new(&title, &report, &Filter { files, functions, kinds }, limit);
    let sources = output.sources(&binary);
    match format {
        Format::Text => output.print_styled(&explain::text(&explanation, &sources)),
        Format::Json => print(explain::json(&explanation)),
        Format::Sarif => print(explain::sarif(&explanation, &sources)),
        Format::Html => print(explain::html(&explanation, &sources)),
    }?;
    Ok(ExitCode::SUCCESS)
}
