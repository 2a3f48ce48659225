use serde::{Deserialize, Serialize};

/// A pass of the optimizer, under the name that settings and reports use.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumIter,
    strum::EnumMessage,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Pass {
    /// Tells LLVM which memory each call can touch.
    Effects,
    /// Tells LLVM which branches are rarely taken, where there is no profile.
    Estimate,
    /// Tests the target of an indirect call, and calls it directly.
    Devirtualize,
    /// Clones a function for constant arguments.
    Specialize,
    /// Turns recursion into loops, and does more work in each call of what remains.
    Recursion,
    /// Moves all but a function's short common path to a function of its own.
    Split,
    /// Inlines the calls that gain most for their size.
    Inline,
    /// Keeps values in registers across a loop, behind tests that nothing overlaps them, and apart from rare paths.
    Guard,
    /// Makes the step and the end test of a cursor cheaper.
    Cursor,
    /// Computes an invariant call or inner loop once.
    Reuse,
    /// Copies a loop or a callee for the values that it had in training.
    Values,
    /// Tests a condition once, ahead of a loop that cannot change it.
    Unswitch,
    /// Splits a loop at a condition that flips once.
    Phases,
    /// Replaces a run of capacity tests by one.
    Capacity,
    /// Handles the short cases of library calls in place.
    Library,
    /// Lets rare callees save the registers, so that their hot callers need not.
    Convention,
    /// Writes and copies structs in whole words, so that no load waits for narrower stores.
    Forward,
    /// Clones functions for newer processors, and chooses at run time.
    Multiversion,
}
