//! Pins down the floating-point operations that LLVM would round differently once their operands are constants.
//!
//! `llvm.fmuladd` becomes what the machine code does: two operations, or a fused one. `pow` stays a call of the library,
//! which need not round `pow(x, 2.0)` as `x * x`. Many rewrites expose constants, so this runs ahead of them all.

use inlay_llvm::{Call, Function, InstId, Module, Opcode};

/// Marks a call that is to the library's function, though LLVM must not know it.
pub const PINNED: &str = "inlay-pinned";

const POWERS: [&str; 3] = ["pow", "powf", "powl"];

const LONGEST_SUM: usize = 32;

pub fn run(module: &mut Module) {
    pin_multiply_adds(module);
    pin_powers(module);
}

fn pin_multiply_adds(module: &mut Module) {
    let triple = module.target_triple();
    let is_x86 = triple.starts_with("x86_64") || triple.get(2..4) == Some("86");
    let rounds_twice = |call: &Call| {
        let has_any = |features: [&str; 2]| features.iter().any(|feature| has_feature(call.function(), feature));
        match call.ty().element() {
            ty if ty.is_half() => !has_any(["avx512fp16", "fullfp16"]),
            ty => !ty.is_float() || (is_x86 && !has_any(["fma", "fma4"])),
        }
    };
    let calls = module.definitions().flat_map(Function::calls);
    let (split, fused): (Vec<_>, Vec<_>) =
        calls.filter(|call| call.intrinsic() == Some("fmuladd")).partition(rounds_twice);
    let always_fuses = is_x86 || triple.starts_with("aarch64");
    let fused = fused.into_iter().filter(|&call| always_fuses && !call.may_reassociate() && !accumulates(call));
    let (split, fused) = (ids(split), ids(fused));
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
    });
}

fn pin_powers(module: &mut Module) {
    let has_own_power = POWERS.iter().any(|name| module.function(name).is_some_and(Function::has_body));
    let is_open_power = |call: &Call| {
        let is_power = |callee: Function| !callee.has_body() && POWERS.contains(&callee.name().as_str());
        let is_library_call = call.callee().is_some_and(is_power) && module.is_library_call(*call);
        // Rust has the intrinsic, and so has C without `errno`.
        let is_intrinsic = call.intrinsic() == Some("pow") && call.ty().is_float() && !call.may_reassociate();
        (is_library_call || (is_intrinsic && !has_own_power)) && !call.operand(1).is_constant()
    };
    let powers = ids(module.definitions().flat_map(Function::calls).filter(is_open_power));
    module.edit(|edit| {
        for call in edit.get(&powers).into_iter().filter_map(|inst| inst.as_call()) {
            if call.intrinsic().is_some() {
                let name = if edit.size_of(call.ty()) == Some(4) { "powf" } else { "pow" };
                edit.set_target(call, edit.declare_function(name, call.signature()).value());
                ["memory", "nounwind", "willreturn"].into_iter().for_each(|it| edit.add_call_attribute(call, it));
            }
            edit.add_call_attribute(call, "nobuiltin");
            edit.set_call_property(call, PINNED, "");
        }
    });
}

fn ids<'m>(calls: impl IntoIterator<Item = Call<'m>>) -> Vec<InstId> {
    calls.into_iter().map(|call| call.inst().id()).collect()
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
