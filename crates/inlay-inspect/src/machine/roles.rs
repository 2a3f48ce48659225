//! Marks the instructions that are only there because a function is a function and a call is a call.

use super::body::is_call;
use super::flow::Step;
use super::registers::Value;
use super::{Body, Destination, Flow, Frame, Links};
use iced_x86::{Instruction, InstructionInfoFactory, Mnemonic, OpKind, Register};
use std::collections::HashSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Sets up the frame.
    Prologue,
    /// Pushes a register that the caller expects back.
    Save,
    /// Puts a value where the callee expects it.
    Argument,
    Call,
    /// Pops a saved register.
    Restore,
    /// Takes down the frame, or returns.
    Epilogue,
}

impl Role {
    pub const ALL: [Self; 6] = [Self::Prologue, Self::Save, Self::Argument, Self::Call, Self::Restore, Self::Epilogue];

    pub fn name(self) -> &'static str {
        match self {
            Self::Prologue => "prologue",
            Self::Save => "save",
            Self::Argument => "argument",
            Self::Call => "call",
            Self::Restore => "restore",
            Self::Epilogue => "epilogue",
        }
    }
}

pub struct CallSite<'a> {
    pub index: usize,
    pub destination: Destination<'a>,
    pub argument_moves: u32,
}

/// All that is found out about one function's code.
pub struct Analysis<'a> {
    pub flow: Flow,
    pub frame: Frame,
    pub calls: Vec<CallSite<'a>>,
    /// One for each instruction. The function's own work has none.
    pub roles: Vec<Option<Role>>,
}

impl<'a> Analysis<'a> {
    pub fn new(body: &Body, links: &Links<'a>) -> Self {
        let mut roles = vec![None; body.instructions.len()];
        let mut calls = Vec::new();
        let mut previous = None;
        let saved = saved_registers(body);
        let (flow, frame) = Flow::new(body, links, |step| {
            roles[step.index] = role(&body.instructions[step.index], &step, previous, &saved);
            previous = roles[step.index];
            calls.extend(step.destination.map(|destination| CallSite {
                index: step.index,
                destination,
                argument_moves: 0,
            }));
        });
        let mut info = InstructionInfoFactory::new();
        for call in &mut calls {
            // A call ends its block.
            let before = flow.blocks[flow.blocks.partition_point(|block| block.end <= call.index)].start..call.index;
            call.argument_moves = mark_arguments(&body.instructions[before.clone()], &mut roles[before], &mut info);
        }
        Self { flow, frame, calls, roles }
    }

    /// The instructions that an invocation spends on coming and going, by the longest prologue and epilogue.
    pub fn entry_and_exit(&self) -> u32 {
        let most = |wanted: [Role; 2]| {
            let count = |block: &Range<usize>| {
                self.roles[block.clone()].iter().flatten().filter(|role| wanted.contains(role)).count()
            };
            self.flow.blocks.iter().map(count).max().unwrap_or(0) as u32
        };
        most([Role::Prologue, Role::Save]) + most([Role::Restore, Role::Epilogue])
    }
}

/// The convention's callee-saved registers, and those that the function also keeps, as `preserve_most` makes it.
fn saved_registers(body: &Body) -> Vec<Register> {
    use Register::{R12, R13, R14, R15, RAX, RBP, RBX};
    let operands =
        |mnemonic| body.instructions.iter().filter(move |it| it.mnemonic() == mnemonic).map(Instruction::op0_register);
    let pushed: HashSet<_> = operands(Mnemonic::Push).filter(|&register| register != RAX).collect();
    let restored: HashSet<_> = operands(Mnemonic::Pop).collect();
    pushed.intersection(&restored).copied().chain([RBX, RBP, R12, R13, R14, R15]).collect()
}

fn role(instruction: &Instruction, step: &Step, previous: Option<Role>, saved: &[Register]) -> Option<Role> {
    let register = instruction.op0_register();
    let sets_up = step.registers.depth == 0 || matches!(previous, Some(Role::Prologue | Role::Save));
    Some(match instruction.mnemonic() {
        _ if is_call(instruction) || step.destination.is_some() => Role::Call,
        Mnemonic::Push if saved.contains(&register) && step.registers.get(register) == Value::Callers => Role::Save,
        // `push rax` is the short way to align the stack.
        Mnemonic::Push if sets_up && register == Register::RAX => Role::Prologue,
        Mnemonic::Push => Role::Argument,
        Mnemonic::Pop if saved.contains(&register) => Role::Restore,
        Mnemonic::Pop | Mnemonic::Ret | Mnemonic::Leave => Role::Epilogue,
        Mnemonic::Endbr64 if step.index == 0 => Role::Prologue,
        Mnemonic::Mov if sets_up && (register, instruction.op1_register()) == (Register::RBP, Register::RSP) => {
            Role::Prologue
        }
        Mnemonic::Sub | Mnemonic::And if register == Register::RSP => Role::Prologue,
        Mnemonic::Add | Mnemonic::Lea if register == Register::RSP => Role::Epilogue,
        _ => return None,
    })
}

/// Marks the last move into each argument register, if nothing else uses the value before the call.
fn mark_arguments(instructions: &[Instruction], roles: &mut [Option<Role>], info: &mut InstructionInfoFactory) -> u32 {
    use Register::{R8, R9, RCX, RDI, RDX, RSI, ZMM0, ZMM1, ZMM2, ZMM3, ZMM4, ZMM5, ZMM6, ZMM7};
    let mut unset = vec![RDI, RSI, RDX, RCX, R8, R9, ZMM0, ZMM1, ZMM2, ZMM3, ZMM4, ZMM5, ZMM6, ZMM7];
    for (instruction, role) in instructions.iter().zip(roles.iter_mut()).rev() {
        if role.is_none() && is_move(instruction) && unset.contains(&instruction.op0_register().full_register()) {
            *role = Some(Role::Argument);
        }
        let used = info.info(instruction).used_registers();
        unset.retain(|&register| used.iter().all(|used| used.register().full_register() != register));
    }
    roles.iter().filter(|&&role| role == Some(Role::Argument)).count() as u32
}

fn is_move(instruction: &Instruction) -> bool {
    use Mnemonic::*;
    match instruction.mnemonic() {
        _ if instruction.op0_kind() != OpKind::Register => false,
        Mov | Movzx | Movsx | Movsxd | Lea | Movd | Movq | Movss | Movsd | Movaps | Movapd => true,
        Vmovd | Vmovq | Vmovss | Vmovsd | Vmovaps | Vmovapd => true,
        Xor | Xorps | Xorpd | Pxor => instruction.op0_register() == instruction.op1_register(),
        _ => false,
    }
}
