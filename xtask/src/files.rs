//! File operations whose errors name the file.

use anyhow::{Context, Result};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The checkout that `cargo run` started us from.
pub fn checkout() -> PathBuf {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
    Path::new(&xtask).parent().expect("xtask is inside the checkout").to_owned()
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?).into_owned())
}

/// Replaces the file in one step, as another run may be reading it.
pub fn write(path: &Path, contents: impl AsRef<[u8]>, mode: u32) -> Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(create_parent(path)?)?;
    file.write_all(contents.as_ref())?;
    file.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
    file.persist(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(())
}

/// Makes `link` a symbolic link to `target`, whatever it pointed to before.
pub fn point(link: &Path, target: &Path) -> Result<()> {
    let fresh = tempfile::Builder::new().make_in(create_parent(link)?, |path| symlink(target, path))?;
    fresh.persist(link).with_context(|| format!("cannot link {}", link.display()))?;
    Ok(())
}

pub fn create_parent(path: &Path) -> Result<&Path> {
    let parent = path.parent().with_context(|| format!("{} is not a file name", path.display()))?;
    fs::create_dir_all(parent).with_context(|| format!("cannot create {}", parent.display()))?;
    Ok(parent)
}

/// What matches any of the patterns under `dir`: pattern by pattern, each in alphabetical order.
pub fn matching(dir: &Path, patterns: &[impl AsRef<str>]) -> Result<Vec<PathBuf>> {
    let dir = glob::Pattern::escape(&dir.to_string_lossy());
    let mut paths = Vec::new();
    for pattern in patterns {
        for path in glob::glob(&format!("{dir}/{}", pattern.as_ref()))? {
            paths.push(path?);
        }
    }
    Ok(paths)
}

pub fn first_matching(dir: &Path, pattern: &str) -> Result<PathBuf> {
    matching(dir, &[pattern])?.into_iter().next().with_context(|| format!("no {pattern} in {}", dir.display()))
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
