//! `inlay check`: a verdict for each rule.

use crate::Sources;
use crate::diagnostic::{self, Mark, help, note};
use crate::explain::message;
use crate::number::counted;
use annotate_snippets::{Element, Level};
use inlay_inspect::check::{Rule, Verdict, Violation};
use inlay_report::Finding;
use std::collections::HashSet;

const MAX_VIOLATIONS: usize = 5;

pub fn text(verdicts: &[(&Rule, Verdict)], sources: &Sources) -> String {
    let mut out: String = verdicts.iter().map(|(rule, verdict)| verdict_text(rule, verdict, sources)).collect();
    out += &diagnostic::caveats(sources);
    let failed = verdicts.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Fails(_))).count();
    let unknown = verdicts.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Unknown(_))).count();
    let held = verdicts.len() - failed - unknown;
    out + &format!("{}: {held} held, {failed} failed, {unknown} unknown\n", counted(verdicts.len(), "rule"))
}

fn verdict_text(rule: &Rule, verdict: &Verdict, sources: &Sources) -> String {
    let (level, violations) = match verdict {
        Verdict::Holds(evidence) => {
            let title =
                Level::INFO.with_name("holds").secondary_title(inlay_report::printable(&format!("{rule}: {evidence}")));
            return diagnostic::render(annotate_snippets::Group::with_title(title));
        }
        Verdict::Fails(violations) => (Level::ERROR.with_name("fails"), violations.as_slice()),
        Verdict::Unknown(obstacle) => (Level::WARNING.with_name("cannot tell"), std::slice::from_ref(obstacle)),
    };
    // Inlining makes many calls of one line, and the first says it all.
    let mut lines = HashSet::new();
    let distinct = violations.iter().filter(|it| it.span.as_ref().is_none_or(|span| lines.insert(span)));
    let shown: Vec<_> = distinct.take(MAX_VIOLATIONS).collect();
    let rest = violations.len() - shown.len();
    let (mut elements, mut explained) = (Vec::new(), Vec::new());
    for violation in &shown {
        let reason = violation.reason.as_ref().filter(|finding| !explained.contains(&&finding.outcome));
        explained.extend(reason.map(|finding| &finding.outcome));
        elements.extend(violation_elements(violation, reason, sources));
    }
    elements.extend((rest > 0).then(|| note(&format!("and {rest} more"))));
    elements.extend(shown.iter().find_map(|violation| violation.reason.as_ref()).map(|it| help(&it.outcome.help())));
    diagnostic::render(level.primary_title(rule.to_string()).elements(elements)) + "\n"
}

fn violation_elements(violation: &Violation, reason: Option<&Finding>, sources: &Sources) -> Vec<Element<'static>> {
    let culprit = reason.and_then(|finding| sources.culprit(finding));
    let culprit = culprit.map(|(span, label)| Mark { span, label: label.into() });
    let mut elements = match violation.span.clone() {
        Some(span) => diagnostic::excerpts(sources, Some(Mark { span, label: violation.message.clone() }), culprit),
        None => vec![note(&violation.message)],
    };
    let reason = reason.map(|finding| &finding.outcome);
    elements.extend(reason.map(|reason| note(&format!("{}: {}", reason.name(), message(reason)))));
    elements
}
