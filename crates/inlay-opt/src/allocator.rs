//! Puts the fast paths of the chosen allocator in place of the hot calls to `malloc`, `free`, `new` and `delete`.
//!
//! This comes after LLVM's own passes. Until then the calls keep the meaning that LLVM knows, which lets it remove
//! some, and which says that they touch no memory that the program can see. That is untrue of an inlined allocator,
//! so every such claim is dropped first.

use crate::analysis::hotness::Hotness;
use indexmap::IndexSet;
use inlay_llvm::{Call, Function, FunctionId, InstId, Module, Slot};
use inlay_settings::Settings;

/// The library's functions, and those of the command's `fast_paths.c` that do the same.
const FAST_PATHS: [(&str, &str); 8] = [
    ("malloc", "__inlay_malloc"),
    ("free", "__inlay_free"),
    ("_Znwm", "__inlay_new"),
    ("_Znam", "__inlay_new"),
    ("_ZdlPv", "__inlay_free"),
    ("_ZdaPv", "__inlay_free"),
    ("_ZdlPvm", "__inlay_free_sized"),
    ("_ZdaPvm", "__inlay_free_sized"),
];

/// Each adds some twenty instructions.
const MOST_SITES: usize = 100;

pub fn fold(module: &mut Module, settings: &Settings) {
    let hotness = Hotness::of(module);
    let mut calls = Vec::new();
    for (call, fast_path) in replaceable_calls(module) {
        let count = hotness.count(module.analyze(call.function()), call.block());
        calls.push((call.inst().id(), fast_path.id(), count));
    }
    calls.sort_by(|a, b| b.2.total_cmp(&a.2));
    module.edit(|edit| {
        for (call, fast_path, _) in &calls {
            edit.set_target(edit.get(call).as_call().expect("a call"), edit.get(fast_path).value());
        }
    });
    forget_effects(module);

    // After LLVM's passes an estimate still ranks the sites, but says little about their shares.
    let is_busy = |count: f64| if hotness.is_measured() { hotness.is_warm(count) } else { count > 1.0 };
    let mut changed = IndexSet::new();
    for (call, ..) in calls.iter().filter(|(.., count)| settings.stress || is_busy(*count)).take(MOST_SITES) {
        changed.insert(module.get(call).function().id());
        module.inline(call);
    }
    for function in &changed {
        module.run_function_passes(
            function,
            "sccp,instsimplify,simplifycfg<no-simplify-cond-branch;no-speculate-blocks>",
        );
    }
    if settings.verify {
        module.verify(None, "allocator");
    }
}

fn replaceable_calls(module: &Module) -> Vec<(Call<'_>, Function<'_>)> {
    // A program with its own `new` or `delete` has to keep all of them, for they work only as a set.
    let is_operator = |name: &str| ["_Znw", "_Zna", "_Zdl", "_Zda"].iter().any(|start| name.starts_with(start));
    let has_own_operators =
        module.functions().any(|it| is_operator(&it.name()) && (it.has_body() || it.is_dso_local()));
    let fast_paths: Vec<_> = FAST_PATHS.iter().filter_map(|(_, fast_path)| module.function(fast_path)).collect();
    let wanted = FAST_PATHS.iter().filter(|(name, _)| !(has_own_operators && is_operator(name)));
    let pairs = wanted.filter_map(|(name, fast_path)| Some((module.function(name)?, module.function(fast_path)?)));
    let calls = pairs
        .filter(|(slow, _)| !slow.has_body())
        .flat_map(|(slow, fast_path)| slow.callers().into_iter().map(move |call| (call, fast_path)));
    let fits = |(call, fast_path): &(Call, Function)| {
        call.signature() == fast_path.signature() && !call.is_must_tail() && !fast_paths.contains(&call.function())
    };
    calls.filter(fits).collect()
}

fn forget_effects(module: &mut Module) {
    let functions: Vec<FunctionId> = module.definitions().map(Function::id).collect();
    let calls = module.definitions().flat_map(Function::calls).filter(|call| call.intrinsic().is_none());
    let calls: Vec<InstId> = calls.filter(|call| !call.target().is_assembly()).map(|call| call.inst().id()).collect();
    let libraries = module.functions().filter(|it| !it.has_body() && !it.name().starts_with("llvm."));
    let functions: Vec<_> = functions.into_iter().chain(libraries.map(Function::id)).collect();
    module.edit(|edit| {
        edit.get(&functions).into_iter().for_each(|it| edit.remove_attribute(it, Slot::Function, "memory"));
        let calls = edit.get(&calls).into_iter().filter_map(|call| call.as_call());
        calls.for_each(|call| edit.remove_call_attribute(call, Slot::Function, "memory"));
    });
}
