//! How a compiler wrapper hands a link to Inlay's linker, past the compiler driver that runs it.

use super::Carried;
use crate::journal::Link;
use crate::process;
use anyhow::{Context, Result};
use inlay_settings::Settings;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

/// Names the folder that holds the job, the driver's temporary objects and the result.
const VARIABLE: &str = "INLAY_LINK";
const JOB: &str = "job.json";
const RESULT: &str = "result.json";

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub settings: Settings,
    pub carried: BTreeSet<Carried>,
    /// Objects that the driver has just compiled, and that are not in the job's folder.
    pub saved_objects: Vec<PathBuf>,
    /// Then a program that links only once its dead code is gone is no error.
    pub user_asked_for_lto: bool,
    /// The flags with which clang finds the linker that it would have used. `None` stands for lld.
    pub linker_search: Option<Vec<String>>,
    pub drop_debug_info: bool,
    /// The lld that runs the passes, if not the toolchain's.
    pub optimizing_lld: Option<PathBuf>,
}

impl Job {
    /// Runs a compiler that has Inlay as its linker. There is a result if it linked something.
    pub fn supervise(&self, compiler: &mut Command) -> Result<(ExitStatus, Option<Link>)> {
        let scratch = process::scratch()?;
        let folder = std::path::absolute(scratch.path())?;
        fs::write(folder.join(JOB), serde_json::to_vec(self)?).context("cannot write a temporary file")?;
        let status = process::run(compiler.env(VARIABLE, &folder).env("TMPDIR", &folder))?;
        let result = fs::read(folder.join(RESULT)).ok().filter(|_| status.success());
        Ok((status, result.map(|json| serde_json::from_slice(&json)).transpose()?))
    }

    /// The job that this process was started for, with its folder.
    pub(super) fn receive() -> Result<Option<(Self, PathBuf)>> {
        let Some(folder) = env::var_os(VARIABLE).map(PathBuf::from) else { return Ok(None) };
        Ok(Some((serde_json::from_slice(&fs::read(folder.join(JOB))?)?, folder)))
    }

    pub(super) fn answer(folder: &Path, link: &Link) -> Result<()> {
        fs::write(folder.join(RESULT), serde_json::to_vec(link)?).context("cannot write a temporary file")
    }
}
