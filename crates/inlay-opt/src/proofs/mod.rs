//! The proofs behind `inlay fix`.
//!
//! An edit outlives this build, so what the optimizer knows is not enough for it. Optimized code has lost the branches
//! that today's constants rule out, the calls that were inlined to nothing, and the loops that the language lets a
//! compiler assume to end. So each compile notes [`Facts`] about its code as written, and the link puts them together.
//! `inlay fix` then checks the source of each function that a proof rests on for what the preprocessor hid.

mod effects;
mod facts;
mod hints;
mod program;
mod termination;

pub use facts::Facts;

use inlay_llvm::{Call, Function, Location, Module};
use inlay_report::proof::{Definition, Proofs};
use inlay_report::{Name, Span};
use std::collections::BTreeSet;
use std::path::Path;

/// Takes the facts of all compiles, and the program before Inlay has changed it.
pub fn prove(module: &Module, units: &[Facts]) -> Proofs {
    let program = program::Program::new(module, units);
    let mut proofs = Proofs { list: program.proofs(), checksums: Default::default() };
    for (proof, location) in hints::hints(module) {
        proofs.checksums.extend(location.origin().md5.map(|md5| (proof.subject.span.file.clone(), md5)));
        proofs.list.push(proof);
    }
    if !proofs.list.is_empty() {
        proofs.checksums.extend(units.iter().flat_map(|unit| unit.checksums.clone()));
    }
    proofs
}

/// Where the function is, if it is the user's to edit and no instance of a template.
fn definition(function: Function) -> Option<Definition> {
    let location = function.location()?;
    let (span, symbol) = (span(location), function.name());
    if span.is_in_library() || span.line == 0 || Name::new(&symbol).is_template() {
        return None;
    }
    Some(Definition { symbol, span, unit: unit(function)? })
}

fn calling_units(calls: &[Call]) -> BTreeSet<String> {
    calls.iter().filter_map(|call| unit(call.function())).collect()
}

fn unit(function: Function) -> Option<String> {
    let origin = function.location()?.origin();
    Some(Path::new(&origin.directory).join(origin.unit).display().to_string())
}

fn span(location: Location) -> Span {
    crate::site::span(&location.position())
}
