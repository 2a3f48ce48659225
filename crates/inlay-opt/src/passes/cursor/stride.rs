//! A cursor whose step depends on the character under it gets an inner loop for steps of one.
//! ```text
//! before: loop { ..; p += length_of(*p) }
//! after:  loop { while length_of(*p) == 1 { ..; p += 1 }; ..; p += length_of(*p) }
//! ```
//! In the old loop each step waits for the loads of the one before. In the inner loop the processor runs ahead.

use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::passes::visit;
use crate::rewrite::usual;
use inlay_llvm::{Inst, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;

/// The longest character, in UTF-8 as first defined.
const LONGEST_STEP: i64 = 6;

/// How many instructions may lie between the character and its place in a table.
const DEEPEST: u32 = 6;

/// Two loads, one after the other, in instructions that could have run meanwhile.
const WAIT: f64 = 12.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        for header in visit::loops_inside_out(module, &function) {
            let Some((body, site)) = visit::warm_loop(module, cx, &header) else { continue };
            let Some((advance, index)) = find(&body) else { continue };
            let Ok(bargain) = cx.weigh(Bargain { added: body.size() + 2, gain: site.count * WAIT }) else { continue };
            let advance = advance.id();
            let detour = module.edit(|edit| {
                let advance = edit.get(&advance);
                let (step, one) = (advance.operand(index), advance.operand(index).ty().integer(1));
                let is_one = edit.before(advance).compare(Predicate::Eq, step, one);
                let (step, detour) = usual::branch(edit, advance, is_one, [one, step]);
                edit.set_operand(advance, index, step.value());
                detour
            });
            usual::make_inner_loop(module, &header, &detour);
            cx.done(&function, site, bargain, Rewrite::Strided);
        }
    }
}

/// The instruction that moves the cursor, and which of its operands is the step.
fn find<'m>(body: &Body<'m>) -> Option<(Inst<'m>, usize)> {
    let latch = super::latch_of_small_loop(body)?;
    body.header().phis().into_iter().find_map(|cursor| {
        let advance = cursor.incoming_from(latch).as_inst().filter(|it| body.of.contains(it.block()))?;
        let is_sum = matches!(advance.opcode(), Opcode::Offset | Opcode::Add) && advance.operands().len() == 2;
        let index = (0..2).find(|&index| is_sum && advance.operand(1 - index) == cursor.value())?;
        let step = advance.operand(index);
        (step.ty().integer_bits().is_some() && is_length(body, step, cursor)).then_some((advance, index))
    })
}

/// Whether the step is one of a few lengths, with one among them, or a table's entry for the cursor's character.
fn is_length<'m>(body: &Body<'m>, step: Value<'m>, cursor: Inst<'m>) -> bool {
    let Some(inst) = step.as_inst().filter(|_| body.of.defines(step)) else { return false };
    match inst.opcode() {
        Opcode::ZExt | Opcode::SExt => is_length(body, inst.operand(0), cursor),
        Opcode::Phi => {
            let lengths: Option<Vec<_>> = inst.operands().map(Value::as_integer).collect();
            lengths.is_some_and(|all| all.contains(&1) && all.iter().all(|it| (1..=LONGEST_STEP).contains(it)))
        }
        Opcode::Load => {
            let is_table = inst.operand(0).underlying_object().as_global().is_some_and(|it| it.is_read_only());
            is_table && reads_character(inst.operand(0), cursor, DEEPEST)
        }
        _ => false,
    }
}

fn reads_character<'m>(value: Value<'m>, cursor: Inst<'m>, depth: u32) -> bool {
    let Some(inst) = value.as_inst().filter(|inst| depth > 0 && inst.opcode() != Opcode::Phi) else { return false };
    let is_at_cursor =
        |address: Value<'m>| address == cursor.value() || address.operands().any(|it| it == cursor.value());
    match inst.plain_access() {
        Some((address, ty)) => ty.integer_bits() == Some(8) && is_at_cursor(address),
        None => inst.operands().any(|operand| reads_character(operand, cursor, depth - 1)),
    }
}
