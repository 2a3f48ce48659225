//! `inlay completions`.

use anyhow::Result;
use clap::CommandFactory;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  inlay completions bash > ~/.local/share/bash-completion/completions/inlay
  inlay completions fish > ~/.config/fish/completions/inlay.fish")]
pub struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(Args { shell }: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::Cli::command(), "inlay", &mut script);
    super::output::print(script)?;
    Ok(ExitCode::SUCCESS)
}
