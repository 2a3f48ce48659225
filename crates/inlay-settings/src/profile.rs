//! What a training run records, and how a later link gets to know it.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The function that takes a sample of a site's values: `void (void **state, uint32_t key, int64_t values...)`.
pub const RECORDER: &str = "__inlay_record";
pub const VALUES_PER_SITE: usize = 8;

/// Follows a function's name in a profile where several have that name.
pub const FINGERPRINT_MARK: &str = " #";

/// What a program writes down as it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Record {
    #[default]
    Nothing,
    /// How often each branch and each target of a call is taken.
    Counts,
    /// The values that steer the loops and calls that the counts show to be hot.
    Values,
    /// The jumps of the finished machine code, for BOLT.
    Jumps,
}

/// The values that one site usually has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Usual {
    /// The most frequent value of each of its variables.
    pub values: Vec<i64>,
    /// Sets of variables, as bits, with the share of the runs in which just those had their value.
    pub matches: Vec<(u8, f64)>,
}

impl Usual {
    /// The share of the runs in which all of these variables had their values.
    pub fn share(&self, variables: u8) -> f64 {
        self.matches.iter().filter(|(set, _)| set & variables == variables).map(|(_, share)| share).sum()
    }
}

/// What the plugin needs to know of the counts, which LLVM itself reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub functions: BTreeMap<String, Weight>,
    /// Then a function that the program lacks has been removed, and is not another program's.
    pub is_of_one_program: bool,
    /// The file that receives the [`Fit`] as JSON.
    pub fit: PathBuf,
}

/// The sum and the largest of a function's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weight {
    pub sum: f64,
    pub peak: f64,
}

/// How well a profile describes a program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fit {
    Foreign,
    Used {
        /// The share of the counts that belongs to functions which have changed.
        stale: f64,
        /// The functions that have no counts, because they are changed or new.
        uncounted: u32,
    },
}
