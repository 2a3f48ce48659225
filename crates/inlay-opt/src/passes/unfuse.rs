//! Splits `llvm.fmuladd` where the processor has no fused multiply-add.
//!
//! The machine code rounds twice there, but LLVM folds a constant `fmuladd` with one rounding. A rewrite that exposes
//! constants would change the result, so this runs ahead of them all.

use inlay_llvm::{Call, Function, Module, Opcode};

pub fn run(module: &mut Module) {
    let is_x86 = module.target_triple().starts_with("x86_64");
    let rounds_twice = |call: &Call| {
        let is_long_double = !call.ty().is_vector() && module.size_of(call.ty()).is_some_and(|bytes| bytes > 8);
        is_long_double || (is_x86 && !has_feature(call.function(), "fma") && !has_feature(call.function(), "fma4"))
    };
    let calls = module.definitions().flat_map(Function::calls);
    let fused = calls.filter(|call| call.intrinsic() == Some("fmuladd")).filter(rounds_twice);
    let fused: Vec<_> = fused.map(|call| call.inst().id()).collect();
    module.edit(|edit| {
        for call in edit.get(&fused) {
            let builder = edit.before(call);
            let product = builder.binary(Opcode::FMul, call.operand(0), call.operand(1));
            let sum = builder.binary(Opcode::FAdd, product, call.operand(2));
            [product, sum].into_iter().filter_map(|it| it.as_inst()).for_each(|inst| edit.copy_flags(inst, call));
            edit.replace(call, sum);
        }
    });
}

pub fn has_feature(function: Function, feature: &str) -> bool {
    let features = function.property("target-features").unwrap_or_default();
    features.split(',').any(|it| it.strip_prefix('+') == Some(feature))
}
