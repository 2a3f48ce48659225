//! The lines with which `inlay build` and `cargo inlay` end.

mod diagnose;

pub use diagnose::{diagnose_build, diagnose_cargo};

use crate::journal::{Event, Link, Optimized};
use inlay_report::printable;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitStatus;

/// A build with many programs gets a line for this many.
const MAX_LINES: usize = 8;

/// `diagnose` says what happened, and what to do, when no link was optimized.
pub fn print(events: &[Event], status: ExitStatus, diagnose: impl FnOnce() -> String) {
    let mut links: Vec<_> = links(events).collect();
    if !links.iter().any(|link| link.result.is_ok()) {
        // After a failure, the build's own error is the cause.
        if status.success() || !links.is_empty() {
            eprintln!("inlay: {}", diagnose());
        }
        return;
    }
    links.sort_by_key(|link| (link.result.is_err(), &link.output));
    for link in links.iter().take(MAX_LINES) {
        match &link.result {
            Ok(optimized) => eprintln!("inlay: optimized {}: {}", short(&link.output), describe(optimized)),
            Err(_) => link.tell_if_skipped(),
        }
    }
    if let Some(rest) = links.get(MAX_LINES..).filter(|rest| !rest.is_empty()) {
        let optimized = rest.iter().filter(|link| link.result.is_ok()).count();
        eprintln!("inlay: and {}, of which {optimized} optimized", count(rest.len(), "more link"));
    }
    let absent = links.iter().flat_map(|link| &link.result).map(|it| BTreeSet::from_iter(&it.absent_functions));
    for name in absent.reduce(|all, next| &all & &next).unwrap_or_default() {
        eprintln!("inlay: warning: the settings name the function `{}`, which no link had", printable(name));
    }
    eprintln!("inlay: `inlay explain BINARY` shows what was done and what was left");
}

fn links(events: &[Event]) -> impl Iterator<Item = &Link> {
    events.iter().filter_map(|event| match event {
        Event::Linked(link) => Some(link),
        _ => None,
    })
}

fn describe(optimized: &Optimized) -> String {
    let mut text = count(optimized.rewrites.values().sum::<u32>() as usize, "rewrite");
    if !optimized.rewrites.is_empty() {
        let parts: Vec<_> = optimized.rewrites.iter().map(|(pass, rewrites)| format!("{rewrites} {pass}")).collect();
        text += &format!(" ({})", parts.join(", "));
    }
    if optimized.is_thin {
        // The count comes from the findings, which a stripped program lacks.
        text = if optimized.rewrites.is_empty() { "with ThinLTO".into() } else { text + " with ThinLTO" };
    }
    if let Some(example) = optimized.left_out.first() {
        text += &format!("; {} left out: {example}", count(optimized.left_out.len(), "object"));
    }
    text
}

fn short(path: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    Path::new(path).strip_prefix(here).map_or(path.to_owned(), |inside| inside.display().to_string())
}

fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
