//! What the optimizer did and what it left.

mod finding;
mod reason;
mod rewrite;

pub use finding::{Finding, Outcome, Report, Span};
pub use reason::Reason;
pub use rewrite::Rewrite;
