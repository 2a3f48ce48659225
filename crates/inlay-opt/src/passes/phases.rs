//! Splits a loop at a condition that flips once, such as `i < k`, a first-time flag or the state of Rust's `chain`.
//! ```text
//! before: loop { if c(s) { a() } else { b() }; s = next }
//! after:  while c(s) { a(); s = next };  loop { b(); s = next }
//! ```
//! The first loop tests the condition on the way back to its header, so it needs no proof. The second does not test it
//! at all, which takes proof that the outcome lasts: the condition is monotonic, or its phi can then only keep its
//! value or take a constant that gives the same outcome.

use super::visit;
use crate::analysis::assumption::Assumption;
use crate::analysis::loops::Body;
use crate::analysis::reach;
use crate::context::{Bargain, Context};
use crate::rewrite::fork::Entrance;
use crate::rewrite::{recompute, weights};
use crate::site::Site;
use inlay_llvm::{Block, BlockId, Editor, Inst, Module, Opcode, Value, ValueId};
use inlay_report::{Reason, Rewrite};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const LARGEST_LOOP: u32 = 400;
const MOST_CONDITIONS: usize = 16;
const LEAST_SAVING: f64 = 0.06;

/// A loop may have several such conditions.
const ROUNDS: usize = 2;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        for round in 1..=ROUNDS {
            let mut changed = false;
            for header in visit::loops_inside_out(module, &function) {
                let Some((body, _)) = visit::warm_loop(module, cx, &header) else { continue };
                let Some(plan) = find(cx, &body) else { continue };
                match if body.may_copy() { cx.weigh(plan.bargain) } else { Err(Reason::CannotCopy) } {
                    Ok(bargain) => {
                        module.edit(|edit| apply(edit, &plan));
                        cx.done(&function, plan.site, bargain, Rewrite::Phased);
                        changed = true;
                    }
                    Err(reason) if round == 1 => cx.missed(plan.site, plan.bargain.gain, reason),
                    Err(_) => {}
                }
            }
            if !changed || round == ROUNDS {
                break;
            }
            super::tidy::loops(module, &function);
        }
    }
}

struct Plan {
    site: Site,
    blocks: Vec<BlockId>,
    condition: ValueId,
    /// The outcome of the second loop.
    lasting: bool,
    /// Whether each iteration branches on the condition, which therefore is not poison.
    is_always_tested: bool,
    bargain: Bargain,
}

fn find<'m>(cx: &Context, body: &Body<'m>) -> Option<Plan> {
    if body.size() > LARGEST_LOOP {
        return None;
    }
    let is_choice = |inst: &Inst<'m>| {
        body.analysis.loop_of(inst.block()) == Some(body.of)
            && (!inst.is_terminator() || inst.block().successors().all(|next| body.of.contains(next)))
            && inst.condition().is_some_and(|condition| condition.ty().is_boolean() && !body.is_invariant(condition))
    };
    let plans = body.insts().filter(is_choice).take(MOST_CONDITIONS).filter_map(|choice| plan(cx, body, choice));
    plans.reduce(|best, next| if next.bargain.gain > best.bargain.gain { next } else { best })
}

fn plan<'m>(cx: &Context, body: &Body<'m>, choice: Inst<'m>) -> Option<Plan> {
    let (condition, module) = (choice.condition()?, body.analysis.module);
    let phi = only_state(body, condition)?;
    let assume = |outcome| Assumption::new(&body.blocks, [(condition, module.boolean(outcome))]);
    let settles = |&outcome: &bool| keeps_outcome(body, phi, condition, &assume(outcome));
    let is_test = |inst: Inst<'m>| inst.next() == Some(choice) && choice.is_terminator() && inst.always_continues();
    let is_always_tested = reach::surely_meets(body, &is_test);
    let lasting =
        monotonic_outcome(body, condition).filter(|_| is_always_tested || is_plain_arithmetic(body, condition));
    let lasting = lasting.or_else(|| [true, false].into_iter().find(settles))?;

    let (first, second) = (assume(!lasting), assume(lasting));
    let saving = body.saving_under(&second) * 0.7;
    let count = cx.count(body.analysis, body.header());
    Some(Plan {
        site: cx.site(body.analysis, choice)?,
        blocks: body.blocks.iter().map(|block| block.id()).collect(),
        condition: condition.id(),
        lasting,
        is_always_tested,
        bargain: Bargain {
            added: (first.size() + second.size() + 4).saturating_sub(body.size()),
            gain: if saving < body.time() * LEAST_SAVING { 0.0 } else { saving * count },
        },
    })
}

/// The one phi of the header that the condition is computed from, with invariants.
fn only_state<'m>(body: &Body<'m>, condition: Value<'m>) -> Option<Inst<'m>> {
    let met = RefCell::new(None);
    let is_state = |inst: Inst<'m>| {
        inst.opcode() == Opcode::Phi && inst.block() == body.header() && *met.borrow_mut().get_or_insert(inst) == inst
    };
    body.is_computed_from(condition, &is_state).then(|| met.take()).flatten()
}

