//! Which small objects no other thread can write, and which of their bytes hold anything yet.
//!
//! A store may cover its neighbours only in such an object. It starts as a stack slot and is lent to callees.

use super::grid::{Bytes, LARGEST, Place, Transfer, shifted, span};
use crate::analysis::call_graph;
use crate::context::MOST_BLOCKS;
use indexmap::{IndexMap, IndexSet};
use inlay_llvm::{Block, Call, Function, Inst, Module, Opcode, Slot, Value};
use rustc_hash::FxHashMap;

/// What may have happened to an object since it was made or lent.
#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    written: Bytes,
    sharing: Sharing,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Sharing {
    #[default]
    Private,
    /// Until the slot's lifetime ends.
    Shared,
    /// For good: LLVM may have let one copy of the address stand for those of later lifetimes.
    Lost,
}

impl State {
    fn or(self, other: Self) -> Self {
        Self { written: self.written | other.written, sharing: self.sharing.max(other.sharing) }
    }
}

#[derive(Clone, Copy)]
enum Event {
    /// The slot's lifetime starts or ends.
    Renews,
    Writes(Bytes),
    Shares,
    Loses,
}

/// What a function may take for granted of an object when it starts.
#[derive(Clone, Copy, PartialEq)]
struct Loan {
    owned: Bytes,
    written: Bytes,
}

const NOTHING: Loan = Loan { owned: 0, written: Bytes::MAX };

pub struct Owners<'m> {
    loans: FxHashMap<Value<'m>, Loan>,
    /// Ahead of each store to an object, and of each call that is given one.
    states: FxHashMap<(Value<'m>, Inst<'m>), State>,
}

impl<'m> Owners<'m> {
    pub fn of(module: &'m Module) -> Self {
        let mut owners = Self { loans: FxHashMap::default(), states: FxHashMap::default() };
        let is_plain = |function: &Function| {
            function.blocks().nth(MOST_BLOCKS).is_none() && !function.calls().any(|call| call.returns_twice())
        };
        let mut pending = IndexSet::new();
        for function in call_graph::callees_first(module).into_iter().filter(is_plain) {
            for slot in function.entry().insts() {
                if let Some(size) = slot.static_alloca_size().filter(|&size| size <= LARGEST as u64) {
                    owners.loans.insert(slot.value(), Loan { owned: span(0..size as i64), written: 0 });
                    owners.follow(module, function, slot.value());
                }
            }
            for parameter in function.parameters().filter(|parameter| parameter.ty().is_pointer()) {
                owners.loans.insert(parameter, Loan { owned: Bytes::MAX, written: 0 });
                owners.follow(module, function, parameter);
            }
            pending.insert(function);
        }
        // Loans start as good as can be, so that a recursion keeps what its outside callers give it.
        while let Some(function) = pending.pop() {
            let mut has_changed = false;
            for (index, parameter) in function.parameters().enumerate().filter(|it| it.1.ty().is_pointer()) {
                let loan = owners.loan(function, index);
                has_changed |= owners.loans.insert(parameter, loan) != Some(loan);
            }
            let callees = function.calls().filter(|_| has_changed).filter_map(Call::callee);
            pending.extend(callees.filter(|it| it.parameters().any(|it| owners.loans.contains_key(&it))));
        }
        owners
    }

    /// Ahead of this store or call, the bytes from `place` on that are this thread's own, and those that hold anything.
    pub fn ahead_of(&self, inst: Inst<'m>, place: Place<'m>) -> (Bytes, Bytes) {
        match (self.loans.get(&place.base), self.states.get(&(place.base, inst))) {
            (Some(loan), Some(state)) if state.sharing == Sharing::Private => {
                (shifted(loan.owned, -place.offset), shifted(loan.written | state.written, -place.offset))
            }
            _ => (NOTHING.owned, NOTHING.written),
        }
    }

    fn loan(&self, function: Function<'m>, index: usize) -> Loan {
        let has = |mark| function.has_at(Slot::Parameter(index), mark);
        let size = function.known_size(function.parameter(index)).min(LARGEST as u64) as i64;
        let promised = if has("byval") || (has("noalias") && has("writable")) { span(0..size) } else { 0 };
        if !function.has_only_known_callers() || has("byval") {
            return Loan { owned: promised, ..NOTHING };
        }
        let mut loan = Loan { owned: Bytes::MAX, written: 0 };
        for call in function.callers() {
            let (owned, written) = self.ahead_of(call.inst(), Place::of(call.function(), call.operand(index)));
            loan = Loan { owned: loan.owned & owned, written: loan.written | written | !owned };
            if loan == NOTHING {
                break;
            }
        }
        Loan { owned: loan.owned | promised, ..loan }
    }

