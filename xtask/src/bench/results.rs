//! What a run found, and its geometric means. This is the layout of `results.json`.

use super::build::Facts;
use super::program::{Program, Set};
use super::stats;
use crate::language::Language;
use serde::Serialize;
use std::collections::BTreeMap;
use strum::IntoEnumIterator;

/// So many layouts decide whether a program regressed.
pub const REGRESSION_LAYOUTS: u32 = 5;

/// The cases that the headline is about. Others come and go without moving it.
const CORE_CASES: &str = include_str!("../../../bench/core-cases.txt");

pub fn is_slower(speed: f64) -> bool {
    1.0 / speed > 1.03
}

/// Ratios are to the baseline: more speed is better, less size and build time are.
#[derive(Debug, Default, Serialize)]
pub struct Measurement {
    pub speed: Option<f64>,
    /// From the second run that a suspected regression gets.
    pub second_speed: Option<f64>,
    pub size: f64,
    pub build_time: Option<f64>,
    pub build_memory: Option<f64>,
    /// CPU time by round.
    pub seconds: Vec<f64>,
    #[serde(flatten)]
    pub facts: Facts,
    pub versions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::EnumIter)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Speed,
    /// Against whichever of the baseline and GCC is faster.
    SpeedOverBest,
    SpeedOverBoost,
    Size,
    BuildTime,
    BuildMemory,
}

#[derive(Debug, Serialize)]
pub struct ProgramResult {
    pub name: String,
    pub set: Set,
    pub language: Language,
    pub variants: BTreeMap<String, Measurement>,
    pub failures: BTreeMap<String, String>,
}

impl ProgramResult {
    pub fn new(program: &Program) -> Self {
        let Program { name, set, language, .. } = program.clone();
        Self { name, set, language, variants: BTreeMap::new(), failures: BTreeMap::new() }
    }

    pub fn fail(&mut self, label: &str, error: &anyhow::Error) {
        eprintln!("error: {} ({label}): {error:#}", self.name);
        self.failures.insert(label.to_owned(), format!("{error:#}"));
    }

    pub fn ratio(&self, label: &str, metric: Metric) -> Option<f64> {
        let measurement = self.variants.get(label)?;
        match metric {
            Metric::Speed => measurement.speed,
            Metric::SpeedOverBest if self.set != Set::Cases => None,
            Metric::SpeedOverBest if self.language == Language::Rust => measurement.speed,
            Metric::SpeedOverBest => Some(measurement.speed? / self.variants.get("gcc")?.speed?.max(1.0)),
            Metric::SpeedOverBoost => Some(measurement.speed? / self.variants.get("boost")?.speed?),
            Metric::Size => Some(measurement.size),
            Metric::BuildTime => measurement.build_time,
            Metric::BuildMemory => measurement.build_memory,
        }
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Mean {
    pub value: f64,
    /// Fewer than the group has where a variant failed or does not apply.
    pub programs: usize,
}

#[derive(Debug, Serialize)]
pub struct Group {
    pub name: String,
    pub programs: usize,
    /// By metric, then by variant.
    pub means: BTreeMap<Metric, BTreeMap<String, Mean>>,
}

#[derive(Debug, Serialize)]
pub struct Results {
    pub variants: Vec<String>,
    pub rounds: u32,
    pub layouts: Option<u32>,
    pub programs: Vec<ProgramResult>,
    pub groups: Vec<Group>,
}

impl Results {
    pub fn new(variants: Vec<String>, rounds: u32, layouts: Option<u32>, programs: Vec<ProgramResult>) -> Self {
        let mut groups = Vec::new();
        let mut add = |name: &str, belongs: &dyn Fn(&ProgramResult) -> bool| {
            let members: Vec<_> = programs.iter().filter(|program| belongs(program)).collect();
            if !members.is_empty() {
                let means = Metric::iter().map(|metric| (metric, means(&members, &variants, metric))).collect();
                groups.push(Group { name: name.to_owned(), programs: members.len(), means });
            }
        };
        add("real programs", &|p| p.set.is_real());
        add("tuning", &|p| p.set == Set::Tuning);
        add("validation", &|p| p.set == Set::Validation);
        for language in Language::iter() {
            add(&format!("real {language}"), &|p| p.set.is_real() && p.language == language);
        }
        for set in [Set::Tuning, Set::Validation] {
            add(&format!("{set} C and C++"), &|p| p.set == set && p.language != Language::Rust);
            add(&format!("{set} Rust"), &|p| p.set == set && p.language == Language::Rust);
        }
        add("cases", &|p| p.set == Set::Cases);
        add("core cases", &|p| p.set == Set::Cases && CORE_CASES.lines().any(|name| name == p.name));
        add("allocators", &|p| p.set == Set::Allocators);
        Self { variants, rounds, layouts, programs, groups }
    }

    /// One line for each variant that did not build, went wrong or regressed.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for ProgramResult { name, variants, failures, .. } in &self.programs {
            for (label, error) in failures {
                problems.push(format!("{name} ({label}) failed: {}", error.lines().next().unwrap_or_default()));
            }
            for (label, measurement) in variants {
                if let (Some(first), Some(second)) = (measurement.speed, measurement.second_speed)
                    && is_slower(second)
                {
                    problems.push(format!("{name} ({label}) regressed: speed {first:.3}, then {second:.3}"));
                }
            }
        }
        problems
    }
}

