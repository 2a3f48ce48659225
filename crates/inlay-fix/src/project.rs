//! The source files: where they are now, and whether they are still what was compiled.

use crate::Obstacle;
use anyhow::{Context, Result};
use inlay_report::Span;
use inlay_report::proof::checksum;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

/// A folder with one of these holds a build's products, or a crate that cargo checks against its registry's copy.
const FOREIGN_MARKS: [&str; 2] = ["CACHEDIR.TAG", ".cargo-checksum.json"];

pub struct Project {
    root: PathBuf,
    binary: PathBuf,
    built: SystemTime,
    /// More than one if the file changed between two compiles.
    checksums: HashMap<PathBuf, Vec<String>>,
    files: RefCell<BTreeMap<PathBuf, Option<Rc<File>>>>,
    listing: OnceCell<Vec<PathBuf>>,
}

pub struct File {
    pub path: PathBuf,
    /// Relative to the root, if it is under it.
    pub shown: PathBuf,
    /// As bytes, because columns count bytes and a file need not be UTF-8.
    pub text: Vec<u8>,
    was_compiled: Cell<bool>,
}

impl Project {
    pub fn new(root: &Path, binary: &Path, checksums: &BTreeMap<String, String>) -> Result<Self> {
        let mut project = Self {
            root: root.canonicalize().with_context(|| format!("cannot use the source root {}", root.display()))?,
            binary: binary.canonicalize()?,
            built: binary.metadata()?.modified()?,
            checksums: HashMap::new(),
            files: RefCell::default(),
            listing: OnceCell::new(),
        };
        for (recorded, sum) in checksums {
            if let Some(path) = project.locate(recorded) {
                project.checksums.entry(path).or_default().push(sum.clone());
            }
        }
        Ok(project)
    }

    /// A file that the binary names.
    pub fn recorded(&self, recorded: &str) -> Result<Rc<File>, Obstacle> {
        let file = self.locate(recorded).and_then(|path| self.read(&path));
        file.inspect(|file| file.mark_as_compiled()).ok_or_else(|| Obstacle::Missing(recorded.into()))
    }

    pub fn read(&self, path: &Path) -> Option<Rc<File>> {
        let path = path.canonicalize().ok().filter(|path| path.is_file())?;
        let read = |path: &PathBuf| {
            let (text, shown) = (fs::read(path).ok()?, path.strip_prefix(&self.root).unwrap_or(path).into());
            Some(Rc::new(File { path: path.clone(), shown, text, was_compiled: false.into() }))
        };
        self.files.borrow_mut().entry(path).or_insert_with_key(read).clone()
    }

    pub fn shown(&self, recorded: &str) -> String {
        self.locate(recorded).and_then(|path| self.read(&path)).map_or(recorded.into(), |file| file.name())
    }

    pub fn has_checksum(&self, file: &File) -> bool {
        self.checksums.contains_key(&file.path)
    }

    /// Every file under the root that is not hidden.
    pub fn listing(&self) -> &[PathBuf] {
        self.listing.get_or_init(|| {
            let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
            let entries = walkdir::WalkDir::new(&self.root).min_depth(1).sort_by_file_name().into_iter();
            entries.filter_entry(is_shown).flatten().map(walkdir::DirEntry::into_path).collect()
        })
    }

    /// Among the files of the build that were read so far.
    pub fn changed_files(&self) -> Vec<String> {
        let has_changed = |file: &File| match self.checksums.get(&file.path) {
            Some(sums) => sums.iter().any(|sum| !file.has_checksum(sum)),
            None => !file.path.metadata().and_then(|it| it.modified()).is_ok_and(|modified| modified <= self.built),
        };
        let files = self.files.borrow();
        files.values().flatten().filter(|it| it.was_compiled.get() && has_changed(it)).map(|it| it.name()).collect()
    }

    /// A relative path starts at the root or at a folder above the binary. A path that was remapped, or recorded in
    /// another copy of the project, ends like one under the root.
    fn locate(&self, recorded: &str) -> Option<PathBuf> {
        let real = |path: PathBuf| path.canonicalize().ok().filter(|path| path.is_file());
        let mut folders = [self.root.as_path()].into_iter().chain(self.binary.ancestors().skip(1));
        let as_recorded = folders.find_map(|folder| real(folder.join(recorded)));
        let mut tails = recorded.match_indices('/').map(|(at, _)| self.root.join(&recorded[at + 1..]));
        match as_recorded {
            Some(path) if path.starts_with(&self.root) => Some(path),
            Some(path) => {
                tails.find_map(real).filter(|copy| fs::read(copy).ok() == fs::read(&path).ok()).or(Some(path))
            }
            None => tails.find_map(real),
        }
    }
}

impl File {
    pub fn name(&self) -> String {
        self.shown.display().to_string()
    }

    /// Only such a file must be as it was at the build.
    pub fn mark_as_compiled(&self) {
        self.was_compiled.set(true);
    }

    pub fn require_editable(&self) -> Result<(), Obstacle> {
        if self.shown.is_absolute() {
            return Err(Obstacle::Outside(self.name()));
        }
        let mut folders = self.path.ancestors().skip(1).take(self.shown.components().count() - 1);
        let is_foreign = folders.any(|folder| FOREIGN_MARKS.iter().any(|mark| folder.join(mark).exists()))
            || !self.path.metadata().is_ok_and(|it| !it.permissions().readonly());
        if is_foreign { Err(Obstacle::Foreign(self.name())) } else { Ok(()) }
    }

    fn has_checksum(&self, sum: &str) -> bool {
        checksum(&self.text) == sum
    }

    /// Of a position that clang recorded.
    pub fn offset(&self, span: &Span) -> usize {
        let lines = self.text.split_inclusive(|&byte| byte == b'\n').take(span.line.saturating_sub(1) as usize);
        lines.map(<[u8]>::len).sum::<usize>() + span.column.saturating_sub(1) as usize
    }

    /// If only blanks are ahead of `offset` in its line: what ends that line, followed by those blanks.
    pub fn line_break_at(&self, offset: usize) -> Option<Vec<u8>> {
        let (before, after) = self.text.split_at(offset);
        let indent = before.rsplit(|&byte| byte == b'\n').next()?;
        let end = after.iter().position(|&byte| byte == b'\n').map(|at| offset + at);
        let end = end.or(before.iter().rposition(|&byte| byte == b'\n'));
        let ending: &[u8] = if end.is_some_and(|at| self.text[..at].ends_with(b"\r")) { b"\r\n" } else { b"\n" };
        let indent = indent.strip_prefix(BYTE_ORDER_MARK).unwrap_or(indent);
        indent.iter().all(|byte| b" \t".contains(byte)).then(|| [ending, indent].concat())
    }
}

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
