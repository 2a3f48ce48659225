//! Carries what `inlay fix` needs from each compile to the link.

use inlay_llvm::Module;
use inlay_opt::proofs::{self, Facts};
use inlay_report::proof::{Proofs, checksum};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const NOTE: &str = "inlay.facts";

pub fn note_facts(module: &mut Module) {
    let mut facts = Facts::of(module);
    facts.checksums = checksums(facts.files());
    module.add_note(NOTE, &serde_json::to_string(&facts).expect("facts are plain data"));
}

/// An object from another version of Inlay may have a note that does not parse. Nothing is proved then.
pub fn prove(module: &mut Module) -> Proofs {
    let units: Result<Vec<Facts>, _> = module.take_notes(NOTE).iter().map(|note| serde_json::from_str(note)).collect();
    units.map(|units| proofs::prove(module, &units)).unwrap_or_default()
}

/// Of these files, and of the headers that they include from their own folders. For a header from the search path, or
/// a path that was remapped, `inlay fix` goes by the file's age.
fn checksums(mut pending: BTreeSet<String>) -> BTreeMap<String, String> {
    let (mut found, mut seen) = (BTreeMap::new(), BTreeSet::new());
    while let Some(file) = pending.pop_first() {
        let path = Path::new(&file);
        let is_new = path.is_file() && path.canonicalize().is_ok_and(|real| seen.insert(real));
        let Some(contents) = is_new.then(|| std::fs::read(path).ok()).flatten() else { continue };
        for line in String::from_utf8_lossy(&contents).lines() {
            let header = line.strip_prefix("#include \"").and_then(|rest| rest.split('"').next());
            pending.extend(header.map(|header| path.with_file_name(header).display().to_string()));
        }
        found.insert(file, checksum(&contents));
    }
    found
}
