//! Passes a struct by its address where the callee only reads its copy.
//! ```text
//! before: fn f(query: Query)     f(copy of q)
//! after:  fn f(query: &Query)    f(&q)
//! ```
//! Every call must be known, the copy's address must go nowhere, and the original must not change during the call.

use crate::analysis::call_graph::Cycles;
use crate::analysis::copying::may_be_jump;
use crate::context::{Bargain, Context};
use inlay_llvm::{Call, Editor, Function, Inst, Module, Opcode, Slot, Value};
use inlay_report::Rewrite;

/// For a struct of a few words.
const COPY_TIME: f64 = 8.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    let mut cycles = None;
    for id in cx.functions(module) {
        let count = module.get(&id).parameters().len();
        for index in 0..count {
            let function = module.get(&id);
            let is_copy = function.has_at(Slot::Parameter(index), "byval");
            if !is_copy || !super::is_closed(cx, function) || !is_needless(function, index) {
                continue;
            }
            // A call that lends its caller's copy can be no jump, and a recursion of jumps would fill the stack.
            if function.callers().into_iter().any(may_be_jump)
                && cycles.get_or_insert_with(|| Cycles::of(module)).size_around(function) > 1
            {
                continue;
            }
            let site = cx.function_site(function);
            let Ok(bargain) = cx.weigh(Bargain { added: 0, gain: site.count * COPY_TIME }) else { continue };
            module.edit(|edit| {
                let function = edit.get(&id);
                forget_types(edit, function.parameter(index));
                edit.remove_attribute(function, Slot::Parameter(index), "byval");
                edit.remove_attribute(function, Slot::Function, "memory");
                for call in function.callers() {
                    edit.remove_call_attribute(call, Slot::Parameter(index), "byval");
                    edit.remove_call_attribute(call, Slot::Function, "memory");
                    if call.opcode() == Opcode::Call {
                        edit.set_tail(call, false);
                    }
                }
            });
            cx.done(&id, site, bargain, Rewrite::Borrowed);
        }
    }
}

/// The copy had the struct's type. The original may be bytes that were written as anything.
fn forget_types<'e>(edit: &Editor<'e>, address: Value<'e>) {
    for user in address.users().into_iter().filter_map(Value::as_inst) {
        if user.opcode() == Opcode::Offset { forget_types(edit, user.value()) } else { edit.remove_type_tags(user) }
    }
}

fn is_needless(function: Function, index: usize) -> bool {
    let parameter = function.parameter(index);
    let stays_unchanged = |call: &Call| {
        let object = call.operand(index).underlying_object();
        let is_local = object.as_inst().is_some_and(|inst| inst.static_alloca_size().is_some());
        object == parameter || (is_local && is_only_copied(object, true)) || writes_nothing(function)
    };
    !function.calls().any(|call| call.is_must_tail())
        && is_only_copied(parameter, false)
        && function.callers().iter().all(stays_unchanged)
}

fn writes_nothing(function: Function) -> bool {
    let is_own_call = |inst: Inst| inst.as_call().and_then(Call::callee) == Some(function);
    function.insts().all(|inst| !inst.may_write() || inst.is_marker() || is_own_call(inst))
}

/// Whether the object is only read, copied and, if `may_write`, written in place. No callee then has its address.
fn is_only_copied(address: Value, may_write: bool) -> bool {
    address.users().into_iter().all(|user| {
        let Some(user) = user.as_inst().filter(|user| !user.is_volatile() && !user.is_atomic()) else { return false };
        let mut places = user.operands().enumerate().filter(|&(_, operand)| operand == address).map(|it| it.0);
        match (user.opcode(), user.as_call()) {
            (Opcode::Load, _) => true,
            (Opcode::Offset, _) => is_only_copied(user.value(), may_write),
            (Opcode::Store, _) => may_write && places.all(|place| place == 1),
            (_, Some(call)) => match call.intrinsic() {
                Some("memcpy" | "memmove" | "memset") => may_write || places.all(|place| place == 1),
                Some("lifetime.start" | "lifetime.end") => may_write,
                _ => places.all(|place| place < call.arguments().len() && call.argument_has(place, "byval")),
            },
            _ => false,
        }
    })
}
