//! Clones a variadic function for the arguments of a call, and for its constants, such as a format.
//! ```text
//! before: fn pack(format, ...) { va_start(list); .. }                     pack("bw", x, y)
//! after:  fn pack.listed(_, x, y) { area = [x, y]; list = { area }; .. }  pack.listed("bw", x, y)
//! ```
//! The area is laid out as x86-64's saved registers are, and what the stack would hold follows. LLVM sees through that, so
//! the clone can be inlined, and a loop over a constant format unrolled.

use crate::analysis::copying::may_clone;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::passes::tidy;
use crate::site::symbol;
use inlay_llvm::{Call, Convention, Editor, Function, FunctionId, Inst, Module, Opcode, Slot, Type, Value};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

const LARGEST_CALLEE: u32 = 300;
const MOST_ARGUMENTS: usize = 16;

/// What a call saves, and what each of its arguments does.
const SAVING: f64 = 10.0;
const SAVING_EACH: f64 = 8.0;

/// Where the saved integer registers end, and the vector registers.
const INTEGERS_END: i64 = 48;
const VECTORS_END: i64 = 176;

/// Wrappers of `open` and `syscall` read arguments whether or not they were passed.
const SPARE_BYTES: i64 = 16;

pub fn run(module: &mut Module, cx: &mut Context) {
    if !module.target_triple().starts_with("x86_64") || module.pointer_size() != 8 {
        return;
    }
    let mut sites = Vec::new();
    for callee in module.definitions().filter(|&it| it.signature().is_variadic() && cx.may_edit(it) && is_simple(it)) {
        for call in callee.callers().into_iter().filter(|&call| is_plain(call, callee) && cx.may_edit(call.function()))
        {
            sites.extend(cx.site(module.analyze(call.function()), call.inst()).map(|site| (call.inst().id(), site)));
        }
    }
    sites.sort_by(|a, b| b.1.count.total_cmp(&a.1.count));

    let mut clones = FxHashMap::default();
    for (id, site) in sites {
        let call = module.get(&id).as_call().expect("a call");
        let callee = call.callee().expect("a direct call");
        let (named, listed) = (callee.parameters().len(), call.arguments().len() - callee.parameters().len());
        let constants: Vec<_> = call.arguments().take(named).map(|it| it.is_constant().then(|| it.id())).collect();
        // A null of each type stands for the type.
        let types: Vec<_> = call.arguments().map(|it| it.ty().zero().id()).collect();
        let rewrite =
            Rewrite::Specialized { callee: symbol(callee), constants: constants.iter().flatten().count() as u32 };
        let (caller, original, key) = (call.function().id(), callee.id(), (callee.id(), constants, types));
        let added = if clones.contains_key(&key) { 0 } else { cost::function_size(callee) + 4 * listed as u32 };
        let gain = site.count * (SAVING + SAVING_EACH * listed as f64);
        let Ok(bargain) = cx.weigh(Bargain { added, gain }) else { continue };
        let clone: &FunctionId = clones.entry(key).or_insert_with(|| {
            let clone = module.edit(|edit| make_clone(edit, edit.get(&id).as_call().expect("a call")).id());
            tidy::loops_over_constants(module, &clone);
            clone
        });
        module.edit(|edit| _ = edit.replace_callee(edit.get(&id), edit.get(clone)));
        cx.move_calls(module, &original, clone, site.count);
        cx.done(&caller, site, bargain, rewrite);
    }
}

/// Whether the function reads its list itself, and only for arguments that are aligned as words.
fn is_simple(function: Function) -> bool {
    let is_fit = |call: Call| match call.intrinsic() {
        Some("va_start") => call.operand(0).as_inst().is_some_and(|it| it.opcode() == Opcode::Alloca && stays_here(it)),
        name => name != Some("ptrmask"),
    };
    !function.is_interposable()
        && function.convention() == Convention::C
        && cost::function_size(function) <= LARGEST_CALLEE
        && may_clone(function)
        && function.calls().all(is_fit)
}

