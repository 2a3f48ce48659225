//! Drops the arguments and result fields of a recursive function that serve only to compute one another.
//! ```text
//! before: fn f(n, depth) { ..; (a, b) = f(n - 1, depth + 1); return (a + n, b * 2) }    use(f(9, 0).0)
//! after:  fn f(n) { ..; return f(n - 1) + n }
//! ```
//! LLVM drops those that are passed on unchanged, but takes any arithmetic for a use. Here nothing is needed until an
//! effect, a branch or another function is found to depend on it.

use crate::analysis::call_graph::calls_itself;
use crate::analysis::copying::may_forward;
use crate::context::{Bargain, Context};
use crate::cost;
use inlay_llvm::{Call, Editor, Function, Inst, Module, Opcode, Slot, Value};
use inlay_report::Rewrite;
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module, cx: &mut Context) {
    for id in cx.functions(module) {
        let function = module.get(&id);
        if !calls_itself(function) || !super::is_closed(cx, function) || !may_forward(function) {
            continue;
        }
        let needed = Needed::in_function(function);
        let is_dead = |inst: &Inst| !needed.values.contains(&inst.value()) && !has_effect(*inst);
        let dead: Vec<_> = function.insts().filter(is_dead).collect();
        let (analysis, site) = (module.analyze(function), cx.function_site(function));
        let gain = dead.iter().map(|&inst| cx.count(analysis, inst.block()) * cost::time(inst)).sum();
        let Some(bargain) = cx.weigh(Bargain { added: 0, gain }).ok().filter(|_| gain > 0.0) else { continue };
        let unused = function.parameters().filter(|it| !needed.values.contains(it)).filter_map(Value::as_argument);
        let (unused, dead): (Vec<_>, Vec<_>) = (unused.collect(), dead.into_iter().map(Inst::id).collect());
        module.edit(|edit| {
            let function = edit.get(&id);
            unused.iter().for_each(|&index| forget_parameter(edit, function, index));
            allow_poison(edit, function, Slot::Result);
            for slot in (0..function.parameters().len()).map(Slot::Parameter) {
                withdraw(edit, function, slot, "returned");
            }
            edit.get(&dead).into_iter().for_each(|inst| edit.erase(inst));
        });
        cx.done(&id, site, bargain, Rewrite::Trimmed { instructions: dead.len() as u32 });
    }
}

fn has_effect(inst: Inst) -> bool {
    inst.is_terminator() || inst.may_write() || inst.as_call().is_some() || inst.opcode() == Opcode::LandingPad
}

/// Has all callers pass nothing in its place. LLVM then takes it out of the signature.
pub fn forget_parameter<'e>(edit: &Editor<'e>, function: Function<'e>, index: usize) {
    allow_poison(edit, function, Slot::Parameter(index));
    for call in function.callers() {
        edit.set_operand(call.inst(), index, call.operand(index).ty().poison());
    }
}

fn allow_poison<'e>(edit: &Editor<'e>, function: Function<'e>, slot: Slot) {
    const PROMISES: [&str; 8] = [
        "sret",
        "noundef",
        "dereferenceable",
        "dereferenceable_or_null",
        "writable",
        "dead_on_unwind",
        "initializes",
        "returned",
    ];
    PROMISES.iter().for_each(|promise| withdraw(edit, function, slot, promise));
}

fn withdraw<'e>(edit: &Editor<'e>, function: Function<'e>, slot: Slot, promise: &str) {
    edit.remove_attribute(function, slot, promise);
    function.callers().into_iter().for_each(|call| edit.remove_call_attribute(call, slot, promise));
}

/// A value, or one field of it.
type Part<'m> = (Value<'m>, Option<usize>);

struct Needed<'m> {
    function: Function<'m>,
    parts: FxHashSet<Part<'m>>,
    values: FxHashSet<Value<'m>>,
    pending: Vec<Part<'m>>,
}

impl<'m> Needed<'m> {
    fn in_function(function: Function<'m>) -> Self {
        let (parts, values, pending) = Default::default();
        let mut needed = Self { function, parts, values, pending };
        for inst in function.insts().filter(|&inst| has_effect(inst) && inst.opcode() != Opcode::Return) {
            if !needed.is_own_call(inst) {
                needed.pending.extend(inst.operands().map(|operand| (operand, None)));
            }
        }
        for call in function.callers().into_iter().filter(|call| call.function() != function) {
            for user in call.users().into_iter().filter_map(Value::as_inst) {
                needed.note_result(user.field_index().filter(|_| user.opcode() == Opcode::ExtractValue));
            }
        }
        while let Some(part) = needed.pending.pop() {
            if needed.parts.insert(part) {
                needed.values.insert(part.0);
                needed.follow(part);
            }
        }
        needed
    }

    fn is_own_call(&self, inst: Inst<'m>) -> bool {
        inst.as_call().and_then(Call::callee) == Some(self.function)
    }

    fn note_result(&mut self, field: Option<usize>) {
        let returns = self.function.blocks().map(|it| it.terminator()).filter(|it| it.opcode() == Opcode::Return);
        self.pending.extend(returns.flat_map(|exit| exit.operands()).map(|result| (result, field)));
    }

    fn follow(&mut self, (value, field): Part<'m>) {
        if let Some(index) = value.as_argument() {
            let own = self.function.callers().into_iter().filter(|call| call.function() == self.function);
            let passed: Vec<_> = own.map(|call| (call.operand(index), None)).collect();
            return self.pending.extend(passed);
        }
        let Some(inst) = value.as_inst() else { return };
        match (inst.opcode(), inst.field_index()) {
            _ if self.is_own_call(inst) => self.note_result(field),
            (Opcode::Phi, _) => self.pending.extend(inst.operands().map(|operand| (operand, field))),
            (Opcode::ExtractValue, index) => self.pending.push((inst.operand(0), index)),
            (Opcode::InsertValue, Some(index)) if field == Some(index) => self.pending.push((inst.operand(1), None)),
            (Opcode::InsertValue, Some(_)) if field.is_some() => self.pending.push((inst.operand(0), field)),
            _ => self.pending.extend(inst.operands().map(|operand| (operand, None))),
        }
    }
}
