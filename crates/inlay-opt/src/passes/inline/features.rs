//! Compiles a function for the processor that all its callers ask for, so that it can be inlined into them.
//!
//! Libraries that choose their code at run time have plain helpers between their AVX2 functions. LLVM will not inline
//! one that calls on with a struct, for fear that it holds a vector.

use crate::analysis::call_graph;
use crate::analysis::copying::may_gain_features;
use crate::context::Context;
use inlay_llvm::{Function, Module};
use rustc_hash::FxHashSet;

const FEATURES: &str = "target-features";

pub fn run(module: &mut Module, cx: &mut Context) {
    let kinds: FxHashSet<_> = module.definitions().map(|function| function.property(FEATURES)).collect();
    if kinds.len() < 2 || !module.target_triple().starts_with("x86_64") {
        return;
    }
    let callers_first: Vec<_> = call_graph::callees_first(module).into_iter().rev().map(Function::id).collect();
    for id in callers_first {
        if let Some(features) = find(module.get(&id)).filter(|_| cx.may_edit(module.get(&id))) {
            module.edit(|edit| edit.set_property(edit.get(&id), FEATURES, &features));
        }
    }
}

fn find(function: Function) -> Option<String> {
    let callers = function.has_only_known_callers().then(|| function.callers())?;
    let (own, theirs) =
        (function.property(FEATURES).unwrap_or_default(), callers.first()?.function().property(FEATURES)?);
    let set =
        |features: &str| features.split(',').filter(|it| !it.is_empty()).map(str::to_owned).collect::<FxHashSet<_>>();
    let is_alike = |caller: Function| {
        caller.property(FEATURES).as_ref() == Some(&theirs)
            && caller.property("target-cpu") == function.property("target-cpu")
    };
    let only_adds =
        own != theirs && set(&own).is_subset(&set(&theirs)) && !theirs.contains(",-") && !theirs.starts_with('-');
    // With FMA, LLVM may round a product and a sum once.
    let has_floats = || function.insts().any(|inst| inst.ty().element().is_float() || inst.ty().element().is_half());
    (only_adds && callers.iter().all(|call| is_alike(call.function())) && may_gain_features(function) && !has_floats())
        .then_some(theirs)
}
