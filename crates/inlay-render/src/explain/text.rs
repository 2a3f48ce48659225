//! For the terminal.

use super::ranking::Entry;
use super::{Explanation, message};
use crate::Sources;
use crate::diagnostic::{self, Mark, help, note};
use annotate_snippets::Level;
use inlay_report::printable;

pub fn text(explanation: &Explanation, sources: &Sources) -> String {
    let mut out = String::new();
    let mut explained = Vec::new();
    for entry in explanation.entries() {
        let name = entry.outcome().name();
        let with_help = !entry.outcome().is_done() && !explained.contains(&name);
        explained.extend(with_help.then_some(name));
        out += &entry_text(explanation, entry, sources, with_help);
        out += "\n";
    }
    out += &diagnostic::caveats(sources);
    out += &format!("{}: {}.", printable(explanation.binary), explanation.summary());
    let shown = explanation.entries().count();
    if shown < explanation.done.sites + explanation.missed.sites {
        out += &format!(" These are the top {shown}; --all shows the rest.");
    }
    out + "\n"
}

fn entry_text(explanation: &Explanation, entry: &Entry, sources: &Sources, with_help: bool) -> String {
    let outcome = entry.outcome();
    let level = if outcome.is_done() { Level::INFO } else { Level::WARNING };
    let title = level.with_name(outcome.status()).primary_title(message(outcome)).id(outcome.name());

    let function = format!("in `{}`", entry.function());
    let site = entry.mark(sources).map(|span| Mark { span, label: function.clone() });
    let culprit = sources.culprit(entry.finding).map(|(span, label)| Mark { span, label: label.into() });
    let mut elements = diagnostic::excerpts(sources, site, culprit);
    elements.extend(entry.span().is_none().then(|| note(&function)));
    elements.push(note(&explanation.cost(entry)));
    for other in entry.others.iter().map(|finding| &finding.outcome) {
        elements.push(note(&format!("also {}[{}]: {}", other.status(), other.name(), message(other))));
    }
    elements.extend(with_help.then(|| help(&outcome.help())));
    diagnostic::render(title.elements(elements))
}
