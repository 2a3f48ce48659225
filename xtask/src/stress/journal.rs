//! The file of `--log`: a line of JSON for each verdict, from which a later run resumes.

use super::Suite;
use super::tally::Verdict;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

#[derive(Serialize, Deserialize)]
struct Line<V> {
    setup: String,
    suite: Suite,
    item: String,
    verdict: V,
}

pub struct Journal {
    file: File,
    /// The Inlay under test, and the options that change what a verdict means.
    setup: String,
}

/// By suite, and seed or name.
pub type Verdicts = BTreeMap<(Suite, String), Verdict>;

impl Journal {
    /// Also gives the verdicts that it holds for this setup.
    pub fn open(path: &Path, setup: String) -> Result<(Self, Verdicts)> {
        let file = File::options().read(true).append(true).create(true).open(path);
        let mut file = file.with_context(|| format!("cannot open {}", path.display()))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // An interrupted run may have left half a line.
        if bytes.last().is_some_and(|&last| last != b'\n') {
            writeln!(file)?;
        }
        let lines = bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Line<Verdict>>);
        let (own, other): (Vec<_>, Vec<_>) = lines.partition(|line| line.setup == setup);
        eprintln!("{}: {} results, and {} of another Inlay or other options", path.display(), own.len(), other.len());
        Ok((Self { file, setup }, own.into_iter().map(|line| ((line.suite, line.item), line.verdict)).collect()))
    }

    pub fn add(&self, (suite, item): (Suite, String), verdict: &Verdict) -> Result<()> {
        // One write, so that runs can share the file.
        let line = serde_json::to_string(&Line { setup: self.setup.clone(), suite, item, verdict })? + "\n";
        Ok((&self.file).write_all(line.as_bytes())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_lines_of_the_same_setup_come_back() {
        let dir = tempfile::tempdir().unwrap();
        let open = |setup: &str| Journal::open(&dir.path().join("log"), setup.into()).unwrap();
        let add = |setup, seed: &str| open(setup).0.add((Suite::C, seed.into()), &Verdict::Fault("two\nlines".into()));
        add("old", "1").unwrap();
        add("new", "2").unwrap();
        write!(open("new").0.file, "{{\"setup\":").unwrap();
        add("new", "3").unwrap();
        assert_eq!(Vec::from_iter(open("new").1.into_keys().map(|(_, seed)| seed)), ["2", "3"]);
    }
}
