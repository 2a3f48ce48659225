//! What is known of a build without running it.

use crate::bench::files;
use anyhow::Result;
use inlay_report::Outcome;
use object::{Object, ObjectSection, SectionKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sites {
    pub changed: u32,
    pub hot: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// Unknown where only the link was repeated.
    pub build_seconds: Option<f64>,
    pub text_bytes: u64,
    /// By the name of the rewrite.
    pub sites: BTreeMap<String, Sites>,
}

impl Facts {
    pub fn read(binary: &Path, build_seconds: Option<f64>, by_inlay: bool) -> Result<Self> {
        let bytes = files::read(binary)?;
        let file = object::File::parse(&*bytes)?;
        let text_bytes = file.sections().filter(|s| s.kind() == SectionKind::Text).map(|s| s.size()).sum();
        let sites = if by_inlay { count_sites(binary)? } else { BTreeMap::new() };
        Ok(Self { build_seconds, text_bytes, sites })
    }
}

fn count_sites(binary: &Path) -> Result<BTreeMap<String, Sites>> {
    let mut counts = BTreeMap::<_, Sites>::new();
    for finding in inlay_inspect::read_report(binary)?.findings {
        if let Outcome::Done(rewrite) = finding.outcome {
            let sites = counts.entry(rewrite.name().to_owned()).or_default();
            sites.changed += 1;
            sites.hot += u32::from(finding.hot);
        }
    }
    Ok(counts)
}
