//! The overlap tests that a drafted loop needs: which, what they cost, and their code.

use super::{CellPlan, Plan};
use crate::analysis::cells::{Length, footprint};
use crate::rewrite::overlap::{Extent, LARGEST_STEP, Ranges};
use crate::rewrite::registers::{CellRequest, Draft};
use inlay_llvm::{Analysis, Editor, Expression, Inst, InstId, Loop, Module, Opcode, Predicate, Value, ValueId};
use std::convert::Infallible;

/// Instructions for one test ahead of the loop, and for one within it.
const TEST_AHEAD: f64 = 4.0;
const TEST_WITHIN: f64 = 2.5;

/// Cells this close together are tested as one range.
const LARGEST_GAP: i64 = 48;

/// Stores to a cell do not wait if more loads may see them.
const MOST_READERS: usize = 4;

/// An index that may reach further says too little about the addresses really used.
const LARGEST_TABLE: i64 = 1 << 20;

/// Where a doubtful access goes. The numbers index [`Tests::values`].
#[derive(Clone, Copy)]
enum Range {
    Fixed { base: usize, offset: i64, length: i64 },
    Sweep { first: usize, step: i64, moves: Moves, size: i64 },
}

/// The most times that the loop goes round.
#[derive(Clone, Copy)]
enum Moves {
    Counted(usize),
    /// It ends when a value that starts at `from` equals `to`.
    Until {
        from: usize,
        to: usize,
        step: i64,
    },
}

/// Cells at one base, and the bytes from the first to the last.
struct Group {
    cells: Vec<usize>,
    start: i64,
    end: i64,
}

/// A test within the loop, ahead of one of the draft's doubts.
struct Within {
    doubt: usize,
    base: ValueId,
    offset: i64,
    length: Result<i64, ValueId>,
    group: Group,
}

pub struct Tests {
    values: Vec<ValueId>,
    ahead: Vec<(Range, Group)>,
    within: Vec<Within>,
    deferred: Vec<bool>,
}

pub fn choose(module: &mut Module, plan: &Plan, draft: &Draft) -> Tests {
    let Ok((mut tests, values)) = module.compute_at(&draft.guard, |analysis| {
        let module = analysis.module;
        let of = analysis.loop_headed_by(module.get(&draft.header)).expect("the copy is a loop");
        let mut finder = RangeFinder { analysis, of, at: module.get(&draft.guard), expressions: Vec::new() };
        // A reader that became a register is tested as a cell that the stores may hit.
        let ranges: Vec<_> = draft.doubts.iter().map(|it| it.as_ref().map(|it| finder.range_of(&it.access))).collect();
        let first_reader = plan.request.writers.len();
        let tests_with = |most_within: usize| {
            let can_defer = |(cell, request): (&CellPlan, &CellRequest)| {
                let unknown = cell.readers.iter().filter(|&&it| matches!(ranges[first_reader + it], Some(None)));
                request.deferral.is_some() && cell.readers.len() <= MOST_READERS && unknown.count() <= most_within
            };
            let deferred = plan.cells.iter().zip(&plan.request.cells).map(can_defer).collect();
            let mut tests = Tests { values: Vec::new(), ahead: Vec::new(), within: Vec::new(), deferred };
            for (index, (doubt, range)) in draft.doubts.iter().zip(&ranges).enumerate() {
                let Some((doubt, range)) = doubt.as_ref().zip(*range) else { continue };
                tests.add(module, plan, index, module.get(&doubt.access), range);
            }
            tests.merge_neighbours(analysis, plan, draft);
            tests
        };
        let (plain, deferring) = (tests_with(0), tests_with(MOST_READERS));
        let tests =
            if plan.is_stressed || deferring.net_saving(plan) > plain.net_saving(plan) { deferring } else { plain };
        Ok::<_, Infallible>((tests, finder.expressions))
    });
    tests.values = values;
    tests
}

fn groups(module: &Module, plan: &Plan, address: Value, is_in_doubt: impl Fn(usize) -> bool) -> Vec<Group> {
    let requests = &plan.request.cells;
    let first_at_base = |cell: usize| requests.iter().position(|other| other.base == requests[cell].base);
    let mut cells: Vec<_> = (0..requests.len()).filter(|&cell| is_in_doubt(cell)).collect();
    cells.sort_by_key(|&cell| (first_at_base(cell), requests[cell].offset));
    let mut groups: Vec<Group> = Vec::new();
    for cell in cells {
        let (request, end) = (&requests[cell], requests[cell].offset.saturating_add(plan.cells[cell].size));
        // The gap may be the very array that the access goes to.
        let is_same_object = module.get(&request.base).underlying_object() == address.underlying_object();
        let gap = if is_same_object { 0 } else { LARGEST_GAP };
        match groups.last_mut() {
            Some(last)
                if requests[last.cells[0]].base == request.base && request.offset <= last.end.saturating_add(gap) =>
            {
                last.cells.push(cell);
                last.end = last.end.max(end);
            }
            _ => groups.push(Group { cells: vec![cell], start: request.offset, end }),
        }
    }
    groups
}

