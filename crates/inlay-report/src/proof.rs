//! What `inlay fix` rests on: facts about the source that the compiler has proved, or measured.

use crate::Span;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proofs {
    pub list: Vec<Proof>,
    /// The MD5 of source files as they were compiled, in hexadecimal, by their paths in spans.
    pub checksums: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub claim: Claim,
    pub subject: Definition,
    /// The other functions whose bodies the claim depends on.
    pub rests_on: Vec<Definition>,
    /// For an attribute: the compiled files that call the function, and so declare it.
    pub calling_units: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claim {
    /// The function always returns, never throws, and changes nothing.
    Pure,
    /// As `Pure`, and its result depends on its arguments alone.
    Const,
    /// The function seldom runs. This and the next are hints, which cannot change what a program does.
    Cold,
    /// Another crate calls this small function often.
    Inline,
    /// Nothing changes these variables between the start of the loop statement and their reading in the loop.
    Invariant { start: Span, reads: Vec<Read> },
}

/// A function in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Definition {
    pub symbol: String,
    /// The line of its name.
    pub span: Span,
    /// The file that the compiler was given. Rust needs none.
    pub unit: String,
}

/// A condition's reading of a global variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub variable: String,
    /// Whether other files can name the variable.
    pub is_shared: bool,
    pub span: Span,
}

impl Proofs {
    pub fn merge(&mut self, other: Self) {
        self.list.extend(other.list);
        self.checksums.extend(other.checksums);
    }
}

/// The form of [`Proofs::checksums`], which is that of debug information.
pub fn checksum(contents: &[u8]) -> String {
    <md5::Md5 as md5::Digest>::digest(contents).iter().map(|byte| format!("{byte:02x}")).collect()
}
