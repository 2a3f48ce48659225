//! What the plugin and `./x estimate` exchange, to measure the estimate of hotness against real runs.

use serde::{Deserialize, Serialize};

/// Names a folder. The plugin then counts branches and calls in place of optimizing.
pub const VARIABLE: &str = "INLAY_SURVEY";

/// In that folder: weights to use in place of the built-in ones, if any, and the [`Survey`] as JSON.
pub const WEIGHTS: &str = "odds.txt";
pub const SITES: &str = "sites.json";

/// The program writes its counters to this descriptor as it exits, 64 bits each.
pub const DESCRIPTOR: i32 = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    pub branches: Vec<Vec<Way>>,
    pub calls: Vec<CallSite>,
}

#[derive(Serialize, Deserialize)]
pub struct Way {
    pub cues: Vec<String>,
    /// Ways that lead to one block share a counter.
    pub counter: usize,
}

#[derive(Serialize, Deserialize)]
pub struct CallSite {
    pub estimate: f64,
    pub counter: usize,
}
