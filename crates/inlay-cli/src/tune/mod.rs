//! From a workload to a profile: record counts, then values, then try a few choices.

mod search;
mod values;

pub use search::{Best, Search};

use crate::measure::{Contender, Workload};
use crate::process;
use crate::profile::Profile;
use crate::progress::{Progress, step};
use crate::rebuild::{Built, Project};
use crate::toolchain::Toolchain;
use anyhow::{Context, Result, ensure};
use inlay_settings::profile::Record;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub struct Tuner {
    pub project: Project,
    pub workload: Workload,
    toolchain: Toolchain,
    scratch: TempDir,
}

impl Tuner {
    pub fn new(project: Project, workload: Workload) -> Result<Self> {
        let toolchain = Toolchain::find()?;
        toolchain.tool("llvm-profdata")?;
        Ok(Self { project, workload, toolchain, scratch: process::scratch()? })
    }

    pub fn record_counts(&mut self) -> Result<Profile> {
        let files = self.record(Record::Counts, None)?;
        let merged = self.scratch.path().join("counts.proftext");
        let mut merge = Command::new(self.toolchain.tool("llvm-profdata")?);
        process::read(merge.args(["merge", "--text", "-o"]).arg(&merged).args(&files))?;
        let programs: BTreeSet<_> = files.iter().map(|file| file.file_name()).collect();
        let mut profile = Profile { programs: programs.len(), ..Profile::default() };
        profile.set_counts(&String::from_utf8_lossy(&fs::read(merged)?));
        Ok(profile)
    }

    pub fn record_values(&mut self, profile: &mut Profile) -> Result<()> {
        let files = self.record(Record::Values, Some(profile))?;
        profile.values = values::summarize(&files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?);
        Ok(())
    }

    /// `profile` must choose BOLT's layout.
    pub fn record_jumps(&mut self, profile: &mut Profile) -> Result<()> {
        let mut programs = BTreeMap::<_, Vec<_>>::new();
        for file in self.record(Record::Jumps, Some(profile))? {
            programs.entry(file.file_prefix().unwrap_or_default().display().to_string()).or_default().push(file);
        }
        ensure!(!programs.is_empty(), "BOLT cannot work on stripped programs");
        for (hash, files) in programs {
            let merged = process::read(Command::new(self.toolchain.tool("merge-fdata")?).args(files))?;
            let mut lines: Vec<_> = merged.lines().map(str::to_owned).collect();
            lines.sort();
            profile.jumps.insert(hash, lines);
        }
        Ok(())
    }

    pub fn build(&mut self, profile: &Profile) -> Result<Built> {
        let path = self.draft(profile)?;
        self.project.build(&[("profile", path)])
    }

    pub fn contender(&mut self, profile: &Profile) -> Result<Contender> {
        let built = self.build(profile)?;
        self.workload.enter(&self.project, built)
    }

    fn draft(&self, profile: &Profile) -> Result<String> {
        let path = std::path::absolute(self.scratch.path().join("inlay.profile"))?;
        profile.write(&path)?;
        text(&path)
    }

    /// Builds programs that record `what`, trains them, and gives the files that they wrote.
    fn record(&mut self, what: Record, profile: Option<&Profile>) -> Result<Vec<PathBuf>> {
        let folder = std::path::absolute(self.scratch.path().join(what.to_string()))?;
        let inbox = folder.join("new");
        let mut settings = vec![("record", what.to_string()), ("record-folder", text(&inbox)?)];
        settings.extend(profile.map(|profile| self.draft(profile)).transpose()?.map(|path| ("profile", path)));
        let empty_inbox = |to: &str| {
            fs::create_dir_all(&inbox)?;
            fs::rename(&inbox, folder.join(to))?;
            fs::create_dir(&inbox)?;
            fs::read_dir(folder.join(to))?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()
        };
        fs::create_dir_all(&inbox)?;
        let built = step(&format!("building to record {what}"), || self.project.build(&settings))?;
        // A build may run its own tools, which is no part of the training.
        empty_inbox("build")?;
        if what == Record::Counts {
            built.warn();
        }

        let mut files = Vec::new();
        for (index, line) in self.workload.lines.iter().enumerate() {
            let _progress = Progress::start(&format!("training: {line}"));
            self.workload.run_line(&self.project, line)?;
            let mut written = empty_inbox(&index.to_string())?;
            written.retain(|file| file.metadata().is_ok_and(|status| status.len() > 0));
            ensure!(
                what != Record::Counts || !written.is_empty(),
                "`{line}` ran none of the code that was built. It must run the programs where the build leaves them, \
                 and they must end through `exit` or by returning from `main`."
            );
            files.extend(written);
        }
        files.sort();
        Ok(files)
    }
}

fn text(path: &Path) -> Result<String> {
    Ok(path.to_str().context("the name of the temporary folder is not UTF-8; set TMPDIR to another")?.to_owned())
}
