//! `inlay backend`: one job of distributed ThinLTO, in which clang would run no pass of a plugin.
//!
//! lld writes the job's command line for clang. `opt` stands in as the process that has LLVM and loads the plugin.

use crate::response::joined;
use crate::toolchain::Toolchain;
use crate::{cache, process};
use anyhow::{Context, Result, bail, ensure};
use inlay_settings::request::{self, Backend, Request};
use std::ffi::OsString;
use std::process::{Command, ExitCode};

/// What lld always asks of its own backends.
const AS_IN_LLD: [&str; 3] = ["-addrsig", "-function-sections", "-data-sections"];

#[derive(clap::Args)]
pub struct Args {
    /// The hash of the plugin that the link uses
    #[arg(long, value_name = "HASH")]
    plugin: String,
    /// The link's settings
    #[arg(long, value_name = "JSON")]
    request: String,
    /// An option for LLVM
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    llvm: Vec<OsString>,
    /// What lld would give to clang
    #[arg(last = true, required = true)]
    job: Vec<String>,
}

pub fn run(Args { plugin, request, mut llvm, job }: Args) -> Result<ExitCode> {
    ensure!(plugin == cache::PLUGIN_HASH, "the link runs another build of Inlay; install the same on every machine");
    let (mut input, mut index, mut output, mut relocations) = (None, None, None, "static");
    let mut words = job.into_iter();
    while let Some(word) = words.next() {
        match word.split_once('=').unwrap_or((&word, "")) {
            ("-o", _) => output = words.next(),
            ("-mllvm", _) => llvm.extend(words.next().map(OsString::from)),
            ("-fthinlto-index", path) => index = Some(path.to_owned()),
            ("-fpic", _) => relocations = "pic",
            ("-c" | "--target" | "-O3" | "-faddrsig" | "-ffunction-sections" | "-fdata-sections", _) => {}
            _ if word.starts_with("-W") => {}
            _ if word.starts_with('-') => bail!("{word} cannot be used in a distributed ThinLTO job"),
            _ => input = Some(word),
        }
    }

    let plugin = cache::unpack()?.plugin();
    let backend = Backend {
        input: input.context("the job names no input")?,
        index: index.context("the job has no -fthinlto-index")?,
        output: output.context("the job has no -o")?,
        plugin: plugin.to_str().context("the path of Inlay's cache is not UTF-8")?.to_owned(),
    };
    let request = serde_json::from_str(&request).context("cannot use --request")?;
    let mut opt = Command::new(Toolchain::find()?.tool("opt")?);
    opt.arg(joined("-load-pass-plugin=", &plugin)).args(["-passes=inlay-backend", "-disable-output", "/dev/null"]);
    opt.args(AS_IN_LLD).arg(format!("-relocation-model={relocations}")).args(llvm);
    opt.env(request::VARIABLE, serde_json::to_string(&Request { backend: Some(backend.clone()), ..request })?);
    let status = process::run(&mut opt)?;
    if !status.success() {
        let _ = std::fs::remove_file(backend.output);
    }
    Ok(process::exit_code(status))
}
