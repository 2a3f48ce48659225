//! The settings that steer the optimizer. The command fills them in; the plugin only reads them.

mod pass;
pub mod profile;
pub mod request;
pub mod survey;

pub use pass::Pass;
use profile::{Record, Usual};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// Passes that do not run.
    pub disable: BTreeSet<Pass>,
    /// How much code the rewrites may add, in percent of the program.
    pub growth: u32,
    /// The file that `inlay tune` wrote, if this is not empty.
    pub profile: String,
    pub layout: Layout,
    pub allocator: Allocator,
    /// What the program writes into `record_folder` as it runs. `inlay tune` sets both.
    pub record: Record,
    pub record_folder: String,
    /// The profile's values, by the key of their site. The link fills them in.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub usual: BTreeMap<u32, Usual>,
    /// Take every legal rewrite, whatever it costs.
    pub stress: bool,
    /// Verify the IR after each pass.
    pub verify: bool,
    /// Settings for one function, by its symbol or its demangled name without parameters.
    pub functions: BTreeMap<String, FunctionSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            disable: BTreeSet::new(),
            growth: 15,
            profile: String::new(),
            layout: Layout::Split,
            allocator: Allocator::System,
            record: Record::Nothing,
            record_folder: String::new(),
            usual: BTreeMap::new(),
            stress: false,
            verify: false,
            functions: BTreeMap::new(),
        }
    }
}

impl Settings {
    pub fn profile(&self) -> Option<&Path> {
        (!self.profile.is_empty()).then(|| Path::new(&self.profile))
    }
}

/// How machine code is arranged where there is a profile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Functions stay whole, in the order of their calls.
    Plain,
    /// Cold blocks also move away from hot ones.
    Split,
    /// BOLT then arranges the linked program once more.
    Bolt,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Allocator {
    System,
    Mimalloc,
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
