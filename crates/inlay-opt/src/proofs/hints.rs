//! `cold` and `#[inline]`. They promise nothing, so they need evidence that they pay, and no proof.

use super::{calling_units, definition, span};
use crate::analysis::hotness::Hotness;
use crate::cost;
use indexmap::IndexMap;
use inlay_llvm::{Call, Function, Location, Module, Opcode};
use inlay_report::Span;
use inlay_report::proof::{Claim, Definition, Proof};
use std::iter::successors;

/// With a profile, a function that ran so often is busy.
const OFTEN: u64 = 1000;

/// The size of a function that every caller should inline.
const SMALL: u32 = 60;

/// Each with a location in the file that it is about.
pub fn hints(module: &Module) -> Vec<(Proof, Location<'_>)> {
    let cold = module.definitions().filter(|&function| is_cold(module, function)).filter_map(|function| {
        let (subject, calling_units) = (definition(function)?, calling_units(&function.callers()));
        Some((Proof { claim: Claim::Cold, subject, rests_on: Vec::new(), calling_units }, function.location()?))
    });
    let inline = small_and_frequent(module).into_iter().filter_map(|location| {
        let (symbol, line) = (location.position().function, location.origin().function_line);
        let span = Span { line, column: 0, ..span(location) };
        // `#[inline]` would give each crate a copy with an address of its own.
        let is_barred = |it: Function| it.is_address_taken() || it.has("noinline") || it.has("cold");
        let is_wanted = !span.is_in_library() && !module.function(&symbol).is_some_and(is_barred);
        let subject = Definition { symbol, span, unit: String::new() };
        is_wanted.then(|| {
            (Proof { claim: Claim::Inline, subject, rests_on: Vec::new(), calling_units: [].into() }, location)
        })
    });
    cold.chain(inline).collect()
}

/// It never ran while a caller was busy. Without a profile: it is a way out of the program that a loop or several
/// places may take, so it is not the main way.
fn is_cold(module: &Module, function: Function) -> bool {
    if ["alwaysinline", "naked", "hot"].iter().any(|attribute| function.has(attribute)) || function.is_interposable() {
        return false;
    }
    if let Some(count) = function.entry_count() {
        return count == 0 && function.callers().iter().any(|call| call.function().entry_count() >= Some(OFTEN));
    }
    !may_return(function)
        && module.analyze(function).loops().is_empty()
        && (function.callers().len() > 1 || function.callers().iter().any(|&call| leaves_loop(module, call)))
}

/// Whether only a loop leads to the call, in a function that may also return.
fn leaves_loop(module: &Module, call: Call) -> bool {
    let (analysis, sources) = (module.analyze(call.function()), call.block().predecessors());
    may_return(call.function()) && !sources.is_empty() && sources.iter().all(|&from| analysis.loop_of(from).is_some())
}

fn may_return(function: Function) -> bool {
    function.blocks().any(|block| block.terminator().opcode() == Opcode::Return)
}

/// A location in each small Rust function that another crate calls often, one for each function. Only a build with
/// link-time optimization can inline such a call, and rustc's own has mostly done so by now.
fn small_and_frequent(module: &Module) -> Vec<Location<'_>> {
    let is_rust = |function: &Function| function.location().is_some_and(|it| it.position().file.ends_with(".rs"));
    let functions: Vec<_> = module.definitions().filter(is_rust).collect();
    if functions.is_empty() {
        return Vec::new();
    }
    let hotness = Hotness::of(module);
    // By the call's location: one in the callee, the callee's size, and whether the call is frequent.
    let mut calls = IndexMap::<Location, (Location, u32, bool)>::new();
    for function in functions.into_iter().filter(|&function| hotness.is_warm(hotness.peak(function))) {
        for block in function.blocks() {
            let is_frequent = hotness.is_warm(hotness.count(module.analyze(function), block));
            for inst in block.insts() {
                let callee = inst.as_call().and_then(Call::callee).filter(|callee| is_frequent && callee.has_body());
                let called = callee.and_then(|it| Some((inst.location()?, it.location()?, cost::function_size(it))));
                let frames = successors(inst.location(), |frame| frame.inlined_at());
                let inlined = frames.filter_map(|frame| Some((frame.inlined_at()?, frame, cost::size(inst))));
                for (call, inside, size) in inlined.chain(called) {
                    let known = calls.entry(call).or_insert((inside, 0, false));
                    *known = (known.0, known.1 + size, known.2 || is_frequent);
                }
            }
        }
    }
    let wanted = calls.into_iter().filter(|&(call, (inside, size, is_frequent))| {
        is_frequent
            && size <= SMALL
            && inside.position().file.ends_with(".rs")
            && call.origin().unit != inside.origin().unit
    });
    let by_function: IndexMap<_, _> = wanted.map(|(_, (inside, ..))| (inside.position().function, inside)).collect();
    by_function.into_values().collect()
}
