//! Turns the stores that fill parts of one word into a store of the whole word.

use super::grid::{Grid, Place, is_result, span};
use super::owners::Owners;
use super::readers::Readers;
use super::{WAIT, WORD};
use crate::context::{Bargain, Context};
use crate::cost;
use inlay_llvm::{Analysis, Block, Editor, Inst, InstId, Opcode, Value};
use std::ops::Range;

/// How many words may wait for more of their stores.
const MOST_OPEN: usize = 16;

/// Stores to one word, in order, with nothing between them that could see the word.
struct Group<'m> {
    word: Place<'m>,
    parts: Vec<Part<Inst<'m>>>,
}

/// A store, and its bytes within the word.
type Part<Store> = (Store, Range<i64>);

pub struct Plan {
    pub words: Vec<Word>,
    pub bargain: Bargain,
}

pub struct Word {
    parts: Vec<Part<InstId>>,
    /// Whether the rest of the word may hold something. Otherwise it is filled with zeros.
    keeps_rest: bool,
}

pub fn find<'m>(analysis: Analysis<'m>, cx: &Context, readers: &Readers, owners: &Owners<'m>) -> Option<Plan> {
    let grid = Grid::of(analysis.function);
    let mut plan = Plan { words: Vec::new(), bargain: Bargain { added: 0, gain: 0.0 } };
    for Group { word, parts } in analysis.function.blocks().flat_map(|block| groups(analysis, &grid, block)) {
        let last = parts[parts.len() - 1].0;
        let edges = parts.iter().flat_map(|(_, bytes)| [bytes.start, bytes.end]).filter(|edge| edge % WORD != 0);
        let is_read_across = readers.joints(word) & edges.fold(0, |all, edge| all | 1 << edge) != 0;
        let is_odd = parts.iter().any(|(_, bytes)| (bytes.end - bytes.start).count_ones() > 1);

        let rest = parts.iter().fold(span(0..WORD), |rest, (_, bytes)| rest & !span(bytes.clone()));
        let (owned, written) = owners.ahead_of(last, word);
        let keeps_rest = rest & written != 0;
        if (is_read_across || is_odd)
            && rest & !owned == 0
            && (!keeps_rest || cx.settings.stress || is_being_built(analysis, word.base, last.block()))
            && cx.is_plausible(analysis, last.block())
            && parts.iter().all(|&(store, _)| cx.allows_at(store))
        {
            let variables = parts.iter().filter(|(store, _)| !store.operand(0).is_constant()).count() as u32;
            plan.bargain.added += variables + 2 * u32::from(keeps_rest);
            plan.bargain.gain += cx.count(analysis, last.block()) * WAIT;
            let parts = parts.into_iter().map(|(store, bytes)| (store.id(), bytes)).collect();
            plan.words.push(Word { parts, keeps_rest });
        }
    }
    Some(plan).filter(|plan| !plan.words.is_empty())
}

/// Whether the object is handed on about as often as the block runs. Reloading the word would only slow a field that
/// is updated many times in between.
fn is_being_built<'m>(analysis: Analysis<'m>, object: Value<'m>, block: Block<'m>) -> bool {
    let calls = || object.users().into_iter().filter_map(|user| user.as_inst()?.as_call());
    let is_indexed =
        |user: Inst| user.opcode() == Opcode::Offset && user.operands().skip(1).any(|it| !it.is_constant());
    match analysis.loop_of(block) {
        // An array's elements come one by one, and each would wait for the one before.
        _ if object.users().into_iter().filter_map(Value::as_inst).any(is_indexed) => false,
        None => is_result(object) || object.as_inst().is_some(),
        Some(around) => object.as_inst().is_some() && calls().any(|call| around.contains(call.block())),
    }
}

fn groups<'m>(analysis: Analysis<'m>, grid: &Grid<'m>, block: Block<'m>) -> Vec<Group<'m>> {
    let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
    for inst in block.insts() {
        let access = inst.access().filter(|(address, _)| address.ty().is_pointer());
        let access = access.and_then(|(address, ty)| {
            Some((Place::of(analysis.function, address), analysis.module.size_of(ty)? as i64))
        });
        let part = access.filter(|_| stores_bytes(inst)).and_then(|(place, size)| {
            let position = grid.position(place).filter(|position| size < WORD && position + size <= WORD)?;
            Some((Place { offset: place.offset - position, ..place }, position..position + size))
        });
        let is_own = |group: &Group<'m>| part.as_ref().is_some_and(|(word, _)| *word == group.word);
        let may_see = |Group { word, parts }: &Group<'m>| match access {
            _ if cost::is_real_call(inst) || inst.is_atomic() || !inst.always_continues() => true,
            Some((place, size)) if place.base == word.base => {
                let start = place.offset - word.offset;
                parts.iter().any(|(_, bytes)| start < bytes.end && bytes.start < start + size)
            }
            _ => (inst.may_read() || inst.may_write()) && !analysis.access_to_object(inst, word.base).is_none(),
        };
        closed.extend(open.extract_if(.., |group| !is_own(group) && may_see(group)));
        match (open.iter_mut().find(|group| is_own(group)), part.clone()) {
            (Some(group), Some((_, bytes))) => group.parts.push((inst, bytes)),
            (None, Some((word, bytes))) => open.push(Group { word, parts: vec![(inst, bytes)] }),
            _ => {}
        }
        closed.extend((open.len() > MOST_OPEN).then(|| open.remove(0)));
    }
    closed.extend(open);
    closed
}

fn stores_bytes(inst: Inst) -> bool {
    let lane = inst.plain_access().filter(|_| inst.opcode() == Opcode::Store).map(|(_, ty)| ty.element());
    lane.is_some_and(|lane| lane.is_float() || lane.integer_bits().is_some_and(|bits| bits % 8 == 0))
}

/// The word is stored where the last of its parts was.
pub fn apply(edit: &Editor, Word { parts, keeps_rest }: &Word) {
    let (last, bytes) = parts.last().map(|(store, bytes)| (edit.get(store), bytes)).expect("there are parts");
    let (builder, ty) = (edit.before(last), edit.integer_type(64));
    let address = builder.offset(last.operand(1), edit.word(-bytes.start));
    let (mut values, mut taken) = (Vec::new(), 0);
    let without = |value, bits: i64| builder.binary(Opcode::And, value, edit.word(!bits));
    for (store, bytes) in parts.iter().rev() {
        let (value, size) = (edit.get(store).operand(0), bytes.end - bytes.start);
        // Poison in one field must not reach the others.
        let value = if value.as_integer().is_some() { value } else { builder.freeze(value) };
        let number = builder.cast(Opcode::BitCast, value, edit.integer_type(8 * size as u32));
        let placed = builder.binary(Opcode::Shl, builder.cast(Opcode::ZExt, number, ty), edit.word(8 * bytes.start));
        let bits = ((1 << (8 * size)) - 1) << (8 * bytes.start);
        values.push(if bits & taken == 0 { placed } else { without(placed, taken) });
        taken |= bits;
    }
    if *keeps_rest {
        let old = builder.load(ty, address);
        edit.make_volatile(old.as_inst().expect("a load"));
        values.push(without(old, taken));
    }
    values.sort_by_key(|value| !value.is_constant());
    let whole = values.into_iter().reduce(|a, b| builder.binary(Opcode::Or, a, b)).expect("there are parts");
    edit.make_volatile(builder.store(whole, address));
    parts.iter().for_each(|(store, _)| edit.erase(edit.get(store)));
}
