//! Loops that move a cursor, over text or through an arena.

pub mod alignment;
pub mod distance;
pub mod stride;
