//! Cuts the code into functions at its symbols.

use crate::image::Image;
use crate::machine::Body;
use object::{Object, ObjectSymbol, SymbolKind};
use std::collections::{BTreeMap, HashMap};

/// GCC moves a function's unlikely blocks to a symbol with this suffix, and jumps there and back.
const COLD_BLOCKS: &str = ".cold";

pub struct Definition {
    /// More than one if the code has aliases, or if identical functions were merged. Never empty.
    pub symbols: Vec<String>,
    pub body: Body,
}

/// All the code outside the PLT, in the order of its addresses.
pub fn definitions(elf: &object::File, image: &Image) -> Vec<Definition> {
    let mut starts = BTreeMap::<u64, (u64, Vec<String>)>::new();
    let mut symbols: Vec<_> = elf.symbols().filter(|symbol| !symbol.is_undefined()).collect();
    symbols.retain(|symbol| matches!(symbol.kind(), SymbolKind::Text | SymbolKind::Unknown | SymbolKind::Label));
    symbols.sort_by_key(|symbol| (symbol.kind() != SymbolKind::Text, symbol.is_local()));
    for symbol in symbols {
        let (size, names) = starts.entry(symbol.address()).or_default();
        *size = symbol.size().max(*size);
        names.push(String::from_utf8_lossy(symbol.name_bytes().unwrap_or_default()).into());
    }

    let mut found = Vec::new();
    for section in image.code() {
        // A label without a size, inside a function that has one, starts nothing.
        let mut covered = 0;
        let mut entries = Vec::new();
        for (&start, (size, names)) in starts.range(section.clone()) {
            if *size > 0 || start >= covered {
                covered = start.saturating_add(*size);
                entries.push((start, names.clone()));
            }
        }
        if entries.first().is_none_or(|(start, _)| *start > section.start) {
            entries.insert(0, (section.start, vec![format!("{:#x}", section.start)]));
        }
        let ends: Vec<_> = entries.iter().skip(1).map(|(start, _)| *start).chain([section.end]).collect();
        let decode = |((start, symbols), end)| Definition { symbols, body: Body::decode(image, start..end) };
        found.extend(entries.into_iter().zip(ends).map(decode));
    }
    found.sort_by_key(|definition| definition.body.entry());
    rejoin_cold_blocks(found)
}

fn rejoin_cold_blocks(definitions: Vec<Definition>) -> Vec<Definition> {
    let (cold, mut whole): (Vec<_>, Vec<_>) =
        definitions.into_iter().partition(|it| it.symbols[0].ends_with(COLD_BLOCKS));
    let mut by_symbol = HashMap::<String, Vec<usize>>::new();
    for (index, definition) in whole.iter().enumerate() {
        for symbol in &definition.symbols {
            by_symbol.entry(format!("{symbol}{COLD_BLOCKS}")).or_default().push(index);
        }
    }
    for blocks in cold {
        // Static functions of different files may share a name.
        let namesakes = by_symbol.get(&blocks.symbols[0]).map_or(&[][..], Vec::as_slice);
        match namesakes.iter().find(|&&index| whole[index].body.jumps_into(&blocks.body)).or(namesakes.first()) {
            Some(&owner) => whole[owner].body.append(blocks.body),
            None => whole.push(blocks),
        }
    }
    whole
}