struct RangeFinder<'m> {
    analysis: Analysis<'m>,
    of: Loop<'m>,
    at: Inst<'m>,
    expressions: Vec<Expression<'m>>,
}

impl<'m> RangeFinder<'m> {
    fn range_of(&mut self, access: &InstId) -> Option<Range> {
        let (module, evolution) = (self.analysis.module, self.analysis.evolution());
        let (address, Length::Fixed(size)) = footprint(module.get(access), |ty| module.size_of(ty))? else {
            return None;
        };
        let whole = evolution.of(address)?;
        if let Some(base) = self.compute(whole) {
            return Some(Range::Fixed { base, offset: 0, length: size });
        }
        self.sweep(whole, size).or_else(|| {
            let (base, offset) = evolution.base_and_offset(address)?;
            let (least, most) = evolution.signed_range(offset)?.into_inner();
            let span = most.checked_sub(least).filter(|&span| span < LARGEST_TABLE)?;
            Some(Range::Fixed { base: self.compute(base)?, offset: least, length: span + size })
        })
    }

    fn sweep(&mut self, address: Expression<'m>, size: i64) -> Option<Range> {
        let evolution = self.analysis.evolution();
        let recurrence = address.recurrence().filter(|recurrence| recurrence.of == self.of)?;
        let step = evolution.constant(recurrence.step).filter(|step| (-LARGEST_STEP..=LARGEST_STEP).contains(step))?;
        // A large constant bound is only that of the counter's type.
        let is_telling = |&moves: &Expression<'m>| {
            evolution.signed_range(moves).is_some()
                && evolution.constant(moves).is_none_or(|it| (0..LARGEST_TABLE).contains(&it))
        };
        let counted = evolution.most_backedges(self.of).filter(is_telling).and_then(|moves| self.compute(moves));
        let moves = counted.map(Moves::Counted).or_else(|| self.until_equal())?;
        Some(Range::Sweep { first: self.compute(recurrence.start)?, step, moves, size })
    }

    /// LLVM cannot count `p != end` in a loop with other exits, where `p` might step past `end`. The guard rules that out.
    fn until_equal(&mut self) -> Option<Moves> {
        let (analysis, of, evolution) = (self.analysis, self.of, self.analysis.evolution());
        let each_time = std::iter::successors(of.latch(), |&block| analysis.immediate_dominator(block));
        each_time.take_while(|&block| of.contains(block)).find_map(|block| {
            let branch = Some(block.terminator()).filter(|it| it.opcode() == Opcode::Branch)?;
            let compare = branch.condition()?.as_inst()?;
            let if_equal = [Predicate::Eq, Predicate::Ne].iter().position(|&it| compare.predicate() == Some(it))?;
            let ty = compare.operand(0).ty();
            if of.contains(block.successor(if_equal)) || !(ty.is_pointer() || ty.integer_bits() == Some(64)) {
                return None;
            }
            (0..2).find_map(|side| {
                let moving = evolution.of(compare.operand(side))?.recurrence().filter(|it| it.of == of)?;
                let step = evolution
                    .constant(moving.step)
                    .filter(|&it| it != 0 && it.unsigned_abs() <= LARGEST_STEP as u64)?;
                let to = self.compute(evolution.of(compare.operand(1 - side))?)?;
                Some(Moves::Until { from: self.compute(moving.start)?, to, step })
            })
        })
    }

    fn compute(&mut self, expression: Expression<'m>) -> Option<usize> {
        let evolution = self.analysis.evolution();
        (evolution.is_invariant(expression, self.of) && evolution.can_compute_at(expression, self.at)).then(|| {
            self.expressions.push(expression);
            self.expressions.len() - 1
        })
    }
}

