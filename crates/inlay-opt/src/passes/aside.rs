//! Keeps the passes, LLVM's too, off the parts of Rust's library that run only after a panic.
//!
//! Every Rust program has the same large printer of backtraces. It comes optimized, and would be half of a small link.

use crate::analysis::call_graph;
use crate::site;
use inlay_llvm::{Function, FunctionId, Inst, Module, Slot};

const MARK: &str = "inlay-aside";

pub fn put(module: &mut Module) {
    let is_in_std =
        |function: &Function| function.location().is_some_and(|it| site::span(&it.position()).is_in_rust_std());
    let mut chosen: Vec<_> = module.definitions().filter(|it| it.is_local() && is_in_std(it)).collect();
    if chosen.is_empty() {
        return;
    }
    let panics = |inst: &Inst| inst.as_call().is_some_and(|call| call.has("cold") && call.has("noreturn"));
    let used = call_graph::used(module, |function| function.insts().filter(|inst| !panics(inst)).collect());
    let has_own_rule =
        |function: &Function| ["alwaysinline", "optnone", "optsize", "minsize"].iter().any(|it| function.has(it));
    chosen.retain(|function| !used.contains(&function.value()) && !has_own_rule(function));
    let chosen: Vec<FunctionId> = chosen.into_iter().map(Function::id).collect();
    module.edit(|edit| {
        for function in edit.get(&chosen) {
            ["optnone", "noinline"].into_iter().for_each(|attribute| edit.add_attribute(function, attribute));
            edit.set_property(function, MARK, "");
        }
    });
}

/// The code generator would make large code of a function that is not to be optimized.
pub fn take_back(module: &mut Module) {
    let marked: Vec<_> = module.definitions().filter(|it| it.property(MARK).is_some()).map(Function::id).collect();
    module.edit(|edit| {
        for function in edit.get(&marked) {
            edit.remove_attribute(function, Slot::Function, "optnone");
            edit.add_attribute(function, "optsize");
        }
    });
}
