//! Multiplies in place of dividing 32-bit numbers by one that stays the same.
//! ```text
//! before: loop { use(a / d) }
//! after:  if d != last { last = d; m = (2^64 - 1) / d };  loop { use(m * (a + 1) >> 64) }
//! ```
//! The product is below `(a + 1) / d` by at most `1 / d`, so rounding it down gives the quotient. The test goes ahead
//! of the widest loop that cannot change the divisor, or stays at the division if a loop only loads the divisor anew.

use super::{LARGEST_LOOP, is_reloaded};
use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::rewrite::{UNLIKELY, new_slot};
use inlay_llvm::{Analysis, Builder, Editor, Inst, InstId, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;
use std::iter::successors;

const SIZE: u32 = 16;

/// What a division saves, and what a new divisor costs.
const SAVING: f64 = 5.0;
const SETUP: f64 = 25.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    if module.pointer_size() != 8 {
        return;
    }
    for function in cx.functions_with_loops(module) {
        let divisions: Vec<_> = module.get(&function).insts().filter(|&it| is_division(it)).map(Inst::id).collect();
        for id in divisions {
            let (division, analysis) = (module.get(&id), module.analyze(module.get(&function)));
            let Some(((place, changes), site)) = place(cx, analysis, division).zip(cx.site(analysis, division)) else {
                continue;
            };
            let saving = if is_signed(division) { SAVING - 2.0 } else { SAVING };
            if let Ok(bargain) = cx.weigh(Bargain { added: SIZE, gain: site.count * saving - changes * SETUP }) {
                let place = place.id();
                let slots = module.edit(|edit| apply(edit, edit.get(&id), edit.get(&place)));
                module.promote_slots(&slots);
                cx.done(&function, site, bargain, Rewrite::Multiplied);
            }
        }
    }
}

fn is_division(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
        && inst.ty().integer_bits() == Some(32)
        && !inst.operand(1).is_constant()
}

fn is_signed(division: Inst) -> bool {
    matches!(division.opcode(), Opcode::SDiv | Opcode::SRem)
}

/// Where the divisor is tested, and how often it may have changed there.
fn place<'m>(cx: &Context, analysis: Analysis<'m>, division: Inst<'m>) -> Option<(Inst<'m>, f64)> {
    let (around, divisor) = (successors(analysis.loop_of(division.block()), |it| it.parent()), division.operand(1));
    let bodies = around.map(|it| Body::new(analysis, it));
    let steady: Vec<_> = bodies.take_while(|it| it.size() <= LARGEST_LOOP && is_reloaded(it, divisor, 3)).collect();
    let changes = cx.count(analysis, steady.last()?.of.preheader()?);
    let ahead = steady.iter().rfind(|it| !it.of.defines(divisor)).and_then(|it| it.of.preheader());
    steady[0].may_copy().then(|| (ahead.map_or(division, |block| block.terminator()), changes))
}

/// Gives the stack slots that it made.
fn apply<'e>(edit: &Editor<'e>, division: Inst<'e>, place: Inst<'e>) -> Vec<InstId> {
    let (ty, word, wide) = (division.ty(), edit.integer_type(64), edit.integer_type(128));
    let slots = [ty, word].map(|ty| {
        let slot = new_slot(edit, division.function(), ty);
        edit.before(slot.next().expect("a terminator")).store(ty.zero(), slot.value());
        slot
    });
    let [last, reciprocal] = slots.map(Inst::value);
    let size = |builder: &Builder<'_, 'e>, value: Value<'e>| match is_signed(division) {
        true => builder.intrinsic("llvm.abs", &[ty], &[value, edit.boolean(false)]),
        false => value,
    };

    let (ahead, builder) = (place.block(), edit.before(place).located_as(division));
    let divisor = builder.freeze(division.operand(1));
    let divisor_size = size(&builder, divisor);
    let after = edit.split_block(place);
    let (renew, builder) = (edit.new_block_before(after), edit.reopen(ahead).located_as(division));
    let has_changed = builder.compare(Predicate::Ne, divisor_size, builder.load(ty, last));
    edit.set_weights(builder.branch(has_changed, renew, after), &UNLIKELY);
    let builder = edit.at_end(renew).located_as(division);
    // The loop may never get to a division by zero.
    let harmless = builder.intrinsic("llvm.umax", &[ty], &[divisor_size, ty.integer(1)]);
    builder.store(builder.binary(Opcode::UDiv, edit.word(-1), builder.cast(Opcode::ZExt, harmless, word)), reciprocal);
    builder.store(divisor_size, last);
    builder.jump(after);

    let builder = edit.before(division);
    let dividend = builder.freeze(division.operand(0));
    let next = builder.binary(Opcode::Add, builder.cast(Opcode::ZExt, size(&builder, dividend), word), edit.word(1));
    let [next, reciprocal] = [next, builder.load(word, reciprocal)].map(|it| builder.cast(Opcode::ZExt, it, wide));
    let product = builder.binary(Opcode::Mul, next, reciprocal);
    let mut quotient = builder.cast(Opcode::Trunc, builder.binary(Opcode::LShr, product, wide.integer(64)), ty);
    if is_signed(division) {
        let signs = builder.binary(Opcode::AShr, builder.binary(Opcode::Xor, dividend, divisor), ty.integer(31));
        quotient = builder.binary(Opcode::Sub, builder.binary(Opcode::Xor, quotient, signs), signs);
    }
    let result = match division.opcode() {
        Opcode::UDiv | Opcode::SDiv => quotient,
        _ => builder.binary(Opcode::Sub, dividend, builder.binary(Opcode::Mul, quotient, divisor)),
    };
    edit.replace(division, result);
    slots.map(Inst::id).into()
}
