//! The one cost model. Its unit is a machine instruction, for size and for time alike.

use inlay_llvm::{Block, Call, Function, Inst, Opcode, Value};

/// The most that LLVM copies or fills without a call.
const INLINE_BYTES: i64 = 128;

/// Callee-saved registers on x86-64.
const SAVED_REGISTERS: u32 = 6;

/// The pushes and pops of all of them.
pub const MOST_SAVES: f64 = 2.0 * SAVED_REGISTERS as f64;

/// Integer arguments that travel in registers on x86-64.
pub const ARGUMENT_REGISTERS: usize = 6;

/// A jump away and back costs more than its two instructions: it ends a fetch block and clobbers registers.
const CALL_AND_RETURN: f64 = 5.0;

pub fn size(inst: Inst) -> u32 {
    use Opcode::*;
    match inst.opcode() {
        Phi | Alloca | BitCast | Freeze | Trunc | PtrToInt | IntToPtr | ExtractValue | InsertValue | Unreachable => 0,
        Offset if inst.operands().skip(1).all(|index| index.is_constant()) => 0,
        Branch if inst.condition().is_none() => 0,
        Switch => 2 + inst.block().successors().len() as u32 / 2,
        _ if inst.is_marker() || inst.as_call().is_some_and(|call| call.annotation_tag().is_some()) => 0,
        _ => inst.as_call().filter(|&call| is_real(call)).map_or(1, |call| 1 + call.arguments().len() as u32),
    }
}

/// What the instruction costs to run, without the bodies of the functions that it calls.
pub fn time(inst: Inst) -> f64 {
    use Opcode::*;
    match inst.opcode() {
        UDiv | SDiv | URem | SRem | FDiv if !inst.operand(1).is_constant() => 12.0,
        Switch => 4.0,
        Call | Invoke if is_real_call(inst) => f64::from(size(inst)) + CALL_AND_RETURN,
        _ => size(inst).into(),
    }
}

pub fn block_size(block: Block) -> u32 {
    block.insts().map(size).sum()
}

pub fn block_time(block: Block) -> f64 {
    block.insts().map(time).sum()
}

pub fn total_size<'m>(blocks: impl IntoIterator<Item = Block<'m>>) -> u32 {
    blocks.into_iter().map(block_size).sum()
}

pub fn function_size(function: Function) -> u32 {
    total_size(function.blocks())
}

/// Whether the machine code will have a call here. Most intrinsics become plain instructions.
pub fn is_real(call: Call) -> bool {
    match call.intrinsic() {
        Some("memcpy" | "memmove" | "memset") => call.operand(2).as_integer().is_none_or(|bytes| bytes > INLINE_BYTES),
        Some("sin" | "cos" | "tan" | "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "pow" | "powi") => true,
        Some("asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" | "sincos") => true,
        Some(_) => false,
        None => !call.target().is_assembly(),
    }
}

pub fn is_real_call(inst: Inst) -> bool {
    inst.as_call().is_some_and(is_real)
}

/// If the function returns at this terminator, or right after it: what it returns.
pub fn returned_after(terminator: Inst) -> Option<Option<Value>> {
    match terminator.opcode() {
        Opcode::Return => Some(terminator.operands().next()),
        Opcode::Branch if terminator.condition().is_none() => {
            let exit = Some(terminator.block().successor(0).start()).filter(|it| it.opcode() == Opcode::Return)?;
            Some(exit.operands().next().map(|value| match value.as_inst() {
                Some(phi) if phi.block() == exit.block() => phi.incoming_from(terminator.block()),
                _ => value,
            }))
        }
        _ => None,
    }
}

/// Whether the function returns this call's result, or nothing, right after it.
pub fn is_tail_call(call: Call) -> bool {
    let returned = call.next().and_then(returned_after);
    returned.is_some_and(|it| it.is_none_or(|value| value == call.value()))
        && call.arguments().len() <= ARGUMENT_REGISTERS
}

/// The pushes and pops that a call of this function runs, estimated from its size and whether it calls.
pub fn register_saves(function: Function) -> f64 {
    let calls = function.calls().filter(|&call| is_real(call) && !is_tail_call(call) && !call.has("noreturn")).count();
    let size = function_size(function);
    let saved = if calls == 0 { size / 50 } else { 1 + calls as u32 / 2 + size / 15 };
    2.0 * f64::from(saved.min(SAVED_REGISTERS))
}

/// What making the call costs, beyond the callee's own work and saves.
pub fn call_overhead(call: Call) -> f64 {
    CALL_AND_RETURN + call.arguments().len() as f64 * 0.7
}

pub fn frame_size(function: Function) -> u64 {
    function.entry().insts().filter_map(Inst::static_alloca_size).sum()
}