impl Tests {
    fn add<'m>(&mut self, module: &'m Module, plan: &Plan, doubt: usize, access: Inst<'m>, range: Option<Range>) {
        let (address, length) = footprint(access, |ty| module.size_of(ty)).expect("a doubt has a footprint");
        let is_in_doubt = |cell: usize| match doubt.checked_sub(plan.request.writers.len()) {
            Some(reader) => self.deferred[cell] && plan.cells[cell].readers.contains(&reader),
            None => plan.cells[cell].writers.contains(&doubt),
        };
        let groups = groups(module, plan, address, is_in_doubt).into_iter();
        let (base, offset) = access.function().base_and_offset(address);
        let length = || match length {
            Length::Fixed(bytes) => Ok(bytes),
            Length::Variable(bytes) => Err(bytes.id()),
        };
        match range {
            Some(range) => self.ahead.extend(groups.map(|group| (range, group))),
            None => self.within.extend(groups.map(|group| Within {
                doubt,
                base: base.id(),
                offset,
                length: length(),
                group,
            })),
        }
    }

    /// One test of a wider range serves for the fields of one object, ahead of the first access to it.
    fn merge_neighbours(&mut self, analysis: Analysis, plan: &Plan, draft: &Draft) {
        let block = |test: &Within| {
            analysis.module.get(&draft.doubts[test.doubt].as_ref().expect("it is tested").access).block()
        };
        let cell_base = |test: &Within| &plan.request.cells[test.group.cells[0]].base;
        let absorb = |first: &mut Within, later: &Within| {
            let (&Ok(length), &Ok(more)) = (&first.length, &later.length) else { return None };
            let start = first.offset.min(later.offset);
            let end = first.offset.checked_add(length)?.max(later.offset.checked_add(more)?);
            let (from, to) = (first.group.start.min(later.group.start), first.group.end.max(later.group.end));
            let is_nested = [&first.group, &later.group].iter().any(|group| (group.start, group.end) == (from, to));
            let is_near = end.checked_sub(start)? <= LARGEST_GAP;
            let is_alike = first.base == later.base && cell_base(first) == cell_base(later);
            (is_alike && is_near && is_nested && analysis.dominates(block(first), block(later))).then(|| {
                (first.offset, first.length, first.group.start, first.group.end) = (start, Ok(end - start), from, to);
                let more: Vec<_> = later.group.cells.iter().filter(|it| !first.group.cells.contains(it)).collect();
                first.group.cells.extend(more);
            })
        };
        let depth =
            |test: &Within| std::iter::successors(Some(block(test)), |&it| analysis.immediate_dominator(it)).count();
        self.within.sort_by_cached_key(depth);
        for test in std::mem::take(&mut self.within) {
            if !self.within.iter_mut().any(|first| absorb(first, &test).is_some()) {
                self.within.push(test);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.ahead.is_empty() && self.within.is_empty()
    }

    pub fn size(&self) -> u32 {
        (self.ahead.len() as f64 * TEST_AHEAD + self.within.len() as f64 * TEST_WITHIN) as u32
    }

    fn saving_of(&self, plan: &Plan, cell: usize) -> f64 {
        let within = self.within.iter().filter(|test| test.group.cells.contains(&cell));
        let tests: f64 = within.map(|test| plan.shares[test.doubt] / test.group.cells.len() as f64).sum();
        let stores = if self.deferred[cell] { plan.cells[cell].store_saving } else { 0.0 };
        plan.cells[cell].load_saving + stores - tests * TEST_WITHIN
    }

    pub fn net_saving(&self, plan: &Plan) -> f64 {
        let saving = (0..plan.cells.len()).map(|cell| self.saving_of(plan, cell)).sum();
        plan.net_saving(saving, self.ahead.len() as f64 * TEST_AHEAD, self.within.is_empty())
    }

    /// The cells whose tests within the loop cost more than their register saves.
    pub fn costly_cells(&self, plan: &Plan) -> Vec<usize> {
        (0..plan.cells.len()).filter(|&cell| self.saving_of(plan, cell) < 0.0).collect()
    }

    pub fn insert<'e>(&self, edit: &Editor<'e>, draft: &Draft) {
        let guard = edit.get(&draft.guard);
        let ahead = Ranges { edit, builder: edit.before(guard) };
        let cells = |group: &Group| {
            ahead.fixed(edit.get(&draft.cells[group.cells[0]].base).value(), group.start, group.end - group.start)
        };
        let extent = |range: Range| -> Extent<'e> {
            let value = |index: usize| edit.get(&self.values[index]);
            match range {
                Range::Fixed { base, offset, length } => ahead.fixed(value(base), offset, length),
                Range::Sweep { first, step, moves, size } => {
                    let moves = match moves {
                        Moves::Counted(moves) => value(moves),
                        Moves::Until { from, to, step } => ahead.moves_until(value(from), value(to), step),
                    };
                    ahead.sweep(value(first), step, moves, size)
                }
            }
        };
        let apart: Vec<_> =
            self.ahead.iter().map(|(range, group)| ahead.are_apart(extent(*range), cells(group))).collect();
        edit.set_operand(guard, 0, ahead.builder.all(apart));

        for (index, doubt) in draft.doubts.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?))) {
            let exit = edit.get(&doubt.exit);
            let here = Ranges { edit, builder: edit.before(exit) };
            let touched = |test: &Within| match &test.length {
                Ok(bytes) => here.fixed(edit.get(&test.base), test.offset, *bytes),
                Err(bytes) => {
                    here.variable(here.builder.offset(edit.get(&test.base), edit.word(test.offset)), edit.get(bytes))
                }
            };
            let tests = self.within.iter().filter(|test| test.doubt == index);
            let apart: Vec<_> = tests.map(|test| here.are_apart(touched(test), cells(&test.group))).collect();
            let hits = here.builder.not(here.builder.all(apart));
            edit.set_operand(exit, 0, here.builder.binary(Opcode::Or, hits, exit.operand(0)));
        }

        for (cell, &is_deferred) in draft.cells.iter().zip(&self.deferred) {
            let needless = if is_deferred { &cell.stores } else { &cell.write_backs };
            edit.get(needless).into_iter().for_each(|store| edit.erase(store));
        }
    }
}
