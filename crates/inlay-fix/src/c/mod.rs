//! Edits of C and C++.
//!
//! The parser cannot expand macros or choose among the branches of an `#if`. So `directives` first finds those, and
//! `outline` parses what is left. `unit` gathers a file and its headers, and `settled` follows each name that a proof
//! rests on through them.

mod attribute;
mod copy;
mod directives;
mod outline;
mod settled;
mod tokens;
mod unit;

pub use attribute::attribute;
pub use copy::copies;
pub use unit::Units;
