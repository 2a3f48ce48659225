//! For the browser: one file without scripts, which loads nothing.

use super::graph::CallGraph;
use super::ranking::{Entry, Side};
use super::{Explanation, message};
use crate::Sources;
use crate::number::{counted, percent, rounded};
use inlay_report::Span;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::collections::{BTreeMap, BTreeSet};

const CONTEXT_LINES: u32 = 3;

/// An entry, with the number that links its row in the ranking to its place in the source.
type Numbered<'a> = (usize, &'a Entry<'a>);

pub fn html(explanation: &Explanation, sources: &Sources) -> String {
    let Explanation { binary, done, missed, .. } = explanation;
    let entries: Vec<Numbered> = missed.shown.iter().chain(&done.shown).enumerate().collect();
    let (missed_entries, done_entries) = entries.split_at(missed.shown.len());
    let annotated = annotated_source(explanation, &entries, sources);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { "Inlay: " (binary) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (binary) }
                p { (explanation.summary()) ". Costs are " (explanation.basis()) " instructions over one run." }
                @for caveat in sources.caveats() { p.caveat { "Note: " (caveat) "." } }
                div.totals { (total("done", "saved", done)) (total("missed", "left", missed)) }
                (ranking("What is left", explanation, missed, missed_entries, sources))
                (ranking("What Inlay did", explanation, done, done_entries, sources))
                @if let Some(graph) = CallGraph::of_hottest(&explanation.findings) {
                    h2 { "The hottest calls" }
                    p {
                        "A thicker arrow costs more. Green calls were inlined; orange calls remain. "
                        "A dashed arrow is a call that only a function's slow path still needs."
                    }
                    div.pair { (graph.before()) (graph.after()) }
                }
                (annotated)
            }
        }
    };
    page.into_string() + "\n"
}

fn total(class: &str, verb: &str, side: &Side) -> Markup {
    html! { div.(class) { b { (rounded(side.weight)) } " instructions " (verb) " at " (counted(side.sites, "site")) } }
}

fn ranking(heading: &str, explanation: &Explanation, side: &Side, entries: &[Numbered], sources: &Sources) -> Markup {
    html! {
        @if !entries.is_empty() {
            h2 { (heading) @if entries.len() < side.sites { small { " top " (entries.len()) " of " (side.sites) } } }
            table.ranking {
                tr { th { "Share" } th { "Kind" } th { "Finding" } th { "Where" } }
                @for (number, entry) in entries {
                    @let share = explanation.share(entry);
                    tr.(entry.outcome().status()) {
                        td { span.bar { i style=(format!("width:{:.1}%", share * 100.0)) {} } (percent(share)) }
                        td { span.kind { (entry.outcome().name()) } }
                        td { (prose(&message(entry.outcome()))) }
                        td { a href={ "#site-" (number) } { (place(entry, sources)) } }
                    }
                }
            }
        }
    }
}

fn place(entry: &Entry, sources: &Sources) -> String {
    entry.span().map_or_else(|| entry.function().to_string(), |span| sources.position(span))
}

/// Each file with its entries under their lines. The file with the most important entry comes first.
fn annotated_source(explanation: &Explanation, entries: &[Numbered], sources: &Sources) -> Markup {
    let mut by_file = BTreeMap::<_, Vec<Numbered>>::new();
    for &(number, entry) in entries {
        by_file.entry(entry.span().map(|span| span.file.as_str())).or_default().push((number, entry));
    }
    let mut files: Vec<_> = by_file.into_iter().collect();
    files.sort_by_key(|(_, entries)| entries[0].0);
    html! {
        @if !files.is_empty() { h2 { "In the source" } }
        @for (file, entries) in &files {
            section.file {
                h3 { (file.map_or("Without a position".into(), |file| sources.path(file))) }
                (file_listing(explanation, *file, entries, sources))
            }
        }
    }
}

fn file_listing(explanation: &Explanation, file: Option<&str>, entries: &[Numbered], sources: &Sources) -> Markup {
    let line_of = |entry: &Entry| entry.span().map_or(0, |span| span.line);
    let around = |line: u32| line.saturating_sub(CONTEXT_LINES)..=line.saturating_add(CONTEXT_LINES);
    let lines: BTreeSet<u32> = entries.iter().flat_map(|(_, entry)| around(line_of(entry))).collect();
    html! {
        @for &line in &lines {
            @let here: Vec<_> = entries.iter().filter(|(_, entry)| line_of(entry) == line).collect();
            @if let Some(text) = file.and_then(|file| sources.line(file, line)) {
                @let marked = here.first().and_then(|(_, entry)| marked_line(&entry.mark(sources)?, sources));
                div.line.gap[line > 1 && !lines.contains(&(line - 1))] {
                    span.number { (line) }
                    code { (marked.unwrap_or_else(|| html! { (text) })) }
                }
            }
            @for (number, entry) in here { (annotation(explanation, *number, entry, sources)) }
        }
    }
}

fn marked_line(span: &Span, sources: &Sources) -> Option<Markup> {
    let excerpt = sources.excerpt(span)?;
    let (text, token) = (&excerpt.text, excerpt.token);
    Some(html! { (text[..token.start]) mark { (text[token.clone()]) } (text[token.end..]) })
}

fn annotation(explanation: &Explanation, number: usize, entry: &Entry, sources: &Sources) -> Markup {
    let outcome = entry.outcome();
    html! {
        aside.(outcome.status()) id={ "site-" (number) } {
            p { span.kind { (outcome.name()) } " " (prose(&message(outcome))) }
            p.detail { "In " code { (entry.function()) } ". This " (explanation.cost(entry)) "." }
            @if let Some((span, label)) = &sources.culprit(entry.finding) {
                p { (sources.position(span)) ": " (label) }
                @if let Some(line) = marked_line(span, sources) { pre { (line) } }
            }
            @for other in &entry.others {
                p.detail { "Also " (other.outcome.status()) ": " (prose(&message(&other.outcome))) }
            }
            @if !outcome.is_done() { p { (prose(&outcome.help())) } }
        }
    }
}

/// Sets what is between backticks as code.
fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
