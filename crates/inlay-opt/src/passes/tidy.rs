//! LLVM's own passes, in the doses that Inlay needs between its rewrites. None of them unrolls or vectorizes.

use inlay_llvm::{FunctionId, Module};

const COMBINE: &str = "instcombine<no-verify-fixpoint>";

/// The first half of LLVM's link pipeline: what it would inline anyway, and the attributes that follow.
pub fn program(module: &mut Module) {
    module.run_passes(&format!(
        "globaldce,inferattrs,cgscc(function-attrs,argpromotion,function(sroa)),ipsccp,rpo-function-attrs,globalopt,\
         function(mem2reg),deadargelim,cgscc(inline,function-attrs,function(sroa,early-cse,simplifycfg,{COMBINE})),\
         globalopt,globaldce"
    ));
}

/// After clones and splits: drops what is unused, and lets callers know what their callees do.
pub fn signatures(module: &mut Module) {
    module.run_passes("globaldce,deadargelim,cgscc(function-attrs)");
}

/// Folds what an edit made constant or dead.
pub fn folds(module: &mut Module, function: &FunctionId) {
    module.run_function_passes(function, &format!("sroa,early-cse,simplifycfg,{COMBINE},simplifycfg"));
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
