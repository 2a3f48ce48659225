//! For scripts.

use super::ranking::{Entry, Side};
use super::{Explanation, message};
use inlay_report::{Finding, Outcome};
use serde_json::{Value, json};

pub fn json(explanation: &Explanation) -> String {
    let totals = |side: &Side| json!({ "sites": side.sites, "hot_sites": side.hot_sites, "weight": side.weight });
    let document = json!({
        "binary": explanation.binary,
        "measured": explanation.measured,
        "done": totals(&explanation.done),
        "missed": totals(&explanation.missed),
        "entries": explanation.entries().map(entry).collect::<Value>(),
    });
    format!("{document:#}\n")
}

fn entry(entry: &Entry) -> Value {
    let mut fields = decision(entry.finding);
    fields["span"] = json!(entry.span());
    fields["function"] = json!(entry.function().to_string());
    fields["symbol"] = json!(entry.finding.function);
    fields["weight"] = json!(entry.weight);
    fields["hot"] = json!(entry.hot);
    fields["library"] = json!(entry.library);
    fields["copies"] = json!(entry.copies);
    fields["also"] = entry.others.iter().copied().map(decision).collect();
    fields
}

fn decision(finding: &Finding) -> Value {
    let Finding { pass, outcome, .. } = finding;
    json!({
        "status": outcome.status(),
        "name": outcome.name(),
        "pass": pass,
        "message": message(outcome),
        "help": outcome.help(),
        "details": details(outcome),
        "culprit": finding.culprit().map(|(span, label)| json!({ "span": span, "label": label })),
    })
}

/// The fields of the reason or rewrite, or null if it has none.
fn details(outcome: &Outcome) -> Value {
    json!(outcome)[outcome.status()][outcome.name()].clone()
}
