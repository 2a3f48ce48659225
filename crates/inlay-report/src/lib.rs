//! What the optimizer did and what it left.

mod finding;
mod name;
pub mod proof;
mod reason;
mod rewrite;
pub mod section;

pub use finding::{Finding, Outcome, Report, Span, is_library};
pub use name::{Name, is_rust, printable, source_symbol};
pub use reason::Reason;
pub use rewrite::Rewrite;
