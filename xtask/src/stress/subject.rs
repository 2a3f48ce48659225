//! A program under test, and the shell commands that build it.

use super::generated::{DRIVER, RUNTIME_HEADER};
use crate::files;
use crate::language::Language;
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::Path;

pub const BUILD_DRIVER: &str = "clang-22 -O2 -fPIC -c driver.c";

pub struct Subject {
    pub name: String,
    pub language: Language,
    pub files: BTreeMap<String, String>,
    pub flags: &'static str,
    /// Whether it links with `driver.o`.
    pub has_driver: bool,
    pub cross: Option<Cross>,
}

/// For a program that is built for another processor.
pub struct Cross {
    pub runner: &'static str,
    pub expected: String,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Build {
    Baseline,
    Unoptimized,
    /// With UndefinedBehaviorSanitizer.
    Undefined,
    /// With MemorySanitizer.
    Memory,
    Inlay,
}

impl Subject {
    pub fn write(&self, dir: &Path) -> Result<()> {
        self.files.iter().try_for_each(|(name, text)| files::write(&dir.join(name), text, 0o644))?;
        if self.has_driver { write_driver(dir) } else { Ok(()) }
    }

    /// The step that Inlay's settings have no part in.
    pub fn compile(&self, build: Build) -> String {
        match self.language {
            Language::Rust => "true".into(),
            // Given several files, clang starts once more than there are files.
            _ => Vec::from_iter(self.sources().map(|file| format!("{} -c {file}", self.compiler(build)))).join(" && "),
        }
    }

    /// Leaves a binary that is named after the build.
    pub fn link(&self, build: Build) -> String {
        let compiler = self.compiler(build);
        if self.language == Language::Rust {
            let driver = if self.has_driver { " -Clink-arg=driver.o" } else { "" };
            return format!("{compiler} main.rs{driver} -o {build}");
        }
        let objects = self.sources().map(|source| Path::new(source).with_extension("o").display().to_string());
        let objects: Vec<_> = objects.chain(self.has_driver.then(|| "driver.o".into())).collect();
        // It spares Inlay's trial link of the native code.
        let lto = if build == Build::Inlay { " -flto" } else { "" };
        format!("{compiler}{lto} {} -lm -pthread -o {build}", objects.join(" "))
    }

    fn compiler(&self, build: Build) -> String {
        let command = match (self.language, build) {
            (Language::C, Build::Baseline) => "clang-22 -O3 -flto -fuse-ld=lld",
            (Language::C, Build::Unoptimized) => "clang-22 -O0",
            (Language::C, Build::Undefined) => "clang-22 -O0 -fsanitize=undefined -fno-sanitize-recover=all",
            (Language::C, Build::Memory) => "clang-22 -O0 -fsanitize=memory",
            (_, Build::Undefined | Build::Memory) => unreachable!("only C is sanitized"),
            (Language::C, Build::Inlay) => "inlay cc -O3",
            (Language::Cxx, Build::Baseline) => "clang++-22 -O3 -flto -fuse-ld=lld",
            (Language::Cxx, Build::Unoptimized) => "clang++-22 -O0",
            (Language::Cxx, Build::Inlay) => "inlay c++ -O3",
            (Language::Rust, Build::Baseline) => "rustc -Copt-level=3 -Clto=fat -Ccodegen-units=1",
            (Language::Rust, Build::Unoptimized) => "rustc -Coverflow-checks=off",
            (Language::Rust, Build::Inlay) => "inlay rustc -Copt-level=3",
        };
        let usual = if self.language == Language::Rust { "--edition=2021 --error-format=short" } else { "-w" };
        format!("{command} {usual} {}", self.flags).trim_end().into()
    }

    pub fn runner(&self) -> &'static str {
        self.cross.as_ref().map_or("", |cross| cross.runner)
    }

    fn sources(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str).filter(|name| !name.ends_with(".h"))
    }

    /// Writes the program with a `run.sh` that compares the baseline with whichever `inlay` is on the path.
    pub fn keep(&self, dir: &Path, settings: &str) -> Result<()> {
        if dir.exists() {
            std::fs::remove_dir_all(dir)?;
        }
        self.write(dir)?;
        files::write(&dir.join("run.sh"), self.script(settings), 0o755)
    }

    fn script(&self, settings: &str) -> String {
        let mut lines = vec!["#!/bin/sh -e".into(), "cd \"$(dirname \"$0\")\"".into()];
        lines.extend(self.has_driver.then(|| BUILD_DRIVER.into()));
        for (build, settings) in [(Build::Baseline, "".into()), (Build::Inlay, format!("{settings} "))] {
            let link = format!("{settings}{}", self.link(build));
            lines.extend([
                self.compile(build).replace(" && ", "\n"),
                link,
                format!("{} ./{build} > {build}.txt", self.runner()).trim_start().into(),
            ]);
        }
        lines.retain(|line| line != "true");
        lines.join("\n") + "\ndiff baseline.txt inlay.txt\necho 'no difference'\n"
    }
}

pub fn write_driver(dir: &Path) -> Result<()> {
    files::write(&dir.join("runtime.h"), RUNTIME_HEADER, 0o644)?;
    files::write(&dir.join("driver.c"), DRIVER, 0o644)
}
