//! Runs every program under `tests/passes` and `tests/cases`. `tests/passes/README.md` describes them.

mod expectation;

use expectation::Expectations;
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, process::ExitCode};

fn main() -> ExitCode {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").canonicalize().unwrap();
    let groups = ["passes", "cases"].into_iter().flat_map(|kind| children(&top.join(kind)));
    let programs = groups.filter(|group| group.is_dir()).flat_map(|group| children(&group));
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&top).unwrap().display().to_string();
        Trial::test(name, move || Program::at(&path).check())
    };
    libtest_mimic::run(&Arguments::from_args(), programs.map(trial).collect()).exit_code()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn is_language(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it == extension)
}

/// One source file, or a folder of them.
struct Program {
    sources: Vec<PathBuf>,
    expected_output: Option<String>,
    expectations: Expectations,
    scratch: tempfile::TempDir,
}

impl Program {
    fn at(path: &Path) -> Self {
        let mut sources = if path.is_dir() { children(path) } else { vec![path.to_owned()] };
        sources.retain(|source| ["c", "cpp", "rs"].iter().any(|extension| is_language(source, extension)));
        let expected_output = fs::read_to_string(path.join("expected.txt")).ok();
        Self {
            expectations: Expectations::read(&sources),
            sources,
            expected_output,
            scratch: tempfile::tempdir().unwrap(),
        }
    }

    fn check(self) -> Result<(), Failed> {
        let expected = match &self.expected_output {
            Some(output) => output.clone(),
            None => self.run(&self.build("reference", None)?)?,
        };
        for (name, stress) in [("default", "0"), ("stress", "1")] {
            let binary = self.build(name, Some(stress))?;
            let output = self.run(&binary)?;
            if output != expected {
                return Err(format!("the {name} build printed\n{output}\nand not\n{expected}").into());
            }
            let report = inlay_inspect::read_report(&binary).map_err(|error| error.to_string())?;
            self.expectations.check(&report, stress == "1")?;
        }
        Ok(())
    }

    /// Without `stress`, the stock compiler builds it unoptimized.
    fn build(&self, name: &str, stress: Option<&str>) -> Result<PathBuf, Failed> {
        let has = |extension| self.sources.iter().any(|source| is_language(source, extension));
        let (verb, stock, flags): (_, _, &[&str]) = match () {
            () if has("rs") => ("rustc", "rustc", &["--edition=2024", "-Coverflow-checks=off"]),
            () if has("cpp") => ("c++", "clang++-22", &["-lm", "-pthread"]),
            () => ("cc", "clang-22", &["-lm", "-pthread"]),
        };
        let mut command = Command::new(if stress.is_some() { env!("CARGO_BIN_EXE_inlay") } else { stock });
        if let Some(stress) = stress {
            command.args([verb, if has("rs") { "-Copt-level=3" } else { "-O3" }]);
            command.envs([
                ("INLAY_STRESS", stress),
                ("INLAY_VERIFY", "1"),
                ("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")),
            ]);
            command.env("INLAY_DISABLE", self.expectations.disabled.join(","));
        }
        let binary = self.scratch.path().join(name);
        succeed(command.args(&self.sources).args(flags).args(&self.expectations.flags).arg("-o").arg(&binary))?;
        Ok(binary)
    }

    fn run(&self, binary: &Path) -> Result<String, Failed> {
        let mut words = self.expectations.runner.iter().map(Path::new).chain([binary]);
        succeed(Command::new("timeout").arg("60").args(&mut words).current_dir(&self.scratch))
    }
}

fn succeed(command: &mut Command) -> Result<String, Failed> {
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into()),
    }
}
