//! The overlap tests that a drafted loop needs: which, what they cost, and their code.

use super::Plan;
use crate::analysis::cells::{Length, footprint};
use crate::rewrite::overlap::{Extent, LARGEST_STEP, Ranges};
use crate::rewrite::registers::Draft;
use inlay_llvm::{Analysis, Editor, Expression, Inst, InstId, Loop, Module, Value, ValueId};
use std::convert::Infallible;

/// Instructions for one test ahead of the loop, and for one within it.
const TEST_AHEAD: f64 = 4.0;
const TEST_WITHIN: f64 = 2.5;

/// Cells this close together are tested as one range.
const LARGEST_GAP: i64 = 48;

/// An index that may reach further says too little about the addresses really used.
const LARGEST_TABLE: i64 = 1 << 20;

/// Where a doubtful access goes. The numbers index [`Tests::values`].
#[derive(Clone, Copy)]
enum Range {
    Fixed { base: usize, offset: i64, length: i64 },
    Sweep { first: usize, step: i64, moves: usize, size: i64 },
}

/// Cells at one base, and the bytes from the first to the last.
struct Group {
    cells: Vec<usize>,
    start: i64,
    end: i64,
}

pub struct Tests {
    values: Vec<ValueId>,
    ahead: Vec<(Range, Group)>,
    within: Vec<(usize, Group)>,
    /// What each writer writes, as the copy has it.
    written: Vec<(ValueId, Result<i64, ValueId>)>,
    deferred: Vec<bool>,
}

pub fn choose(module: &mut Module, plan: &Plan, draft: &Draft) -> Tests {
    let Ok((mut tests, values)) = module.compute_at(&draft.guard, |analysis| {
        let module = analysis.module;
        let of = analysis.loop_headed_by(module.get(&draft.header)).expect("the copy is a loop");
        let mut finder = RangeFinder { analysis, of, at: module.get(&draft.guard), expressions: Vec::new() };
        let (values, ahead, within, written) = Default::default();
        let mut tests = Tests { values, ahead, within, written, deferred: Vec::new() };

        for (index, (writer, _)) in draft.writers.iter().enumerate() {
            let (address, length) =
                footprint(module.get(writer), |ty| module.size_of(ty)).expect("a writer has a footprint");
            let length = match length {
                Length::Fixed(bytes) => Ok(bytes),
                Length::Variable(bytes) => Err(bytes.id()),
            };
            tests.written.push((address.id(), length));
            let groups = groups(module, plan, address, |cell| plan.cells[cell].writers.contains(&index));
            match finder.range_of(writer) {
                Some(range) => tests.ahead.extend(groups.into_iter().map(|group| (range, group))),
                None => tests.within.extend(groups.into_iter().map(|group| (index, group))),
            }
        }

        // A reader that became a register was tested above, as a cell that these stores may hit.
        let ranges: Vec<_> = draft.readers.iter().map(|reader| reader.as_ref().map(|it| finder.range_of(it))).collect();
        let can_defer = |(cell, request): (&super::CellPlan, &crate::rewrite::registers::CellRequest)| {
            let is_ruled_out = |&reader: &usize| ranges[reader].is_none_or(|range| range.is_some());
            request.deferral.is_some() && cell.readers.len() <= 3 && cell.readers.iter().all(is_ruled_out)
        };
        tests.deferred = plan.cells.iter().zip(&plan.request.cells).map(can_defer).collect();
        for (index, (reader, range)) in draft.readers.iter().zip(ranges).enumerate() {
            let Some((reader, range)) = reader.as_ref().zip(range.flatten()) else { continue };
            let is_read = |cell: usize| tests.deferred[cell] && plan.cells[cell].readers.contains(&index);
            let groups = groups(module, plan, module.get(reader).operand(0), is_read);
            tests.ahead.extend(groups.into_iter().map(|group| (range, group)));
        }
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
        let moves = evolution.most_backedges(self.of).filter(is_telling)?;
        Some(Range::Sweep { first: self.compute(recurrence.start)?, step, moves: self.compute(moves)?, size })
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
    pub fn is_empty(&self) -> bool {
        self.ahead.is_empty() && self.within.is_empty()
    }

    pub fn size(&self) -> u32 {
        (self.ahead.len() as f64 * TEST_AHEAD + self.within.len() as f64 * TEST_WITHIN) as u32
    }

    fn saving_of(&self, plan: &Plan, cell: usize) -> f64 {
        let within = self.within.iter().filter(|(_, group)| group.cells.contains(&cell));
        let tests: f64 = within.map(|(writer, group)| plan.writer_shares[*writer] / group.cells.len() as f64).sum();
        let stores = if self.deferred[cell] { plan.cells[cell].store_saving } else { 0.0 };
        plan.cells[cell].load_saving + stores - tests * TEST_WITHIN
    }

    pub fn net_saving(&self, plan: &Plan) -> f64 {
        let saving = (0..plan.cells.len()).map(|cell| self.saving_of(plan, cell)).sum();
        plan.net_saving(saving, self.ahead.len() as f64 * TEST_AHEAD, self.within.is_empty())
    }

    /// The cells whose tests within the loop cost more than their register saves, each with a writer to blame.
    pub fn costly_cells(&self, plan: &Plan) -> Vec<(usize, usize)> {
        let blame = |cell| self.within.iter().find(|(_, group)| group.cells.contains(&cell)).map(|test| (cell, test.0));
        (0..plan.cells.len()).filter(|&cell| self.saving_of(plan, cell) < 0.0).filter_map(blame).collect()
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
                Range::Sweep { first, step, moves, size } => ahead.sweep(value(first), step, value(moves), size),
            }
        };
        let apart: Vec<_> =
            self.ahead.iter().map(|(range, group)| ahead.are_apart(extent(*range), cells(group))).collect();
        edit.set_operand(guard, 0, ahead.builder.all(apart));

        for (index, ((_, exit), (address, length))) in draft.writers.iter().zip(&self.written).enumerate() {
            let (exit, address) = (edit.get(exit), edit.get(address));
            let here = Ranges { edit, builder: edit.before(exit) };
            let groups = self.within.iter().filter(|(writer, _)| *writer == index);
            let written = || match length {
                Ok(bytes) => here.fixed(address, 0, *bytes),
                Err(bytes) => here.variable(address, edit.get(bytes)),
            };
            let apart: Vec<_> = groups.map(|(_, group)| here.are_apart(written(), cells(group))).collect();
            edit.set_operand(exit, 0, here.builder.not(here.builder.all(apart)));
        }

        for (cell, &is_deferred) in draft.cells.iter().zip(&self.deferred) {
            let needless = if is_deferred { &cell.stores } else { &cell.write_backs };
            edit.get(needless).into_iter().for_each(|store| edit.erase(store));
        }
    }
}
