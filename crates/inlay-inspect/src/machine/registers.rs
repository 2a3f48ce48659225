//! What is known of the general registers: just enough to follow the stack, jump tables and constant callees.

use crate::image::Image;
use iced_x86::{Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register};

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Unknown,
    /// What the register held when the function was called.
    Callers,
    /// An address this many bytes below the return address.
    Stack(i64),
    Address(u64),
    /// What this slot of the global offset table holds.
    GotEntry(u64),
    /// A 32-bit element of the array that starts here, if that is known.
    Offset(Option<u64>),
    /// Where an element of a table leads.
    Case(Table),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Table {
    pub start: Option<u64>,
    /// Whether the elements are 32-bit offsets from the start, which only jump tables have, and not pointers.
    pub relative: bool,
}

#[derive(Clone, PartialEq)]
pub struct Registers {
    values: [Value; 16],
    /// How far the stack pointer is below the return address, not counting what is allocated by a variable amount.
    pub depth: i64,
    pub variable_depth: bool,
}

impl Registers {
    pub fn at_entry() -> Self {
        Self { values: [Value::Callers; 16], depth: 0, variable_depth: false }
    }

    /// The same stack frame, and nothing else known.
    pub fn only_frame(&self) -> Self {
        let values = self.values.map(|value| if matches!(value, Value::Stack(_)) { value } else { Value::Unknown });
        Self { values, ..*self }
    }

    /// Keeps what holds on both paths, and says if that is less than before. Compilers keep the depth equal.
    pub fn join(&mut self, other: &Self) -> bool {
        let before = self.values;
        self.values =
            std::array::from_fn(|at| if before[at] == other.values[at] { before[at] } else { Value::Unknown });
        self.values != before
    }

    pub fn get(&self, register: Register) -> Value {
        match register {
            Register::RSP => Value::Stack(self.depth),
            _ if register.is_gpr64() => self.values[register.number()],
            _ => Value::Unknown,
        }
    }

    fn set(&mut self, register: Register, value: Value) {
        match (register.full_register(), value) {
            (Register::RSP, Value::Stack(depth)) => self.depth = depth,
            (Register::RSP, _) => self.variable_depth = true,
            (full, _) if full.is_gpr64() => self.values[full.number()] = value,
            _ => {}
        }
    }

    /// The address of the memory operand, without its index.
    pub fn address(&self, instruction: &Instruction) -> Value {
        let displacement = instruction.memory_displacement64();
        match instruction.memory_base() {
            Register::None | Register::RIP => Value::Address(displacement),
            base => offset_by(self.get(base), displacement as i64),
        }
    }

    pub fn operand(&self, instruction: &Instruction, operand: u32, image: &Image) -> Value {
        match instruction.op_kind(operand) {
            OpKind::Register => self.get(instruction.op_register(operand)),
            OpKind::NearBranch64 => Value::Address(instruction.near_branch_target()),
            OpKind::Memory => self.load(instruction, image),
            _ => instruction.try_immediate(operand).map_or(Value::Unknown, Value::Address),
        }
    }

    fn load(&self, instruction: &Instruction, image: &Image) -> Value {
        let start = if let Value::Address(start) = self.address(instruction) { Some(start) } else { None };
        match (instruction.memory_index_scale(), instruction.memory_size().size(), start) {
            (4, 4, _) => Value::Offset(start),
            (8, 8, _) => Value::Case(Table { start, relative: false }),
            (_, 8, Some(slot)) if image.is_got(slot) => Value::GotEntry(slot),
            _ => Value::Unknown,
        }
    }

    /// The new value of the first operand, if it is a register and the instruction is one that we follow.
    fn result(&self, instruction: &Instruction, image: &Image) -> Option<Value> {
        if instruction.op_count() != 2 || instruction.op0_kind() != OpKind::Register {
            return None;
        }
        let (target, amount) = (instruction.op0_register(), instruction.try_immediate(1).ok().map(|bits| bits as i64));
        let source = || self.operand(instruction, 1, image);
        Some(match (instruction.mnemonic(), self.get(target), amount) {
            (Mnemonic::Mov | Mnemonic::Movsxd, ..) if target.size() >= 4 => source(),
            (Mnemonic::Lea, ..) if instruction.memory_index() == Register::None => self.address(instruction),
            (Mnemonic::Add, value, Some(amount)) => offset_by(value, amount),
            (Mnemonic::Sub, value, Some(amount)) => offset_by(value, amount.wrapping_neg()),
            // Aligning costs a different amount in each run: take the most.
            (Mnemonic::And, Value::Stack(depth), Some(mask @ ..-8)) => Value::Stack(depth - mask - 8),
            (Mnemonic::Add, value, None) => match (value, source()) {
                (Value::Offset(start), _) | (_, Value::Offset(start)) => Value::Case(Table { start, relative: true }),
                _ => Value::Unknown,
            },
            _ => return None,
        })
    }

    pub fn step(&mut self, instruction: &Instruction, image: &Image, info: &mut InstructionInfoFactory) {
        if let Some(value) = self.result(instruction, image) {
            return self.set(instruction.op0_register(), value);
        }
        match instruction.mnemonic() {
            // Code that reads another register after a call knows that its callee keeps it.
            Mnemonic::Call => {
                [Register::RAX, Register::RDX].into_iter().for_each(|result| self.set(result, Value::Unknown))
            }
            Mnemonic::Leave => {
                self.set(Register::RSP, offset_by(self.get(Register::RBP), 8));
                self.set(Register::RBP, Value::Unknown);
            }
            // A loop that probes a large frame page by page ends when the stack pointer reaches a limit.
            Mnemonic::Cmp if [instruction.op0_register(), instruction.op1_register()].contains(&Register::RSP) => {
                if let (Value::Stack(a), Value::Stack(b)) =
                    (self.get(instruction.op0_register()), self.get(instruction.op1_register()))
                {
                    self.depth = a.max(b);
                }
            }
            _ => {
                let pushed = -i64::from(instruction.stack_pointer_increment());
                self.depth += pushed;
                for used in info.info(instruction).used_registers() {
                    let only_read = matches!(used.access(), OpAccess::Read | OpAccess::CondRead);
                    if !only_read && (used.register() != Register::RSP || pushed == 0) {
                        self.set(used.register(), Value::Unknown);
                    }
                }
            }
        }
    }
}

fn offset_by(value: Value, amount: i64) -> Value {
    match value {
        Value::Stack(depth) => Value::Stack(depth.wrapping_sub(amount)),
        Value::Address(address) => Value::Address(address.wrapping_add_signed(amount)),
        _ => Value::Unknown,
    }
}
