//! How often the overlap tests ahead of a guarded loop passed in training.

use super::sites;
use crate::context::Context;
use crate::rewrite::weights;
use crate::site::location_of;
use inlay_llvm::{Function, Inst, InstId, Module};
use inlay_settings::Pass;
use inlay_settings::profile::Record;

/// `guard` is the branch that enters the fast loop if the tests pass.
fn key(guard: Inst) -> u32 {
    sites::key(guard.function(), location_of(guard.block().successor(0).terminator()), "guard")
}

/// The share of the entries that took the fast loop, if it was measured.
pub fn share(module: &Module, cx: &Context, guard: &InstId) -> Option<f64> {
    let usual = cx.settings.usual.get(&key(module.get(guard)))?;
    Some(if *usual.values.first()? == 0 { 1.0 - usual.share(1) } else { usual.share(1) })
}

/// Gives a finished guard its measured odds, or in a training build marks it to be measured.
pub fn finish(module: &mut Module, cx: &Context, guard: &InstId) {
    let share = share(module, cx, guard);
    module.edit(|edit| {
        let guard = edit.get(guard);
        if let Some(share) = share {
            edit.set_weights(guard, &weights(&[share, f64::max(1.0 - share, 0.001)]));
        }
        // A call of the recorder would stand in the way of the guards for the loops around this one.
        let is_recorded = cx.settings.record == Record::Values && !cx.settings.disable.contains(&Pass::Values);
        if is_recorded && !guard.operand(0).is_constant() {
            edit.set_operand(guard, 0, edit.annotate(guard, guard.operand(0), key(guard) as i32).value());
        }
    });
}

/// The marks that [`finish`] left, with their keys. Other annotations are on wider integers.
pub(super) fn marks(module: &Module) -> Vec<(InstId, u32)> {
    let calls = module.definitions().flat_map(Function::calls).filter(|call| call.ty().is_boolean());
    calls.filter_map(|call| Some((call.inst().id(), call.annotation_tag()? as u32))).collect()
}