fn monotonic_outcome<'m>(body: &Body<'m>, condition: Value<'m>) -> Option<bool> {
    let (evolution, predicate) = (body.analysis.evolution(), condition.as_inst()?.predicate()?);
    let (left, right) = (evolution.of(condition.operand(0))?, evolution.of(condition.operand(1))?);
    let (moving, predicate) = match (evolution.is_invariant(left, body.of), evolution.is_invariant(right, body.of)) {
        (false, true) => (left, predicate),
        (true, false) => (right, predicate.swapped()),
        _ => return None,
    };
    moving.recurrence().filter(|recurrence| recurrence.of == body.of)?;
    evolution.lasting_result(moving, predicate)
}

/// Whether scalar evolution describes the value also in iterations that skip it, where its flags need not hold.
fn is_plain_arithmetic<'m>(body: &Body<'m>, value: Value<'m>) -> bool {
    use Opcode::*;
    let Some(inst) = value.as_inst().filter(|inst| body.of.defines(value) && inst.opcode() != Phi) else { return true };
    let is_plain = match inst.opcode() {
        // It widens the operands of a `sub nsw` instead.
        SExt => inst.operand(0).as_inst().is_none_or(|narrow| narrow.opcode() != Sub),
        opcode => matches!(opcode, ICmp | Add | Sub | Mul | Shl | Or | Offset | Trunc | ZExt | PtrToInt),
    };
    is_plain && inst.operands().all(|operand| is_plain_arithmetic(body, operand))
}

fn keeps_outcome<'m>(body: &Body<'m>, phi: Inst<'m>, condition: Value<'m>, assumed: &Assumption<'m>) -> bool {
    let gives_same = |next: Value<'m>| {
        let outcome = || Assumption::new(&body.blocks, [(phi.value(), next)]).constant(condition);
        next == phi.value() || (next.is_constant() && outcome() == assumed.constant(condition))
    };
    let going_round = phi.incoming().into_iter().filter(|&(_, from)| assumed.has_edge(from, body.header()));
    going_round.flat_map(|(next, _)| assumed.sources(next)).all(gives_same)
}

fn apply<'e>(edit: &Editor<'e>, plan: &Plan) {
    let (blocks, condition) = (edit.get(&plan.blocks), edit.get(&plan.condition));
    let (header, is_inside) = (blocks[0], |block: Block<'e>| blocks.contains(&block));
    let users = condition.users().into_iter().filter_map(Value::as_inst).filter(|user| is_inside(user.block()));
    // The header's phis use the condition of the iteration before, which may be in the other loop.
    let users: Vec<_> = users.filter(|user| user.opcode() != Opcode::Phi || user.block() != header).collect();
    let outside = Entrance::new(edit, header, |from| !is_inside(from));
    let copy = edit.duplicate(&blocks);
    edit.renew_scopes(&blocks.iter().map(|&block| copy.block(block)).collect::<Vec<_>>());
    let round = Entrance::new(edit, copy.block(header), |_| true);

    for (entrance, leaves) in [(outside, 0.3), (round, 0.05)] {
        let builder = edit.at_end(entrance.block).located_as(header.terminator());
        let mut known: FxHashMap<_, _> =
            header.phis().into_iter().map(Inst::value).zip(entrance.values.clone()).collect();
        let next = recompute(edit, &builder, condition, &|inst| is_inside(inst.block()), &mut known);
        let next = if plan.is_always_tested {
            next
        } else {
            // The condition is monotonic in wrapping arithmetic, and a frozen overflow need not be.
            let copies: Vec<_> = entrance.block.insts().filter(|it| it.opcode() != Opcode::Phi).collect();
            copies.into_iter().for_each(|copy| make_wrapping(edit, copy));
            builder.freeze(next)
        };
        let has_flipped = if plan.lasting { next } else { builder.not(next) };
        edit.set_weights(builder.branch(has_flipped, header, copy.block(header)), &weights(&[leaves, 1.0 - leaves]));
        [header, copy.block(header)].into_iter().for_each(|to| edit.feed(entrance.block, to, &entrance.values));
    }
    for user in users {
        edit.map_operands(copy.inst(user), |it| (it == copy.value(condition)).then(|| edit.boolean(!plan.lasting)));
        edit.map_operands(user, |it| (it == condition).then(|| edit.boolean(plan.lasting)));
    }
    edit.merge_duplicates(&[&copy]);
}

/// Scalar evolution takes an `or` of disjoint bits for a sum, so the proof is about the sum.
fn make_wrapping<'e>(edit: &Editor<'e>, inst: Inst<'e>) {
    if inst.is_disjoint_or() && !inst.ty().is_boolean() {
        edit.replace(inst, edit.before(inst).binary(Opcode::Add, inst.operand(0), inst.operand(1)));
    } else {
        edit.drop_poison_flags(inst);
    }
}
