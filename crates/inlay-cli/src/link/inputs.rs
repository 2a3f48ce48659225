//! Finds the objects of a link, and sorts out those whose bitcode may be used.

use super::object::{self, BitcodeHeader, Carried, Kind};
use crate::{process, skip::Skip, toolchain::Toolchain};
use ::object::read::archive::ArchiveFile;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

/// Options of lld whose value may name an existing file that is no input.
const NAME_OTHER_FILES: [&str; 8] =
    ["-o", "-soname", "-h", "-dynamic-linker", "-plugin", "-Map", "--version-script", "--dependency-file"];

#[derive(Default)]
pub struct Inputs {
    pub has_fat_bitcode: bool,
    pub has_thin_bitcode: bool,
    pub has_bare_bitcode: bool,
    pub has_objects: bool,
    pub carried: BTreeSet<Carried>,
    pub left_out: Vec<Skip>,
    /// A native object whose constructors would not run after a link by lld.
    pub with_old_constructors: Option<String>,
    /// Objects and archives with bitcode that lld must not see.
    stale: BTreeSet<PathBuf>,
    fresh_folder: Option<PathBuf>,
    search: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
}

impl Inputs {
    /// Looks at everything that the linker may read, which can be more than it will.
    /// The objects in `fresh_folder` were compiled by the command that runs this link.
    pub fn scan(args: &[OsString], fresh_folder: Option<&Path>) -> Self {
        let mut this = Self { fresh_folder: fresh_folder.map(Path::to_owned), ..Self::default() };
        this.search = values(args, "-L", "--library-path").map(PathBuf::from).collect();
        for library in values(args, "-l", "--library") {
            this.add_library(library);
        }
        for script in values(args, "-T", "--script") {
            this.add_file(Path::new(script));
        }
        for (index, arg) in args.iter().enumerate() {
            if index == 0 || !NAME_OTHER_FILES.iter().any(|option| args[index - 1] == *option) {
                this.add_file(Path::new(arg));
            }
        }
        this
    }

    fn add_library(&mut self, library: &OsStr) {
        let names = match library.as_bytes().strip_prefix(b":") {
            Some(name) => vec![OsStr::from_bytes(name).to_owned()],
            // What is called a shared library may be a script that names archives.
            None => [".a", ".so"].map(|end| OsString::from_iter(["lib".as_ref(), library, end.as_ref()])).into(),
        };
        for name in names {
            self.add_first(self.search.iter().map(|folder| folder.join(&name)).collect());
        }
    }

    fn add_first(&mut self, candidates: Vec<PathBuf>) {
        if let Some(path) = candidates.iter().find(|path| path.is_file()) {
            self.add_file(path);
        }
    }

    /// What cannot be read is for the linker to report.
    fn add_file(&mut self, path: &Path) {
        if !path.is_file() || !self.seen.insert(path.to_owned()) || is_shared_library(path) {
            return;
        }
        let Ok(bytes) = fs::read(path) else { return };
        let name = path.display().to_string();
        if let Ok(archive) = ArchiveFile::parse(&*bytes) {
            for member in archive.members().map_while(Result::ok) {
                let member_name = Path::new(OsStr::from_bytes(member.name()));
                let name = format!("{name}({})", member_name.display());
                match member.is_thin() {
                    true => self.add_member(
                        path,
                        name,
                        &fs::read(path.with_file_name("").join(member_name)).unwrap_or_default(),
                    ),
                    false => self.add_member(path, name, member.data(&*bytes).unwrap_or_default()),
                }
            }
        } else if bytes.contains(&0) {
            if !is_startup_file(path) {
                let fresh = self.fresh_folder.as_ref().is_some_and(|folder| path.starts_with(folder));
                let name = if fresh { source_of(path) } else { name };
                self.has_objects = true;
                self.add_object(path, name, &bytes, object::classify(&bytes, fresh));
            }
        } else {
            self.add_script(path, &bytes);
        }
    }

    /// Takes every word of a linker script that names a file for an input.
    fn add_script(&mut self, script: &Path, text: &[u8]) {
        let words = text.split(|byte| byte.is_ascii_whitespace() || b"(),\"".contains(byte));
        for word in words.chain(text.split(|&byte| byte == b'"').skip(1).step_by(2)).filter(|word| word.len() > 2) {
            if let Some(library) = word.strip_prefix(b"-l") {
                self.add_library(OsStr::from_bytes(library));
            } else if word.contains(&b'.') {
                let folders = [script.with_file_name(""), PathBuf::new()].into_iter().chain(self.search.clone());
                self.add_first(folders.map(|folder| folder.join(OsStr::from_bytes(word))).collect());
            }
        }
    }

