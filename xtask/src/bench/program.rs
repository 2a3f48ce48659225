//! What is measured: the folders under `bench/programs` and `tests/cases/speed`, and `bench/allocators`.

use crate::language::Language;
use crate::{cache, files};
use anyhow::{Context, Result};
use bench_inputs::Purpose;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum, strum::Display,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Set {
    Tuning,
    Validation,
    Cases,
    Allocators,
}

impl Set {
    pub fn is_real(self) -> bool {
        matches!(self, Self::Tuning | Self::Validation)
    }
}

/// How to compile the Debian source package that has the program's name. Paths are relative to the package.
#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Package {
    /// A shell script that makes configuration headers and generated sources.
    #[serde(default)]
    pub prepare: String,
    pub sources: Vec<String>,
    #[serde(default)]
    pub exclude: Vec<String>,
    #[serde(default)]
    pub flags: Vec<String>,
}

/// A `program.toml`, with what its place says.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Program {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub dir: PathBuf,
    pub set: Set,
    pub language: Language,
    run: Vec<String>,
    train: Vec<String>,
    pub debian: Option<Package>,
}

impl Program {
    pub fn all() -> Result<Vec<Self>> {
        let root = files::checkout();
        let real = files::matching(&root, &["bench/programs/*/program.toml"])?;
        let cases = files::matching(&root, &["tests/cases/speed/*/expected.txt"])?;
        let programs = real.iter().map(|manifest| Self::real(manifest));
        let cases = cases.iter().filter_map(|expected| expected.parent()).map(|dir| Self::case(files::name(dir), dir));
        let mut programs = programs.chain(cases).collect::<Result<Vec<_>>>()?;
        for allocator in ["pool", "stack"] {
            let patterns = ["single", "in_order", "reversed"];
            programs.extend(patterns.map(|pattern| Self::allocator(allocator, pattern, &root)));
        }
        programs.sort_by_key(|program| program.set);
        Ok(programs)
    }

    fn real(manifest: &Path) -> Result<Self> {
        let program = toml::from_str(&files::read_text(manifest)?).with_context(|| manifest.display().to_string())?;
        let dir = manifest.parent().context("a manifest is in a folder")?;
        Ok(Self { name: files::name(dir), dir: dir.to_owned(), ..program })
    }

    fn case(name: String, dir: &Path) -> Result<Self> {
        let found: Vec<_> = files::matching(dir, &["*"])?.iter().map(|path| Language::of(path)).collect();
        let language = [Language::Rust, Language::Cxx].into_iter().find(|language| found.contains(language));
        let language = language.unwrap_or(Language::C);
        Ok(Self { name, dir: dir.to_owned(), set: Set::Cases, language, run: vec![], train: vec![], debian: None })
    }

    fn allocator(allocator: &str, pattern: &str, root: &Path) -> Self {
        let arguments = |batch, rounds| [allocator, pattern, batch, rounds].map(String::from).to_vec();
        Self {
            name: format!("{allocator}_{pattern}"),
            dir: root.join("bench/allocators"),
            set: Set::Allocators,
            language: Language::Cxx,
            run: arguments("512", "300000"),
            train: arguments("2000", "2000"),
            debian: None,
        }
    }

    /// The same case with the rewrite made in its source.
    pub fn twin(&self) -> Result<Option<Self>> {
        let dir = self.dir.join("twin");
        dir.is_dir().then(|| Self::case(self.name.clone(), &dir)).transpose()
    }

    pub fn expected_output(&self) -> Result<Option<String>> {
        (self.set == Set::Cases).then(|| files::read_text(&self.dir.join("expected.txt"))).transpose()
    }

    /// Covers the code but not the workloads, which can change without a rebuild.
    pub fn code_key(&self) -> Result<String> {
        let mut patterns = vec!["*.c", "*.cpp", "*.h", "*.hpp", "*.rs", "Cargo.*", "inlay.toml"];
        if self.set.is_real() {
            patterns.push(if self.language == Language::Rust { "../support.rs" } else { "../support.h" });
        }
        Ok(cache::key((cache::key_of_files(&files::matching(&self.dir, &patterns)?)?, &self.debian)))
    }

    /// Turns each `{kind}` among the arguments into a generated file.
    pub fn workload(&self, purpose: Purpose, cache: &Path) -> Result<Workload> {
        let (words, folder) = match purpose {
            Purpose::Measure => (&self.run, "inputs/measure"),
            Purpose::Train => (&self.train, "inputs/train"),
        };
        let argument = |word: &String| {
            let Some(kind) = word.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else {
                return Ok(word.clone());
            };
            let input = bench_inputs::generate(kind, purpose).with_context(|| format!("no input is called {kind}"))?;
            let path = cache.join(folder).join(kind);
            files::write(&path, input, 0o644)?;
            Ok(path.to_string_lossy().into_owned())
        };
        let arguments = words.iter().map(argument).collect::<Result<Vec<_>>>()?;
        let mut read: Vec<_> = arguments.iter().map(|argument| self.dir.join(argument)).collect();
        read.retain(|path| path.is_file());
        Ok(Workload { key: cache::key((words, cache::key_of_files(&read)?)), dir: self.dir.clone(), arguments })
    }
}

pub struct Workload {
    pub key: String,
    dir: PathBuf,
    arguments: Vec<String>,
}

impl Workload {
    pub fn command(&self, binary: &Path) -> Command {
        let mut command = Command::new(binary);
        command.args(&self.arguments).current_dir(&self.dir);
        command
    }

    /// The same as a shell script, to hand to a profiler.
    pub fn script(&self, binary: &Path) -> Result<String> {
        let (dir, binary) = (self.dir.to_string_lossy(), binary.to_string_lossy());
        let line = shlex::try_join([&*binary].into_iter().chain(self.arguments.iter().map(String::as_str)))?;
        Ok(format!("#!/bin/sh\ncd {} && exec {line}\n", shlex::try_quote(&dir)?))
    }
}
