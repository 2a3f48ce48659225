//! `INLAY_WAS_INLINED()` and `INLAY_IS_ACTIVE()`, from `include/`.
//!
//! Each is an empty piece of assembly that passes on a zero, which is the answer under any other compiler. Assembly
//! would weigh on inlining, so it becomes an annotation, which is free. Its tag says which function it started in.

use inlay_llvm::{Call, Function, Module};
use inlay_report::source_symbol;
use std::hash::BuildHasher;

const WAS_INLINED: &str = "inlay.was_inlined";
const IS_ACTIVE: &str = "inlay.is_active";

/// Runs before anything is inlined, or for Rust as early as it can.
pub fn lighten(module: &mut Module) {
    let probes = find(module, |call| is_probe(call, WAS_INLINED));
    module.edit(|edit| {
        for probe in edit.get(&probes) {
            edit.replace(probe, edit.annotate(probe, probe.ty().zero(), tag(probe.function())).value());
        }
    });
}

/// Runs after each stage of the link that inlines. Source positions also show a function inlined into itself, but may
/// be gone by the last stage.
pub fn answer(module: &mut Module) {
    let has_moved = |call: Call, home| {
        home != tag(call.function()) || call.location().is_some_and(|location| location.inlined_at().is_some())
    };
    let inlined = find(module, |call| call.annotation_tag().is_some_and(|home| has_moved(call, home)));
    let active = find(module, |call| is_probe(call, IS_ACTIVE));
    module.edit(|edit| {
        edit.get(&inlined).into_iter().for_each(|probe| edit.set_operand(probe, 0, probe.ty().integer(1)));
        edit.get(&active).into_iter().for_each(|probe| edit.replace(probe, probe.ty().integer(1)));
    });
}

fn find(module: &Module, is_wanted: impl Fn(Call) -> bool) -> Vec<inlay_llvm::InstId> {
    module
        .definitions()
        .flat_map(Function::calls)
        .filter(|&call| is_wanted(call))
        .map(|call| call.inst().id())
        .collect()
}

fn is_probe(call: Call, name: &str) -> bool {
    call.assembly().is_some_and(|text| text.contains(name))
        && call.ty().integer_bits().is_some()
        && !call.is_terminator()
}

/// A function's clones and parts share its tag. It is odd, which leaves the even ones to the passes.
fn tag(function: Function) -> i32 {
    rustc_hash::FxBuildHasher.hash_one(source_symbol(&function.name())) as i32 | 1
}
