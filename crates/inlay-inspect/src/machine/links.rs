//! What one function's analysis must know of the whole program: where calls land, and which addresses are used.

use super::Body;
use super::registers::{Registers, Table, Value};
use crate::image::{Image, Pointer};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use std::collections::HashSet;

/// Library functions after whose calls compilers put unrelated code.
const NO_RETURN: &str = "abort exit _exit _Exit quick_exit pthread_exit longjmp _longjmp siglongjmp __longjmp_chk \
    __assert_fail __stack_chk_fail err errx _Unwind_Resume __cxa_throw __cxa_rethrow __cxa_bad_cast __cxa_bad_typeid \
    __cxa_throw_bad_array_new_length _ZSt9terminatev";

/// Where a call or a jump out of a function goes.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// `None` if it depends on the run.
    pub pointer: Option<Pointer<'a>>,
    pub through_plt: bool,
}

pub struct Links<'a> {
    image: &'a Image<'a>,
    /// The addresses that instructions name, other than to call or jump there.
    named: HashSet<u64>,
    no_return: HashSet<u64>,
}

impl<'a> Links<'a> {
    pub fn new<'b>(image: &'a Image<'a>, bodies: impl Iterator<Item = &'b Body> + Clone) -> Self {
        let instructions = bodies.clone().flat_map(|body| &body.instructions);
        let named = instructions.filter_map(|instruction| named_address(instruction, image)).collect();
        Self { image, named, no_return: bodies.filter(|body| !body.may_return()).map(Body::entry).collect() }
    }

    pub(super) fn image(&self) -> &Image<'a> {
        self.image
    }

    /// What the program holds a pointer to, and so may call from anywhere.
    pub fn address_taken(&self) -> impl Iterator<Item = Pointer<'a>> {
        let loaded =
            |&at: &u64| if self.image.is_got(at) { self.image.pointer(at) } else { Some(Pointer::Address(at)) };
        self.named
            .iter()
            .filter_map(loaded)
            .chain(self.image.data_pointers())
            .filter_map(|to| self.past_plt(to).pointer)
    }

    pub(super) fn destination(&self, call: &Instruction, registers: &Registers) -> Destination<'a> {
        let pointer = match registers.operand(call, 0, self.image) {
            Value::Address(address) => Some(Pointer::Address(address)),
            Value::GotEntry(slot) => self.image.pointer(slot),
            _ => None,
        };
        pointer.map_or(Destination { pointer: None, through_plt: false }, |pointer| self.past_plt(pointer))
    }

    fn past_plt(&self, pointer: Pointer<'a>) -> Destination<'a> {
        match pointer {
            Pointer::Address(stub) if self.image.is_plt(stub) => {
                let mut code =
                    Decoder::with_ip(64, self.image.bytes(stub), stub, DecoderOptions::NONE).into_iter().take(3);
                let jump = code.find(Instruction::is_jmp_near_indirect);
                let pointer = jump.and_then(|jump| self.image.pointer(jump.memory_displacement64()));
                Destination { pointer, through_plt: true }
            }
            _ => Destination { pointer: Some(pointer), through_plt: false },
        }
    }

    pub(super) fn may_return(&self, destination: Destination) -> bool {
        match destination.pointer {
            Some(Pointer::Address(address)) => !self.no_return.contains(&address),
            Some(Pointer::Import(name)) => {
                let throws = name.starts_with("_ZSt") && name.contains("__throw_");
                !throws && !NO_RETURN.split(' ').any(|known| known == name)
            }
            None => true,
        }
    }

    /// The instructions that a jump table leads to. It ends where it stops making sense or other data starts.
    pub(super) fn cases(&self, table: Table, body: &Body) -> Vec<usize> {
        let Some(start) = table.start else { return Vec::new() };
        let target = |slot| {
            if table.relative {
                return Some(
                    start.wrapping_add_signed(i32::from_le_bytes(*self.image.bytes(slot).first_chunk()?).into()),
                );
            }
            match self.image.pointer(slot)? {
                Pointer::Address(address) => Some(address),
                Pointer::Import(_) => None,
            }
        };
        let slots = (start..u64::MAX).step_by(if table.relative { 4 } else { 8 });
        let targets = slots.take_while(|slot| *slot == start || !self.named.contains(slot)).map_while(target);
        // A case that cannot occur may point just past the code.
        let inside = |target: &u64| body.pieces.iter().any(|piece| (piece.start..=piece.end).contains(target));
        let mut cases: Vec<_> = targets.take_while(inside).filter_map(|target| body.index_of(target)).collect();
        cases.retain(|&case| case > 0);
        cases.sort_unstable();
        cases.dedup();
        cases
    }
}

fn named_address(instruction: &Instruction, image: &Image) -> Option<u64> {
    let is_transfer = matches!(instruction.mnemonic(), Mnemonic::Call | Mnemonic::Jmp);
    let named = |operand| match instruction.op_kind(operand) {
        OpKind::Memory if instruction.is_ip_rel_memory_operand() => {
            (!is_transfer).then(|| instruction.memory_displacement64())
        }
        OpKind::Memory if instruction.memory_base() == Register::None => Some(instruction.memory_displacement64()),
        _ => instruction.try_immediate(operand).ok().filter(|_| image.fixed_address),
    };
    // The last operand first: `mov [variable], function` takes the function's address.
    (0..instruction.op_count()).rev().find_map(named)
}
