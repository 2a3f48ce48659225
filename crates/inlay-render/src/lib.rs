//! The forms in which people and tools read what Inlay knows. A crate of its own, to stay out of the plugin.
//!
//! Text comes with colour codes; the command strips them where they are not wanted.

pub mod calls;
pub mod check;
mod diagnostic;
pub mod explain;
mod number;
pub mod patch;
mod reference;
mod sources;

pub use reference::reference;
pub use sources::Sources;