fn stays_here(address: Inst) -> bool {
    address.users().into_iter().filter_map(Value::as_inst).all(|user| match user.opcode() {
        Opcode::Load => true,
        Opcode::Store => user.operand(0) != address.value(),
        Opcode::Offset => stays_here(user),
        _ => user.is_marker() || is_start_or_end(user),
    })
}

fn is_start_or_end(inst: Inst) -> bool {
    matches!(inst.as_call().and_then(Call::intrinsic), Some("va_start" | "va_end"))
}

fn is_plain<'m>(call: Call<'m>, callee: Function<'m>) -> bool {
    let is_word = |(index, argument): (usize, Value)| {
        let ty = argument.ty();
        (ty.is_pointer() || ty.is_double() || matches!(ty.integer_bits(), Some(32 | 64)))
            && !call.argument_has(index, "byval")
    };
    call.callee() == Some(callee)
        && !call.has_bundles()
        && !call.is_must_tail()
        && call.arguments().len() <= MOST_ARGUMENTS
        && call.arguments().enumerate().all(is_word)
}

/// Where the next argument of each kind goes.
struct Places {
    integer: i64,
    vector: i64,
    stack: i64,
}

impl Places {
    fn take(&mut self, ty: Type) -> i64 {
        let (place, size) = match ty.is_double() {
            true if self.vector < VECTORS_END => (&mut self.vector, 16),
            false if self.integer < INTEGERS_END => (&mut self.integer, 8),
            _ => (&mut self.stack, 8),
        };
        *place += size;
        *place - size
    }
}

fn make_clone<'e>(edit: &Editor<'e>, call: Call<'e>) -> Function<'e> {
    let (original, word) = (call.callee().expect("a direct call"), edit.integer_type(64));
    let named = original.parameters().len();
    let types: Vec<_> = call.arguments().skip(named).map(Value::ty).collect();
    let clone = edit.clone_function(original, &format!("{}.listed", original.name()), &types);
    // What was reached through an argument may now be a global, and the other way round.
    edit.remove_attribute(clone, Slot::Function, "memory");
    for (parameter, argument) in clone.parameters().zip(call.arguments()).take(named).filter(|it| it.1.is_constant()) {
        edit.replace_uses(parameter, argument);
    }

    let builder = edit.before(clone.entry().start());
    let area = builder.stack_slot(edit.array_type(word, (VECTORS_END + SPARE_BYTES) as u64 / 8 + types.len() as u64));
    edit.align_slot(area, 16);
    let put = |value, at| _ = builder.store(value, builder.offset(area.value(), edit.word(at)));
    let mut next = Places { integer: 0, vector: INTEGERS_END, stack: VECTORS_END };
    original.parameters().for_each(|it| _ = next.take(it.ty()));
    next.stack = VECTORS_END;
    let first = edit.word(next.integer | next.vector << 32);
    for value in clone.parameters().skip(named) {
        let is_integer = value.ty().integer_bits().is_some();
        put(if is_integer { builder.cast(Opcode::ZExt, value, word) } else { value }, next.take(value.ty()));
    }
    let spare = (next.integer..INTEGERS_END).chain(next.stack..next.stack + SPARE_BYTES);
    spare.step_by(8).for_each(|at| put(word.zero(), at));

    for inst in clone.calls().map(Call::inst).collect::<Vec<_>>() {
        let call = inst.as_call().expect("a call");
        if call.intrinsic() == Some("va_start") {
            let (builder, list) = (edit.before(inst), call.operand(0));
            let fields = [first, builder.offset(area.value(), edit.word(VECTORS_END)), area.value()];
            fields
                .into_iter()
                .zip([0, 8, 16])
                .for_each(|(it, at)| _ = builder.store(it, builder.offset(list, edit.word(at))));
        }
        if is_start_or_end(inst) {
            edit.erase(inst);
        } else if inst.opcode() == Opcode::Call {
            // A copy of a struct reads the area, which is in this frame.
            edit.set_tail(call, false);
        }
    }
    clone
}
