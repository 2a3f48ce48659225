//! Pins down the floating-point operations that LLVM would round differently once their operands are constants.
//!
//! `llvm.fmuladd` becomes what the machine code does: two operations, or a fused one. A math function stays a call of
//! the library, which need not round `pow(x, 2.0)` as `x * x`, nor `tanf(x)` as `(float)tan(x)`. Many rewrites expose
//! constants, so this runs ahead of them all.

use crate::analysis::library::{self, PINNED};
use inlay_llvm::{Call, Editor, Function, Inst, InstId, Loop, Module, Opcode, Value};

const POWERS: [&str; 2] = ["pow", "powf"];

/// LLVM works these out with `pow`, in any precision.
const FOLDED_AS_POWERS: [&str; 4] = ["pow", "powi", "exp2", "exp10"];

/// These have one right answer.
const EXACT: [&str; 3] = ["sqrt", "fmod", "ldexp"];

const LONGEST_SUM: usize = 32;

pub fn pin(module: &mut Module) {
    pin_multiply_adds(module);
    pin_math(module);
    pin_indirect_math(module);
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
    let is_multiply_add =
        |call: &Call| matches!(call.intrinsic(), Some("fmuladd" | "experimental.constrained.fmuladd"));
    let (split, fused): (Vec<_>, Vec<_>) = calls.filter(is_multiply_add).partition(rounds_twice);
    let always_fuses = is_x86 || triple.starts_with("aarch64");
    let fused = fused.into_iter().filter(|&call| always_fuses && !call.may_reassociate());
    let fused = fused.filter(|&call| !is_in_vector_sum(module, call, !is_x86));
    let (split, fused) = (ids(split), ids(fused));
    module.edit(|edit| {
        for call in edit.get(&split) {
            let product = operation(edit, call, "fmul", &[call.operand(0), call.operand(1)]);
            edit.replace(call, operation(edit, call, "fadd", &[product, call.operand(2)]));
        }
        for call in edit.get(&fused) {
            edit.replace(call, operation(edit, call, "fma", &call.operands().take(3).collect::<Vec<_>>()));
        }
    });
}

/// Ahead of a multiply-add, and with its flags, rounding mode and exceptions.
fn operation<'e>(edit: &Editor<'e>, model: Inst<'e>, name: &str, operands: &[Value<'e>]) -> Value<'e> {
    let modes: Vec<_> = model.as_call().expect("a call").arguments().skip(3).collect();
    let (builder, ty) = (edit.before(model), [model.ty()]);
    let result = match name {
        _ if !modes.is_empty() => {
            let result =
                builder.intrinsic(&format!("llvm.experimental.constrained.{name}"), &ty, &[operands, &modes].concat());
            edit.add_call_attribute(result.as_inst().and_then(Inst::as_call).expect("a call"), "strictfp");
            result
        }
        "fmul" => builder.binary(Opcode::FMul, operands[0], operands[1]),
        "fadd" => builder.binary(Opcode::FAdd, operands[0], operands[1]),
        _ => builder.intrinsic("llvm.fma", &ty, operands),
    };
    result.as_inst().inspect(|&inst| edit.copy_flags(inst, model));
    result
}

/// A rewrite may make such a call direct, and the call keeps its attributes.
fn pin_indirect_math(module: &mut Module) {
    let targets = module.functions().filter(|&it| library::is_math(it) && it.is_address_taken());
    let signatures: Vec<_> = targets.map(Function::signature).collect();
    let calls = module.definitions().filter(|_| !signatures.is_empty()).flat_map(Function::calls);
    let calls = ids(calls.filter(|call| call.is_indirect() && signatures.contains(&call.signature())));
    module.edit(|edit| {
        edit.get(&calls).into_iter().filter_map(Inst::as_call).for_each(|it| edit.add_call_attribute(it, "nobuiltin"))
    });
}

fn pin_math(module: &mut Module) {
    let is_taken = |name: &&str| module.has_symbol(name) && module.function(name).is_none_or(Function::has_body);
    let has_own_power = POWERS.iter().any(is_taken);
    let calls = ids(module.definitions().flat_map(Function::calls).filter(|&call| folds_otherwise(module, call)));
    module.edit(|edit| {
        for call in edit.get(&calls).into_iter().filter_map(|inst| inst.as_call()) {
            // The vectorizer would drop the attribute from an intrinsic.
            let has_open_exponent = call.intrinsic() == Some("pow") && !call.operand(1).is_constant();
            if has_open_exponent && call.ty().is_float() && !has_own_power {
                let name = if edit.size_of(call.ty()) == Some(4) { "powf" } else { "pow" };
                edit.set_target(call, edit.declare_function(name, call.signature()).value());
                ["memory", "nounwind", "willreturn"].into_iter().for_each(|it| edit.add_call_attribute(call, it));
            }
            edit.add_call_attribute(call, "nobuiltin");
            edit.set_call_property(call, PINNED, "");
        }
    });
}

/// For a `double`, LLVM mostly calls the same function of the library, so folding changes nothing.
fn folds_otherwise(module: &Module, call: Call) -> bool {
    let is_math = |callee: &Function| library::is_math(*callee) && module.is_library_call(call);
    let name = match call.intrinsic() {
        _ if call.may_reassociate() || call.arguments().all(Value::is_constant) => None,
        Some(name) => crate::cost::is_real(call).then(|| name.to_owned()),
        None => call.callee().filter(is_math).map(|callee| callee.name()),
    };
    name.is_some_and(|name| {
        let is_among = |names: &[&str]| names.contains(&name.strip_suffix(['f', 'l']).unwrap_or(&name));
        let ty = call.operand(0).ty().element();
        let is_narrow = ty.is_half() || (ty.is_float() && module.size_of(ty) == Some(4));
        is_among(&FOLDED_AS_POWERS) || (is_narrow && !is_among(&EXACT))
    })
}

fn ids<'m>(calls: impl IntoIterator<Item = Call<'m>>) -> Vec<InstId> {
    calls.into_iter().map(|call| call.inst().id()).collect()
}

/// The vectorizer splits the multiply-adds of a running sum, and would give up on fused ones. It takes such a sum if a
/// pragma asks, or if the target can add the lanes in order.
fn is_in_vector_sum(module: &Module, call: Call, adds_in_order: bool) -> bool {
    let addends = std::iter::successors(Some(call), |it| {
        it.operand(2).as_inst()?.as_call().filter(|it| it.intrinsic() == Some("fmuladd"))
    });
    let is_vectorized = |of: Loop| {
        of.asks_for_vectors() || (adds_in_order && call.arguments().take(2).any(|factor| of.defines(factor)))
    };
    call.intrinsic() == Some("fmuladd")
        && addends.take(LONGEST_SUM).any(|it| it.operand(2).as_inst().is_some_and(|it| it.opcode() == Opcode::Phi))
        && module.analyze(call.function()).loop_of(call.block()).is_some_and(is_vectorized)
}

pub fn has_feature(function: Function, feature: &str) -> bool {
    let features = function.property("target-features").unwrap_or_default();
    features.split(',').any(|it| it.strip_prefix('+') == Some(feature))
}