    /// Most archives from other compilers are the system's, and not worth a mention.
    fn add_member(&mut self, archive: &Path, name: String, bytes: &[u8]) {
        let kind = Some(object::classify(bytes, false)).filter(|kind| *kind != Kind::Foreign);
        self.add_object(archive, name, bytes, kind.unwrap_or(Kind::Other));
    }

    fn add_object(&mut self, file: &Path, name: String, bytes: &[u8], kind: Kind) {
        if !matches!(kind, Kind::Fat { .. }) && object::has_old_constructors(bytes) {
            self.with_old_constructors = Some(name.clone());
        }
        match kind {
            Kind::Fat { carried, is_thin } => {
                self.has_thin_bitcode |= is_thin;
                self.has_fat_bitcode = true;
                return self.carried.extend(carried);
            }
            Kind::Bitcode => self.has_bare_bitcode = true,
            Kind::Changed => self.left_out.push(Skip::Changed(name)),
            Kind::Assembly => self.left_out.push(Skip::Assembly(name)),
            Kind::Foreign => self.left_out.push(Skip::Foreign(name)),
            Kind::Other => {}
        }
        if BitcodeHeader::find(bytes).is_some() {
            self.stale.insert(file.to_owned());
        }
    }

    /// Copies the files with stale bitcode to `scratch` without it, and returns the options that make lld read those.
    pub fn hide_stale_bitcode(&self, toolchain: &Toolchain, scratch: &Path) -> Result<Vec<OsString>> {
        let replace = |(index, path): (usize, &PathBuf)| {
            // `--exclude-libs` and linker scripts go by the file's name.
            let folder = scratch.join(index.to_string());
            let copy = folder.join(path.file_name().unwrap_or_default().to_string_lossy().replace('=', "_"));
            fs::create_dir(folder)?;
            let mut bytes = fs::read(path)?;
            if bytes.starts_with(b"!<thin>") {
                process::read(Command::new(toolchain.tool("llvm-ar")?).arg("qcLS").arg(&copy).arg(path))?;
                bytes = fs::read(&copy)?;
            }
            erase_stale_bitcode(&mut bytes);
            fs::write(&copy, bytes).with_context(|| format!("cannot copy {}", path.display()))?;
            Ok(format!("--remap-inputs={}={}", pattern_for(path), copy.display()).into())
        };
        self.stale.iter().enumerate().map(replace).collect()
    }
}

fn erase_stale_bitcode(file: &mut [u8]) {
    let objects: Vec<_> = match ArchiveFile::parse(&*file) {
        Ok(archive) => archive.members().map_while(Result::ok).map(|member| member.file_range()).collect(),
        Err(_) => vec![(0, file.len() as u64)],
    };
    for (start, length) in objects {
        if let Some(bytes) = file.get_mut(start as usize..(start + length) as usize)
            && !matches!(object::classify(bytes, false), Kind::Fat { .. })
            && let Some(header) = BitcodeHeader::find(bytes)
        {
            bytes[header.size].fill(0);
        }
    }
}

/// A glob for the path. lld splits the option at `=`, so that has to be matched by a wildcard.
fn pattern_for(path: &Path) -> String {
    let escape = |letter| match letter {
        '=' => "?".to_owned(),
        char::REPLACEMENT_CHARACTER => "*".to_owned(),
        '*' | '?' | '[' | '{' | '\\' => format!("[{letter}]"),
        _ => letter.to_string(),
    };
    path.to_string_lossy().chars().map(escape).collect()
}

/// The values of an option, whether attached or separate.
pub fn values<'a>(args: &'a [OsString], short: &'a str, long: &'a str) -> impl Iterator<Item = &'a OsStr> {
    args.iter().enumerate().filter_map(move |(index, arg)| {
        if arg == short || arg == long {
            return args.get(index + 1).map(OsString::as_os_str);
        }
        let after = |prefix: &str| arg.as_bytes().strip_prefix(prefix.as_bytes());
        after(long).and_then(|rest| rest.strip_prefix(b"=")).or(after(short)).map(OsStr::from_bytes)
    })
}

/// Reads only the header: these files are large.
fn is_shared_library(path: &Path) -> bool {
    let mut header = [0; 18];
    let is_read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
    is_read && header.starts_with(b"\x7fELF") && u16::from_le_bytes([header[16], header[17]]) == ::object::elf::ET_DYN.0
}

/// The objects that the compiler driver adds to every link.
fn is_startup_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.is_absolute() && ["crt", "Scrt", "rcrt", "gcrt", "clang_rt.crt"].iter().any(|start| name.starts_with(start))
}

/// Clang names a temporary object after its source, with a random ending.
fn source_of(temporary: &Path) -> String {
    let name = temporary.file_name().unwrap_or_default().to_string_lossy();
    format!("{}.o", name.rsplit_once('-').map_or(&*name, |(stem, _)| stem))
}
