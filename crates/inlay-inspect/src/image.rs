//! The binary as the loader would see it: bytes at addresses, and pointers after relocation.

use object::elf::Rela64;
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, SectionKind};
use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Pointer<'a> {
    Address(u64),
    /// A symbol that a shared library defines.
    Import(&'a str),
}

struct Section<'a> {
    name: &'a str,
    kind: SectionKind,
    addresses: Range<u64>,
    bytes: &'a [u8],
}

impl Section<'_> {
    fn is_got(&self) -> bool {
        self.name.starts_with(".got")
    }
}

pub struct Image<'a> {
    sections: Vec<Section<'a>>,
    relocated: HashMap<u64, Pointer<'a>>,
    /// Whether the code runs at the addresses it was linked for, so that a plain number can be a pointer.
    pub fixed_address: bool,
}

impl<'a> Image<'a> {
    pub fn new(elf: &object::File<'a>) -> object::Result<Self> {
        let mut sections = Vec::new();
        for section in elf.sections().filter(|section| section.address() != 0) {
            let (start, bytes) = (section.address(), section.data()?);
            let addresses = start..start.saturating_add(bytes.len() as u64);
            sections.push(Section { name: section.name()?, kind: section.kind(), addresses, bytes });
        }
        let relocated = relocations(elf, &sections)?;
        Ok(Self { sections, relocated, fixed_address: elf.kind() == object::ObjectKind::Executable })
    }

    fn section(&self, address: u64) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.addresses.contains(&address))
    }

    /// The bytes from `address` to the end of its section.
    pub fn bytes(&self, address: u64) -> &'a [u8] {
        self.section(address).map_or(&[], |section| &section.bytes[(address - section.addresses.start) as usize..])
    }

    pub fn pointer(&self, slot: u64) -> Option<Pointer<'a>> {
        let stored = || Some(Pointer::Address(u64::from_le_bytes(*self.bytes(slot).first_chunk()?)));
        self.relocated.get(&slot).copied().or_else(stored)
    }

    /// Whether this is a slot of the global offset table. Unlike a variable, it always points to the same function.
    pub fn is_got(&self, address: u64) -> bool {
        self.section(address).is_some_and(Section::is_got)
    }

    pub fn is_plt(&self, address: u64) -> bool {
        self.section(address).is_some_and(|section| section.name.starts_with(".plt") || section.name == ".iplt")
    }

    pub fn code(&self) -> impl Iterator<Item = Range<u64>> {
        let is_code = |section: &&Section| section.kind == SectionKind::Text && !self.is_plt(section.addresses.start);
        self.sections.iter().filter(is_code).map(|section| section.addresses.clone())
    }

    /// Each aligned word of the program's own data, as a pointer: vtables, callback tables and much else.
    pub fn data_pointers(&self) -> impl Iterator<Item = Pointer<'a>> {
        let is_data = |section: &&Section| match section.kind {
            SectionKind::Data => !section.is_got(),
            SectionKind::ReadOnlyData => self.fixed_address && !section.name.starts_with(".eh_frame"),
            _ => false,
        };
        let slots =
            |section: &Section| (section.addresses.start.saturating_add(7) & !7..section.addresses.end).step_by(8);
        self.sections.iter().filter(is_data).flat_map(slots).filter_map(|slot| self.pointer(slot))
    }
}

/// Reads the loaded relocation sections themselves: a static executable has some, but no dynamic symbol table.
fn relocations<'a>(elf: &object::File<'a>, sections: &[Section<'a>]) -> object::Result<HashMap<u64, Pointer<'a>>> {
    let symbols: HashMap<_, _> = elf.dynamic_symbols().map(|symbol| (symbol.index().0, symbol)).collect();
    let tables = sections.iter().filter(|section| section.name.starts_with(".rela."));
    let mut relocated = HashMap::new();
    for entry in tables.flat_map(|table| object::slice_from_all_bytes::<Rela64<_>>(table.bytes)).flatten() {
        let addend = entry.r_addend.get(LittleEndian);
        let pointer = match symbols.get(&(entry.r_sym(LittleEndian, false) as usize)) {
            Some(symbol) if symbol.is_undefined() => Pointer::Import(symbol.name()?),
            symbol => Pointer::Address(symbol.map_or(0, |own| own.address()).wrapping_add_signed(addend)),
        };
        relocated.insert(entry.r_offset.get(LittleEndian), pointer);
    }
    Ok(relocated)
}
