//! Pins down the floating-point operations that LLVM would round differently once their operands are constants.
//!
//! `llvm.fmuladd` becomes what the machine code does: two operations, or a fused one. `pow` stays a call of the library,
//! which need not round `pow(x, 2.0)` as `x * x`. Many rewrites expose constants, so this runs ahead of them all.

use inlay_llvm::{Call, Function, Module, Opcode};

/// Marks a call that is to the library's function, though LLVM must not know it.
pub const PINNED: &str = "inlay-pinned";

const LONGEST_SUM: usize = 32;

pub fn run(module: &mut Module) {
    let triple = module.target_triple();
    let is_x86 = triple.starts_with("x86_64") || triple.get(2..4) == Some("86");
    let rounds_twice = |call: &Call| {
        let is_long_double = !call.ty().is_vector() && module.size_of(call.ty()).is_some_and(|bytes| bytes > 8);
        is_long_double || (is_x86 && !has_feature(call.function(), "fma") && !has_feature(call.function(), "fma4"))
    };
    let calls = || module.definitions().flat_map(Function::calls);
    let (split, fused): (Vec<_>, Vec<_>) =
        calls().filter(|call| call.intrinsic() == Some("fmuladd")).partition(rounds_twice);
    let is_open_power = |call: &Call| {
        let is_power =
            |callee: Function| !callee.has_body() && ["pow", "powf", "powl"].contains(&callee.name().as_str());
        call.callee().is_some_and(is_power) && module.is_library_call(*call) && !call.operand(1).is_constant()
    };
    let ids = |calls: Vec<Call>| calls.into_iter().map(|call| call.inst().id()).collect::<Vec<_>>();
    let always_fuses = is_x86 || triple.starts_with("aarch64");
    let fused =
        fused.into_iter().filter(|&call| always_fuses && !call.may_reassociate() && !accumulates(call)).collect();
    let (split, fused, powers) = (ids(split), ids(fused), ids(calls().filter(is_open_power).collect()));
    module.edit(|edit| {
        for call in edit.get(&split) {
            let builder = edit.before(call);
            let product = builder.binary(Opcode::FMul, call.operand(0), call.operand(1));
            let sum = builder.binary(Opcode::FAdd, product, call.operand(2));
            [product, sum].into_iter().filter_map(|it| it.as_inst()).for_each(|inst| edit.copy_flags(inst, call));
            edit.replace(call, sum);
        }
        for call in edit.get(&fused) {
            let operands: Vec<_> = call.operands().take(3).collect();
            edit.replace(call, edit.before(call).intrinsic("llvm.fma", &[call.ty()], &operands));
        }
        for call in edit.get(&powers).into_iter().filter_map(|inst| inst.as_call()) {
            edit.add_call_attribute(call, "nobuiltin");
            edit.set_call_property(call, PINNED, "");
        }
    });
}

/// The vectorizer splits the multiply-adds of a running sum, and would give up on fused ones.
fn accumulates(call: Call) -> bool {
    let addends = std::iter::successors(Some(call), |it| {
        it.operand(2).as_inst()?.as_call().filter(|it| it.intrinsic() == Some("fmuladd"))
    });
    addends.take(LONGEST_SUM).any(|it| it.operand(2).as_inst().is_some_and(|it| it.opcode() == Opcode::Phi))
}

pub fn has_feature(function: Function, feature: &str) -> bool {
    let features = function.property("target-features").unwrap_or_default();
    features.split(',').any(|it| it.strip_prefix('+') == Some(feature))
}
