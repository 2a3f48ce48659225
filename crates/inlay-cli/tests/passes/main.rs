//! Runs every program under `tests/passes` and `tests/cases`. `tests/passes/README.md` describes them.

mod expectation;

use expectation::Expectations;
use inlay_settings::Pass;
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, process::ExitCode};
use strum::IntoEnumIterator;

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

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Build {
    /// By the stock compiler, unoptimized.
    Reference,
    /// One pass takes every legal rewrite, so what it does depends neither on costs nor on other passes.
    Alone(Pass),
    Default,
    Stress,
}

/// One source file, or a folder of them.
struct Program {
    sources: Vec<PathBuf>,
    /// Each becomes a shared library that the program is linked with.
    libraries: Vec<PathBuf>,
    pass: Option<Pass>,
    expected_output: Option<String>,
    expectations: Expectations,
}

impl Program {
    fn at(path: &Path) -> Self {
        let mut files = if path.is_dir() { children(path) } else { vec![path.to_owned()] };
        files.retain(|file| ["c", "cpp", "rs"].iter().any(|extension| is_language(file, extension)));
        let expectations = Expectations::read(&files);
        let (libraries, sources) = files.into_iter().partition(|file| path.is_dir() && stem(file).starts_with("lib"));
        Self {
            sources,
            libraries,
            pass: stem(path.parent().unwrap()).parse().ok(),
            expected_output: fs::read_to_string(path.join("expected.txt")).ok(),
            expectations,
        }
    }

    fn check(self) -> Result<(), Failed> {
        let mut expected = self.expected_output.clone();
        let reference = expected.is_none().then_some(Build::Reference);
        // Under stress, a Rust build spends 20 seconds on std. The pass tests cover that.
        let is_rust_case = expected.is_some() && self.sources.iter().any(|source| is_language(source, "rs"));
        let stress = (!is_rust_case).then_some(Build::Stress);
        for build in reference.into_iter().chain([self.pass.map_or(Build::Default, Build::Alone)]).chain(stress) {
            let scratch = tempfile::tempdir()?;
            let binaries = self.build(build, scratch.path())?;
            for output in self.run(scratch.path()).map_err(|error| format!("{build:?}: {error}"))? {
                let expected = expected.get_or_insert_with(|| output.clone());
                if output != *expected {
                    return Err(format!("{build:?} printed\n{output}\nand not\n{expected}").into());
                }
            }
            if matches!(build, Build::Alone(_)) || (build == Build::Stress && self.pass.is_none()) {
                let mut findings = Vec::new();
                for binary in &binaries {
                    findings.extend(inlay_inspect::read_report(binary).map_err(|error| error.to_string())?.findings);
                }
                self.expectations.check(&findings)?;
            }
        }
        Ok(())
    }

    fn build(&self, build: Build, folder: &Path) -> Result<Vec<PathBuf>, String> {
        let mut binaries = Vec::new();
        for source in &self.libraries {
            let library = folder.join(stem(source)).with_extension("so");
            succeed(self.compiler(build, std::slice::from_ref(source)).args(["-shared", "-fPIC", "-o"]).arg(&library))?;
            binaries.push(library);
        }
        let program = folder.join("main");
        succeed(self.compiler(build, &self.sources).args(&binaries).arg("-o").arg(&program))?;
        binaries.push(program);
        Ok(binaries)
    }

    fn compiler(&self, build: Build, sources: &[PathBuf]) -> Command {
        let has = |extension| sources.iter().any(|source| is_language(source, extension));
        let (verb, stock, flags): (_, _, &[&str]) = match () {
            () if has("rs") => ("rustc", "rustc", &["--edition=2024", "-Coverflow-checks=off"]),
            () if has("cpp") => ("c++", "clang++-22", &["-lm", "-pthread"]),
            () => ("cc", "clang-22", &["-lm", "-pthread"]),
        };
        let inlay = env::var_os("TESTED_INLAY").unwrap_or(env!("CARGO_BIN_EXE_inlay").into());
        let mut command = Command::new(if build == Build::Reference { stock.into() } else { inlay });
        if build != Build::Reference {
            let is_off = |pass: &Pass| {
                matches!(build, Build::Alone(tested) if tested != *pass) && !self.expectations.helpers.contains(pass)
            };
            let disabled: Vec<&str> = Pass::iter().filter(is_off).map(Into::into).collect();
            command.args([verb, if has("rs") { "-Copt-level=3" } else { "-O3" }]).envs([
                ("INLAY_DISABLE", disabled.join(",").as_str()),
                ("INLAY_STRESS", if build == Build::Default { "0" } else { "1" }),
                ("INLAY_VERIFY", "1"),
                ("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")),
            ]);
        }
        command.args((build == Build::Stress && !has("rs")).then_some("-g"));
        command.args(sources).args(flags).args(&self.expectations.flags);
        command
    }

    /// What the program prints under each runner.
    fn run(&self, folder: &Path) -> Result<Vec<String>, String> {
        let runners = &self.expectations.runners;
        let run = |runner: &Vec<String>| {
            succeed(Command::new("timeout").arg("60").args(runner).arg("./main").current_dir(folder))
        };
        runners.iter().chain(runners.is_empty().then_some(&Vec::new())).map(run).collect()
    }
}

fn succeed(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    // Inlay falls back on the stock toolchain when its own link fails.
    match output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("was not optimized") {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(format!("{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr))),
    }
}
