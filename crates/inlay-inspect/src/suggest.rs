//! A name that matches nothing is an error, with the names that may have been meant.

use inlay_report::{Name, printable};
use std::collections::BTreeSet;
use std::fmt;

const MAX_SUGGESTIONS: usize = 3;
const MIN_SIMILARITY: f64 = 0.8;

#[derive(Debug)]
pub struct NoMatch {
    query: String,
    suggestions: Vec<String>,
}

pub fn require_match(query: &str, names: &[Name]) -> Result<(), NoMatch> {
    if names.iter().any(|name| name.matches(query)) {
        return Ok(());
    }
    let last_part = |name: &str| name.rsplit("::").next().unwrap_or_default().to_lowercase();
    let wanted = last_part(query);
    let similarity = |name: &str| {
        let name = last_part(name);
        strsim::jaro_winkler(&wanted, &name).max(if name.contains(&wanted) { MIN_SIMILARITY } else { 0.0 })
    };
    let distinct: BTreeSet<_> = names.iter().map(Name::general).collect();
    let mut scored: Vec<_> = distinct.into_iter().map(|name| (similarity(&name), name)).collect();
    scored.retain(|(score, _)| *score >= MIN_SIMILARITY);
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let suggestions = scored.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| format!("`{name}`")).collect();
    Err(NoMatch { query: printable(query), suggestions })
}

impl fmt::Display for NoMatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "no function matches `{}`", self.query)?;
        match self.suggestions.as_slice() {
            [] => Ok(()),
            names => write!(out, "; did you mean {}?", names.join(" or ")),
        }
    }
}

impl std::error::Error for NoMatch {}
