use crate::{Reason, Rewrite};
use inlay_settings::Pass;
use serde::{Deserialize, Serialize};

/// A position in the source, with the path as the compiler recorded it after any remapping.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// One decision of one pass at one site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub pass: Pass,
    /// The symbol of the source function that holds the site.
    pub function: String,
    pub span: Option<Span>,
    /// Estimated instructions, over one run, that the rewrite saves or would have saved.
    pub weight: f64,
    /// Whether the site is estimated to be among those where the program spends its time.
    pub hot: bool,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Done(Rewrite),
    Missed(Reason),
}

/// All findings of one link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Whether the weights come from a profile and not from an estimate.
    pub measured: bool,
}
