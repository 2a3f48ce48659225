//! The passes. Each finds its sites, decides without editing, and then applies.

pub mod align;
pub mod aside;
pub mod attributes;
pub mod capacity;
pub mod convention;
pub mod cursor;
pub mod devirtualize;
pub mod effects;
pub mod estimate;
pub mod evaluate;
pub mod forward;
pub mod freed;
pub mod guard;
pub mod inline;
pub mod library;
pub mod multiversion;
pub mod phases;
pub mod recursion;
pub mod remaining;
pub mod reuse;
pub mod rounding;
pub mod specialize;
pub mod split;
pub mod tidy;
pub mod unswitch;
pub mod values;
mod visit;
