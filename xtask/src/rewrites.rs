//! What Inlay did to a binary. The Inlay that built it is asked, as it may know other rewrites than this checkout.

use crate::process;
use crate::toolchain::Toolchain;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

/// Places in the source, however often each was copied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sites {
    pub changed: u32,
    pub hot: u32,
}

#[derive(Deserialize)]
struct Explanation {
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    decision: Decision,
    hot: bool,
    also: Vec<Decision>,
}

#[derive(Deserialize)]
struct Decision {
    name: String,
}

/// By the name of the rewrite.
pub fn count(toolchain: &Toolchain, binary: &Path) -> Result<BTreeMap<String, Sites>> {
    let Toolchain::Inlay(tools) = toolchain else { return Ok(BTreeMap::new()) };
    let mut explain = Command::new(tools.join("inlay"));
    let json = process::output(explain.arg("explain").arg(binary).args(["--kind=done", "--format=json"]))?;
    let mut counts = BTreeMap::<_, Sites>::new();
    for entry in serde_json::from_str::<Explanation>(&json)?.entries {
        for Decision { name } in entry.also.into_iter().chain([entry.decision]) {
            let sites = counts.entry(name).or_default();
            sites.changed += 1;
            sites.hot += u32::from(entry.hot);
        }
    }
    Ok(counts)
}
