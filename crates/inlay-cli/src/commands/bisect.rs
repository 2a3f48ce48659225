//! `inlay bisect`: turns off passes, then passes in single functions, until it knows the least that mends a test.

use crate::config::{Config, Flags};
use crate::process;
use crate::rebuild::{self, Project};
use anyhow::{Context, Result, bail, ensure};
use inlay_report::{Finding, Name, printable};
use inlay_settings::{Pass, Settings};
use serde_json::json;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::process::ExitCode;
use strum::IntoEnumIterator;
use tempfile::TempDir;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  inlay bisect --test 'timeout 60 make check' -- make")]
pub struct Args {
    /// A line of the shell that fails when Inlay has built the program
    #[arg(long, value_name = "COMMAND")]
    test: String,
    /// The build command, such as `make -j8` or `cargo build --release`
    #[arg(required = true, trailing_var_arg = true, value_name = "BUILD")]
    build: Vec<OsString>,
    #[command(flatten)]
    settings: Flags,
}

pub fn run(Args { test, build, settings }: Args) -> Result<ExitCode> {
    let config = Config::load(settings)?;
    let base = config.settings.clone();
    let mut search = Search { project: Project::open(build, config)?, base, test, scratch: process::scratch()? };

    let (switches, findings) = search.find().inspect_err(|_| search.project.abandon())?;

    eprintln!("\ninlay: the test passes with {} off", describe(&switches));
    if switches.iter().all(|switch| switch.function.is_some()) {
        let at_fault = findings.iter().filter(|finding| switches.contains(&Switch::of(finding)));
        at_fault.map(show).collect::<BTreeSet<_>>().iter().for_each(|line| eprintln!("  {line}"));
    }
    eprintln!("inlay: the project is now built that way; to keep it so, put this at the top of inlay.toml:");
    print!("{}", lines(&search.base, &switches));
    // TOML refuses a key or a table that comes twice.
    for function in BTreeSet::from_iter(switches.iter().map(|switch| &switch.function)) {
        match function {
            Some(name) if search.base.functions.contains_key(name) => {
                eprintln!("inlay: `{name}` has settings already, so give its `disable` that list there instead");
            }
            None if !search.base.disable.is_empty() => eprintln!("inlay: that line replaces your `disable`"),
            _ => {}
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A pass to turn off, in one function or in all.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Switch {
    pass: Pass,
    function: Option<String>,
}

impl Switch {
    /// Goes by the plain name, because a Rust symbol changes with every edit.
    fn of(finding: &Finding) -> Self {
        Self { pass: finding.pass, function: Some(Name::new(&finding.function).plain().to_owned()) }
    }
}

struct Search {
    project: Project,
    base: Settings,
    test: String,
    scratch: TempDir,
}

impl Search {
    /// What must be off, and the rewrites that were seen on the way.
    fn find(&mut self) -> Result<(Vec<Switch>, Vec<Finding>)> {
        ensure!(self.failure(&[])?.is_some(), "the test passes with Inlay, so there is nothing to find");
        let mut findings = self.rewrites();
        let passes = Pass::iter().filter(|pass| !self.base.disable.contains(pass));
        let passes: Vec<_> = passes.map(|pass| Switch { pass, function: None }).collect();
        if let Some(failure) = self.failure(&passes)? {
            return Err(self.blame_something_else(failure));
        }
        let passes = fewest(&passes, |off| Ok(self.failure(off)?.is_none()))?;
        let switches = self.narrow(&passes, &mut findings)?.unwrap_or(passes);
        if let Some(failure) = self.failure(&switches)? {
            bail!("the test passed and then failed with the same settings, so it cannot be bisected: {failure:#}");
        }
        Ok((switches, findings))
    }

    /// Builds with these switches off, and says why the build or the test failed, if one did.
    fn failure(&mut self, off: &[Switch]) -> Result<Option<anyhow::Error>> {
        let settings = apply(&self.base, off);
        // A variable cannot hold the names of all the functions of a large program.
        let file = std::path::absolute(self.scratch.path().join("functions.json"))?;
        fs::write(&file, serde_json::to_vec(&settings.functions)?).context("cannot write a temporary file")?;
        let passes: Vec<_> = settings.disable.iter().map(Pass::to_string).collect();
        let built = self.project.build(&[("disable", passes.join(",")), ("functions", format!("@{}", file.display()))]);
        let failure = built.and_then(|_| self.run_test()).err();
        ensure!(!process::was_interrupted(), "interrupted; build again before you use the program");
        eprintln!("inlay: {} with {} off", if failure.is_some() { "fails " } else { "passes" }, describe(off));
        Ok(failure)
    }

    fn run_test(&self) -> Result<()> {
        let path = self.scratch.path().join("test.log");
        let log = File::create(&path).context("cannot write a temporary file")?;
        let status = process::run(self.project.shell(&self.test)?.stdout(log.try_clone()?).stderr(log))?;
        ensure!(status.success(), "the test failed ({status}){}", rebuild::last_lines(&fs::read(path)?));
        Ok(())
    }

    /// The rewrites in the programs as they are now. Stripped ones show none.
    fn rewrites(&self) -> Vec<Finding> {
        let reports = self.project.programs().into_iter().flat_map(|program| inlay_inspect::read_report(&program));
        reports.flat_map(|report| report.findings).filter(|finding| finding.outcome.is_done()).collect()
    }

    fn blame_something_else(&mut self, failure: anyhow::Error) -> anyhow::Error {
        match self.project.build_plain().and_then(|_| self.run_test()) {
            Err(failure) => failure.context("it fails without Inlay too"),
            Ok(()) => failure.context(
                "no rewrite is at fault, as it fails with all passes off and passes without Inlay; \
                 look for undefined behaviour that link-time optimization brings out, as with -fsanitize=undefined",
            ),
        }
    }

    /// The functions in which `passes` must be off, if the findings lead to them.
    fn narrow(&mut self, passes: &[Switch], findings: &mut Vec<Finding>) -> Result<Option<Vec<Switch>>> {
        let mut suspects = Vec::new();
        loop {
            let in_passes = findings.iter().filter(|finding| passes.iter().any(|it| it.pass == finding.pass));
            let known = Vec::from_iter(in_passes.map(Switch::of).collect::<BTreeSet<_>>());
            if known == suspects {
                return Ok(None);
            }
            suspects = known;
            if self.failure(&suspects)?.is_none() {
                return fewest(&suspects, |off| Ok(self.failure(off)?.is_none())).map(Some);
            }
            // The budget that was freed may have paid for the same mistake elsewhere.
            findings.extend(self.rewrites());
        }
    }
}

/// Of `suspects`, which mend the test together, some that do and of which each is needed.
/// Later ones are preferred: an early pass often only prepares the ground for the one at fault.
fn fewest<T: Clone>(mut suspects: &[T], mut mends: impl FnMut(&[T]) -> Result<bool>) -> Result<Vec<T>> {
    let mut needed = Vec::new();
    loop {
        // With `needed`, the suspects from `enough` on mend it, and those from `too_few` on do not.
        let (mut enough, mut too_few) = (0, suspects.len());
        while too_few - enough > 1 {
            let middle = enough.midpoint(too_few);
            *(if mends(&[&needed, &suspects[middle..]].concat())? { &mut enough } else { &mut too_few }) = middle;
        }
        needed.push(suspects[enough].clone());
        suspects = &suspects[too_few..];
        if suspects.is_empty() || mends(&needed)? {
            return Ok(needed);
        }
    }
}

fn apply(base: &Settings, off: &[Switch]) -> Settings {
    let mut settings = base.clone();
    for Switch { pass, function } in off {
        match function {
            Some(name) => settings.functions.entry(name.clone()).or_default().disable.insert(*pass),
            None => settings.disable.insert(*pass),
        };
    }
    settings
}

/// The lines of `inlay.toml`. Strings and lists are spelt alike in JSON and TOML.
fn lines(base: &Settings, off: &[Switch]) -> String {
    let settings = apply(base, off);
    let line = |function: Option<&String>| match function {
        Some(name) => format!("functions.{}.disable = {}\n", json!(name), json!(settings.functions[name].disable)),
        None => format!("disable = {}\n", json!(settings.disable)),
    };
    off.iter().map(|switch| switch.function.as_ref()).collect::<BTreeSet<_>>().into_iter().map(line).collect()
}

fn describe(off: &[Switch]) -> String {
    let one = |Switch { pass, function }: &Switch| match function {
        Some(name) => format!("{pass} in `{name}`"),
        None => pass.to_string(),
    };
    match off {
        [] => "nothing".into(),
        [first, ..] if off.len() > 3 && first.function.is_some() => format!("the rewrites in {} functions", off.len()),
        [first, .., last] if off.len() > 3 => format!("{} passes, from {} to {}", off.len(), first.pass, last.pass),
        _ => off.iter().map(one).collect::<Vec<_>>().join(" and "),
    }
}

fn show(finding: &Finding) -> String {
    let place = finding.span.as_ref().map_or_else(|| Name::new(&finding.function).to_string(), ToString::to_string);
    printable(&format!("{place}: {}", finding.outcome.message(&|symbol| Name::new(symbol).to_string())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn search(mends: impl Fn(&[u32]) -> bool) -> (Vec<u32>, u32) {
        let mut tries = 0;
        let counted = |off: &[u32]| {
            tries += 1;
            Ok(mends(off))
        };
        (fewest(&Vec::from_iter(0..1000), counted).unwrap(), tries)
    }

    #[test]
    fn one_culprit_takes_few_tries() {
        for culprit in [0, 1, 617, 999] {
            let (found, tries) = search(|off| off.contains(&culprit));
            assert_eq!(found, [culprit]);
            assert!(tries <= 11);
        }
    }

    #[test]
    fn separate_faults_are_all_found() {
        assert_eq!(search(|off| [3, 4, 800].iter().all(|it| off.contains(it))).0, [3, 4, 800]);
    }

    #[test]
    fn of_two_that_a_fault_needs_the_later_is_blamed() {
        assert_eq!(search(|off| off.contains(&5) || off.contains(&70)).0, [70]);
    }
}
