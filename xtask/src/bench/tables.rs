//! The results as tables, for a terminal and as Markdown.

use super::results::{Metric, ProgramResult, Results};
use super::stats;
use std::collections::BTreeSet;
use strum::IntoEnumIterator;

/// The first row is the header.
pub struct Table {
    title: String,
    rows: Vec<Vec<String>>,
}

pub fn all(results: &Results) -> Vec<Table> {
    let mut tables: Vec<_> = results.variants.iter().map(|label| sites(results, label)).collect();
    tables.extend(Metric::iter().rev().map(|metric| ratios(results, metric)));
    tables.retain(|table| table.rows.len() > 1);
    tables
}

fn ratios(results: &Results, metric: Metric) -> Table {
    let (title, unit) = match metric {
        Metric::Speed => ("Speed (baseline = 1, higher is better)", "baseline s"),
        Metric::SpeedOverBest => ("Speed (the faster of the baseline and GCC = 1)", "baseline s"),
        Metric::SpeedOverBoost => ("Speed (Boost.Pool = 1)", "baseline s"),
        Metric::Size => ("Code size (baseline = 1)", "baseline KiB"),
        Metric::BuildTime => ("Build CPU time (baseline = 1)", "baseline s"),
        Metric::BuildMemory => ("Peak memory of the build (baseline = 1)", "baseline MiB"),
    };
    let has_ratio = |program: &ProgramResult, label: &str| program.ratio(label, metric).is_some();
    let is_shown = |label: &&String| {
        results.programs.iter().any(|program| has_ratio(program, label) || program.failures.contains_key(*label))
    };
    let labels: Vec<_> = results.variants.iter().skip(1).filter(is_shown).collect();
    let mut rows = vec![row("program", unit, labels.iter().map(ToString::to_string))];
    for program in results.programs.iter().filter(|program| has_ratio(program, &results.variants[0])) {
        let baseline = &program.variants[&results.variants[0]];
        let absolute = match metric {
            Metric::Speed | Metric::SpeedOverBest | Metric::SpeedOverBoost => {
                stats::median(baseline.seconds.clone()).map(|s| format!("{s:.3}"))
            }
            Metric::Size => Some((baseline.facts.text_bytes as f64 / 1024.0).ceil().to_string()),
            Metric::BuildTime => baseline.facts.build_seconds.map(|seconds| format!("{seconds:.1}")),
            Metric::BuildMemory => baseline.facts.peak_bytes.map(|bytes| (bytes >> 20).to_string()),
        };
        let cell = |label: &&String| match program.ratio(label, metric) {
            Some(ratio) => format!("{ratio:.3}"),
            None if program.failures.contains_key(*label) => "FAILED".into(),
            None => String::new(),
        };
        rows.push(row(&program.name, &absolute.unwrap_or_default(), labels.iter().map(cell)));
    }
    for group in &results.groups {
        let means = &group.means[&metric];
        let cell = |label: &&String| match means.get(*label) {
            Some(mean) if mean.programs < group.programs => format!("({}) {:.3}", mean.programs, mean.value),
            Some(mean) => format!("{:.3}", mean.value),
            None => String::new(),
        };
        if labels.iter().any(|label| means.contains_key(*label)) {
            rows.push(row(&format!("mean: {} ({})", group.name, group.programs), "", labels.iter().map(cell)));
        }
    }
    Table { title: title.into(), rows }
}

fn row(name: &str, second: &str, rest: impl Iterator<Item = String>) -> Vec<String> {
    [name.to_owned(), second.to_owned()].into_iter().chain(rest).collect()
}

fn sites(results: &Results, label: &str) -> Table {
    let programs = || results.programs.iter().filter_map(|p| Some((p, &p.variants.get(label)?.facts.sites)));
    let rewrites: BTreeSet<_> = programs().flat_map(|(_, sites)| sites.keys()).collect();
    let mut rows = vec![row("program", "language", rewrites.iter().map(ToString::to_string))];
    for (program, sites) in programs().filter(|_| !rewrites.is_empty()) {
        let cell = |name: &&String| sites.get(*name).map_or("0".into(), |s| format!("{} ({})", s.changed, s.hot));
        rows.push(row(&program.name, &program.language.to_string(), rewrites.iter().map(cell)));
    }
    Table { title: format!("Sites that {label} changed (hot ones among them)"), rows }
}

impl Table {
    pub fn text(&self) -> String {
        let lines: Vec<_> = self.aligned().iter().map(|row| row.join("  ").trim_end().to_owned()).collect();
        format!("\n{}\n{}\n", self.title, lines.join("\n"))
    }

    pub fn markdown(&self) -> String {
        let mut lines: Vec<_> = self.aligned().iter().map(|row| format!("| {} |", row.join(" | "))).collect();
        lines.insert(1, format!("| --- |{}", " ---: |".repeat(self.rows[0].len() - 1)));
        format!("## {}\n\n{}\n\n", self.title, lines.join("\n"))
    }

    /// Names to the left, figures to the right.
    fn aligned(&self) -> Vec<Vec<String>> {
        let pad = |(column, cell): (usize, &String)| {
            let width = self.rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
            if column == 0 { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        };
        self.rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect()
    }
}