fn means(members: &[&ProgramResult], labels: &[String], metric: Metric) -> BTreeMap<String, Mean> {
    let mean = |label: &String| {
        let ratios: Vec<_> = members.iter().filter_map(|program| program.ratio(label, metric)).collect();
        Some((label.clone(), Mean { value: stats::geometric_mean(&ratios)?, programs: ratios.len() }))
    };
    labels.iter().filter_map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn program(set: Set, language: Language, speeds: &[(&str, f64)]) -> ProgramResult {
        let measured =
            |&(label, speed): &(&str, f64)| (label.into(), Measurement { speed: Some(speed), ..<_>::default() });
        let variants = speeds.iter().map(measured).collect();
        ProgramResult { name: "p".into(), set, language, variants, failures: BTreeMap::new() }
    }

    fn results(programs: Vec<ProgramResult>) -> Results {
        Results::new(vec!["gcc".into(), "inlay".into()], 5, Some(5), programs)
    }

    #[test]
    fn a_case_is_held_against_the_faster_of_the_baseline_and_gcc() {
        let over_best = |language, speeds| program(Set::Cases, language, speeds).ratio("inlay", Metric::SpeedOverBest);
        assert_eq!(over_best(Language::C, &[("inlay", 6.0), ("gcc", 2.0)]), Some(3.0));
        assert_eq!(over_best(Language::C, &[("inlay", 6.0), ("gcc", 0.5)]), Some(6.0));
        assert_eq!(over_best(Language::C, &[("inlay", 6.0)]), None);
        assert_eq!(over_best(Language::Rust, &[("inlay", 6.0)]), Some(6.0));
    }

    #[test]
    fn means_keep_the_sets_apart_and_count_what_they_cover() {
        let results = results(vec![
            program(Set::Tuning, Language::C, &[("inlay", 4.0), ("gcc", 1.0)]),
            program(Set::Validation, Language::Rust, &[("inlay", 1.0)]),
            program(Set::Cases, Language::C, &[("inlay", 30.0)]),
        ]);
        let names: Vec<_> = results.groups.iter().map(|group| group.name.as_str()).collect();
        assert_eq!(names[..5], ["real programs", "tuning", "validation", "real C", "real Rust"]);
        assert_eq!(names[5..], ["tuning C and C++", "validation Rust", "cases"]);
        let real = &results.groups[0].means[&Metric::Speed];
        assert!((real["inlay"].value - 2.0).abs() < 1e-12);
        assert_eq!((real["inlay"].programs, real["gcc"].programs), (2, 1));
    }

    #[test]
    fn a_regression_needs_the_second_run_to_agree() {
        let problems = |second_speed| {
            let mut program = program(Set::Tuning, Language::C, &[("inlay", 0.9)]);
            program.variants.get_mut("inlay").unwrap().second_speed = second_speed;
            results(vec![program]).problems()
        };
        assert_eq!(problems(Some(0.96)), ["p (inlay) regressed: speed 0.900, then 0.960"]);
        assert!(problems(Some(0.98)).is_empty());
        assert!(problems(None).is_empty());
    }
}
