//! Chooses the findings to show, merges those of one source site, and ranks the sites.

use crate::Sources;
use crate::number::{counted, percent, rounded};
use inlay_report::{Finding, Name, Outcome, Reason, Report, Span};
use inlay_settings::Pass;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use strum::IntoEnumIterator;

/// An entry with less than this share of its side comes after all others, whoever wrote the code.
const MINOR_SHARE: f64 = 0.03;

/// Which findings to show. Each list that is not empty must have a match.
#[derive(Default)]
pub struct Filter {
    /// Files or folders, by some consecutive parts of their path.
    pub files: Vec<String>,
    /// Functions that hold the site or are called at it. Only this brings up calls that seldom run.
    pub functions: Vec<String>,
    /// `done` or `missed`, and names of passes, reasons or rewrites. Each of the two sorts must have a match.
    pub kinds: Vec<String>,
}

impl Filter {
    fn select<'a>(&self, findings: &'a [Finding]) -> Vec<&'a Finding> {
        let (statuses, names): (Vec<_>, Vec<_>) =
            self.kinds.iter().cloned().partition(|kind| Outcome::kinds().any(|it| it.status() == kind));
        let mut meant = HashMap::new();
        let mut is_meant = |symbol| {
            *meant
                .entry(symbol)
                .or_insert_with(|| any_or_none(&self.functions, |query| Name::new(symbol).matches(query)))
        };
        let passes = |finding: &&'a Finding| {
            let Finding { pass, function, span, outcome, .. } = finding;
            !(finding.is_rare_call() && self.functions.is_empty())
                && any_or_none(&statuses, |status| status == outcome.status())
                && any_or_none(&names, |name| [outcome.name(), pass.into()].contains(&name))
                && any_or_none(&self.files, |part| span.as_ref().is_some_and(|span| path_has(&span.file, part)))
                && (is_meant(function.as_str()) || outcome.callee().is_some_and(&mut is_meant))
        };
        findings.iter().filter(passes).collect()
    }
}

fn any_or_none(wanted: &[String], matches: impl Fn(&str) -> bool) -> bool {
    wanted.is_empty() || wanted.iter().map(String::as_str).any(matches)
}

fn path_has(path: &str, part: &str) -> bool {
    let (path, part) = (Path::new(path), Path::new(part));
    let part = part.strip_prefix(".").unwrap_or(part);
    path.ancestors().any(|folder| folder.ends_with(part)) || (path.is_relative() && part.ends_with(path))
}

/// All that happened at one place in the source, which inlining and generics may have copied many times.
pub(crate) struct Entry<'a> {
    /// The weightiest finding on the weightier side, done or missed. The entry is about it.
    pub finding: &'a Finding,
    /// The weightiest finding for each other outcome at this site.
    pub others: Vec<&'a Finding>,
    /// How many findings have the entry's own outcome.
    pub copies: usize,
    /// The sum over the findings on the entry's side, of the pass for which it is largest.
    pub weight: f64,
    pub hot: bool,
    pub library: bool,
}

/// What a change to the source could win. Nothing, where Inlay found that the rewrite would not pay.
fn stake(finding: &Finding) -> f64 {
    if finding.outcome == Outcome::Missed(Reason::TooLittleGain) { 0.0 } else { finding.weight }
}

impl<'a> Entry<'a> {
    fn merge(mut findings: Vec<&'a Finding>) -> Self {
        let side = |done| findings.iter().filter(move |finding| finding.outcome.is_done() == done);
        // Copies of a site add up, but two passes that look at it speak of the same instructions.
        let weight_in = |done, pass| side(done).filter(|it| it.pass == pass).fold(0.0, |sum, it| sum + stake(it));
        let weight_of = |done| Pass::iter().map(|pass| weight_in(done, pass)).fold(0.0, f64::max);
        let done = side(true).next().is_some() && weight_of(true) >= weight_of(false);
        let (weight, hot) = (weight_of(done), side(done).any(|finding| finding.hot));

        let off_side = |finding: &Finding| finding.outcome.is_done() != done;
        findings.sort_by(|a, b| off_side(a).cmp(&off_side(b)).then(stake(b).total_cmp(&stake(a))));
        let finding = findings[0];
        let is_same = |a: &Finding, b: &Finding| a.outcome.name() == b.outcome.name() && off_side(a) == off_side(b);
        let copies = findings.iter().filter(|other| is_same(finding, other)).count();
        let mut others: Vec<&Finding> = Vec::new();
        for other in findings {
            if !is_same(finding, other) && !others.iter().any(|seen| is_same(seen, other)) {
                others.push(other);
            }
        }
        let library = finding.span.as_ref().is_some_and(Span::is_in_library);
        Self { finding, others, copies, weight, hot, library }
    }

