//! Cells: the scalars at fixed addresses that a loop keeps reading, and what else in the loop may touch them.

use super::effects;
use super::loops::Body;
use super::reach::Reach;
use crate::site::span_of;
use inlay_llvm::{Access, Block, Inst, Opcode, Type, Value};
use inlay_report::Reason;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::ops::Range;

/// More values than this would not stay in registers anyway.
const MOST_CELLS: usize = 10;

/// Each address looked at costs an alias question for every store of the loop.
const MOST_CANDIDATES: usize = 48;

/// A load that runs in fewer iterations is not worth a register.
const LEAST_SHARE: f64 = 0.1;

/// A cell may wait for the old loop to touch it only if this share of iterations do.
const LEAST_SHARE_TO_AWAIT: f64 = 0.5;

/// How far away an access may be, to show that a cell exists. Farther ones are too often on another page.
const FARTHEST_WITNESS: u64 = 256;

pub struct Cell<'m> {
    /// Invariant, or a load of an earlier cell that the loop only reads.
    pub base: Value<'m>,
    pub offset: i64,
    pub size: i64,
    /// The first is a load or a store that fixes the type.
    pub accesses: Vec<Inst<'m>>,
    pub presence: Presence<Value<'m>>,
    /// Stores and copies that may overwrite it.
    pub writers: Vec<Inst<'m>>,
    /// What a store to it must not be put off past: loads that may read it, and stores of other types that may replace
    /// it. None if something else may look at it, such as a call.
    pub readers: Option<Vec<Inst<'m>>>,
}

/// Why loading a cell ahead of the loop cannot fault.
pub enum Presence<V> {
    /// The loop touches the cell if these invariant conditions have these outcomes, and never otherwise. Or it
    /// touches a witness, which will do if a test finds these bytes, counted from the cell's start, on one page.
    Given(Vec<(V, bool)>, Option<Range<i64>>),
    /// The old loop runs until it has touched the cell.
    Awaited,
}

impl<'m> Cell<'m> {
    pub fn loads(&self) -> impl Iterator<Item = Inst<'m>> {
        self.accesses.iter().copied().filter(|access| access.opcode() == Opcode::Load)
    }

    pub fn stores(&self) -> impl Iterator<Item = Inst<'m>> {
        self.accesses.iter().copied().filter(|access| access.opcode() == Opcode::Store)
    }

    pub fn is_written(&self) -> bool {
        self.stores().next().is_some()
    }
}

/// The bytes that a plain load reads, or that a plain store, copy or fill writes: the address and how many.
pub fn footprint<'m>(inst: Inst<'m>, size_of: impl Fn(Type<'m>) -> Option<u64>) -> Option<(Value<'m>, Length<'m>)> {
    if let Some((address, ty)) = inst.plain_access() {
        return Some((address, Length::Fixed(size_of(ty)? as i64)));
    }
    let call = inst.as_call().filter(|call| matches!(call.intrinsic(), Some("memcpy" | "memmove" | "memset")))?;
    let (address, length) = (call.operand(0), call.operand(2));
    let fixed = length.as_integer().filter(|bytes| (1..1 << 20).contains(bytes));
    (address.ty().is_pointer() && !inst.is_volatile())
        .then(|| (address, fixed.map_or(Length::Variable(length), Length::Fixed)))
}

#[derive(Clone, Copy)]
pub enum Length<'m> {
    Fixed(i64),
    Variable(Value<'m>),
}

/// The cells of a loop, were it made of the blocks `common` alone.
pub struct Survey<'a, 'm> {
    body: &'a Body<'m>,
    common_blocks: Vec<Block<'m>>,
    common: Vec<Inst<'m>>,
    /// From each load of a cell that is only read to the first such load.
    steady: FxHashMap<Value<'m>, Value<'m>>,
    pub cells: Vec<Cell<'m>>,
    pub refused: Vec<(Inst<'m>, Reason)>,
}

impl<'a, 'm> Survey<'a, 'm> {
    /// Leaves out the cells with a load among `unwanted`.
    pub fn new(body: &'a Body<'m>, common: &[Block<'m>], unwanted: &[Inst<'m>]) -> Self {
        let common_blocks = common.to_vec();
        let common = common
            .iter()
            .flat_map(|block| block.insts())
            .filter(|it| it.may_read() || it.may_write() || !it.always_continues())
            .collect();
        let (steady, cells, refused) = Default::default();
        let mut survey = Self { body, common_blocks, common, steady, cells, refused };
        let mut seen = FxHashSet::default();
        for load in survey.common.clone() {
            let is_load = load.opcode() == Opcode::Load && load.plain_access().is_some() && load.ty().is_scalar();
            if !is_load || body.share(load.block()) < LEAST_SHARE {
                continue;
            }
            let (base, offset) = survey.place(load.operand(0));
            let is_fixed = survey.steady.contains_key(&base) || body.is_invariant(base);
            if !is_fixed || !seen.insert((base, offset)) || unwanted.contains(&load) {
                continue;
            }
            match survey.cell(load, base, offset) {
                Ok(cell) => survey.accept(cell),
                Err(reason) => survey.refused.push((load, reason)),
            }
            if survey.cells.len() == MOST_CELLS || seen.len() == MOST_CANDIDATES {
                break;
            }
        }
        survey
    }

