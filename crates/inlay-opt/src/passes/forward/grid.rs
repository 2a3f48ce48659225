//! Places in objects, and where the words of each object begin.

use super::WORD;
use inlay_llvm::{Call, Function, Inst, Slot, Value};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Less aligned memory holds text or packed data, which is not written in words.
const LEAST_ALIGNMENT: u64 = 4;

/// How many slots in a row are sure to learn where their words begin.
const LONGEST_CHAIN: usize = 4;

/// An offset within the object that a pointer leads into.
#[derive(Clone, Copy, PartialEq)]
pub struct Place<'m> {
    pub base: Value<'m>,
    pub offset: i64,
}

impl<'m> Place<'m> {
    pub fn of(function: Function<'m>, pointer: Value<'m>) -> Self {
        let (base, offset) = function.base_and_offset(pointer);
        if i32::try_from(offset).is_ok() { Self { base, offset } } else { Self { base: pointer, offset: 0 } }
    }

    pub fn is_on_stack(self) -> bool {
        self.base.as_inst().is_some_and(|inst| inst.static_alloca_size().is_some())
    }

    /// Whether this function or one around it has likely just written there.
    pub fn is_near(self) -> bool {
        self.is_on_stack() || self.base.as_argument().is_some()
    }
}

/// Whether this is the parameter through which its function returns a struct.
pub fn is_result(value: Value) -> bool {
    let parameter = value.parent_of_argument().zip(value.as_argument());
    parameter.is_some_and(|(function, index)| function.has_at(Slot::Parameter(index), "dead_on_unwind"))
}

/// A `memcpy`, `memmove` or `memset` of a known size.
#[derive(Clone, Copy)]
pub struct Transfer<'m> {
    pub call: Call<'m>,
    pub to: Place<'m>,
    /// None for a `memset`.
    pub from: Option<Place<'m>>,
    pub size: i64,
}

impl<'m> Transfer<'m> {
    pub fn of(inst: Inst<'m>) -> Option<Self> {
        let call = inst.as_call()?;
        let pointers = match call.intrinsic()? {
            "memcpy" | "memmove" => 2,
            "memset" => 1,
            _ => return None,
        };
        let size = call.operand(2).as_integer().filter(|size| (1..=i32::MAX.into()).contains(size))?;
        let place = |index| Place::of(inst.function(), call.operand(index));
        let is_plain = !inst.is_volatile() && call.arguments().take(pointers).all(|it| it.ty().is_pointer());
        is_plain.then(|| Self { call, to: place(0), from: (pointers == 2).then(|| place(1)), size })
    }
}

/// For each base, an offset at which a word begins. It is a guess, and so decides only what pays.
pub struct Grid<'m>(FxHashMap<Value<'m>, (u64, i64)>);

impl<'m> Grid<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let mut grid = Self(FxHashMap::default());
        let mut note = |place: Place<'m>, alignment: u64| {
            let by_base = (function.known_alignment(place.base).min(WORD as u64), 0);
            let by_access = match alignment.min(WORD as u64) {
                LEAST_ALIGNMENT => (LEAST_ALIGNMENT, place.offset % LEAST_ALIGNMENT as i64),
                alignment => (alignment, place.offset),
            };
            for seen in [by_base, by_access].into_iter().filter(|seen| seen.0 >= LEAST_ALIGNMENT) {
                let known = grid.0.entry(place.base).or_insert(seen);
                *known = if seen.0 > known.0 { seen } else { *known };
            }
        };
        let mut copies = Vec::new();
        for inst in function.insts() {
            if let Some((address, _)) = inst.plain_access() {
                note(Place::of(function, address), inst.alignment());
            } else if let Some(Transfer { call, to, from, .. }) = Transfer::of(inst) {
                note(to, call.argument_alignment(0));
                from.into_iter().for_each(|from| note(from, call.argument_alignment(1)));
                copies.extend(from.into_iter().flat_map(|from| [(from, to), (to, from)]));
            }
        }
        // LLVM leaves an enum's bytes after its tag in a slot of their own, which starts within a word.
        let is_odd = |place: Place<'m>| place.is_on_stack() && function.known_alignment(place.base) < WORD as u64;
        copies.retain(|&(_, slot)| is_odd(slot));
        for &(model, slot) in (0..LONGEST_CHAIN).flat_map(|_| &copies) {
            let Some(&(alignment, start)) = grid.0.get(&model.base) else { continue };
            if grid.0.get(&slot.base).is_none_or(|known| known.0 < alignment) {
                grid.0.insert(slot.base, (alignment, start - model.offset + slot.offset));
            }
        }
        grid
    }

    /// How far into its word the place is.
    pub fn position(&self, place: Place<'m>) -> Option<i64> {
        self.0.get(&place.base).map(|&(_, start)| (place.offset - start).rem_euclid(WORD))
    }
}

/// One bit for each of an object's first bytes.
pub type Bytes = u128;

/// The largest object that is followed.
pub const LARGEST: i64 = Bytes::BITS as i64;

pub fn shifted(bytes: Bytes, by: i64) -> Bytes {
    let distance = by.abs().min(LARGEST) as u32;
    if by < 0 { bytes.unbounded_shr(distance) } else { bytes.unbounded_shl(distance) }
}

pub fn span(range: Range<i64>) -> Bytes {
    shifted(Bytes::MAX, range.start.max(0)) & !shifted(Bytes::MAX, range.end.max(0))
}

/// `size` bytes that start at `position` in a word, cut where words begin.
pub fn pieces(position: i64, size: i64) -> impl Iterator<Item = Range<i64>> {
    (-position..size).step_by(WORD as usize).map(move |start| start.max(0)..size.min(start + WORD))
}
