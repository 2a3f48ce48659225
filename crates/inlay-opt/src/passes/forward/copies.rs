//! Turns short copies, and loads of two words at once, into loads of one word each.

use super::grid::{Grid, LARGEST, Place, Transfer, pieces};
use super::{WAIT, WORD};
use crate::context::{Bargain, Context};
use indexmap::IndexMap;
use inlay_llvm::{Analysis, Builder, Editor, FunctionId, Inst, InstId, Module, Opcode, Type, Value, ValueId};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// All of a `memmove`, and all of a slot that moves to registers, is held at once.
const MOST_HELD: i64 = 4 * WORD;

pub struct Plan {
    pub copies: Vec<InstId>,
    /// Small stack slots that are only copied to and from. Their words move to registers.
    relays: Vec<ValueId>,
    pub bargain: Bargain,
}

pub fn find(analysis: Analysis, cx: &Context) -> Option<Plan> {
    let function = analysis.function;
    let (mut grid, mut relays) = (None, IndexMap::new());
    let (mut copies, mut bargain) = (Vec::new(), Bargain { added: 0, gain: 0.0 });
    for inst in function.insts() {
        let (size, is_needed, would_wait) = match Transfer::of(inst).filter(|&it| can_expand(it)) {
            Some(transfer @ Transfer { to, from, size, .. }) => {
                let relayed = [Some(to), from]
                    .map(|it| it.is_some_and(|it| *relays.entry(it.base).or_insert_with(|| is_relay(it))));
                (size, relayed.contains(&true), would_wait(grid.get_or_insert_with(|| Grid::of(function)), transfer))
            }
            None => (2 * WORD, false, is_pair(analysis.module, inst)),
        };
        if (is_needed || (would_wait && cx.is_plausible(analysis, inst.block()))) && cx.allows_at(inst) {
            copies.push(inst.id());
            bargain.added += if is_needed { 0 } else { (size / WORD) as u32 };
            bargain.gain += cx.count(analysis, inst.block()) * WAIT;
        }
    }
    let relays = relays.into_iter().filter(|&(_, is_relay)| is_relay).map(|(slot, _)| slot.id()).collect();
    (!copies.is_empty()).then_some(Plan { copies, relays, bargain })
}

fn can_expand(Transfer { call, size, .. }: Transfer) -> bool {
    match call.intrinsic() {
        Some("memset") => size <= LARGEST && call.operand(1).as_integer().is_some(),
        Some("memmove") => size <= MOST_HELD,
        _ => size <= LARGEST,
    }
}

/// LLVM copies 16 bytes at a time, and an odd number of bytes in pieces that overlap.
fn would_wait<'m>(grid: &Grid<'m>, Transfer { to, from, size, .. }: Transfer<'m>) -> bool {
    let is_wide = size > WORD && from.is_some_and(|from| from.is_near() && grid.position(from).is_some());
    let is_ragged = size > 1 && grid.position(to).is_some_and(|at| at != 0 && (at + size) % WORD == 0 && at % 4 != 0);
    is_wide || is_ragged
}

/// What LLVM makes of two neighbouring fields that are used alike.
fn is_pair(module: &Module, inst: Inst) -> bool {
    let is_word = |ty: Type| ty.is_pointer() || ty.integer_bits() == Some(64);
    inst.opcode() == Opcode::Load
        && inst.ty().is_vector()
        && is_word(inst.ty().element())
        && module.size_of(inst.ty()) == Some(2 * WORD as u64)
        && inst.plain_access().is_some_and(|(address, _)| {
            inst.alignment() == WORD as u64 && Place::of(inst.function(), address).is_near()
        })
}

fn is_relay(place: Place) -> bool {
    fn is_only_copied(address: Value) -> bool {
        address.users().into_iter().filter_map(Value::as_inst).all(|user| match user.opcode() {
            Opcode::Offset => user.operands().skip(1).all(Value::is_constant) && is_only_copied(user.value()),
            _ => user.is_marker() || Transfer::of(user).is_some_and(can_expand),
        })
    }
    let size = place.base.as_inst().and_then(Inst::static_alloca_size);
    size.is_some_and(|size| size <= MOST_HELD as u64) && is_only_copied(place.base)
}

pub fn apply(module: &mut Module, function: &FunctionId, plan: &Plan) {
    module.edit(|edit| {
        let (grid, relays) = (Grid::of(edit.get(function)), edit.get(&plan.relays));
        for inst in edit.get(&plan.copies) {
            let expansion = Expansion { edit, builder: edit.before(inst), grid: &grid, relays: &relays, inst };
            match Transfer::of(inst) {
                Some(transfer) => expansion.transfer(transfer),
                None => expansion.pair(),
            }
        }
    });
    if !plan.relays.is_empty() {
        module.run_function_passes(function, "sroa<preserve-cfg>");
    }
}

struct Expansion<'a, 'e> {
    edit: &'a Editor<'e>,
    builder: Builder<'a, 'e>,
    grid: &'a Grid<'e>,
    relays: &'a [Value<'e>],
    inst: Inst<'e>,
}