    fn accept(&mut self, cell: Cell<'m>) {
        if !cell.is_written() {
            let first_like = |load: Inst<'m>| cell.loads().find(|first| first.ty() == load.ty()).unwrap_or(load);
            self.steady.extend(cell.loads().map(|load| (load.value(), first_like(load).value())));
        }
        self.cells.push(cell);
    }

    /// Whether the value stays the same once the cells are in registers.
    pub fn is_steady(&self, value: Value<'m>) -> bool {
        self.body.is_computed_from(value, &|inst| self.steady.contains_key(&inst.value()))
    }

    fn place(&self, address: Value<'m>) -> (Value<'m>, i64) {
        let (base, offset) = self.body.analysis.function.base_and_offset(address);
        (self.steady.get(&base).copied().unwrap_or(base), offset)
    }

    fn cell(&self, load: Inst<'m>, base: Value<'m>, offset: i64) -> Result<Cell<'m>, Reason> {
        let module = self.body.analysis.module;
        let size = module.size_of(load.ty()).expect("a scalar has a size") as i64;
        let is_access = |inst: &Inst<'m>| {
            // `memcpy` of a pointer leaves an integer access.
            let is_word = |ty: Type<'m>| size == 8 && (ty.is_pointer() || ty.integer_bits() == Some(64));
            let fits = |ty| ty == load.ty() || (is_word(ty) && is_word(load.ty()) && module.pointer_size() == 8);
            inst.plain_access().is_some_and(|(address, ty)| fits(ty) && self.place(address) == (base, offset))
        };
        let (accesses, others): (Vec<_>, Vec<_>) = self.common.iter().copied().partition(is_access);
        let (presence, writers, readers) = (Presence::Awaited, Vec::new(), Some(Vec::new()));
        let mut cell = Cell { base, offset, size, accesses, presence, writers, readers };
        let is_private = base.as_global().is_some_and(effects::is_private);
        for other in others {
            self.weigh_in(&mut cell, other, is_private)?;
        }
        let share: f64 = cell.accesses.iter().map(|access| self.body.share(access.block())).sum();
        match self.presence(&cell) {
            Some(presence) => cell.presence = presence,
            None if self.body.is_invariant(base) && share >= LEAST_SHARE_TO_AWAIT => {}
            None => return Err(Reason::MayFault),
        }
        Ok(cell)
    }

    /// Adds what another instruction of the loop means for the cell.
    fn weigh_in(&self, cell: &mut Cell<'m>, other: Inst<'m>, is_private: bool) -> Result<(), Reason> {
        let analysis = self.body.analysis;
        if effects::synchronizes(other) {
            return Err(Reason::Synchronizes { at: span_of(other) });
        }
        if !other.always_continues() && !other.is_terminator() || other.opcode() == Opcode::Invoke {
            cell.readers = None;
        }
        if !other.may_write() && !cell.is_written() {
            return Ok(());
        }
        let access = cell.accesses.iter().fold(Access::NONE, |all, &own| all | analysis.access_to(other, own));
        let footprint = footprint(other, |ty| analysis.module.size_of(ty));
        let (is_apart, is_on_top) = footprint.map_or((false, false), |(address, length)| {
            let (base, offset) = self.place(address);
            match length {
                Length::Fixed(size) if base == cell.base => {
                    let distance = i128::from(offset) - i128::from(cell.offset);
                    let is_apart = distance >= cell.size.into() || distance + i128::from(size) <= 0;
                    (is_apart, !is_apart)
                }
                _ => (is_private && address.underlying_object() != cell.base, false),
            }
        });
        if access.writes && !is_apart {
            match footprint {
                Some(_) if !is_on_top => cell.writers.push(other),
                Some(_) => return Err(Reason::StoreMayAlias { store: span_of(other) }),
                None => return Err(Reason::CallMayChange { call: span_of(other) }),
            }
        }
        let may_retype = other.may_write()
            && !access.writes
            && !is_apart
            && cell.stores().any(|store| analysis.may_overwrite(other, store));
        match (&mut cell.readers, other.opcode()) {
            _ if !access.reads && !may_retype => {}
            (_, Opcode::Load) if is_apart => {}
            (Some(readers), Opcode::Load | Opcode::Store) if footprint.is_some() && !is_on_top => readers.push(other),
            (readers, _) => *readers = None,
        }
        Ok(())
    }

    fn presence(&self, cell: &Cell<'m>) -> Option<Presence<Value<'m>>> {
        if self.is_always_there(cell) {
            return Some(Presence::Given(Vec::new(), None));
        }
        let mut given = self.conditions_of(cell.accesses[0].block());
        for access in &cell.accesses[1..] {
            let also = self.conditions_of(access.block());
            given.retain(|condition| also.contains(condition));
        }
        let by_itself = |given: &[_]| {
            let is_sure = self.surely_meets(cell, given, &|inst| cell.accesses.contains(&inst));
            is_sure.then(|| Presence::Given(given.to_vec(), None))
        };
        let by_witness = |given: &[_]| {
            let bytes = RefCell::new(0..cell.size);
            let widen = |to: i64| bytes.replace_with(|it| it.start.min(to)..it.end.max(to + 1));
            let is_sure = self.surely_meets(cell, given, &|inst| self.distance_to(inst, cell).map(widen).is_some());
            is_sure.then(|| Presence::Given(given.to_vec(), Some(bytes.take())))
        };
        by_itself(&[]).or_else(|| by_itself(&given)).or_else(|| by_witness(&[])).or_else(|| by_witness(&given))
    }

    /// The address and the conditions are worked out from other cells before any overlap is ruled out. They are those
    /// of the old loop only if nothing on its way there may overwrite those cells.
    fn surely_meets(&self, cell: &Cell<'m>, given: &[(Value<'m>, bool)], is_goal: &dyn Fn(Inst<'m>) -> bool) -> bool {
        let sources = self.sources(given.iter().map(|&(condition, _)| condition).chain([cell.base]).collect());
        let is_obstacle = |inst: Inst<'m>| {
            let may_overwrite = |source: &&Cell<'m>| source.writers.contains(&inst) || !self.common.contains(&inst);
            inst.may_write() && sources.iter().any(may_overwrite)
        };
        Reach { body: self.body, given, is_obstacle: &is_obstacle, is_goal }.is_sure()
    }

    /// The cells that these steady values are computed from.
    fn sources(&self, mut pending: Vec<Value<'m>>) -> Vec<&Cell<'m>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            let Some(inst) = value.as_inst().filter(|_| self.body.of.defines(value) && seen.insert(value)) else {
                continue;
            };
            found.extend(self.cells.iter().find(|cell| cell.accesses.contains(&inst)));
            pending.extend(inst.operands());
        }
        found
    }

    /// [`crate::passes::freed`] has withdrawn the promises about objects that may be gone.
    fn is_always_there(&self, cell: &Cell<'m>) -> bool {
        let (bytes, at) = ((cell.offset + cell.size) as u64, self.body.header().start());
        !self.body.of.defines(cell.base)
            && (0..i64::from(i32::MAX)).contains(&cell.offset)
            && self.body.analysis.is_dereferenceable(cell.base, bytes, at)
    }

    /// From the cell to a nearby access with the same base.
    fn distance_to(&self, inst: Inst<'m>, cell: &Cell<'m>) -> Option<i64> {
        let (address, ty) = inst.plain_access()?;
        let (base, offset) = self.place(address);
        let is_near = |distance: &i64| distance.unsigned_abs() <= FARTHEST_WITNESS;
        offset.checked_sub(cell.offset).filter(|it| base == cell.base && ty.is_scalar() && is_near(it))
    }

    /// The phis of the header that take what a load of the cell gave in the iteration before. Pointers are left out, as
    /// equal ones need not point to the same object.
    pub fn carriers(&self, cell: &Cell<'m>) -> Vec<Inst<'m>> {
        let is_loaded_ahead = !matches!(&cell.presence, Presence::Given(given, _) if !given.is_empty());
        let is_only_value = |phi: &Inst<'m>| {
            let mut around = phi.incoming().into_iter().filter(|(_, from)| self.common_blocks.contains(from));
            around.all(|(value, _)| self.is_copy_of(value, cell, 2))
        };
        let phis = self.body.header().phis().into_iter().filter(|_| is_loaded_ahead && !cell.is_written());
        phis.filter(|phi| phi.ty() == cell.accesses[0].ty() && phi.ty().integer_bits().is_some())
            .filter(is_only_value)
            .collect()
    }

    /// In an iteration that takes no rare path.
    fn is_copy_of(&self, value: Value<'m>, cell: &Cell<'m>, depth: u32) -> bool {
        let is_join =
            |phi: &Inst<'m>| phi.opcode() == Opcode::Phi && depth > 0 && self.common_blocks[1..].contains(&phi.block());
        match value.as_inst().filter(is_join) {
            Some(join) => {
                let mut ways = join.incoming().into_iter().filter(|(_, from)| self.common_blocks.contains(from));
                ways.all(|(value, _)| self.is_copy_of(value, cell, depth - 1))
            }
            None => cell.loads().any(|load| load.value() == value),
        }
    }

    /// The steady conditions that an iteration must meet to get to this block.
    fn conditions_of(&self, block: Block<'m>) -> Vec<(Value<'m>, bool)> {
        let (analysis, header) = (self.body.analysis, self.body.header());
        let chain = std::iter::successors(Some(block), |&block| analysis.immediate_dominator(block));
        let condition = |block: Block<'m>| {
            let from = block.only_predecessor().filter(|from| from.terminator().opcode() == Opcode::Branch)?;
            let condition = from.terminator().condition().filter(|_| from.successor(0) != from.successor(1))?;
            self.is_steady(condition).then(|| (condition, from.successor(0) == block))
        };
        chain.take_while(|&block| block != header).filter_map(condition).collect()
    }
}