    fn follow(&mut self, module: &'m Module, function: Function<'m>, object: Value<'m>) {
        let is_asked =
            |inst: Inst| inst.opcode() == Opcode::Store || inst.as_call().is_some_and(|it| it.intrinsic().is_none());
        let all = events_of(module, function, object);
        if !all.keys().copied().any(is_asked) {
            return;
        }
        let mut events = IndexMap::<Block, Vec<_>>::new();
        all.into_iter().for_each(|(inst, event)| events.entry(inst.block()).or_default().push((inst, event)));
        for list in events.values_mut() {
            list.sort_by(|a, b| b.0.comes_before(a.0).cmp(&a.0.comes_before(b.0)));
        }

        let mut entering = FxHashMap::<Block, State>::default();
        let mut pending: IndexSet<_> = events.keys().copied().collect();
        while let Some(block) = pending.pop() {
            let mut state = entering.get(&block).copied().unwrap_or_default();
            for &(inst, event) in events.get(&block).into_iter().flatten() {
                let shared = |sharing| state.or(State { written: Bytes::MAX, sharing });
                let (ahead, after) = match event {
                    Event::Renews if state.sharing == Sharing::Lost => (state, state),
                    Event::Renews => (state, State::default()),
                    Event::Writes(bytes) => (state, State { written: state.written | bytes, ..state }),
                    Event::Shares => (state, shared(Sharing::Shared)),
                    Event::Loses => (shared(Sharing::Lost), shared(Sharing::Lost)),
                };
                self.states.extend(is_asked(inst).then_some(((object, inst), ahead)));
                state = after;
            }
            for next in block.successors().filter(|_| state != State::default()) {
                let known = entering.entry(next).or_default();
                if known.or(state) != *known {
                    *known = known.or(state);
                    pending.insert(next);
                }
            }
        }
    }
}

fn events_of<'m>(module: &'m Module, function: Function<'m>, object: Value<'m>) -> IndexMap<Inst<'m>, Event> {
    let writes = |pointer, size: Option<i64>| {
        let place = Some(Place::of(function, pointer)).filter(|place| place.base == object);
        Event::Writes(place.zip(size).map_or(Bytes::MAX, |(place, size)| span(place.offset..place.offset + size)))
    };
    let (mut pointers, mut events, mut next) = (IndexSet::from([object]), IndexMap::new(), 0);
    while let Some(&pointer) = pointers.get_index(next) {
        next += 1;
        for user in pointer.users().into_iter().filter_map(Value::as_inst) {
            let event = match (user.opcode(), user.as_call()) {
                (Opcode::Load | Opcode::ICmp, _) => continue,
                (Opcode::Offset | Opcode::Phi | Opcode::Select, _) if user.ty().is_pointer() => {
                    pointers.insert(user.value());
                    continue;
                }
                // A callee that gets the object twice could write or share it through either pointer.
                _ if events.contains_key(&user) => Event::Loses,
                (Opcode::Store, _) if user.operand(0) != pointer => {
                    writes(pointer, module.size_of(user.operand(0).ty()).map(|size| size as i64))
                }
                (_, Some(call)) => match (call.intrinsic(), call.arguments().position(|it| it == pointer)) {
                    (Some("lifetime.start" | "lifetime.end"), _) if pointer == object => Event::Renews,
                    (Some("assume"), _) | (Some("memcpy" | "memmove"), Some(1)) => continue,
                    (Some("memcpy" | "memmove" | "memset"), Some(0)) => {
                        writes(pointer, Transfer::of(user).map(|transfer| transfer.size))
                    }
                    (None, Some(index)) => lending(call, index),
                    _ => Event::Loses,
                },
                _ => Event::Loses,
            };
            events.insert(user, event);
        }
    }
    events
}

fn lending(call: Call, index: usize) -> Event {
    match call.may_keep_to_write(index) {
        // LLVM inferred the attributes from a body that may not be the one that runs.
        _ if call.target().as_function().is_some_and(|callee| callee.has_body() && callee.is_interposable()) => {
            Event::Loses
        }
        // LLVM neither hoists nor merges such a call.
        true if call.may_read() && call.may_write() => Event::Shares,
        true => Event::Loses,
        // Even a callee that seems only to read may call one that is replaced.
        false => Event::Writes(Bytes::MAX),
    }
}
