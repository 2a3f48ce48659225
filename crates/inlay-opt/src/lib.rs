//! Inlay's optimizer. `analysis` only reads, `rewrite` only edits, and each of `passes` finds sites, decides, and
//! applies. [`pipeline`] gives their order.

pub mod allocator;
mod analysis;
mod context;
mod cost;
mod passes;
mod pipeline;
pub mod probes;
pub mod proofs;
mod recount;
mod rewrite;
mod site;
mod survey;

pub use context::{PART_FLAG, SHARED_FLAG};
pub use passes::attributes::absent_functions;
pub use pipeline::{finish, optimize};
pub use recount::recount;
pub use survey::survey;