    pub fn outcome(&self) -> &'a Outcome {
        &self.finding.outcome
    }

    pub fn span(&self) -> Option<&'a Span> {
        self.finding.span.as_ref()
    }

    /// The span to underline.
    pub fn mark(&self, sources: &Sources) -> Option<Span> {
        Some(sources.at_name(self.span()?, &self.finding.function))
    }

    pub fn function(&self) -> Name {
        Name::new(&self.finding.function)
    }
}

/// The entries on one side: done or missed.
pub(crate) struct Side<'a> {
    /// The most important ones, ranked.
    pub shown: Vec<Entry<'a>>,
    pub sites: usize,
    pub hot_sites: usize,
    pub weight: f64,
}

impl<'a> Side<'a> {
    fn new(mut entries: Vec<Entry<'a>>, limit: usize) -> Self {
        let weight = entries.iter().fold(0.0, |sum, entry| sum + entry.weight);
        // A library's costly site matters more than the user's cheap one.
        let class = |entry: &Entry| (entry.weight < MINOR_SHARE * weight, entry.library);
        entries.sort_by(|a, b| class(a).cmp(&class(b)).then(b.weight.total_cmp(&a.weight)));
        let (sites, hot_sites) = (entries.len(), entries.iter().filter(|entry| entry.hot).count());
        entries.truncate(limit);
        Self { shown: entries, sites, hot_sites, weight }
    }
}

/// What every format shows.
pub struct Explanation<'a> {
    pub(crate) binary: &'a str,
    pub(crate) measured: bool,
    is_filtered: bool,
    /// All findings that passed the filter.
    pub(crate) findings: Vec<&'a Finding>,
    pub(crate) done: Side<'a>,
    pub(crate) missed: Side<'a>,
}

impl<'a> Explanation<'a> {
    /// Keeps at most `limit` entries. Two thirds of them go to what is missed, since that is what people can act on.
    pub fn new(binary: &'a str, report: &'a Report, filter: &Filter, limit: usize) -> Self {
        let findings = filter.select(&report.findings);
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        for &finding in &findings {
            let line = finding.span.as_ref().filter(|span| span.line > 0);
            let without_line = line.is_none().then(|| (&finding.function, finding.outcome.callee()));
            sites.entry((line, without_line)).or_default().push(finding);
        }
        let (done, missed): (Vec<_>, Vec<_>) =
            sites.into_values().map(Entry::merge).partition(|entry| entry.outcome().is_done());
        let missed = Side::new(missed, limit - done.len().min(limit / 3));
        let done = Side::new(done, limit - missed.shown.len());
        let is_filtered = [&filter.files, &filter.functions, &filter.kinds].iter().any(|list| !list.is_empty());
        Self { binary, measured: report.measured, is_filtered, findings, done, missed }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry<'a>> {
        self.done.shown.iter().chain(&self.missed.shown)
    }

    /// Where the entries that are left are, in their order.
    pub fn missed_spans(&self) -> impl Iterator<Item = Option<&'a Span>> {
        self.missed.shown.iter().map(Entry::span)
    }

    pub(crate) fn basis(&self) -> &'static str {
        if self.measured { "measured" } else { "estimated" }
    }

    /// The entry's part in the weight of its side, from 0 to 1.
    pub(crate) fn share(&self, entry: &Entry) -> f64 {
        let total = if entry.outcome().is_done() { self.done.weight } else { self.missed.weight };
        if total > 0.0 { entry.weight / total } else { 0.0 }
    }

    /// What the entry saves or costs, in words.
    pub(crate) fn cost(&self, entry: &Entry) -> String {
        if entry.finding.is_rare_call() {
            return format!("runs seldom ({})", self.basis());
        }
        let (verb, whole) = if entry.outcome().is_done() { ("saves", "the gain") } else { ("costs", "what is left") };
        let copies = if entry.copies > 1 { format!(" in {} copies", entry.copies) } else { String::new() };
        let (weight, share) = (rounded(entry.weight), percent(self.share(entry)));
        format!("{verb} {weight} instructions{copies} ({}), {share} of {whole}", self.basis())
    }

    pub(crate) fn summary(&self) -> String {
        let count = |side: &Side| format!("{} ({} hot)", counted(side.sites, "site"), side.hot_sites);
        let scope = if self.is_filtered { "Within the filter, " } else { "" };
        format!("{scope}Inlay changed {} and left {}", count(&self.done), count(&self.missed))
    }
}
