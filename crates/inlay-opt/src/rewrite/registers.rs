//! A fast copy of a loop's common blocks, in which cells live in registers.
//! ```text
//! dispatch: load the cells; if guard { fast } else { original }
//! fast:     loop { ..; if hit { write back; goto the same access in the original }; doubtful access; ..
//!                      if rare { write back; goto the rare block in the original } .. }
//! original: as before. If rare blocks were left out or a cell is awaited, each iteration goes back to dispatch.
//! ```
//! The copy comes out as a draft: its guard is `true`, no `hit` is tested, and it both stores and writes back. Only in
//! the copy do bounds and cursors show as values that scalar evolution can follow, so the tests are chosen afterwards.
//! The draft must not be simplified first: its side exits keep LLVM from assuming that the loop's own exit is taken.

use super::fork::Entrance;
use super::{LIKELY, UNLIKELY, new_slot, recompute, weights};
use crate::analysis::cells::Presence;
use indexmap::IndexSet;
use inlay_llvm::{
    Block, BlockId, Builder, Duplicate, Editor, Inst, InstId, Module, Opcode, Predicate, Type, Value, ValueId,
};
use rustc_hash::FxHashMap;

const SMALLEST_PAGE: i64 = 4096;

pub struct Request {
    /// The loop's blocks, header first.
    pub blocks: Vec<BlockId>,
    pub common: Vec<BlockId>,
    pub cells: Vec<CellRequest>,
    /// The stores that may hit a cell, and the accesses that may need its last store made. A store can be both.
    pub writers: Vec<InstId>,
    /// None for a load of a cell.
    pub readers: Vec<Option<InstId>>,
}

impl Request {
    /// Makes the iterations through `common` an inner loop, and no more.
    pub fn without_cells(blocks: &[Block], common: &[Block]) -> Self {
        let ids = |blocks: &[Block]| blocks.iter().map(|block| block.id()).collect();
        Self { blocks: ids(blocks), common: ids(common), cells: Vec::new(), writers: Vec::new(), readers: Vec::new() }
    }

    /// The writers, and then the readers.
    pub fn doubts(&self) -> impl Iterator<Item = Option<&InstId>> {
        self.writers.iter().map(Some).chain(self.readers.iter().map(Option::as_ref))
    }

    pub fn awaits(&self) -> bool {
        self.cells.iter().any(|cell| matches!(cell.presence, Presence::Awaited))
    }
}

pub struct CellRequest {
    pub base: ValueId,
    pub offset: i64,
    pub accesses: Vec<InstId>,
    pub presence: Presence<ValueId>,
    /// Phis of the header that hold the cell's value from the second iteration on. A test shows that for the first.
    pub carriers: Vec<InstId>,
    /// Whether its stores may wait until the copy is left, and if so whether one is sure to run.
    pub deferral: Option<bool>,
}

pub struct Draft {
    pub header: BlockId,
    /// Skips the whole dispatch if its condition holds.
    pub gate: InstId,
    /// Enters the copy if its condition holds.
    pub guard: InstId,
    pub cells: Vec<CellDraft>,
    /// For each writer and then each reader. None for a reader that was a load of a cell.
    pub doubts: Vec<Option<Doubt>>,
}

#[derive(Clone)]
pub struct Doubt {
    /// The copy of the access.
    pub access: InstId,
    /// The branch ahead of it, which leaves if its condition holds.
    pub exit: InstId,
}

pub struct CellDraft {
    /// The base of its address, as a `freeze` ahead of the guard.
    pub base: InstId,
    pub stores: Vec<InstId>,
    pub write_backs: Vec<InstId>,
}

pub fn draft(module: &mut Module, request: &Request) -> Draft {
    let (draft, slots) = module.edit(|edit| {
        let mut copy = Copy::new(edit, request);
        let draft = copy.build(request);
        (draft, copy.slots.iter().map(|slot| slot.id()).collect())
    });
    module.promote_slots(&slots);
    draft
}

struct Copy<'a, 'e> {
    edit: &'a Editor<'e>,
    original: IndexSet<Block<'e>>,
    common: Vec<Block<'e>>,
    duplicate: Duplicate<'e>,
    slots: Vec<Inst<'e>>,
}

