//! What a profile, a training run or another allocator adds to a link.

use super::{Linker, allocator, bolt};
use crate::process;
use crate::profile::{self, Profile};
use crate::response::joined;
use anyhow::{Context, Result, ensure};
use inlay_settings::Allocator;
use inlay_settings::Layout;
use inlay_settings::profile::{Counts, Fit, Record, VALUES_PER_SITE};
use inlay_settings::request::Request;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Less than this rounds to no percent.
const NEGLIGIBLE: f64 = 0.005;

/// Cold blocks leave their functions, and hot and cold functions get sections of their own. lld orders the hot ones
/// by the calls between them in any case.
const SPLIT_LAYOUT: [&str; 2] = ["--plugin-opt=-enable-split-machine-functions", "-zkeep-text-section-prefix"];

impl Linker {
    pub(super) fn read_profile(&self) -> Result<Option<Profile>> {
        self.job.settings.profile().map(Profile::read).transpose()
    }

    pub(super) fn add_tuning(
        &self,
        profile: Option<&Profile>,
        args: &mut Vec<OsString>,
        request: &mut Request,
    ) -> Result<()> {
        let settings = &self.job.settings;
        // These go first, so that no archive is searched for what they define.
        let mut objects = Vec::new();
        if allocator::is_wanted(self) {
            objects.extend(allocator::objects(self)?);
            // The fast paths would go past a wrapper of `malloc`.
            if super::has_option(&self.args, "wrap") {
                request.settings.allocator = Allocator::System;
            }
        }
        if self.inputs.has_thin_bitcode {
            ensure!(settings.record == Record::Nothing, "tuning needs the whole program; build without -flto=thin");
        } else if let Some(profile) = profile {
            let path = Path::new(&settings.profile);
            self.add_profile(profile, args, request).map_err(|error| profile::unusable(path, error))?;
        }
        if [Record::Counts, Record::Values].contains(&settings.record) {
            objects.push(self.recorder()?);
        }
        if settings.record == Record::Counts {
            args.extend(["--undefined=__llvm_profile_runtime".into(), self.counter_runtime()?.into()]);
            // The runtime may need parts of a static C library that the program does not.
            args.extend(self.has_any(&["-lc"]).then(|| "-lc".into()));
        }
        args.splice(..0, objects.into_iter().map(OsString::from));
        Ok(())
    }

    fn add_profile(&self, profile: &Profile, args: &mut Vec<OsString>, request: &mut Request) -> Result<()> {
        let (text, indexed) = (self.scratch.join("counts.proftext"), self.scratch.join("counts.profdata"));
        fs::write(&text, profile.counts_text())?;
        process::read(
            Command::new(self.toolchain.tool("llvm-profdata")?).arg("merge").arg(text).arg("-o").arg(&indexed),
        )?;
        // The one way to give a file to `pgo-instr-use` in a pipeline that is parsed from text.
        args.extend([
            joined("--plugin-opt=-pgo-test-profile-file=", indexed),
            "--plugin-opt=-no-pgo-warn-mismatch".into(),
        ]);
        if self.job.settings.layout != Layout::Plain {
            args.extend(SPLIT_LAYOUT.map(OsString::from));
        }
        args.extend(bolt::is_wanted(self).then(|| "--emit-relocs".into()));
        request.settings.usual = profile.usual_values()?;
        request.counts = Some(Counts {
            functions: profile.weights()?,
            is_of_one_program: profile.programs == 1,
            fit: self.fit_file(),
        });
        Ok(())
    }

    fn fit_file(&self) -> PathBuf {
        self.scratch.join("fit.json")
    }

    /// Runs after the link, and gives what the user should know about the profile.
    pub(super) fn finish_tuning(&self, profile: Option<&Profile>) -> Result<Option<String>> {
        if allocator::is_wanted(self) {
            allocator::check_exported(self.output())?;
        }
        let Some(profile) = profile else { return Ok(None) };
        let Ok(fit) = fs::read(self.fit_file()) else {
            return Ok(Some("it is not used, because -flto=thin keeps the program in parts".into()));
        };
        Ok(match serde_json::from_slice(&fit)? {
            Fit::Foreign => Some("it is not used: it is another program's, or this one did not run in training".into()),
            Fit::Used { stale, uncounted } if stale >= NEGLIGIBLE => Some(format!(
                "{:.0}% of it is stale, and {uncounted} changed or new function(s) have no counts; `inlay tune` renews it",
                stale * 100.0
            )),
            Fit::Used { .. } if bolt::is_wanted(self) => bolt::rewrite(self, profile)?,
            Fit::Used { .. } => None,
        })
    }

    /// The processor that the link is for, as triples spell it.
    pub(super) fn architecture(&self) -> Result<&'static str> {
        match self.args.windows(2).rfind(|pair| pair[0] == "-m").map(|pair| pair[1].to_string_lossy()).as_deref() {
            None => Ok(std::env::consts::ARCH),
            Some("elf_x86_64") => Ok("x86_64"),
            Some("aarch64linux" | "aarch64elf") => Ok("aarch64"),
            Some(other) => anyhow::bail!("tuning and mimalloc need x86-64 or AArch64, and this link is for {other}"),
        }
    }

    /// Clang, for code of Inlay's own that goes into the program.
    pub(super) fn compiler(&self) -> Result<Command> {
        let mut clang = Command::new(&self.toolchain.clang);
        // lld warns if bitcode spells the same target in another way than clang's default.
        let other = Some(self.architecture()?).filter(|&architecture| architecture != std::env::consts::ARCH);
        clang.args(other.map(|architecture| format!("--target={architecture}-linux-gnu")));
        clang.args(["-O2", "-w", "-fPIC", "-fvisibility=hidden", "-ffunction-sections", "-c"]);
        Ok(clang)
    }

    fn recorder(&self) -> Result<PathBuf> {
        let folder = &self.job.settings.record_folder;
        ensure!(!folder.is_empty(), "`record` needs a `record-folder`");
        let escaped: String = folder.bytes().map(|byte| format!("\\{byte:03o}")).collect();
        let (source, object) = (self.scratch.join("record.c"), self.scratch.join("record.o"));
        fs::write(&source, include_str!("../../runtime/record.c")).context("cannot write a temporary file")?;
        let definitions = [format!("-DFOLDER=\"{escaped}\""), format!("-DVALUES={VALUES_PER_SITE}")];
        process::read(self.compiler()?.args(definitions).arg(source).arg("-o").arg(&object))?;
        Ok(object)
    }

    fn counter_runtime(&self) -> Result<PathBuf> {
        let builtins = process::read(self.compiler()?.args(["--rtlib=compiler-rt", "-print-libgcc-file-name"]))?;
        let runtime = PathBuf::from(builtins.replace("libclang_rt.builtins", "libclang_rt.profile"));
        ensure!(runtime.is_file(), "training needs {}, which is in libclang-rt-22-dev", runtime.display());
        Ok(runtime)
    }
}
