//! A multinomial logistic model of which way a branch goes.

use anyhow::{Context, Result};
use inlay_settings::survey::Way;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A cue that fewer programs show says more about them than about programs in general.
const LEAST_PROGRAMS: usize = 3;

/// How hard the weights are pulled towards zero.
const SHRINKAGE: f64 = 3e-4;
const STEPS: usize = 300;
const RATE: f64 = 0.5;

/// Too few of these paths ever run for a fit to see how rare they are.
const FIXED: [(&str, f64); 1] = [("surely fails", -7.0)];

/// The branches that ran in one program. Their importances sum to one.
pub struct Branches(Vec<Branch>);

struct Branch {
    importance: f64,
    /// The cues of each way, and the share of runs that took it.
    ways: Vec<(Vec<String>, f64)>,
}

impl Branches {
    pub fn new(branches: Vec<Vec<Way>>, counts: &[f64]) -> Self {
        let branch = |ways: Vec<Way>| {
            let sharing = |way: &Way| ways.iter().filter(|other| other.counter == way.counter).count() as f64;
            let runs: Vec<_> = ways.iter().map(|way| counts[way.counter] / sharing(way)).collect();
            let total: f64 = runs.iter().sum();
            let ways = ways.into_iter().zip(runs).map(|(way, runs)| (way.cues, runs / total)).collect();
            // Weighing by the count itself would leave a few dozen branches to learn from.
            (total > 0.0).then(|| Branch { importance: total.powf(0.25), ways })
        };
        let mut ran: Vec<_> = branches.into_iter().filter_map(branch).collect();
        let total: f64 = ran.iter().map(|branch| branch.importance).sum();
        ran.iter_mut().for_each(|branch| branch.importance /= total);
        Self(ran)
    }

    fn cues(&self) -> BTreeSet<&str> {
        self.0.iter().flat_map(|branch| &branch.ways).flat_map(|(cues, _)| cues).map(String::as_str).collect()
    }
}

pub struct Model(BTreeMap<String, f64>);

fn softmax(scores: impl Iterator<Item = f64>) -> Vec<f64> {
    let odds: Vec<_> = scores.map(f64::exp).collect();
    let total: f64 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / total).collect()
}

impl Model {
    pub fn parse(text: &str) -> Result<Self> {
        let entry = |line: &str| {
            let (cue, weight) = line.rsplit_once(' ').context("expected a cue and its weight")?;
            Ok((cue.to_owned(), weight.parse()?))
        };
        Ok(Self(text.lines().filter(|line| !line.starts_with('#')).map(entry).collect::<Result<_>>()?))
    }

    /// By AdaGrad, with each program counting the same.
    pub fn fit(programs: &[&Branches]) -> Self {
        let mut shown = BTreeMap::<_, usize>::new();
        programs.iter().flat_map(|program| program.cues()).for_each(|cue| *shown.entry(cue).or_default() += 1);
        let fixed = BTreeMap::from(FIXED);
        let cues: Vec<_> = shown.into_iter().filter(|&(_, count)| count >= LEAST_PROGRAMS).map(|it| it.0).collect();
        let numbers = |(names, _): &(Vec<String>, f64)| -> Vec<usize> {
            names.iter().filter_map(|name| cues.binary_search(&name.as_str()).ok()).collect()
        };
        let branches = programs.iter().flat_map(|program| &program.0);
        let branches: Vec<(_, Vec<_>)> = branches.map(|it| (it, it.ways.iter().map(numbers).collect())).collect();

        let mut weights: Vec<_> = cues.iter().map(|cue| fixed.get(cue).copied().unwrap_or(0.0)).collect();
        let mut squares = vec![1e-12; cues.len()];
        for _ in 0..STEPS {
            let mut slopes: Vec<_> = weights.iter().map(|weight| weight * SHRINKAGE).collect();
            for (branch, ways) in &branches {
                let expected = softmax(ways.iter().map(|way| way.iter().map(|&cue| weights[cue]).sum()));
                for ((way, expected), (_, seen)) in ways.iter().zip(expected).zip(&branch.ways) {
                    let error = (expected - seen) * branch.importance / programs.len() as f64;
                    way.iter().for_each(|&cue| slopes[cue] += error);
                }
            }
            for (cue, slope) in slopes.into_iter().enumerate().filter(|&(cue, _)| !fixed.contains_key(cues[cue])) {
                squares[cue] += slope * slope;
                weights[cue] -= RATE * slope / f64::sqrt(squares[cue]);
            }
        }
        let fitted = cues.into_iter().zip(weights).filter(|(_, weight)| weight.abs() >= 0.05);
        Self(fitted.chain(FIXED).map(|(cue, weight)| (cue.to_owned(), weight)).collect())
    }

    pub fn loss(&self, branches: &Branches) -> f64 {
        let loss = |branch: &Branch| {
            let scores = branch.ways.iter().map(|(cues, _)| cues.iter().filter_map(|cue| self.0.get(cue)).sum());
            let terms = softmax(scores).into_iter().zip(&branch.ways).map(|(expected, (_, seen))| seen * expected.ln());
            -branch.importance * terms.sum::<f64>()
        };
        branches.0.iter().map(loss).sum()
    }
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "# Each cue and its weight, in log-odds. Written by `./x estimate --fit`.")?;
        self.0.iter().try_for_each(|(cue, weight)| writeln!(out, "{cue} {weight:.2}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fit_finds_the_odds_of_a_cue_that_enough_programs_show() {
        let branch = |cue: &str| vec![Way { cues: vec![cue.into()], counter: 0 }, Way { cues: vec![], counter: 1 }];
        let common = Branches::new(vec![branch("shared")], &[10.0, 90.0]);
        let odd = Branches::new(vec![branch("shared"), branch("own")], &[10.0, 90.0]);
        let model = Model::parse(&Model::fit(&[&common, &common, &odd]).to_string()).unwrap();
        assert!((model.0["shared"] - f64::ln(10.0 / 90.0)).abs() < 0.05);
        assert!(!model.0.contains_key("own"));
        assert!(model.loss(&common) < 0.33);
    }
}
