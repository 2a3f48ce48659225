//! Finds and reads the source files that a binary names.

use inlay_report::{Finding, Name, Span, is_library, printable};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

/// Reads each file once, when it is first wanted.
pub struct Sources {
    root: PathBuf,
    binary: PathBuf,
    files: RefCell<BTreeMap<String, Option<Rc<File>>>>,
}

struct File {
    /// As bytes, because columns count bytes and a file need not be UTF-8.
    lines: Vec<Vec<u8>>,
    byte_order_mark: usize,
    modified: Option<SystemTime>,
}

/// A line of source, and the token in it that a span points at.
pub(crate) struct Excerpt {
    pub text: String,
    pub token: Range<usize>,
}

impl Sources {
    /// `root` is the top of the project: files are looked for in it, and those in it are shown relative to it.
    pub fn new(root: &Path, binary: &Path) -> Self {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        Self { root: real(root), binary: real(binary), files: RefCell::default() }
    }

    /// The path as it is best shown.
    pub(crate) fn path(&self, recorded: &str) -> String {
        let path = Path::new(recorded);
        let tidy: PathBuf = path.strip_prefix(&self.root).or(path.strip_prefix(".")).unwrap_or(path).into();
        printable(&tidy.to_string_lossy())
    }

    pub(crate) fn position(&self, span: &Span) -> String {
        Span { file: self.path(&span.file), ..*span }.to_string()
    }

    pub(crate) fn line(&self, file: &str, number: u32) -> Option<String> {
        Some(text(self.file(file)?.line(number)?))
    }

    /// Of a function's start only the line is known. This finds the column of its name.
    pub(crate) fn at_name(&self, span: &Span, symbol: &str) -> Span {
        let general = Name::new(symbol).general();
        let name = general.rsplit("::").next().unwrap_or_default();
        let line = self.line(&span.file, span.line).filter(|line| span.column == 0 && line.is_ascii());
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let start = line.and_then(|line| {
            let is_whole =
                |&at: &usize| !line[..at].ends_with(is_word) && !line[at + name.len()..].starts_with(is_word);
            line.match_indices(name).map(|(at, _)| at).find(is_whole)
        });
        Span { column: start.map_or(span.column, |at| at as u32 + 1), ..span.clone() }
    }

    pub(crate) fn culprit(&self, finding: &Finding) -> Option<(Span, &'static str)> {
        let (span, label) = finding.culprit()?;
        Some((finding.outcome.callee().map_or_else(|| span.clone(), |callee| self.at_name(span, callee)), label))
    }

    pub(crate) fn excerpt(&self, span: &Span) -> Option<Excerpt> {
        let file = self.file(&span.file)?;
        let line = file.line(span.line)?;
        let whole = text(line);
        let start = match (span.column as usize).checked_sub(1) {
            None => return Some(Excerpt { token: whole.len() - whole.trim_start().len()..whole.len(), text: whole }),
            // rustc counts characters. clang counts bytes, those of a byte order mark too.
            Some(offset) if span.file.ends_with(".rs") => whole.char_indices().nth(offset)?.0,
            Some(offset) if span.line == 1 => text(line.get(..offset.saturating_sub(file.byte_order_mark))?).len(),
            Some(offset) => text(line.get(..offset)?).len(),
        };
        let rest = whole.get(start..)?;
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let end = start + word.max(rest.chars().next()?.len_utf8());
        Some(Excerpt { text: whole, token: start..end })
    }

    /// What a reader should know about the files that were wanted so far.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let built = modified(&self.binary);
        let files = self.files.borrow();
        let missing = files
            .iter()
            .find(|(path, file)| file.is_none() && !is_library(path))
            .map(|(path, _)| format!("cannot find {}; say where the sources are with --source-root", self.path(path)));
        let newer = files.iter().filter(|(_, file)| file.as_ref().is_some_and(|file| file.modified > built));
        let moved =
            |(path, _): (&String, _)| format!("{} is newer than the binary, so lines may have moved", self.path(path));
        missing.into_iter().chain(newer.map(moved)).collect()
    }

    fn file(&self, recorded: &str) -> Option<Rc<File>> {
        let mut files = self.files.borrow_mut();
        files.entry(recorded.into()).or_insert_with(|| File::read(&self.find(recorded)?).map(Rc::new)).clone()
    }

    /// A relative path starts at the root or at a folder above the binary. A path that was remapped, or recorded on
    /// another machine, ends like one under the root.
    fn find(&self, recorded: &str) -> Option<PathBuf> {
        let folders = [self.root.as_path()].into_iter().chain(self.binary.ancestors().skip(1));
        let tails = recorded.match_indices('/').map(|(at, _)| &recorded[at + 1..]).filter(|_| !is_library(recorded));
        let mut candidates = folders.map(|folder| folder.join(recorded)).chain(tails.map(|tail| self.root.join(tail)));
        candidates.find(|path| path.is_file())
    }
}

impl File {
    fn read(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let body = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let lines = body.split_inclusive(|&byte| byte == b'\n').map(|line| line.trim_ascii_end().to_vec()).collect();
        Some(Self { lines, byte_order_mark: bytes.len() - body.len(), modified: modified(path) })
    }

    fn line(&self, number: u32) -> Option<&[u8]> {
        Some(self.lines.get(number.checked_sub(1)? as usize)?)
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn text(bytes: &[u8]) -> String {
    printable(&String::from_utf8_lossy(bytes))
}
