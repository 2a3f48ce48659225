//! The file that `inlay tune` writes and later builds read.
//!
//! Its first line has the version, and its second the settings that tuning chose, which every compile reads. The
//! rest is JSON, for the link.

use anyhow::{Context, Result, bail, ensure};
use inlay_settings::profile::{Usual, Weight};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const SIGNATURE: &str = "inlay profile, version ";
const VERSION: &str = "1";
const CURE: &str = "run `inlay tune` again, or remove `profile` from inlay.toml";

/// The settings that a profile may choose.
const CHOICES: [&str; 4] = ["allocator", "disable", "growth", "layout"];

/// Keys of `inlay.toml`, with values as flags spell them.
pub type Choices = BTreeMap<String, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    #[serde(skip)]
    pub choices: Choices,
    /// How many programs and shared libraries ran.
    pub programs: usize,
    /// One record of LLVM's text format for each function: its name, its hash, the number of counters, the counters,
    /// and then the targets of its calls.
    pub counts: Vec<String>,
    /// As JSON, which keeps each site on one line.
    pub values: BTreeMap<u32, String>,
    /// BOLT's profiles, by the hash of the machine code that each describes.
    pub jumps: BTreeMap<String, Vec<String>>,
}

fn open(path: &Path) -> Result<(Choices, impl Read)> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!("there is no such file"),
        file => BufReader::new(file?),
    };
    let mut line = || {
        let mut bytes = Vec::new();
        file.read_until(b'\n', &mut bytes).map(|_| String::from_utf8_lossy(&bytes).trim_end().to_owned())
    };
    let first = line()?;
    ensure!(!SIGNATURE.starts_with(&first), "it is cut short");
    let version = first.strip_prefix(SIGNATURE).context("it was not written by `inlay tune`")?;
    ensure!(version == VERSION, "it has version {version:?}, and this Inlay reads version {VERSION}");
    let choices: Choices = serde_json::from_str(&line()?).map_err(damaged)?;
    ensure!(choices.keys().all(|key| CHOICES.contains(&key.as_str())), "it has a setting that tuning does not choose");
    Ok((choices, file))
}

fn damaged(error: serde_json::Error) -> anyhow::Error {
    if error.is_eof() { anyhow::anyhow!("it is cut short") } else { anyhow::anyhow!("it is damaged ({error})") }
}

pub fn unusable(path: &Path, error: anyhow::Error) -> anyhow::Error {
    anyhow::anyhow!("cannot use the profile {}: {error:#}; {CURE}", path.display())
}

/// What is wrong with a file is for [`Profile::read`] to say.
pub fn choices(path: &Path) -> Choices {
    open(path).map(|(choices, _)| choices).unwrap_or_default()
}

/// Fails if writing a profile here would destroy something else.
pub fn check_replaceable(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(SIGNATURE.len() as u64).read_to_end(&mut start)) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            ensure!(path.parent().is_some_and(Path::is_dir), "cannot write {}: no such folder", path.display());
        }
        read => ensure!(
            read.is_ok() && SIGNATURE.as_bytes().starts_with(&start),
            "{} is not a profile of Inlay's and would be overwritten; name another file with --profile",
            path.display()
        ),
    }
    Ok(())
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let (choices, rest) = open(path)?;
            Ok(Self { choices, ..serde_json::from_reader(rest).map_err(damaged)? })
        };
        read().map_err(|error| unusable(path, error))
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let write = || {
            let (choices, rest) = (serde_json::to_string(&self.choices)?, serde_json::to_string_pretty(self)?);
            let mut builder = tempfile::Builder::new();
            let mut draft = builder.permissions(Permissions::from_mode(0o666)).tempfile_in(path.with_file_name(""))?;
            writeln!(draft, "{SIGNATURE}{VERSION}\n{choices}\n{rest}")?;
            anyhow::Ok(draft.into_temp_path().persist(path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Takes what `llvm-profdata merge --text` prints.
    pub fn set_counts(&mut self, text: &str) {
        let record =
            |lines: &str| lines.lines().filter(|line| !line.starts_with(['#', ':'])).collect::<Vec<_>>().join("\n");
        self.counts = text.split("\n\n").map(record).filter(|record| !record.is_empty()).collect();
    }

    pub fn counts_text(&self) -> String {
        format!(":ir\n{}\n", self.counts.join("\n\n"))
    }

    pub fn weights(&self) -> Result<BTreeMap<String, Weight>> {
        let mut weights = BTreeMap::<_, Weight>::new();
        for record in &self.counts {
            let mut lines = record.lines();
            let name = lines.next().unwrap_or_default();
            let counters: usize = lines.nth(1).and_then(|line| line.parse().ok()).context("its counts are damaged")?;
            // A local function's name starts with that of the merged module.
            let weight = weights.entry(name.strip_prefix("ld-temp.o;").unwrap_or(name).to_owned()).or_default();
            for count in lines.take(counters).flat_map(str::parse::<f64>) {
                *weight = Weight { sum: weight.sum + count, peak: weight.peak.max(count) };
            }
        }
        Ok(weights)
    }

    pub fn usual_values(&self) -> Result<BTreeMap<u32, Usual>> {
        self.values.iter().map(|(&key, json)| Ok((key, serde_json::from_str(json).map_err(damaged)?))).collect()
    }
}
