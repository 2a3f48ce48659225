//! Edits that several passes share. They decide nothing.

pub mod fork;
pub mod overlap;
pub mod registers;
pub mod routine;
pub mod usual;

use inlay_llvm::{Builder, Editor, Inst, Value};
use rustc_hash::FxHashMap;

/// Branch weights for a guard that is expected to hold, and for one that is expected to fail.
pub const LIKELY: [u32; 2] = [2000, 1];
pub const UNLIKELY: [u32; 2] = [1, 2000];

pub fn weights(probabilities: &[f64]) -> Vec<u32> {
    probabilities.iter().map(|probability| ((probability * 1e6) as u32).max(1)).collect()
}

/// Computes `value` once more where `builder` is, by copying the instructions that `must_copy` accepts. `known` has
/// the values that are there already, and gains the copies.
pub fn recompute<'e>(
    edit: &Editor<'e>,
    builder: &Builder<'_, 'e>,
    value: Value<'e>,
    must_copy: &dyn Fn(Inst<'e>) -> bool,
    known: &mut FxHashMap<Value<'e>, Value<'e>>,
) -> Value<'e> {
    if let Some(&known) = known.get(&value) {
        return known;
    }
    let Some(inst) = value.as_inst().filter(|&inst| must_copy(inst)) else { return value };
    assert!(inst.is_speculatable());
    let operands: Vec<_> = inst.operands().map(|operand| recompute(edit, builder, operand, must_copy, known)).collect();
    let copy = builder.copy_of(inst);
    operands.into_iter().enumerate().for_each(|(index, operand)| edit.set_operand(copy, index, operand));
    edit.drop_assumptions(copy);
    known.insert(value, copy.value());
    copy.value()
}

/// A variable, which `Module::promote_slots` turns into SSA values once the edit is over.
pub fn new_slot<'e>(edit: &Editor<'e>, function: inlay_llvm::Function<'e>, ty: inlay_llvm::Type<'e>) -> Inst<'e> {
    edit.before(function.entry().start()).stack_slot(ty)
}
