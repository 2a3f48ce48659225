use crate::proof::Proofs;
use crate::{Reason, Rewrite};
use inlay_settings::Pass;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use strum::{EnumMessage, IntoEnumIterator};

/// A position in the source, with the path as the compiler recorded it after any remapping.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

impl Span {
    /// Whether this is code of the system, the toolchain or a downloaded crate.
    pub fn is_in_library(&self) -> bool {
        is_library(&self.file)
    }

    pub fn is_in_rust_std(&self) -> bool {
        RUST_STD.iter().any(|root| self.file.starts_with(root))
    }
}

/// Where rustc says that its library, and the crates under that, were compiled.
const RUST_STD: [&str; 2] = ["/rustc/", "/rust/deps/"];

/// Whether the file belongs to the system, the toolchain or a downloaded crate, so that its user will not edit it.
pub fn is_library(path: &str) -> bool {
    let roots = ["/usr/include/", "/usr/local/include/", "/usr/lib/"];
    let folders = ["/include/c++/", "/lib/clang/", "/sysroot/usr/", "/rustlib/", "registry/src/", "git/checkouts/"];
    roots.iter().chain(&RUST_STD).any(|root| path.starts_with(root))
        || folders.iter().any(|folder| path.contains(folder))
}

impl fmt::Display for Span {
    /// Leaves out a line or column of zero, which compilers record when they do not know it.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.file)?;
        [self.line, self.column]
            .iter()
            .take_while(|&&number| number > 0)
            .try_for_each(|number| write!(out, ":{number}"))
    }
}

/// One decision of one pass at one site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub pass: Pass,
    /// The symbol of the source function that holds the site.
    pub function: String,
    pub span: Option<Span>,
    /// For a call that is left: where its callee starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<Span>,
    /// Estimated instructions, over one run, that the rewrite saves or would have saved.
    pub weight: f64,
    /// Whether the site is estimated to be among those where the program spends its time.
    pub hot: bool,
    pub outcome: Outcome,
}

impl Finding {
    /// Whether this is a call that seems to cost nothing, recorded in case someone asks for it by name.
    pub fn is_rare_call(&self) -> bool {
        self.weight == 0.0 && !self.outcome.is_done() && self.outcome.callee().is_some()
    }

    /// The other place that is to blame, and what it does.
    pub fn culprit(&self) -> Option<(&Span, &'static str)> {
        match &self.outcome {
            Outcome::Done(_) => None,
            Outcome::Missed(reason) => reason.culprit(self.definition.as_ref()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Done(Rewrite),
    Missed(Reason),
}

impl Outcome {
    /// Each rewrite and each reason once, with empty fields.
    pub fn kinds() -> impl Iterator<Item = Self> {
        Rewrite::iter().map(Self::Done).chain(Reason::iter().map(Self::Missed))
    }

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done(_))
    }

    pub fn status(&self) -> &'static str {
        if self.is_done() { "done" } else { "missed" }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Done(rewrite) => rewrite.name(),
            Self::Missed(reason) => reason.name(),
        }
    }

    /// One line about this site. `show` turns a symbol into the name that people know.
    pub fn message(&self, show: &dyn Fn(&str) -> String) -> String {
        match self {
            Self::Done(rewrite) => rewrite.message(show),
            Self::Missed(reason) => reason.message(show),
        }
    }

    /// The symbol that the source calls here: inlined if the outcome is done, still called if not.
    pub fn callee(&self) -> Option<&str> {
        match self {
            Self::Done(rewrite) => rewrite.inlined_callee(),
            Self::Missed(reason) => reason.callee(),
        }
    }

    /// The variant's doc comment, in Markdown: one paragraph of help, and after it an example for the reference.
    pub fn documentation(&self) -> &'static str {
        let text = match self {
            Self::Done(rewrite) => rewrite.get_documentation(),
            Self::Missed(reason) => reason.get_documentation(),
        };
        text.unwrap_or_default().trim()
    }

    /// The first paragraph of the documentation, on one line.
    pub fn help(&self) -> String {
        self.documentation().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// All findings of one link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Whether the weights come from a profile and not from an estimate.
    pub measured: bool,
    pub proofs: Proofs,
}

impl Report {
    pub fn count_rewrites(&self) -> BTreeMap<Pass, u32> {
        let mut counts = BTreeMap::new();
        for finding in self.findings.iter().filter(|finding| finding.outcome.is_done()) {
            *counts.entry(finding.pass).or_default() += 1;
        }
        counts
    }

    /// The functions that hold a site or are called at one.
    pub fn symbols(&self) -> BTreeSet<&str> {
        let callees = self.findings.iter().filter_map(|finding| finding.outcome.callee());
        self.findings.iter().map(|finding| finding.function.as_str()).chain(callees).collect()
    }
}