impl<'e> Expansion<'_, 'e> {
    fn pair(&self) {
        let from = Place::of(self.inst.function(), self.inst.operand(0));
        let lanes = [0, WORD].map(|offset| self.load(self.inst.ty().element(), from, offset));
        self.edit.replace(self.inst, self.builder.vector(&lanes));
    }

    fn transfer(&self, Transfer { call, to, from, size }: Transfer<'e>) {
        let position = self.grid.position(to).or(from.and_then(|from| self.grid.position(from))).unwrap_or(0);
        let all: Vec<_> = pieces(position, size).collect();
        // Other memory is still read 16 bytes at a time, so it is written that way too.
        let is_constant = from.is_none_or(|from| from.base.is_constant());
        let joins_words = (is_constant || !to.is_near())
            && !self.relays.contains(&to.base)
            && !self.inst.function().has("noimplicitfloat");
        let is_whole = |piece: &Range<i64>| piece.end - piece.start == WORD;

        let (mut loaded, mut held, mut rest) = (FxHashMap::default(), Vec::new(), &all[..]);
        while let [first, ..] = rest {
            let is_joined = joins_words && rest.get(..2).is_some_and(|two| two.iter().all(is_whole));
            let mut value = |piece: &Range<i64>| match from {
                Some(from) => self.read(from, size, piece.clone(), &mut loaded),
                None => {
                    let byte = call.operand(1).as_integer().expect("a constant fill") as u8;
                    self.bytes(piece.end - piece.start).integer(i64::from_le_bytes([byte; 8]))
                }
            };
            let value = if is_joined { self.builder.vector(&[value(first), value(&rest[1])]) } else { value(first) };
            held.push((first.start, value));
            rest = &rest[1 + usize::from(is_joined)..];
            if rest.is_empty() || (call.intrinsic() != Some("memmove") && (is_joined || held.len() == 2)) {
                held.drain(..).for_each(|(start, value)| {
                    _ = self.builder.store(value, self.builder.offset(call.operand(0), self.edit.word(start)))
                });
            }
        }
        self.edit.erase(self.inst);
    }

    /// Some of the `size` bytes at `from`. Each word that they lie in is loaded once, as far as it is there to read.
    fn read(
        &self,
        from: Place<'e>,
        size: i64,
        wanted: Range<i64>,
        loaded: &mut FxHashMap<i64, Value<'e>>,
    ) -> Value<'e> {
        let (builder, ty) = (&self.builder, self.bytes(wanted.end - wanted.start));
        let is_in_memory = !self.relays.contains(&from.base) && !from.base.is_constant();
        let Some(position) = self.grid.position(from).filter(|_| is_in_memory) else {
            return self.load(ty, from, wanted.start);
        };
        let readable = self.readable(size);
        let word = |value| builder.cast(Opcode::ZExt, value, self.bytes(WORD));
        let shift = |opcode, value, bytes| {
            if bytes == 0 { value } else { builder.binary(opcode, value, self.edit.word(8 * bytes)) }
        };
        let part = |piece: Range<i64>| {
            let start = wanted.start + piece.start;
            let whole = start - (position + start) % WORD;
            let (first, end) = (whole.max(readable.start), readable.end.min(whole + WORD));
            let all = *loaded.entry(first).or_insert_with(|| word(self.load(self.bytes(end - first), from, first)));
            let own = builder.cast(
                Opcode::Trunc,
                shift(Opcode::LShr, all, start - first),
                self.bytes(piece.end - piece.start),
            );
            builder.cast(Opcode::Trunc, shift(Opcode::Shl, word(own), piece.start), ty)
        };
        let parts = pieces((position + wanted.start) % WORD, wanted.end - wanted.start).map(part);
        parts.reduce(|a, b| builder.binary(Opcode::Or, a, b)).expect("some bytes are wanted")
    }

    /// The bytes around the copy's source that are known to be readable. Part of an object may be protected.
    fn readable(&self, size: i64) -> Range<i64> {
        let function = self.inst.function();
        let (base, offset) = function.base_and_offset_in_bounds(self.inst.operand(1));
        let known = i64::try_from(function.known_size(base)).unwrap_or(0);
        if (0..=known).contains(&offset) { -offset..size.max(known - offset) } else { 0..size }
    }

    fn load(&self, ty: Type<'e>, from: Place<'e>, offset: i64) -> Value<'e> {
        let source = self.inst.operand(usize::from(self.inst.opcode() != Opcode::Load));
        let address = self.builder.offset(source, self.edit.word(offset));
        let load = self.builder.load(ty, address).as_inst().expect("a load");
        if let Some(constant) = address.is_constant().then(|| load.fold(&[address])).flatten() {
            self.edit.erase(load);
            // Poison would spread to the other bytes of a word in a register.
            return if constant.is_undefined() { ty.zero() } else { constant };
        }
        if !self.relays.contains(&from.base) {
            self.edit.make_volatile(load);
        }
        load.value()
    }

    fn bytes(&self, count: i64) -> Type<'e> {
        self.edit.integer_type(8 * count as u32)
    }
}
