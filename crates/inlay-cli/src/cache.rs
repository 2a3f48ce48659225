//! Unpacks the embedded plugin where only this user can change it.
//!
//! An entry holds the plugin and two links to this executable, and is named after both. It appears by one rename,
//! so parallel and interrupted builds never see half of it.

use anyhow::{Context, Result, bail, ensure};
use rustix::fs::StatVfsMountFlags;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{cmp::Reverse, env};

/// The name under which a compiler driver finds us as its linker.
pub const LINKER: &str = "ld.lld";
/// The name under which cargo runs us in front of rustc.
pub const RUSTC_WRAPPER: &str = "inlay-rustc";

const PLUGIN_NAME: &str = "libinlay_plugin.so";
static PLUGIN: &[u8] = include_bytes!(env!("EMBEDDED_PLUGIN"));
pub const PLUGIN_HASH: &str = env!("EMBEDDED_PLUGIN_HASH");
/// The folder, beside the entries, that lld fills and prunes.
const THIN_OBJECTS: &str = "thinlto";
const DRAFT: &str = ".draft-";
/// Each installed version takes up to three.
const MAX_ENTRIES: usize = 12;
const PRIVATE: u32 = 0o700;
const OTHERS_WRITE: u32 = 0o022;

pub struct Unpacked {
    pub folder: PathBuf,
}

impl Unpacked {
    pub fn plugin(&self) -> PathBuf {
        self.folder.join(PLUGIN_NAME)
    }

    /// Where lld may keep the objects of ThinLTO links, unless the cache is read-only.
    pub fn thin_objects(&self) -> Option<PathBuf> {
        let folder = self.folder.with_file_name(THIN_OBJECTS);
        if folder.exists() && !is_ours_alone(&folder) {
            let _ = fs::remove_dir_all(&folder);
        }
        let _ = DirBuilder::new().mode(PRIVATE).create(&folder);
        (is_ours_alone(&folder) && tempfile::tempfile_in(&folder).is_ok()).then_some(folder)
    }

    fn is_whole(&self) -> bool {
        fs::metadata(self.plugin()).is_ok_and(|plugin| plugin.len() == PLUGIN.len() as u64)
            && is_ours_alone(&self.folder)
            && is_ours_alone(&self.plugin())
            && [LINKER, RUSTC_WRAPPER].iter().all(|link| self.folder.join(link).is_symlink())
    }
}

fn is_ours_alone(path: &Path) -> bool {
    let user = rustix::process::geteuid().as_raw();
    path.symlink_metadata().is_ok_and(|status| status.uid() == user && status.mode() & OTHERS_WRITE == 0)
}

pub fn unpack() -> Result<Unpacked> {
    let executable = env::current_exe().context("cannot find Inlay's own executable")?;
    let user = rustix::process::geteuid().as_raw();
    let homes = [env::var_os("XDG_CACHE_HOME").map(PathBuf::from), env::home_dir().map(|home| home.join(".cache"))];
    let home = homes.into_iter().flatten().find(|folder| folder.is_absolute()).map(|folder| folder.join("inlay"));

    let mut failures = Vec::new();
    for root in home.into_iter().chain([env::temp_dir().join(format!("inlay-cache-{user}"))]) {
        match private_folder(&root, user).and_then(|root| unpack_in(&root, &executable)) {
            Ok(unpacked) => return Ok(unpacked),
            Err(error) => failures.push(format!("{}: {error:#}", root.display())),
        }
    }
    bail!("cannot unpack the plugin ({}); set XDG_CACHE_HOME to a folder of your own", failures.join("; "))
}

/// Creates `root`, and checks that no other user can replace it or anything in it.
fn private_folder(root: &Path, user: u32) -> Result<PathBuf> {
    // A home folder that does not exist is not ours to create.
    ensure!(
        root.ancestors().nth(2).is_none_or(|above| above.as_os_str().is_empty() || above.is_dir()),
        "no such folder"
    );
    DirBuilder::new().recursive(true).mode(PRIVATE).create(root)?;
    ensure!(root.symlink_metadata()?.uid() == user, "it belongs to another user");
    let root = root.canonicalize()?;
    let runs_nothing = rustix::fs::statvfs(&root)?.f_flag.contains(StatVfsMountFlags::NOEXEC);
    ensure!(!runs_nothing, "its disk is mounted with noexec");
    // In a user namespace the system's folders belong to nobody instead of root.
    let system = fs::metadata("/")?.uid();
    for folder in root.ancestors() {
        let status = fs::metadata(folder)?;
        let (others_write, sticky) = (status.mode() & OTHERS_WRITE != 0, status.mode() & 0o1000 != 0);
        let is_safe = match folder == root {
            true => status.uid() == user && !others_write,
            false => [user, system, 0].contains(&status.uid()) && (!others_write || sticky),
        };
        ensure!(is_safe, "other users can change {}", folder.display());
    }
    Ok(root)
}

fn unpack_in(root: &Path, executable: &Path) -> Result<Unpacked> {
    let place = xxhash_rust::xxh3::xxh3_64(executable.as_os_str().as_bytes());
    let unpacked = Unpacked { folder: root.join(format!("{PLUGIN_HASH}-{place:016x}")) };
    if unpacked.is_whole() {
        // Marks the entry as in use. In a read-only cache nothing is evicted either.
        let _ = File::open(&unpacked.folder).and_then(|folder| folder.set_modified(SystemTime::now()));
        return Ok(unpacked);
    }

    let lock = File::open(root)?;
    lock.lock()?;
    if !unpacked.is_whole() {
        let draft =
            tempfile::Builder::new().prefix(DRAFT).permissions(Permissions::from_mode(PRIVATE)).tempdir_in(root)?;
        let mut plugin =
            File::options().write(true).create_new(true).mode(PRIVATE).open(draft.path().join(PLUGIN_NAME))?;
        plugin.write_all(PLUGIN)?;
        plugin.sync_all()?;
        for link in [LINKER, RUSTC_WRAPPER] {
            symlink(executable, draft.path().join(link))?;
        }
        if unpacked.folder.exists() {
            fs::remove_dir_all(&unpacked.folder)?;
        }
        fs::rename(draft.path(), &unpacked.folder)?;
        evict(root)?;
    }
    Ok(unpacked)
}

/// Removes all but the entries used last, and with them the drafts of interrupted runs.
fn evict(root: &Path) -> Result<()> {
    let mut entries: Vec<_> = fs::read_dir(root)?.flatten().filter(|entry| entry.path().is_dir()).collect();
    let is_ours = |name: &[u8]| name.starts_with(DRAFT.as_bytes()) || name.get(PLUGIN_HASH.len()) == Some(&b'-');
    entries.retain(|entry| is_ours(entry.file_name().as_bytes()));
    entries.sort_by_cached_key(|entry| Reverse(entry.metadata().and_then(|status| status.modified()).ok()));
    entries.iter().skip(MAX_ENTRIES).try_for_each(|entry| Ok(fs::remove_dir_all(entry.path())?))
}
