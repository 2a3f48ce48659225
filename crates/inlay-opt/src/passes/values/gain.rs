//! What a copy for certain values would save.

use super::sites::{Place, Role, Steered, role};
use crate::analysis::assumption::Assumption;
use crate::context::{Bargain, Context};
use crate::cost;
use inlay_llvm::{Analysis, Block, Inst, Value};

/// Values that hold less often are not the usual ones.
pub const LEAST_SHARE: f64 = 0.6;

/// A copy must save this share of the time of its loop or its callee.
const LEAST_SAVING: f64 = 0.04;

/// LLVM unrolls a loop fully up to about so many iterations.
const SHORT_LOOP: u64 = 16;

/// LLVM copies and compares up to so many bytes in place.
const SHORT_LENGTH: u64 = 64;

/// The guard passes in a `share` of the runs.
pub fn estimate<'m>(cx: &Context, steered: &Steered<'m>, facts: &[(Value<'m>, i64)], share: f64) -> Bargain {
    let (analysis, blocks) = code(&steered.place);
    let constants = facts.iter().map(|&(variable, value)| (variable, variable.ty().integer(value)));
    let (assumption, saving, entries) = match &steered.place {
        Place::Loop(body) => {
            let assumption = Assumption::new(&blocks, constants);
            let saving = body.saving_under(&assumption);
            (assumption, saving, 1.0 / cx.trips(analysis, body.of))
        }
        Place::Call(call, _) => {
            let parameters = constants.flat_map(|(variable, constant)| {
                let pairs = call.arguments().zip(analysis.function.parameters());
                pairs.filter(move |pair| pair.0 == variable).map(move |(_, parameter)| (parameter, constant))
            });
            let assumption = Assumption::new(&blocks, parameters);
            let saving = assumption.vanished().map(|inst| analysis.frequency(inst.block()) * cost::time(inst)).sum();
            (assumption, saving, 1.0)
        }
    };
    let runs = |inst: Inst<'m>| analysis.frequency(inst.block()) / analysis.frequency(blocks[0]);
    let cheaper: f64 = assumption.remaining().map(|inst| runs(inst) * cheapened(analysis, inst, &assumption)).sum();
    let guard = 2 * facts.len() as u32;
    let net = (saving + cheaper) * share - entries * f64::from(guard);
    Bargain { added: assumption.size() + guard, gain: net * steered.site.count }
}

pub fn is_worthwhile(cx: &Context, steered: &Steered, bargain: Bargain, share: f64) -> bool {
    let (analysis, blocks) = code(&steered.place);
    let time: f64 = blocks.iter().map(|&block| cx.hotness.frequency(analysis, block) * cost::block_time(block)).sum();
    let time = time / cx.hotness.frequency(analysis, blocks[0]) * steered.site.count;
    share > LEAST_SHARE && bargain.gain > time * LEAST_SAVING
}

fn code<'m>(place: &Place<'m>) -> (Analysis<'m>, Vec<Block<'m>>) {
    match place {
        Place::Loop(body) => (body.analysis, body.blocks.clone()),
        Place::Call(_, callee) => (*callee, callee.function.entry().reverse_postorder(|_| true)),
    }
}

/// What an instruction saves that stays, but with a constant for an operand.
fn cheapened<'m>(analysis: Analysis<'m>, inst: Inst<'m>, assumption: &Assumption<'m>) -> f64 {
    let ends_loop = || {
        let branches = inst.users().into_iter().filter_map(Value::as_inst).filter(|user| user.is_terminator());
        let around = analysis.loop_of(inst.block()).filter(|around| around.is_innermost());
        around.is_some_and(|around| branches.flat_map(|it| it.block().successors()).any(|next| !around.contains(next)))
    };
    let saving = |operand: Value<'m>| {
        let value = assumption.constant(operand).filter(|_| !operand.is_constant())?.as_integer()?.unsigned_abs();
        Some(match role(inst, operand) {
            Role::Divisor if value.is_power_of_two() => 11.0,
            Role::Divisor => 8.0,
            Role::Length if value <= SHORT_LENGTH => 15.0,
            Role::Compared if (2..=SHORT_LOOP).contains(&value) && ends_loop() => 3.0,
            // A stride of one also lets the loop be vectorized.
            Role::Factor if value <= 1 => 3.0,
            Role::Factor if value.is_power_of_two() => 0.5,
            _ => 0.0,
        })
    };
    inst.operands().filter_map(saving).sum()
}
