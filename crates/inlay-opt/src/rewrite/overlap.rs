//! Run-time tests that two ranges of addresses are apart.
//!
//! Addresses are taken modulo 2^64, so a range may wrap. Only the lengths must not, and they are checked.

use inlay_llvm::{Builder, Editor, Opcode, Predicate, Value};

/// No count that passes a test is larger, which keeps its product with a step far from wrapping.
const MOST_ITERATIONS: i64 = 1 << 40;
pub const LARGEST_STEP: i64 = 1 << 20;

/// At least one byte, from `start` on.
#[derive(Clone, Copy)]
pub struct Extent<'e> {
    pub start: Value<'e>,
    pub length: Value<'e>,
    /// False if the length could not be computed.
    pub is_valid: Value<'e>,
}

pub struct Ranges<'a, 'e> {
    pub edit: &'a Editor<'e>,
    pub builder: Builder<'a, 'e>,
}

impl<'e> Ranges<'_, 'e> {
    fn add(&self, value: Value<'e>, number: i64) -> Value<'e> {
        self.builder.binary(Opcode::Add, value, self.edit.word(number))
    }

    fn word(&self, value: Value<'e>) -> Value<'e> {
        let opcode = if value.ty().is_pointer() { Opcode::PtrToInt } else { Opcode::ZExt };
        self.builder.cast(opcode, value, self.edit.integer_type(64))
    }

    pub fn fixed(&self, pointer: Value<'e>, offset: i64, length: i64) -> Extent<'e> {
        let start = self.add(self.word(pointer), offset);
        Extent { start, length: self.edit.word(length), is_valid: self.edit.boolean(true) }
    }

    /// The bytes of a copy or a fill that is about to run. Its length is that of an object, so below 2^63.
    pub fn variable(&self, pointer: Value<'e>, length: Value<'e>) -> Extent<'e> {
        Extent { start: self.word(pointer), length: self.word(length), is_valid: self.edit.boolean(true) }
    }

    /// What accesses of `size` bytes cover, from `first` on, moving by `step` at most `moves` times.
    pub fn sweep(&self, first: Value<'e>, step: i64, moves: Value<'e>, size: i64) -> Extent<'e> {
        assert!(step.abs() <= LARGEST_STEP);
        let (builder, moves) = (&self.builder, self.builder.freeze(self.word(moves)));
        let span = builder.binary(Opcode::Mul, moves, self.edit.word(step.abs()));
        let start = if step < 0 { builder.binary(Opcode::Sub, self.word(first), span) } else { self.word(first) };
        let is_valid = builder.compare(Predicate::Ult, moves, self.edit.word(MOST_ITERATIONS));
        Extent { start, length: self.add(span, size), is_valid }
    }

    /// How many steps lead from one value to the other. More than any test accepts, if the steps would miss it.
    pub fn moves_until(&self, from: Value<'e>, to: Value<'e>, step: i64) -> Value<'e> {
        let (builder, length) = (&self.builder, self.edit.word(step.abs()));
        let (low, high) = if step < 0 { (to, from) } else { (from, to) };
        let distance = builder.binary(Opcode::Sub, self.word(high), self.word(low));
        let meets = builder.compare(Predicate::Eq, builder.binary(Opcode::URem, distance, length), self.edit.word(0));
        builder.select(meets, builder.binary(Opcode::UDiv, distance, length), self.edit.word(-1))
    }

    /// Frozen, because an address that the code never uses may be poison.
    pub fn are_apart(&self, a: Extent<'e>, b: Extent<'e>) -> Value<'e> {
        let builder = &self.builder;
        let last = self.add(b.length, -1);
        let distance = builder.binary(Opcode::Sub, builder.binary(Opcode::Add, b.start, last), a.start);
        let is_apart = builder.compare(Predicate::Uge, distance, builder.binary(Opcode::Add, a.length, last));
        builder.freeze(builder.all([is_apart, a.is_valid, b.is_valid]))
    }
}
