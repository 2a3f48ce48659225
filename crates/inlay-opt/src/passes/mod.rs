//! The passes. Each finds its sites, decides without editing, and then applies.

pub mod attributes;
pub mod effects;
pub mod estimate;
pub mod guard;
pub mod inline;
pub mod remaining;
pub mod split;
pub mod tidy;
pub mod unfuse;
pub mod unswitch;
mod visit;
