//! Loops that move a cursor, over text or through an arena.

pub mod alignment;
pub mod distance;
pub mod stride;

use crate::analysis::loops::Body;
use inlay_llvm::Block;

const LARGEST_LOOP: u32 = 120;

/// For a loop that can get an inner copy of itself.
fn latch_of_small_loop<'m>(body: &Body<'m>) -> Option<Block<'m>> {
    body.of.latch().filter(|_| body.of.is_innermost() && body.size() <= LARGEST_LOOP && body.may_copy())
}
