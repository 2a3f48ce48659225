//! LLVM's own passes, in the doses that Inlay needs between its rewrites. Loops stay scalar.

use crate::analysis::effects::synchronizes;
use crate::analysis::library::{self, Purpose};
use indexmap::IndexSet;
use inlay_llvm::{Function, FunctionId, Module, Slot};

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// The first half of LLVM's link pipeline: what it would inline anyway, and the attributes that follow.
pub fn program(module: &mut Module) {
    // The estimates know these by name.
    let printers =
        module.definitions().filter(|&it| library::purpose(it) == Some(Purpose::Print) && !it.has("alwaysinline"));
    let printers: Vec<_> = printers.map(Function::id).collect();
    module.edit(|edit| edit.get(&printers).into_iter().for_each(|it| edit.add_attribute(it, "noinline")));
    // The baseline answers `__builtin_constant_p` within each source file, so no rewrite may change the answer.
    module.run_passes("globaldce,function(lower-constant-intrinsics)");
    module.run_passes(&format!(
        "globaldce,inferattrs,cgscc(function-attrs,argpromotion,function(sroa)),ipsccp,rpo-function-attrs,globalopt,\
         function(mem2reg),deadargelim,cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg,{COMBINE},jump-threading)),\
         globalopt,globaldce"
    ));
    keep_synchronization(module);
    keep_errno(module);
}

/// LLVM leaves out that the allocators set `errno`, and so do their callers' attributes.
fn keep_errno(module: &mut Module) {
    if module.function("__errno_location").is_some() {
        let functions = module.functions().filter(|it| it.has("memory") && !it.name().starts_with("llvm."));
        let functions: Vec<_> = functions.map(Function::id).collect();
        module.edit(|edit| edit.get(&functions).into_iter().for_each(|it| edit.count_errno_as_hidden_state(it)));
    }
}

/// After clones and splits: drops what is unused, and lets callers know what their callees do.
pub fn signatures(module: &mut Module) {
    module.run_passes("globaldce,deadargelim,cgscc(function-attrs)");
    keep_synchronization(module);
}

/// LLVM finds that a lock which works on its argument touches nothing else, and would move other accesses across it.
fn keep_synchronization(module: &mut Module) {
    let mut found: IndexSet<_> = module.definitions().filter(|it| it.insts().any(synchronizes)).collect();
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        found.extend(function.callers().into_iter().map(|call| call.function()));
        next += 1;
    }
    let found: Vec<_> = found.into_iter().filter(|it| it.has("memory")).map(Function::id).collect();
    module.edit(|edit| edit.get(&found).into_iter().for_each(|it| edit.remove_attribute(it, Slot::Function, "memory")));
}

/// Folds what an edit made constant or dead.
pub fn folds(module: &mut Module, function: &FunctionId) {
    module.run_function_passes(function, &format!("sroa,early-cse,simplifycfg,{COMBINE},simplifycfg"));
}

/// Also unrolls in full the loops whose trip counts are known.
pub fn unroll(module: &mut Module, function: &FunctionId) {
    let fold = format!("{COMBINE},simplifycfg,early-cse");
    module.run_function_passes(
        function,
        &format!("{fold},loop-unroll<O3;no-partial;no-runtime;no-peeling;upperbound>,{fold}"),
    );
}

/// For a function whose loops walk a constant, such as a format.
pub fn loops_over_constants(module: &mut Module, function: &FunctionId) {
    module.run_function_passes(function, &format!("sroa,{COMBINE},sccp,simplifycfg,loop(loop-rotate)"));
    unroll(module, function);
    folds(module, function);
}

/// Also gives loops their canonical shape, and hoists what is provably invariant.
pub fn loops(module: &mut Module, function: &FunctionId) {
    module.run_function_passes(
        function,
        &format!(
            "sroa,early-cse<memssa>,simplifycfg,{COMBINE},jump-threading,correlated-propagation,\
             loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>,\
             simple-loop-unswitch),simplifycfg,{COMBINE},loop(loop-idiom,indvars,loop-deletion),gvn,adce,simplifycfg,\
             {COMBINE},loop-simplify"
        ),
    );
}
