//! What is known of a build without running it.

use crate::files;
use crate::process::Log;
use crate::rewrites::{self, Sites};
use crate::toolchain::Toolchain;
use anyhow::Result;
use object::{Object, ObjectSection, SectionKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// Unknown where only the link was repeated.
    pub build_seconds: Option<f64>,
    /// Of the largest process of the build.
    pub peak_bytes: Option<u64>,
    pub text_bytes: u64,
    /// By the name of the rewrite.
    pub sites: BTreeMap<String, Sites>,
}

impl Facts {
    pub fn read(binary: &Path, full_build: Option<&Log>, toolchain: &Toolchain) -> Result<Self> {
        let bytes = files::read(binary)?;
        let file = object::File::parse(&*bytes)?;
        let text_bytes = file.sections().filter(|s| s.kind() == SectionKind::Text).map(|s| s.size()).sum();
        let sites = rewrites::count(toolchain, binary)?;
        let (build_seconds, peak_bytes) = full_build.map(|log| (log.cpu_seconds, log.peak_bytes)).unzip();
        Ok(Self { build_seconds, peak_bytes, text_bytes, sites })
    }
}
