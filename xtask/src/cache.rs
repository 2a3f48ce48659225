//! Folders that are filled once and named after everything that went into them.

use crate::files;
use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

pub fn key(inputs: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Covers names and contents but not folders, so that checkouts can share a cache.
pub fn key_of_files(paths: &[PathBuf]) -> Result<String> {
    let named: Result<Vec<_>> = paths.iter().map(|path| Ok((files::name(path), files::read(path)?))).collect();
    Ok(key(named?))
}

/// Runs `fill` on an empty `dir` unless it has succeeded there before, and returns what it returned.
/// Runs that want the same folder take turns.
pub fn once<T: Serialize + DeserializeOwned>(dir: &Path, fill: impl FnOnce() -> Result<T>) -> Result<T> {
    let lock = File::create(files::create_parent(dir)?.join(format!(".{}.lock", files::name(dir))))?;
    lock.lock()?;
    let done = dir.join("done.json");
    if done.exists() {
        return Ok(serde_json::from_slice(&files::read(&done)?)?);
    }
    if dir.exists() {
        fs::remove_dir_all(dir)?;
    }
    fs::create_dir(dir)?;
    let value = fill()?;
    files::write(&done, serde_json::to_vec_pretty(&value)?, 0o644)?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use anyhow::bail;

    #[test]
    fn a_success_is_kept_and_a_failure_leaves_nothing_to_the_next_try() {
        let cache = tempfile::tempdir().unwrap();
        let dir = cache.path().join("entry");
        let failed = once::<bool>(&dir, || {
            fs::write(dir.join("half"), "")?;
            bail!("broken")
        });
        assert!(failed.is_err());
        assert!(!once(&dir, || Ok(dir.join("half").exists())).unwrap());
        assert!(!once::<bool>(&dir, || bail!("filled twice")).unwrap());
    }

    #[test]
    fn files_are_keyed_by_contents_wherever_they_are() {
        let key_of = |contents| {
            let dir = tempfile::tempdir().unwrap();
            let path = dir.path().join("main.c");
            fs::write(&path, contents).unwrap();
            key_of_files(&[path]).unwrap()
        };
        assert_eq!(key_of("int a;"), key_of("int a;"));
        assert_ne!(key_of("int a;"), key_of("int b;"));
    }
}
