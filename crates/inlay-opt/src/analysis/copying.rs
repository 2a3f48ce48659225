//! Whether code may be copied.

use inlay_llvm::{Block, Call, Convention, Function, Inst, Opcode, Slot, Type};
use std::iter::successors;

/// How far a return is looked for, past markers and conversions.
const MOST_AFTER_JUMP: usize = 200;

/// Whether a second copy of the instruction, in this function or another, would mean the same.
pub fn may_copy(inst: Inst) -> bool {
    let is_pinned = |call: Call| {
        ["noduplicate", "convergent"].iter().any(|attribute| call.has(attribute))
            || call.returns_twice()
            || call.is_must_tail()
            || call.assembly().is_some_and(|text| may_define_name(&text))
    };
    !matches!(inst.opcode(), Opcode::IndirectBranch | Opcode::AssemblyGoto)
        && !inst.ty().is_token()
        && !inst.as_call().is_some_and(is_pinned)
}

/// A label or a macro in assembly code would be defined twice.
fn may_define_name(assembly: &str) -> bool {
    let mut first_words = assembly.split(['\n', ';']).filter_map(|statement| statement.split_whitespace().next());
    assembly.contains(':') || first_words.any(|word| word.starts_with('.') && ![".byte", ".inst"].contains(&word))
}

pub fn may_copy_block(block: Block) -> bool {
    !block.is_address_taken() && block.insts().all(may_copy)
}

/// Whether a clone of the function may run in its place, called from it or instead of it.
pub fn may_clone(function: Function) -> bool {
    let sees_frame = |name: &str| {
        name.ends_with("returnaddress")
            || name.starts_with("eh.") && name != "eh.typeid.for"
            || matches!(name, "frameaddress" | "localescape")
    };
    // Under another name, LLVM would turn the body of one of these into a call of the function itself.
    const IDIOMS: [&str; 6] = ["memset", "memcpy", "memmove", "strlen", "wcslen", "calloc"];
    // So it would with a `sqrtf` that calls `sqrt`.
    let name = function.name();
    let narrows = |wide: &str| function.calls().filter_map(Call::callee).any(|callee| callee.name() == wide);
    !IDIOMS.contains(&name.as_str())
        && !name.strip_suffix('f').is_some_and(narrows)
        && function.blocks().all(may_copy_block)
        && !function.calls().filter_map(|call| call.intrinsic()).any(sees_frame)
}

pub fn has_fixed_frame(function: Function) -> bool {
    function.insts().filter(|inst| inst.opcode() == Opcode::Alloca).all(|slot| slot.static_alloca_size().is_some())
}

/// Whether the function can hand its own arguments on in a tail call.
pub fn may_forward(function: Function) -> bool {
    let is_special = |index| {
        let kinds = ["byval", "inalloca", "preallocated", "swifterror", "nest"];
        kinds.iter().any(|kind| function.has_at(Slot::Parameter(index), kind))
    };
    !(0..function.parameters().len()).any(is_special)
        && [Convention::C, Convention::FAST].contains(&function.convention())
}

/// Whether LLVM might make this call a jump. A recursion of jumps may go on without end, so they must stay jumps.
pub fn may_be_jump<'m>(call: Call<'m>) -> bool {
    let step = |inst: &Inst<'m>| match inst.opcode() {
        Opcode::Branch if inst.condition().is_none() => Some(inst.block().successor(0).start()),
        _ => inst.next().filter(|_| inst.is_marker() || inst.is_speculatable()),
    };
    let exit = successors(call.next(), step).take(MOST_AFTER_JUMP).find(|it| it.opcode() == Opcode::Return);
    // LLVM makes no jump that has to write arguments to the stack.
    let mut on_stack = call.arguments().filter(|it| !it.ty().is_float()).skip(crate::cost::ARGUMENT_REGISTERS);
    exit.is_some_and(|exit| exit.operands().next().is_none() || !call.ty().is_void())
        && on_stack.all(|argument| argument.as_argument().is_some())
}

/// Such a jump needs the same convention at both ends.
pub fn may_be_wide_jump(call: Call) -> bool {
    call.arguments().len() > crate::cost::ARGUMENT_REGISTERS && may_be_jump(call)
}

/// Whether a tail call with the function's own arguments becomes a jump.
pub fn may_jump_on(function: Function) -> bool {
    function.parameters().filter(|it| !it.ty().is_float()).count() <= crate::cost::ARGUMENT_REGISTERS
        && function
            .parameters()
            .enumerate()
            .all(|(index, it)| it.ty().is_scalar() && !function.has_at(Slot::Parameter(index), "sret"))
        && function.property("disable-tail-calls").is_none_or(|value| value != "true")
}

/// Whether an x86 function means the same when compiled for a newer processor, multiply-adds aside.
pub fn may_gain_features(function: Function) -> bool {
    // Rust leaves out the features that every x86-64 has.
    let refusals = ["-sse", "-avx", "-bmi", "-lzcnt", "-popcnt", "soft-float"];
    let features = function.property("target-features").unwrap_or_default();
    // Wide vectors are passed differently with AVX, and assembly code may not mix well with it. Rust's
    // `black_box` has none.
    let is_wide = |ty: Type| ty.is_vector() || ty.holds_vector();
    let is_plain = |call: Call| {
        call.intrinsic().is_some()
            || (call.assembly().is_none_or(|text| text.is_empty())
                && !is_wide(call.ty())
                && !call.arguments().any(|argument| is_wide(argument.ty())))
    };
    !refusals.iter().any(|refusal| features.contains(refusal))
        && !function.has("noimplicitfloat")
        && !function.signature().is_variadic()
        && !function.parameters().any(|parameter| is_wide(parameter.ty()))
        && !is_wide(function.signature().result())
        && function.calls().all(is_plain)
}
