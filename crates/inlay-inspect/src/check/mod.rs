//! Rules about a binary's calls and frames, proved on its machine code.
//!
//! A rule holds only on evidence. Where the binary cannot show it either way, the verdict says so.

mod inlined;
mod max_frame;
mod no_calls;
mod rules;

pub use rules::{InlinedRule, NoCallsRule, Rule, Rules};

use crate::{Call, Function, NoMatch, Program, Scope, require_match};
use inlay_report::{Finding, Name, Outcome, Reason, Report, Span, source_symbol};
use std::collections::HashMap;

pub enum Verdict {
    /// With the evidence, in words.
    Holds(String),
    /// Never empty.
    Fails(Vec<Violation>),
    /// With what stands in the way, and where.
    Unknown(Violation),
}

pub struct Violation {
    pub message: String,
    pub span: Option<Span>,
    /// Why the optimizer left this call, if it said.
    pub reason: Option<Finding>,
}

impl Violation {
    fn new(message: String, span: Option<Span>) -> Self {
        Self { message, span, reason: None }
    }
}

fn unknown(message: String) -> Verdict {
    Verdict::Unknown(Violation::new(message, None))
}

pub struct Checker<'a> {
    program: &'a Program,
    findings: &'a [Finding],
    /// What the optimizer left, by the callee's source symbol. A call through a pointer has none. Costliest first.
    missed: HashMap<Option<&'a str>, Vec<&'a Finding>>,
    /// The program's names, and those that only the findings still know.
    names: Vec<Name>,
}

impl<'a> Checker<'a> {
    /// The report is empty for a binary that Inlay did not link.
    pub fn new(program: &'a Program, report: &'a Report) -> Self {
        let names = program.names().iter().cloned().chain(report.symbols().into_iter().map(Name::new)).collect();
        let mut missed = HashMap::<_, Vec<_>>::new();
        let mut left: Vec<_> = report.findings.iter().filter(|finding| !finding.outcome.is_done()).collect();
        left.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for finding in left {
            let callee = finding.outcome.callee().map(source_symbol);
            let is_indirect =
                matches!(finding.outcome, Outcome::Missed(Reason::Indirect { .. } | Reason::Virtual { .. }));
            if callee.is_some() || is_indirect {
                missed.entry(callee).or_default().push(finding);
            }
        }
        Self { program, findings: &report.findings, missed, names }
    }

    pub fn check(&self, rule: &Rule) -> Verdict {
        let verdict = match rule {
            Rule::Inlined(rule) => self.inlined(rule),
            Rule::NoCalls(rule) => self.no_calls(rule),
            Rule::MaxFrame { function, bytes } => self.max_frame(function, *bytes),
        };
        let hint = "a function that is inlined everywhere keeps its name only under -g, if it leaves an instruction";
        verdict.unwrap_or_else(|no_match| unknown(format!("{no_match} ({hint})")))
    }

    fn scope(&self, query: &str) -> Result<Scope<'a>, NoMatch> {
        require_match(query, &self.names)?;
        Ok(Scope::new(self.program, query))
    }

    fn calls(&self) -> impl Iterator<Item = (&'a Function, &'a Call)> {
        self.program.functions.iter().flat_map(|function| function.calls.iter().map(move |call| (function, call)))
    }

    /// Whether the call only passes control to a split part or a clone of the function that makes it.
    fn stays_inside(&self, function: &Function, call: &Call) -> bool {
        let caller = self.program.function_name(function);
        self.program.callee(call).is_some_and(|callee| {
            callee.source_symbol() == caller.source_symbol() && !callee.suffix().is_empty() && callee != caller
        })
    }

    fn violation(&self, function: &Function, call: &Call) -> Violation {
        let (host, callee) = (self.program.function_name(function), self.program.callee(call));
        let caller = match function.copy_around(call) {
            Some(copy) => format!("`{}`, inlined in `{host}`,", self.program.name(copy.callee)),
            None => format!("`{host}`"),
        };
        let what = callee.map_or("through a pointer".into(), |callee| format!("`{callee}`"));
        let message = format!("{caller} calls {what}{}", if call.in_loop { " in a loop" } else { "" });

        let span = function.span(call);
        let is_this_site = |finding: &&&Finding| match (&span, &finding.span) {
            (Some(here), Some(there)) => (here.line, here.column) == (there.line, there.column),
            _ => source_symbol(&finding.function) == host.source_symbol(),
        };
        let finding = self.missed.get(&callee.map(Name::source_symbol)).and_then(|all| all.iter().find(is_this_site));
        Violation { message, reason: finding.copied().cloned(), span: span.clone().or_else(|| finding?.span.clone()) }
    }
}
