//! The counts of a run.

use super::Suite;
use super::trial::Mode;
use inlay_report::Rewrite;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use strum::IntoEnumIterator;

#[derive(Serialize, Deserialize)]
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
    fired: BTreeMap<String, BTreeMap<Mode, u32>>,
    /// In how many of our own programs, in any mode.
    fired_in_generated: BTreeMap<String, u32>,
    pub faults: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, suite: Suite, verdict: Verdict) {
        let [agree, skipped, faults] = self.programs.entry(suite.to_string()).or_default();
        match verdict {
            Verdict::Agrees(rewrites) => {
                *agree += 1;
                if matches!(suite, Suite::C | Suite::Cxx | Suite::Rust) {
                    for rewrite in BTreeSet::from_iter(rewrites.iter().map(|(rewrite, _)| rewrite)) {
                        *self.fired_in_generated.entry(rewrite.clone()).or_default() += 1;
                    }
                }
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
        let modes: String = Mode::iter().map(|mode| format!("{mode:>9}")).collect();
        writeln!(out, "\n{:<28}{modes}{:>11}", "programs with this rewrite", "generated")?;
        // The Inlay under test may know other rewrites than this checkout.
        let mut names: BTreeSet<&str> = Rewrite::iter().map(|rewrite| rewrite.name()).collect();
        names.extend(self.fired.keys().map(String::as_str));
        for rewrite in names {
            let count = |mode| self.fired.get(rewrite).and_then(|counts| counts.get(&mode)).unwrap_or(&0);
            let counts: String = Mode::iter().map(|mode| format!("{:>9}", count(mode))).collect();
            writeln!(out, "{rewrite:<28}{counts}{:>11}", self.fired_in_generated.get(rewrite).unwrap_or(&0))?;
        }
        Ok(())
    }
}