struct Register<'e> {
    base: Value<'e>,
    address: Value<'e>,
    ty: Type<'e>,
    value: Inst<'e>,
    /// Whether memory is behind, for a cell whose stores may wait.
    dirty: Option<Inst<'e>>,
}

impl<'a, 'e> Copy<'a, 'e> {
    fn new(edit: &'a Editor<'e>, request: &Request) -> Self {
        let (mut original, mut common) = (IndexSet::from_iter(edit.get(&request.blocks)), edit.get(&request.common));
        for access in request.doubts().flatten().collect::<IndexSet<_>>() {
            let block = edit.split_block(edit.get(access));
            original.insert(block);
            common.push(block);
        }
        let duplicate = edit.duplicate(&common);
        // Rare blocks go on with an iteration of the copy, and need its scopes.
        if common.len() == original.len() {
            edit.renew_scopes(&common.iter().map(|&block| duplicate.block(block)).collect::<Vec<_>>());
        }
        Self { edit, original, common, duplicate, slots: Vec::new() }
    }

    fn slot(&mut self, ty: Type<'e>) -> Inst<'e> {
        self.slots.push(new_slot(self.edit, self.common[0].function(), ty));
        self.slots[self.slots.len() - 1]
    }

    fn build(&mut self, request: &Request) -> Draft {
        let (edit, header) = (self.edit, self.common[0]);
        let fast = self.duplicate.block(header);
        let latches = fast.predecessors();
        let mut blocks: Vec<_> = self.common.iter().map(|&block| self.duplicate.block(block)).collect();
        blocks.push(edit.gather_edges(&latches, fast));

        let failed = self.slot(edit.integer_type(1));
        let (start, entrance) = self.open(failed, request.common.len() < request.blocks.len() || request.awaits());
        let (mut at, slow) = (edit.new_block_before(header), edit.new_block_before(header));
        let builder = edit.at_end(entrance.block);
        let gate = builder.branch(builder.load(edit.integer_type(1), failed.value()), slow, at);
        edit.set_weights(gate, &UNLIKELY);
        self.fail(slow, failed, header);
        edit.feed(slow, header, &entrance.values);
        for cell in request.cells.iter().filter(|cell| matches!(cell.presence, Presence::Awaited)) {
            let (touched, next) = (self.note_touches(cell, start), edit.new_block_before(header));
            let builder = edit.at_end(at);
            let test = builder.branch(builder.load(edit.integer_type(1), touched), next, header);
            edit.set_weights(test, &weights(&[0.7, 0.3]));
            edit.feed(at, header, &entrance.values);
            at = next;
        }

        let mut known = FxHashMap::default();
        let registers: Vec<_> = request.cells.iter().map(|cell| self.load(cell, &mut at, slow, &mut known)).collect();
        let carried = self.test_carriers(request, &registers, &entrance, &mut at, slow);
        let bases: Vec<_> = registers.iter().map(|register| edit.at_end(at).freeze(register.base)).collect();
        let enter = edit.new_block_before(fast);
        let guard = edit.at_end(at).located_as(header.terminator()).branch(edit.boolean(true), enter, slow);
        edit.set_weights(guard, &LIKELY);
        edit.at_end(enter).jump(fast);
        edit.feed(enter, fast, &entrance.values);

        let mut side_exits = FxHashMap::default();
        let mut doubt = |access| side_exits.entry(access).or_insert_with(|| self.side_exit(access, failed)).clone();
        let doubts = request.doubts().map(|access| Some(doubt(edit.get(access?)))).collect();
        let exits = self.exits(&blocks);
        edit.merge_duplicates(&[&self.duplicate]);
        carried.into_iter().for_each(|(phi, value)| edit.replace_uses(self.duplicate.value(phi.value()), value));
        let finish = |((cell, register), base): ((&CellRequest, &Register<'e>), Value<'e>)| CellDraft {
            base: base.as_inst().expect("a freeze").id(),
            stores: self.use_register(cell, register),
            write_backs: exits.iter().filter_map(|&exit| self.write_back(register, exit)).collect(),
        };
        let cells = request.cells.iter().zip(&registers).zip(bases).map(finish).collect();
        Draft { header: fast.id(), gate: gate.id(), guard: guard.id(), cells, doubts }
    }

    /// After a failed test the original loop keeps going by itself, or each iteration would fail it again.
    /// Also gives an instruction that runs once, on the way in.
    fn open(&self, failed: Inst<'e>, is_reentered: bool) -> (Inst<'e>, Entrance<'e>) {
        let (edit, header) = (self.edit, self.common[0]);
        let first = Entrance::new(edit, header, |from| !self.original.contains(&from));
        let start = edit.at_end(first.block).store(edit.boolean(false), failed.value());
        if !is_reentered {
            return (start, first);
        }
        edit.at_end(first.block).jump(header);
        edit.feed(first.block, header, &first.values);
        (start, Entrance::new(edit, header, |_| true))
    }

    /// A flag that says whether the original loop has touched the cell since `start`, and since its last rare path.
    /// The common blocks cannot free it, as that counts as a write.
    fn note_touches(&mut self, cell: &CellRequest, start: Inst<'e>) -> Value<'e> {
        let (edit, touched) = (self.edit, self.slot(self.edit.integer_type(1)).value());
        let rare = self.original.iter().filter(|block| !self.common.contains(block)).map(|block| block.start());
        for (at, is_touch) in
            rare.chain([start]).map(|at| (at, false)).chain(edit.get(&cell.accesses).into_iter().map(|at| (at, true)))
        {
            edit.before(at).store(edit.boolean(is_touch), touched);
        }
        touched
    }

    fn fail(&self, block: Block<'e>, failed: Inst<'e>, to: Block<'e>) {
        let builder = self.edit.at_end(block);
        builder.store(self.edit.boolean(true), failed.value());
        builder.jump(to);
    }

    /// Loads a cell at the end of `at`, which moves on if that takes a branch.
    fn load(
        &mut self,
        cell: &CellRequest,
        at: &mut Block<'e>,
        slow: Block<'e>,
        known: &mut FxHashMap<Value<'e>, Value<'e>>,
    ) -> Register<'e> {
        let (edit, accesses) = (self.edit, self.edit.get(&cell.accesses));
        let ty = accesses[0].access().expect("a load or store").1;
        let (value, dirty) = (self.slot(ty), cell.deferral.map(|_| self.slot(edit.integer_type(1))));
        let mut builder = edit.at_end(*at).located_as(accesses[0]);
        let mut hoist =
            |value| recompute(edit, &builder, edit.get(value), &|it| self.original.contains(&it.block()), known);
        let base = hoist(&cell.base);
        let given = match &cell.presence {
            Presence::Given(given, _) => {
                given.iter().map(|(condition, outcome)| (hoist(condition), *outcome)).collect()
            }
            Presence::Awaited => Vec::new(),
        };
        let address = builder.offset(base, edit.word(cell.offset));
        if let Some((dirty, is_sure)) = dirty.zip(cell.deferral) {
            builder.store(edit.boolean(is_sure), dirty.value());
        }
        let next = (!given.is_empty()).then(|| {
            let (load, next) = (edit.new_block_before(self.common[0]), edit.new_block_before(self.common[0]));
            let holds = |&(it, outcome): &(Value<'e>, bool)| builder.freeze(if outcome { it } else { builder.not(it) });
            builder.branch(builder.all(given.iter().map(holds)), load, next);
            builder = edit.at_end(load).located_as(accesses[0]);
            next
        });
        if let Presence::Given(_, Some(bytes)) = &cell.presence {
            let (first, span) = (builder.offset(address, edit.word(bytes.start)), bytes.end - bytes.start);
            let number = builder.freeze(builder.cast(Opcode::PtrToInt, first, edit.integer_type(64)));
            let in_page = builder.binary(Opcode::And, number, edit.word(SMALLEST_PAGE - 1));
            let fits = builder.compare(Predicate::Ule, in_page, edit.word(SMALLEST_PAGE - span));
            *at = edit.new_block_before(self.common[0]);
            edit.set_weights(builder.branch(fits, *at, slow), &LIKELY);
            builder = edit.at_end(*at).located_as(accesses[0]);
        }
        builder.store(builder.load(ty, address), value.value());
        if let Some(next) = next {
            builder.jump(next);
            *at = next;
        }
        let initial = edit.at_end(*at).load(ty, value.value());
        let loads = accesses.iter().filter(|access| access.opcode() == Opcode::Load);
        known.extend(loads.map(|load| (load.value(), convert(&edit.at_end(*at), initial, load.ty()))));
        Register { base, address, ty, value, dirty }
    }

    /// Gives each carrier with the value that it has throughout the copy.
    fn test_carriers(
        &self,
        request: &Request,
        registers: &[Register<'e>],
        entrance: &Entrance<'e>,
        at: &mut Block<'e>,
        slow: Block<'e>,
    ) -> Vec<(Inst<'e>, Value<'e>)> {
        let (edit, header, mut carried) = (self.edit, self.common[0], Vec::new());
        for (phi, &first) in header.phis().into_iter().zip(&entrance.values) {
            let Some(cell) = request.cells.iter().position(|cell| cell.carriers.contains(&phi.id())) else { continue };
            let builder = edit.at_end(std::mem::replace(at, edit.new_block_before(header)));
            let value = builder.freeze(builder.load(phi.ty(), registers[cell].value.value()));
            let is_same = builder.freeze(builder.compare(Predicate::Eq, first, value));
            edit.set_weights(builder.branch(is_same, *at, slow), &LIKELY);
            carried.push((phi, value));
        }
        carried
    }

    fn side_exit(&self, access: Inst<'e>, failed: Inst<'e>) -> Doubt {
        let (edit, copy) = (self.edit, self.duplicate.inst(access));
        let hit = edit.new_block_before(access.block());
        self.fail(hit, failed, access.block());
        let ahead = copy.block().only_predecessor().expect("the block was split here");
        let branch = edit.reopen(ahead).branch(edit.boolean(false), hit, copy.block());
        edit.set_weights(branch, &UNLIKELY);
        Doubt { access: copy.id(), exit: branch.id() }
    }

    /// Puts a block on each edge out of the copy, and gives their terminators.
    fn exits(&self, blocks: &[Block<'e>]) -> Vec<Inst<'e>> {
        let inside: IndexSet<_> = blocks.iter().copied().collect();
        let edges = blocks.iter().flat_map(|&from| from.successors().map(move |to| (from, to)));
        let edges: IndexSet<_> = edges.filter(|(_, to)| !inside.contains(to) && !to.is_landing_pad()).collect();
        edges.into_iter().map(|(from, to)| self.edit.gather_edges(&[from], to).terminator()).collect()
    }

    /// Gives the copy's stores to the cell.
    fn use_register(&self, cell: &CellRequest, register: &Register<'e>) -> Vec<InstId> {
        let edit = self.edit;
        let accesses = edit.get(&cell.accesses).into_iter().map(|access| self.duplicate.inst(access));
        let (loads, stores): (Vec<_>, Vec<_>) = accesses.partition(|access| access.opcode() == Opcode::Load);
        for load in loads {
            let builder = edit.before(load);
            edit.replace(load, convert(&builder, builder.load(register.ty, register.value.value()), load.ty()));
        }
        for &store in &stores {
            let builder = edit.before(store);
            builder.store(convert(&builder, store.operand(0), register.ty), register.value.value());
            register.dirty.map(|dirty| edit.before(store).store(edit.boolean(true), dirty.value()));
        }
        stores.into_iter().map(Inst::id).collect()
    }

    fn write_back(&self, register: &Register<'e>, exit: Inst<'e>) -> Option<InstId> {
        let (edit, dirty, ahead) = (self.edit, register.dirty?, exit.block());
        let after = edit.split_block(exit);
        let write = edit.new_block_before(after);
        let builder = edit.reopen(ahead);
        builder.branch(builder.load(edit.integer_type(1), dirty.value()), write, after);
        let builder = edit.at_end(write);
        let store = builder.store(builder.load(register.ty, register.value.value()), register.address);
        builder.jump(after);
        Some(store.id())
    }
}

/// Between a pointer and an integer, as a store of one and a load of the other would.
fn convert<'e>(builder: &Builder<'_, 'e>, value: Value<'e>, to: Type<'e>) -> Value<'e> {
    builder.cast(if to.is_pointer() { Opcode::IntToPtr } else { Opcode::PtrToInt }, value, to)
}
