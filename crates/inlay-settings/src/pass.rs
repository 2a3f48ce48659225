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
    /// Moves all but a function's short common path to a function of its own.
    Split,
    /// Inlines the calls that gain most for their size.
    Inline,
    /// Keeps values in registers across a loop, behind a test that nothing overlaps them.
    Guard,
    /// Tests a condition once, ahead of a loop that cannot change it.
    Unswitch,
}
