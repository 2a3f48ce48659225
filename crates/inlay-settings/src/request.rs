//! What the command tells the plugin, and what the plugin tells back.

use crate::profile::Counts;
use crate::{Pass, Settings};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The environment variable that holds a [`Request`] as JSON, or `@` and the path of a file that does.
/// Without it the plugin uses the defaults.
pub const VARIABLE: &str = "INLAY_REQUEST";

/// Set for a compile whose command line has `-flto=thin`.
pub const THIN_VARIABLE: &str = "INLAY_COMPILES_THIN";

/// An empty section that marks an object as compiled for ThinLTO.
pub const THIN_SECTION: &str = ".inlay.thin";

/// An empty section that marks every object the plugin has compiled, and outlives `objcopy` and `ld -r`.
pub const COMPILED_SECTION: &str = ".inlay.compiled";

/// An empty section that marks an object whose assembly code rules out link-time optimization.
pub const ASSEMBLY_SECTION: &str = ".inlay.assembly";

/// Only links get a request. A compile depends on its command line alone, which keeps compiler caches right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Request {
    pub settings: Settings,
    pub makes_shared_library: bool,
    /// The link strips its output, so the findings stay out of it.
    pub omit_findings: bool,
    /// The line tables are there only to place the findings.
    pub drop_debug_info: bool,
    /// The file to which each [`Reply`] is added, as a line of JSON. Under ThinLTO each module has its own.
    pub reply: Option<PathBuf>,
    pub backend: Option<Backend>,
    pub counts: Option<Counts>,
}

/// The files of one job of distributed ThinLTO.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backend {
    pub input: String,
    pub index: String,
    pub output: String,
    pub plugin: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    /// If no `Finished` answers this, the optimizer failed.
    Started,
    Finished {
        /// How many each pass made.
        rewrites: BTreeMap<Pass, u32>,
        /// Those that have settings, and that the module lacks.
        absent_functions: Vec<String>,
    },
}
