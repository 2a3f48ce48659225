//! The files that compilers and linkers have written in a project. Only their dates are ever changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use walkdir::{DirEntry, WalkDir};

/// Objects, libtool's stand-ins for them, and precompiled headers.
const COMPILED_EXTENSIONS: [&str; 6] = ["o", "obj", "os", "lo", "gch", "pch"];

/// In the order of a build: what is compiled anew must also be linked anew.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Kind {
    Compiled,
    Linked,
}

pub struct Products {
    folders: Vec<PathBuf>,
    /// What was there at the start.
    dates: BTreeMap<PathBuf, SystemTime>,
}

/// Ninja takes a date of zero for a missing file.
fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1)
}

fn date(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|status| status.modified()).ok()
}

/// A file that is not ours to date is not ours to rebuild either.
fn set_date(path: &Path, date: SystemTime) {
    let _ = File::open(path).and_then(|file| file.set_modified(date));
}

impl Products {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        // A folder such as `/usr` in `PREFIX=/usr` is not part of the project.
        let here = std::env::current_dir().unwrap_or_default();
        let marks = ["Makefile", "makefile", "GNUmakefile", "build.ninja", ".rustc_info.json"];
        let is_ours = |folder: &PathBuf| {
            folder.starts_with(&here) || !folder.exists() || marks.iter().any(|mark| folder.join(mark).exists())
        };
        let absolute = |folder: &PathBuf| folder.canonicalize().or_else(|_| std::path::absolute(folder)).ok();
        let folders = folders.iter().filter_map(absolute).filter(is_ours).collect();
        let mut this = Self { folders, dates: BTreeMap::new() };
        this.dates =
            this.find(Kind::Compiled).into_iter().filter_map(|path| Some((path.clone(), date(&path)?))).collect();
        this
    }

    /// Takes in the output of a link, which may lie anywhere.
    pub fn notice(&mut self, output: &Path) {
        let Ok(output) = output.canonicalize() else { return };
        if !self.folders.iter().any(|folder| output.starts_with(folder)) {
            self.folders.push(output);
        }
    }

    /// Makes the build system take these products, and those that follow from them, for out of date.
    pub fn outdate(&mut self, from: Kind) {
        let is_cargos = |path: &Path| path.ancestors().any(|folder| folder.join(".rustc_info.json").exists());
        for path in self.find(from).into_iter().filter(|path| !is_cargos(path)) {
            if self.is_new(&path) {
                self.dates.remove(&path);
            }
            set_date(&path, long_ago());
        }
    }

    pub fn new_programs(&self) -> Vec<PathBuf> {
        self.find(Kind::Linked).into_iter().filter(|path| self.is_new(path)).collect()
    }

    fn is_new(&self, path: &Path) -> bool {
        self.dates.get(path).is_none_or(|&first| date(path).is_some_and(|now| now != first && now != long_ago()))
    }

    fn find(&self, from: Kind) -> BTreeSet<PathBuf> {
        let is_searched = |entry: &DirEntry| {
            let name = entry.file_name().as_encoded_bytes();
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !name.starts_with(b".")
                || name.starts_with(b".libs")
                || name.starts_with(b".obj")
                || name.starts_with(b".build")
        };
        let entries = self.folders.iter().flat_map(|folder| WalkDir::new(folder).into_iter().filter_entry(is_searched));
        entries
            .flatten()
            .filter(|entry| kind(entry).is_some_and(|kind| kind >= from))
            .map(DirEntry::into_path)
            .collect()
    }
}

/// Gives their dates back to the files that no build has written.
impl Drop for Products {
    fn drop(&mut self) {
        for (path, &first) in self.dates.iter().filter(|(path, _)| date(path) == Some(long_ago())) {
            set_date(path, first);
        }
    }
}

fn kind(entry: &DirEntry) -> Option<Kind> {
    let status = entry.metadata().ok().filter(|status| status.is_file())?;
    if entry.path().extension().is_some_and(|extension| COMPILED_EXTENSIONS.iter().any(|it| extension == *it)) {
        return Some(Kind::Compiled);
    }
    let mut magic = [0; 4];
    let is_program = status.permissions().mode() & 0o100 != 0
        && File::open(entry.path()).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == object::elf::ELFMAG;
    is_program.then_some(Kind::Linked)
}
