//! A cursor that is rounded up and then moved by a multiple of the alignment needs rounding only once.
//! ```text
//! before: loop { top = round_up(top, 8); use(top); top += 16 }
//! after:  loop { while top % 8 == 0 { use(top); top += 16 }; top = round_up(top, 8); use(top); top += 16 }
//! ```
//! The test makes it right. That the cursor stays aligned only makes it pay.

use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::passes::visit;
use crate::rewrite::usual;
use inlay_llvm::{Editor, Inst, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;

const LARGEST_ALIGNMENT: i64 = 4096;

/// How many instructions may lie between the rounding and the cursor's next value.
const DEEPEST: u32 = 6;

/// The rounding's three steps, which each iteration waits for, in instructions that could have run meanwhile.
const WAIT: f64 = 8.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        for header in visit::loops_inside_out(module, &function) {
            let Some((body, site)) = visit::warm_loop(module, cx, &header) else { continue };
            let Some(rounding) = find(&body) else { continue };
            let Ok(bargain) = cx.weigh(Bargain { added: body.size() + 2, gain: site.count * WAIT }) else { continue };
            let rounding = rounding.id();
            let detour = module.edit(|edit| apply(edit, &Rounding::at(edit.get(&rounding)).expect("it was found")));
            usual::make_inner_loop(module, &header, &detour);
            cx.done(&function, site, bargain, Rewrite::Aligned);
        }
    }
}

struct Rounding<'m> {
    inst: Inst<'m>,
    address: Value<'m>,
    /// The alignment less one.
    low_bits: i64,
    /// What `(address + c) & !low_bits` adds to an aligned address. None for the padding, `-address & low_bits`.
    added: Option<i64>,
}

impl<'m> Rounding<'m> {
    fn at(inst: Inst<'m>) -> Option<Self> {
        let is_mask =
            inst.opcode() == Opcode::And && inst.ty().integer_bits().is_some_and(|it| (32..=64).contains(&it));
        let (inner, mask) = is_mask.then(|| inst.operand(0).as_inst().zip(inst.operand(1).as_integer()))??;
        let (address, low_bits, added) = match inner.opcode() {
            Opcode::Sub if inner.operand(0).is_zero() => (inner.operand(1), mask, None),
            Opcode::Add => (inner.operand(0), !mask, Some(inner.operand(1).as_integer()? & mask)),
            _ => return None,
        };
        let is_alignment = (1..LARGEST_ALIGNMENT).contains(&low_bits) && low_bits & (low_bits + 1) == 0;
        is_alignment.then_some(Self { inst, address, low_bits, added })
    }

    /// Whether the value is a sum of the rounding, the cursor and aligned constants, and if so whether it has the first.
    fn is_part_of(&self, value: Value<'m>, cursor: Inst<'m>, depth: u32) -> Option<bool> {
        use Opcode::*;
        let Some(inst) = value.as_inst() else { return (value.as_integer()? & self.low_bits == 0).then_some(false) };
        if inst == self.inst || inst == cursor {
            return Some(inst == self.inst);
        }
        let is_sum = matches!(inst.opcode(), Add | Or | Offset | PtrToInt | IntToPtr | Phi) && depth > 0;
        is_sum
            .then(|| inst.operands().try_fold(false, |has, it| Some(has | self.is_part_of(it, cursor, depth - 1)?)))?
    }
}

fn find<'m>(body: &Body<'m>) -> Option<Inst<'m>> {
    let latch = super::latch_of_small_loop(body)?;
    let keeps_aligned = |rounding: &Rounding<'m>| {
        let address = rounding.address.as_inst()?;
        let cursor = if address.opcode() == Opcode::PtrToInt { address.operand(0).as_inst()? } else { address };
        let is_carried = cursor.opcode() == Opcode::Phi && cursor.block() == body.header();
        is_carried.then(|| rounding.is_part_of(cursor.incoming_from(latch), cursor, DEEPEST))?
    };
    body.insts().filter_map(Rounding::at).find(|it| keeps_aligned(it) == Some(true)).map(|it| it.inst)
}

fn apply<'e>(edit: &Editor<'e>, &Rounding { inst, address, low_bits, added }: &Rounding<'e>) -> usual::Detour {
    let (builder, ty) = (edit.before(inst), inst.ty());
    let is_aligned =
        builder.compare(Predicate::Eq, builder.binary(Opcode::And, address, ty.integer(low_bits)), ty.zero());
    let usual = added.map_or(ty.zero(), |added| builder.binary(Opcode::Add, address, ty.integer(added)));
    let (result, detour) = usual::branch(edit, inst, is_aligned, [usual, builder.copy_of(inst).value()]);
    edit.replace(inst, result.value());
    detour
}
