//! What the optimizer did and what it left.

mod finding;
mod reason;
mod rewrite;
pub mod section;

pub use finding::{Finding, Outcome, Report, Span};
pub use reason::Reason;
pub use rewrite::Rewrite;
