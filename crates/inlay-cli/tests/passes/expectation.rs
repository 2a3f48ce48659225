//! The comments with which a test program says what the optimizer must do, and must not do, on a line.

use inlay_report::{Finding, Outcome, Report};
use std::path::PathBuf;

#[derive(Default)]
pub struct Expectations {
    pub flags: Vec<String>,
    pub disabled: Vec<String>,
    pub runner: Vec<String>,
    lines: Vec<Expectation>,
}

struct Expectation {
    file: PathBuf,
    line: u32,
    /// Of a rewrite or a reason.
    name: String,
    /// It must not be there, even when every legal rewrite is taken.
    is_forbidden: bool,
}

impl Expectations {
    pub fn read(sources: &[PathBuf]) -> Self {
        let mut all = Self::default();
        for file in sources {
            for (line, text) in (1..).zip(std::fs::read_to_string(file).unwrap().lines()) {
                let Some((directive, words)) = text.split_once("//@ ").and_then(|(_, rest)| rest.split_once(':'))
                else {
                    assert!(!text.contains("//@"), "{}:{line}: not a directive", file.display());
                    continue;
                };
                let words = words.split_whitespace().map(str::to_owned);
                match directive {
                    "flags" => all.flags.extend(words),
                    "disable" => all.disabled.extend(words),
                    "runner" => all.runner.extend(words),
                    "expect" | "never" => all.lines.extend(words.map(|name| {
                        assert!(Outcome::kinds().any(|kind| kind.name() == name), "no finding is called {name}");
                        Expectation { file: file.clone(), line, name, is_forbidden: directive == "never" }
                    })),
                    _ => panic!("{}:{line}: unknown directive `{directive}`", file.display()),
                }
            }
        }
        all
    }

    pub fn check(&self, report: &Report, is_stress: bool) -> Result<(), String> {
        let mut faults = String::new();
        for expectation in self.lines.iter().filter(|it| it.is_forbidden || !is_stress) {
            let Expectation { file, line, name, is_forbidden } = expectation;
            let is_here =
                |it: &&Finding| it.span.as_ref().is_some_and(|span| span.line == *line && file.ends_with(&span.file));
            let found: Vec<_> = report.findings.iter().filter(is_here).map(|finding| finding.outcome.name()).collect();
            if found.contains(&name.as_str()) == *is_forbidden {
                let wish = if *is_forbidden { "must never have" } else { "must have" };
                faults += &format!("{}:{line} {wish} `{name}`, and has {found:?}\n", file.display());
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}
