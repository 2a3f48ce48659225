//! `inlay explain`: the findings of a link, one entry for each source site, the most important first.

mod graph;
mod html;
mod json;
mod ranking;
mod sarif;
mod text;

pub use html::html;
pub use json::json;
pub use ranking::{Explanation, Filter};
pub use sarif::sarif;
pub use text::text;

use inlay_report::{Name, Outcome, printable};

/// An outcome's one line, with demangled names.
pub(crate) fn message(outcome: &Outcome) -> String {
    printable(&outcome.message(&|symbol| Name::new(symbol).to_string()))
}
