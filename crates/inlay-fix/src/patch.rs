//! Edits, as a diff or written to the files.

use crate::project::File;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use tempfile::NamedTempFile;

pub struct Edit {
    pub file: Rc<File>,
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

impl Edit {
    pub fn insert(file: &Rc<File>, offset: usize, text: impl Into<Vec<u8>>) -> Self {
        Self { file: file.clone(), range: offset..offset, text: text.into() }
    }
}

#[derive(Default)]
pub struct Patch(BTreeMap<PathBuf, Change>);

struct Change {
    file: Rc<File>,
    /// Start, end and new text. A set, because several compiled files may lead to the same edit of a header.
    edits: BTreeSet<(usize, usize, Vec<u8>)>,
}

impl Patch {
    pub(crate) fn add(&mut self, edits: Vec<Edit>) {
        for Edit { file, range, text } in edits {
            let change = self.0.entry(file.path.clone()).or_insert(Change { file, edits: BTreeSet::new() });
            change.edits.insert((range.start, range.end, text));
        }
    }

    /// In the unified form, for `patch -p1` or `git apply` in the source root.
    pub fn diff(&self) -> Vec<u8> {
        let diff = |change: &Change| {
            let (name, new) = (change.file.name(), change.new_text());
            let mut options = diffy::DiffOptions::new();
            let header = |side| format!("{side}/{name}");
            options.set_original_filename(header("a")).set_modified_filename(header("b"));
            options.create_patch_bytes(&change.file.text, &new).to_bytes()
        };
        self.0.values().flat_map(diff).collect()
    }

    /// Writes every new file beside its old one first, so that a full disk or a locked folder changes nothing.
    pub fn apply(&self) -> Result<()> {
        let cannot_write = |change: &Change| format!("cannot write {}", change.file.name());
        let drafts = self.0.values().map(|change| change.draft().with_context(|| cannot_write(change)));
        for (draft, change) in drafts.collect::<Result<Vec<_>>>()?.into_iter().zip(self.0.values()) {
            draft.persist(&change.file.path).with_context(|| cannot_write(change))?;
        }
        Ok(())
    }
}

impl Change {
    fn new_text(&self) -> Vec<u8> {
        let (mut text, mut done) = (Vec::new(), 0);
        for (start, end, new) in &self.edits {
            text.extend([&self.file.text[done..*start], new].concat());
            done = *end;
        }
        [&text, &self.file.text[done..]].concat()
    }

    fn draft(&self) -> Result<NamedTempFile> {
        use std::os::unix::fs::{MetadataExt, fchown};
        let old = self.file.path.metadata()?;
        let mut draft = NamedTempFile::new_in(self.file.path.parent().context("it is in no folder")?)?;
        draft.write_all(&self.new_text())?;
        // Only root can give a file away, and anyone else owns the files that they edit anyway.
        let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        draft.as_file().set_permissions(old.permissions())?;
        draft.as_file().sync_all()?;
        Ok(draft)
    }
}
