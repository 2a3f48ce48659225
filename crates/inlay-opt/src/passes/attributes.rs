//! Gives functions the attributes that `inlay.toml` names for them, as if their source had them, and takes away what
//! would break the link once a rewrite has made a call direct.

use crate::analysis::targets;
use crate::context::Context;
use crate::site;
use inlay_llvm::{Call, Function, Module, Slot, Value};
use inlay_report::Name;
use inlay_settings::{FunctionAttribute, Settings};
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module, cx: &Context) {
    let mut wanted = Vec::new();
    for function in module.definitions().filter(|function| !function.has("optnone")) {
        let attributes = cx.settings_for(&function.name()).flat_map(|settings| &settings.attributes);
        wanted.extend(attributes.map(|&attribute| (function.id(), attribute)));
    }
    module.edit(|edit| {
        for (function, attribute) in wanted {
            let function = edit.get(&function);
            let (added, opposite) = match attribute {
                FunctionAttribute::AlwaysInline => ("alwaysinline", "noinline"),
                FunctionAttribute::Noinline => ("noinline", "alwaysinline"),
                FunctionAttribute::Hot => ("hot", "cold"),
                FunctionAttribute::Cold => ("cold", "hot"),
                FunctionAttribute::Flatten => {
                    let fits = |callee| features(callee).is_subset(&features(function));
                    let calls = function.calls().filter(|call| call.intrinsic().is_none() && !call.has("noinline"));
                    let calls = calls.filter(|call| call.callee().is_some_and(fits));
                    calls.for_each(|call| edit.add_call_attribute(call, "alwaysinline"));
                    continue;
                }
            };
            edit.remove_attribute(function, Slot::Function, opposite);
            edit.add_attribute(function, added);
        }
    });
    spare_indirect_calls(module);
    allow_direct_calls(module);
    hide_foreign_methods(module);
}

/// The compiler shows a copy of a library class's table. The library need not export the methods in it, so no rewrite
/// may come to call them by name.
fn hide_foreign_methods(module: &mut Module) {
    let is_foreign = |(_, entry): (i64, Value)| entry.as_function().is_some_and(|method| !method.has_body());
    let names_one = |table: Value| targets::pointers_in(module, table).into_iter().any(is_foreign);
    let copies = module.globals().filter(|it| it.is_copy() && it.initializer().is_some_and(names_one));
    let copies: Vec<_> = copies.map(|copy| copy.value().id()).collect();
    module.edit(|edit| {
        edit.get(&copies).into_iter().filter_map(Value::as_global).for_each(|copy| edit.drop_definition(copy));
    });
}

/// Each compile has reported the source's calls of functions with the attribute `error` or `warning`. A call that a
/// rewrite makes direct is no fault of the source.
fn allow_direct_calls(module: &mut Module) {
    for key in ["dontcall-error", "dontcall-warn"] {
        let marked = module.functions().filter(|it| it.property(key).is_some() && it.is_address_taken());
        let marked: Vec<_> = marked.map(Function::id).collect();
        module.edit(|edit| edit.get(&marked).into_iter().for_each(|it| edit.remove_property(it, key)));
    }
}

/// The names under `functions` that fit neither a function nor code that was inlined from one.
pub fn absent_functions(module: &Module, settings: &Settings) -> Vec<String> {
    let mut absent = Vec::from_iter(settings.functions.keys().cloned());
    let defined = module.definitions().map(|function| function.name());
    let frames = module.definitions().flat_map(Function::insts).flat_map(|inst| site::frames(inst.location()));
    let mut seen = FxHashSet::default();
    let mut symbols = defined.chain(frames.map(|frame| frame.function)).filter(|symbol| seen.insert(symbol.clone()));
    while !absent.is_empty()
        && let Some(name) = symbols.next().map(|symbol| Name::new(&symbol))
    {
        absent.retain(|query| !name.matches(query));
    }
    absent
}

/// LLVM obeys `alwaysinline` even if the callee needs a newer processor than its caller, and then cannot compile the
/// result. The source does not ask for that at a call through a pointer, which a rewrite may yet make direct.
fn spare_indirect_calls(module: &mut Module) {
    let is_forced = |function: &Function| function.has("alwaysinline") && function.is_address_taken();
    let mut targets: Vec<_> = module.definitions().filter(is_forced).collect();
    if !targets.is_empty() {
        let common = module.definitions().map(features).reduce(|all, next| &all & &next).unwrap_or_default();
        targets.retain(|&target| features(target) != common);
    }
    let targets: Vec<_> = targets.into_iter().map(Function::id).collect();
    let is_flattened = |call: &Call| call.is_indirect() && call.has("alwaysinline");
    let calls = module.definitions().flat_map(Function::calls).filter(is_flattened);
    let calls: Vec<_> = calls.map(|call| call.inst().id()).collect();
    module.edit(|edit| {
        edit.get(&targets).into_iter().for_each(|it| edit.remove_attribute(it, Slot::Function, "alwaysinline"));
        let calls = edit.get(&calls).into_iter().filter_map(|inst| inst.as_call());
        calls.for_each(|call| edit.remove_call_attribute(call, Slot::Function, "alwaysinline"));
    });
}

fn features(function: Function) -> FxHashSet<String> {
    let list = function.property("target-features").unwrap_or_default();
    list.split(',').filter_map(|it| it.strip_prefix('+')).map(str::to_owned).collect()
}
