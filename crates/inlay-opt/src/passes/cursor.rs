//! Loops that walk over text.

pub mod distance;
pub mod stride;
