//! Whether code may be copied.

use inlay_llvm::{Block, Call, Convention, Function, Inst, Opcode, Slot, Type};

/// Whether a second copy of the instruction, in this function or another, would mean the same.
pub fn may_copy(inst: Inst) -> bool {
    let is_pinned = |call: Call| {
        ["noduplicate", "convergent"].iter().any(|attribute| call.has(attribute))
            || call.returns_twice()
            || call.is_must_tail()
            // A label in assembly code would be defined twice.
            || call.assembly().is_some_and(|text| text.contains(':'))
    };
    !matches!(inst.opcode(), Opcode::IndirectBranch | Opcode::AssemblyGoto)
        && !inst.ty().is_token()
        && !inst.as_call().is_some_and(is_pinned)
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
    !IDIOMS.contains(&function.name().as_str())
        && function.blocks().all(may_copy_block)
        && !function.calls().filter_map(|call| call.intrinsic()).any(sees_frame)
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

/// Whether such a tail call becomes a jump.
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
