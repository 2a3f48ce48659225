//! The comments with which a test program says what the optimizer must do, and must not do, on a line.

use inlay_report::{Finding, Outcome};
use inlay_settings::Pass;
use std::path::PathBuf;

#[derive(Default)]
pub struct Expectations {
    pub flags: Vec<String>,
    /// The passes that prepare the ground for the one under test.
    pub helpers: Vec<Pass>,
    /// Each is a command that the program is run under.
    pub runners: Vec<Vec<String>>,
    lines: Vec<Expectation>,
}

struct Expectation {
    file: PathBuf,
    line: u32,
    /// Of a rewrite or a reason.
    name: String,
    is_forbidden: bool,
}

impl Expectations {
    pub fn read(sources: &[PathBuf]) -> Self {
        let mut all = Self::default();
        for file in sources {
            for (line, text) in (1..).zip(std::fs::read_to_string(file).unwrap().lines()) {
                for directive in text.split("//@").skip(1) {
                    let Some((directive, words)) = directive.split_once(':') else {
                        panic!("{}:{line}: not a directive", file.display());
                    };
                    let (directive, words) = (directive.trim(), words.split_whitespace().map(str::to_owned));
                    match directive {
                        "flags" => all.flags.extend(words),
                        "with" => all.helpers.extend(words.map(|name| name.parse::<Pass>().expect("a pass"))),
                        "runner" => all.runners.push(words.collect()),
                        "expect" | "never" => all.lines.extend(words.map(|name| {
                            assert!(Outcome::kinds().any(|kind| kind.name() == name), "no finding is called {name}");
                            Expectation { file: file.clone(), line, name, is_forbidden: directive == "never" }
                        })),
                        _ => panic!("{}:{line}: unknown directive `{directive}`", file.display()),
                    }
                }
            }
        }
        all
    }

    pub fn check(&self, findings: &[Finding]) -> Result<(), String> {
        let mut faults = String::new();
        for Expectation { file, line, name, is_forbidden } in &self.lines {
            let is_here =
                |it: &&Finding| it.span.as_ref().is_some_and(|span| span.line == *line && file.ends_with(&span.file));
            let found: Vec<_> = findings.iter().filter(is_here).map(|finding| finding.outcome.name()).collect();
            if found.contains(&name.as_str()) == *is_forbidden {
                let wish = if *is_forbidden { "must never have" } else { "must have" };
                faults += &format!("{}:{line} {wish} `{name}`, and has {found:?}\n", file.display());
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(faults) }
    }
}
