//! The counts of a run.

use super::trial::Mode;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use strum::IntoEnumIterator;

pub enum Verdict {
    /// With the rewrites that fired.
    Agrees(BTreeSet<(String, Mode)>),
    /// The baseline gives nothing to compare with, for this reason.
    Skipped(String),
    /// With a description.
    Fault(String),
}

#[derive(Default)]
pub struct Tally {
    /// By suite: the programs that agree, are skipped and show a fault.
    programs: BTreeMap<String, [u32; 3]>,
    /// In how many programs each rewrite fired.
    pub fired: BTreeMap<String, BTreeMap<Mode, u32>>,
    pub faults: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, suite: String, verdict: Verdict) {
        let [agree, skipped, faults] = self.programs.entry(suite).or_default();
        match verdict {
            Verdict::Agrees(rewrites) => {
                *agree += 1;
                for (rewrite, mode) in rewrites {
                    *self.fired.entry(rewrite).or_default().entry(mode).or_default() += 1;
                }
            }
            Verdict::Skipped(_) => *skipped += 1,
            Verdict::Fault(description) => {
                *faults += 1;
                self.faults.push(description);
            }
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "\n{:<28}{:>9}{:>9}{:>9}", "programs", "agree", "skipped", "faults")?;
        for (suite, [agree, skipped, faults]) in &self.programs {
            writeln!(out, "{suite:<28}{agree:>9}{skipped:>9}{faults:>9}")?;
        }
        writeln!(out, "\n{:<28}{:>9}{:>9}", "programs with this rewrite", Mode::Default, Mode::Stress)?;
        for (rewrite, counts) in &self.fired {
            let counts: String = Mode::iter().map(|mode| format!("{:>9}", counts.get(&mode).unwrap_or(&0))).collect();
            writeln!(out, "{rewrite:<28}{counts}")?;
        }
        Ok(())
    }
}
