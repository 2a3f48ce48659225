//! `inlay calls`.

use super::output::{Output, print};
use anyhow::{Result, bail};
use inlay_inspect::{Binary, Program, Scope, require_match};
use inlay_render::calls::{self, Diff, Selection};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "\
A call's cost is the number of instructions that one execution spends on arguments, the call, and the callee's
prologue, register saves and epilogue. A `+` means that the callee's code is not known.

Examples:
  inlay calls ./app --loops
  inlay calls ./app Parser::next
  inlay calls ./old --diff ./new")]
pub struct Args {
    /// An x86-64 executable or shared library with symbols, from any compiler
    binary: PathBuf,
    /// Show this function's assembly beside its source, also where it was inlined
    function: Option<String>,
    /// Show what changes from BINARY to this build
    #[arg(long, value_name = "OTHER")]
    diff: Option<PathBuf>,
    /// Only what is inside loops
    #[arg(long)]
    loops: bool,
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
}

pub fn run(args: Args) -> Result<ExitCode> {
    let read = |path: &Path| Program::read(&Binary::open(path)?);
    let (program, other) = (read(&args.binary)?, args.diff.as_deref().map(read).transpose()?);
    let (selection, other) = (args.select(&program), other.as_ref().map(|other| args.select(other)));
    if let Some(query) = &args.function
        && [&selection].into_iter().chain(&other).all(|it| it.scope.hosts().next().is_none())
    {
        require_match(query, program.names())?;
        bail!("`{query}` is in a shared library; name that library in place of {}", args.binary.display());
    }

    let (output, sources) = (&args.output, args.output.sources(&args.binary));
    if let Some((path, other)) = args.diff.as_ref().zip(other) {
        let (old_name, new_name) = (args.binary.to_string_lossy(), path.to_string_lossy());
        let diff = Diff::new([(&old_name, &selection), (&new_name, &other)]);
        match args.format {
            Format::Text => output.print_styled(&diff.text())?,
            Format::Json => print(diff.json())?,
        }
    } else {
        match (args.format, &args.function) {
            (Format::Text, None) => output.print_styled(&calls::overview(&selection, &sources))?,
            (Format::Text, Some(_)) => output.print_styled(&calls::listing(&selection, &sources))?,
            (Format::Json, _) => print(calls::json(&selection))?,
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn select<'a>(&self, program: &'a Program) -> Selection<'a> {
        let scope = self.function.as_ref().map_or_else(|| Scope::whole(program), |query| Scope::new(program, query));
        Selection { program, scope, only_loops: self.loops }
    }
}
