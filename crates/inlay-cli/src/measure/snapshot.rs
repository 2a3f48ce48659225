//! Copies of the programs and shared libraries of one build.

use crate::process;
use anyhow::{Context, Result};
use object::{Object, ObjectSection, SectionKind};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempDir};
use xxhash_rust::xxh3::xxh3_64;

pub struct Snapshot {
    /// The copy for each place.
    copies: BTreeMap<PathBuf, PathBuf>,
    _folder: TempDir,
}

impl Snapshot {
    pub fn take(programs: Vec<PathBuf>) -> Result<Self> {
        let (folder, mut copies) = (process::scratch()?, BTreeMap::new());
        for (index, program) in programs.into_iter().enumerate() {
            let copy = folder.path().join(index.to_string());
            fs::copy(&program, &copy).with_context(|| format!("cannot copy {}", program.display()))?;
            copies.insert(program, copy);
        }
        Ok(Self { copies, _folder: folder })
    }

    /// The dates stay, so the build system sees no change.
    pub fn install(&self) -> Result<()> {
        let install = |place: &Path, copy: &Path| {
            let Ok(date) = place.metadata().and_then(|status| status.modified()) else { return anyhow::Ok(()) };
            let draft = NamedTempFile::new_in(place.parent().unwrap_or(place))?;
            fs::copy(copy, &draft)?;
            draft.as_file().set_modified(date)?;
            Ok(draft.into_temp_path().persist(place)?)
        };
        let mut copies = self.copies.iter();
        copies.try_for_each(|(place, copy)| {
            install(place, copy).with_context(|| format!("cannot write {}", place.display()))
        })
    }

    /// The bytes of machine code on each side, in the programs that differ. One that has two names counts once.
    pub fn code_sizes(&self, other: &Self) -> Result<(u64, u64)> {
        let mut sizes = BTreeMap::new();
        for (own, others) in self.copies.iter().filter_map(|(place, own)| Some((own, other.copies.get(place)?))) {
            let (own, others) = (fs::read(own)?, fs::read(others)?);
            if own != others {
                sizes.insert(xxh3_64(&own), (code_size(&own)?, code_size(&others)?));
            }
        }
        Ok(sizes.values().fold((0, 0), |sum, sizes| (sum.0 + sizes.0, sum.1 + sizes.1)))
    }
}

fn code_size(program: &[u8]) -> Result<u64> {
    let file = object::File::parse(program)?;
    Ok(file.sections().filter(|section| section.kind() == SectionKind::Text).map(|section| section.size()).sum())
}
