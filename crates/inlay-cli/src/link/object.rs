//! Tells whether the bitcode in an object still says what its native code says.
//!
//! After a compile, Inlay appends a seal: one line with a hash of the file. `ar` and compiler caches copy it along.
//! `objcopy`, `strip` and `ld -r`, which change only the native half, drop it.

use inlay_settings::request::{ASSEMBLY_SECTION, COMPILED_SECTION, THIN_SECTION};
use object::{Endianness, Object, ObjectKind, ObjectSection, elf, read::elf::FileHeader};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::mem::offset_of;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

const BITCODE_SECTION: &str = ".llvm.lto";

/// A compile flag that bitcode does not record, and that the link therefore has to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Carried {
    NoVectorize,
    NoSlpVectorize,
    SplitDwarf,
    EmulatedTls,
    ZerosInData,
    StackSizes,
}

impl Carried {
    pub fn update(set: &mut BTreeSet<Self>, flag: &str) {
        match flag {
            "-fno-vectorize" | "-fno-tree-vectorize" => set.insert(Self::NoVectorize),
            "-fvectorize" | "-ftree-vectorize" => set.remove(&Self::NoVectorize),
            "-fno-slp-vectorize" | "-fno-tree-slp-vectorize" => set.insert(Self::NoSlpVectorize),
            "-fslp-vectorize" | "-ftree-slp-vectorize" => set.remove(&Self::NoSlpVectorize),
            "-gsplit-dwarf" | "-gsplit-dwarf=split" => set.insert(Self::SplitDwarf),
            "-gno-split-dwarf" => set.remove(&Self::SplitDwarf),
            "-femulated-tls" => set.insert(Self::EmulatedTls),
            "-fno-emulated-tls" => set.remove(&Self::EmulatedTls),
            "-fno-zero-initialized-in-bss" => set.insert(Self::ZerosInData),
            "-fzero-initialized-in-bss" => set.remove(&Self::ZerosInData),
            "-fstack-size-section" => set.insert(Self::StackSizes),
            "-fno-stack-size-section" => set.remove(&Self::StackSizes),
            _ => false,
        };
    }
}

#[derive(Serialize, Deserialize)]
struct Seal {
    inlay: u64,
    carried: BTreeSet<Carried>,
}

/// Seals an object that clang has just written.
pub fn seal(path: &Path, carried: &BTreeSet<Carried>) -> io::Result<()> {
    // The output may be a device or standard output.
    if !path.is_file() {
        return Ok(());
    }
    let mut bytes = std::fs::read(path)?;
    let Some(header) = BitcodeHeader::find(&bytes) else { return Ok(()) };
    // lld finds the section by its name. GNU's tools drop an inactive section when they rewrite the object,
    // which they must: `ar` and `nm` would go on to list the symbols of the stale bitcode.
    bytes[header.kind].fill(0);
    let seal = serde_json::to_string(&Seal { inlay: xxh3_64(&bytes), carried: carried.clone() })?;
    write!(bytes, "\n{seal}")?;

    let mut sealed = tempfile::NamedTempFile::new_in(path.canonicalize()?.parent().unwrap_or(Path::new("/")))?;
    sealed.write_all(&bytes)?;
    sealed.as_file().set_permissions(path.metadata()?.permissions())?;
    sealed.persist(path.canonicalize()?)?;
    Ok(())
}

fn unbroken_seal(bytes: &[u8]) -> Option<Seal> {
    let end = bytes.iter().rposition(|&byte| byte == b'\n')?;
    serde_json::from_slice(&bytes[end + 1..]).ok().filter(|seal: &Seal| seal.inlay == xxh3_64(&bytes[..end]))
}

#[derive(Debug, PartialEq)]
pub enum Kind {
    /// Native code and bitcode that agree.
    Fat {
        carried: BTreeSet<Carried>,
        is_thin: bool,
    },
    /// Bitcode alone, as rustc and `clang -flto` write it.
    Bitcode,
    Changed,
    Assembly,
    /// From a compiler other than Inlay's clang.
    Foreign,
    /// Unoptimized or assembled code, or no object at all.
    Other,
}

/// A `fresh` object comes straight from the compiler, and needs no seal.
pub fn classify(bytes: &[u8], fresh: bool) -> Kind {
    if bytes.starts_with(b"BC\xc0\xde") {
        return Kind::Bitcode;
    }
    let Some(file) = object::File::parse(bytes).ok().filter(|file| file.kind() == ObjectKind::Relocatable) else {
        return Kind::Other;
    };
    let has = |name| file.section_by_name(name).is_some();
    if has(ASSEMBLY_SECTION) {
        return Kind::Assembly;
    }
    if has(COMPILED_SECTION) {
        let carried = if fresh { Some(BTreeSet::new()) } else { unbroken_seal(bytes).map(|seal| seal.carried) };
        return carried.map_or(Kind::Changed, |carried| Kind::Fat { carried, is_thin: has(THIN_SECTION) });
    }
    let producer = file.section_by_name(".comment").and_then(|section| section.data().ok());
    let ours = format!("clang version {}.", crate::toolchain::LLVM);
    match producer.is_some_and(|producer| !String::from_utf8_lossy(producer).contains(&ours)) {
        true => Kind::Foreign,
        false => Kind::Other,
    }
}

/// GNU ld moves these sections to where start-up code looks, and lld does not.
pub fn has_old_constructors(bytes: &[u8]) -> bool {
    let is_old = |name: &str| name.starts_with(".ctors") || name.starts_with(".dtors");
    object::File::parse(bytes).is_ok_and(|file| file.sections().any(|section| section.name().is_ok_and(is_old)))
}

/// Where the header of an object's bitcode section keeps its fields.
pub struct BitcodeHeader {
    kind: std::ops::Range<usize>,
    /// Zeroing these bytes makes lld link the native half.
    pub size: std::ops::Range<usize>,
}

impl BitcodeHeader {
    pub fn find(bytes: &[u8]) -> Option<Self> {
        let file = object::File::parse(bytes).ok()?;
        let index = file.section_by_name(BITCODE_SECTION)?.index().0;
        type Wide = elf::SectionHeader64<Endianness>;
        type Narrow = elf::SectionHeader32<Endianness>;
        let (start, size_at, width) = match &file {
            object::File::Elf64(file) => (
                file.elf_header().e_shoff(file.endian()) as usize + index * size_of::<Wide>(),
                offset_of!(Wide, sh_size),
                8,
            ),
            object::File::Elf32(file) => (
                file.elf_header().e_shoff(file.endian()) as usize + index * size_of::<Narrow>(),
                offset_of!(Narrow, sh_size),
                4,
            ),
            _ => return None,
        };
        let kind = start + offset_of!(Wide, sh_type);
        Some(Self { kind: kind..kind + 4, size: start + size_at..start + size_at + width })
    }
}
