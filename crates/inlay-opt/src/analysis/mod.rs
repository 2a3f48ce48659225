//! Questions about the program. Nothing here edits it.

pub mod assumption;
pub mod call_graph;
pub mod cells;
pub mod copying;
pub mod effects;
pub mod frequency;
pub mod hotness;
pub mod library;
pub mod loops;
pub mod odds;
pub mod reach;
pub mod targets;
