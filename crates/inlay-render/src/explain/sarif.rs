//! For code scanning services and editors: SARIF 2.1.0.

use super::ranking::Entry;
use super::{Explanation, message};
use crate::Sources;
use inlay_report::{Outcome, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn sarif(explanation: &Explanation, sources: &Sources) -> String {
    let rules: Value = Outcome::kinds().map(|kind| rule(&kind)).collect();
    let document = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Inlay", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "results": explanation.entries().map(|entry| result(explanation, entry, sources)).collect::<Value>(),
        }],
    });
    format!("{document:#}\n")
}

fn rule(kind: &Outcome) -> Value {
    json!({
        "id": kind.name(),
        "shortDescription": { "text": kind.name().replace('-', " ") },
        "fullDescription": { "text": kind.help() },
        "help": { "text": kind.help(), "markdown": kind.documentation() },
    })
}

fn result(explanation: &Explanation, entry: &Entry, sources: &Sources) -> Value {
    let outcome = entry.outcome();
    let (kind, level) = match (outcome.is_done(), entry.hot) {
        (true, _) => ("informational", "none"),
        (false, true) => ("fail", "warning"),
        (false, false) => ("fail", "note"),
    };
    let function = entry.function().to_string();
    let mut location = json!({
        "logicalLocations": [{ "kind": "function", "fullyQualifiedName": function, "decoratedName": entry.finding.function }],
    });
    if let Some(span) = entry.span() {
        location["physicalLocation"] = physical_location(span, sources);
    }
    let culprit = sources
        .culprit(entry.finding)
        .map(|(span, label)| json!({ "physicalLocation": physical_location(&span, sources), "message": plain(label) }));
    json!({
        "ruleId": outcome.name(),
        "kind": kind,
        "level": level,
        "rank": 100.0 * explanation.share(entry),
        "message": plain(&format!("{}; this {}.", message(outcome), explanation.cost(entry))),
        "locations": [location],
        "relatedLocations": culprit.as_slice(),
    })
}

/// In a SARIF message, square brackets would start a link and braces a placeholder. Names may hold both.
fn plain(text: &str) -> Value {
    let escaped = text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    json!({ "text": escaped.replace('{', "{{").replace('}', "}}") })
}

fn physical_location(span: &Span, sources: &Sources) -> Value {
    let path = sources.path(&span.file);
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, ESCAPED_IN_PATH));
    let mut location = json!({ "artifactLocation": { "uri": uri } });
    if span.line > 0 {
        location["region"] = json!({ "startLine": span.line });
    }
    if let Some(excerpt) = sources.excerpt(span) {
        let column = |offset: usize| json!(excerpt.text[..offset].chars().count() + 1);
        location["region"]["startColumn"] = column(excerpt.token.start);
        location["region"]["endColumn"] = column(excerpt.token.end);
    }
    location
}
