//! What the commands that report on a binary share: where sources come from and how text goes out.

use anstream::AutoStream;
use anyhow::{Context, Result};
use clap::ColorChoice;
use inlay_render::Sources;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The top of the project, where source files are looked for
    #[arg(long, value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    pub source_root: PathBuf,
    /// When to use colour; `auto` does on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value_t)]
    color: ColorChoice,
}

impl Output {
    pub fn sources(&self, binary: &Path) -> Sources {
        Sources::new(&self.source_root, binary)
    }

    pub fn has_colour(&self) -> bool {
        match self.color {
            ColorChoice::Auto => AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        }
    }

    /// Prints text that has colour codes, with or without them.
    pub fn print_styled(&self, text: &str) -> Result<()> {
        if self.has_colour() { print(text) } else { print(anstream::adapter::strip_str(text).to_string()) }
    }
}

/// A reader that leaves early, as `head` does, is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match io::stdout().write_all(text.as_ref()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}
