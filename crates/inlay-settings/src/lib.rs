//! The settings that steer the optimizer. The command fills them in; the plugin only reads them.

mod pass;
pub mod request;

pub use pass::Pass;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Passes that do not run.
    pub disable: BTreeSet<Pass>,
    /// How much code the rewrites may add, in percent of the program.
    pub growth: u32,
    /// Take every legal rewrite, whatever it costs.
    pub stress: bool,
    /// Verify the IR after each pass.
    pub verify: bool,
    /// Settings for one function, by its symbol or its demangled name without parameters.
    pub functions: BTreeMap<String, FunctionSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { disable: BTreeSet::new(), growth: 15, stress: false, verify: false, functions: BTreeMap::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FunctionSettings {
    /// Passes that leave this function alone.
    pub disable: BTreeSet<Pass>,
    /// Attributes that the function gets as if its source had them.
    pub attributes: BTreeSet<FunctionAttribute>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FunctionAttribute {
    AlwaysInline,
    Flatten,
    Noinline,
    Hot,
    Cold,
}
