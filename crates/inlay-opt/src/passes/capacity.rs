//! Merges a run of capacity tests, such as those of three inlined allocations or a row of pushes.
//! ```text
//! before: if n == cap { grow() }; put(n);  if n + 1 == cap { grow() }; put(n + 1);  ..
//! after:  if n < cap && cap - n > 2 { put(n); put(n + 1); .. } else { as before }
//! ```
//! Each test along the likely path must compare the same two values, but for a constant. With enough room between the
//! two, none of the sums wraps and every test passes. Rounding up to an alignment that is known already folds too.

use crate::analysis::copying::may_copy_block;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::rewrite::{LIKELY, weights};
use inlay_llvm::{Analysis, Block, BlockId, Editor, Inst, InstId, Module, Opcode, Predicate, Value, ValueId};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

const LIKELY_WAY: f64 = 0.7;
const LONGEST_RUN: u32 = 150;

/// No test in a run asks for more room.
const MOST_ROOM: i64 = 1 << 12;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions(module) {
        let mut merged = Vec::new();
        let blocks: Vec<_> =
            module.get(&function).entry().reverse_postorder(|_| true).into_iter().map(Block::id).collect();
        for first in blocks {
            let (analysis, block) = (module.analyze(module.get(&function)), module.get(&first));
            let is_warm = cx.is_warm(cx.count(analysis, block)) && !merged.contains(&first);
            let Some(run) = is_warm.then(|| find(analysis, block)).flatten() else { continue };
            let Some(site) = cx.site(analysis, block.terminator()) else { continue };
            // Outside a loop that keeps the limit fixed, the one test takes as long as two.
            let saved = run.tests.len() - if run.has_fixed_limit { 1 } else { 2 };
            let added = cost::total_size(module.get(&run.blocks));
            let Ok(bargain) = cx.weigh(Bargain { added, gain: site.count * saved as f64 * 2.5 }) else { continue };
            module.edit(|edit| apply(edit, &run));
            cx.done(&function, site, bargain, Rewrite::Merged { tests: run.tests.len() as u32 });
            merged.extend(run.blocks);
        }
    }
}

struct Run {
    /// From the block after the first test to that of the last.
    blocks: Vec<BlockId>,
    /// Each test, with the outcome that stays on the path.
    tests: Vec<(InstId, bool)>,
    /// The tests pass if `limit - cursor >= room`, without wrapping.
    cursor: ValueId,
    limit: ValueId,
    room: i64,
    has_fixed_limit: bool,
    /// Each rounding whose result is known, as another value plus a constant.
    roundings: Vec<(InstId, ValueId, i64)>,
}

fn find<'m>(analysis: Analysis<'m>, first: Block<'m>) -> Option<Run> {
    let mut path = Path { function: analysis.function, phis: FxHashMap::default() };
    let (mut blocks, mut tests, mut kept) = (Vec::new(), Vec::new(), 0);
    let (mut block, mut compared, mut room) = (first, None, 1);
    while let Some(way) = likely_way(analysis, block) {
        let need = block.terminator().condition().and_then(|condition| path.need(condition, way == 0));
        match need.filter(|need| *compared.get_or_insert((need.cursor, need.limit)) == (need.cursor, need.limit)) {
            Some(need) => {
                tests.push((block.terminator().id(), way == 0));
                (room, kept) = (room.max(need.room), blocks.len());
            }
            None if block == first => return None,
            None => {}
        }
        let next = block.successor(way);
        let may_go_on =
            analysis.loop_headed_by(next).is_none() && !analysis.dominates(next, first) && !blocks.contains(&next);
        if !may_go_on || !may_copy_block(next) || cost::total_size(blocks.iter().copied().chain([next])) > LONGEST_RUN {
            break;
        }
        let arriving: Vec<_> =
            next.phis().into_iter().map(|phi| (phi.value(), path.resolve(phi.incoming_from(block)))).collect();
        path.phis.extend(arriving);
        blocks.push(next);
        block = next;
    }
    let (cursor, limit) = compared.filter(|_| tests.len() > 1)?;
    let rounds = |inst: &Inst<'m>| matches!(inst.opcode(), Opcode::And | Opcode::Or);
    let sums = blocks[..kept].iter().flat_map(|it| it.insts()).filter(rounds).map(|it| (it, path.sum(it.value())));
    let known = sums.filter(|&(_, (base, _))| base == cursor).filter(|(inst, _)| inst.value() != cursor);
    Some(Run {
        roundings: known.map(|(inst, (base, added))| (inst.id(), base.id(), added)).collect(),
        blocks: blocks[..kept].iter().map(|block| block.id()).collect(),
        tests,
        cursor: cursor.id(),
        limit: limit.id(),
        room,
        has_fixed_limit: limit.is_constant() || analysis.loop_of(first).is_some_and(|around| !around.defines(limit)),
    })
}

fn likely_way<'m>(analysis: Analysis<'m>, block: Block<'m>) -> Option<usize> {
    let is_branch = block.terminator().opcode() == Opcode::Branch;
    (0..block.successors().len()).find(|&way| is_branch && analysis.edge_probability(block, way) >= LIKELY_WAY)
}

/// A test passes if `limit - cursor >= room`.
struct Need<'m> {
    cursor: Value<'m>,
    limit: Value<'m>,
    room: i64,
}

struct Path<'m> {
    function: inlay_llvm::Function<'m>,
    /// What the phis along the path hold.
    phis: FxHashMap<Value<'m>, Value<'m>>,
}

impl<'m> Path<'m> {
    fn resolve(&self, value: Value<'m>) -> Value<'m> {
        self.phis.get(&value).copied().unwrap_or(value)
    }

    fn need(&self, condition: Value<'m>, outcome: bool) -> Option<Need<'m>> {
        use Predicate::*;
        let (predicate, left, right) = (condition.as_inst()?.predicate()?, condition.operand(0), condition.operand(1));
        if !left.ty().is_pointer() && left.ty().integer_bits().is_none_or(|bits| bits != 32 && bits != 64) {
            return None;
        }
        let is_difference = self.resolve(left).as_inst().is_some_and(|inst| inst.opcode() == Opcode::Sub);
        let (low, high, gap) = match (predicate, outcome, right.as_integer().filter(|_| is_difference)) {
            (Ult, false, Some(gap)) | (Uge, true, Some(gap)) => {
                (self.resolve(left).operand(1), self.resolve(left).operand(0), gap)
            }
            (Ugt, true, Some(gap)) | (Ule, false, Some(gap)) => {
                (self.resolve(left).operand(1), self.resolve(left).operand(0), gap.checked_add(1)?)
            }
            (.., Some(_)) => return None,
            (Ugt, false, _) | (Ule, true, _) => (left, right, 0),
            (Ult, false, _) | (Uge, true, _) => (right, left, 0),
            (Uge, false, _) | (Ult, true, _) => (left, right, 1),
            (Ule, false, _) | (Ugt, true, _) => (right, left, 1),
            (Eq, false, _) | (Ne, true, _) if self.moves(left) => (left, right, 1),
            (Eq, false, _) | (Ne, true, _) => (right, left, 1),
            _ => return None,
        };
        let ((cursor, used), (limit, extra)) = (self.sum(low), self.sum(high));
        let is_small = |number: i64| (0..=MOST_ROOM).contains(&number);
        (extra == 0 && is_small(used) && is_small(gap) && !cursor.is_constant()).then_some(Need {
            cursor,
            limit,
            room: used + gap,
        })
    }

    /// Whether this side of an equality is the cursor: something is added to it, or has been.
    fn moves(&self, value: Value<'m>) -> bool {
        let advances = |user: Value<'m>| self.sum(user).1 > 0;
        let is_advanced = |value: Value<'m>| value.users().into_iter().any(advances);
        let joins = || value.users().into_iter().filter(|it| it.as_inst().is_some_and(|it| it.opcode() == Opcode::Phi));
        self.sum(value).1 > 0 || (!value.is_constant() && (is_advanced(value) || joins().any(is_advanced)))
    }

    /// The value as another plus a constant.
    fn sum(&self, value: Value<'m>) -> (Value<'m>, i64) {
        let value = self.resolve(value);
        let Some(inst) = value.as_inst() else { return (value, 0) };
        let more = |part: Value<'m>, added: i64| {
            let (base, constant) = self.sum(part);
            (base, constant.wrapping_add(added))
        };
        let constant = inst.operands().nth(1).and_then(Value::as_integer);
        match (inst.opcode(), constant) {
            (Opcode::Add, Some(added)) => more(inst.operand(0), added),
            (Opcode::Offset, _) if value.ty().is_pointer() => match self.function.base_and_offset(value) {
                (base, offset) if base != value => more(base, offset),
                _ => (value, 0),
            },
            (Opcode::And | Opcode::Or, Some(mask)) => {
                let (base, added) = self.sum(inst.operand(0));
                let changed = if inst.opcode() == Opcode::And { !mask } else { mask };
                match changed >= 0 && changed < alignment(base) {
                    true if inst.opcode() == Opcode::And => (base, added & mask),
                    true => (base, added | mask),
                    false => (value, 0),
                }
            }
            _ => (value, 0),
        }
    }
}

/// A power of two that the value is a multiple of.
fn alignment(value: Value) -> i64 {
    let mask =
        value.as_inst().filter(|inst| inst.opcode() == Opcode::And).and_then(|inst| inst.operand(1).as_integer());
    mask.map_or(1, |mask| 1 << mask.trailing_zeros().min(12))
}

fn apply<'e>(edit: &Editor<'e>, run: &Run) {
    let (blocks, first) = (edit.get(&run.blocks), edit.get(&run.tests[0].0));
    let (ahead, original) = (first.block(), edit.split_block(first));
    let blocks: Vec<_> = [original].into_iter().chain(blocks).collect();
    let copy = edit.duplicate(&blocks);
    for (test, outcome) in &run.tests {
        edit.set_operand(copy.inst(edit.get(test)), 0, edit.boolean(*outcome));
    }
    // The proof is for the likely path alone, so every other edge goes back to the original.
    for (index, &block) in blocks.iter().enumerate() {
        let others = block.successors().filter(|next| blocks.contains(next) && blocks.get(index + 1) != Some(next));
        others.for_each(|next| edit.redirect(copy.block(block), copy.block(next), next));
    }

    let builder = edit.reopen(ahead).located_as(first);
    let number = |value: Value<'e>| {
        if value.ty().is_pointer() { builder.cast(Opcode::PtrToInt, value, edit.integer_type(64)) } else { value }
    };
    let (cursor, limit) = (number(edit.get(&run.cursor)), number(edit.get(&run.limit)));
    let last = builder.intrinsic("llvm.usub.sat", &[limit.ty()], &[limit, limit.ty().integer(run.room - 1)]);
    let test: Inst = builder.branch(builder.compare(Predicate::Ult, cursor, last), copy.block(original), original);
    edit.set_weights(test, &if run.has_fixed_limit { LIKELY.to_vec() } else { weights(&[0.95, 0.05]) });
    edit.merge_duplicates(&[&copy]);
    for (rounding, base, added) in &run.roundings {
        let (rounding, base) = (copy.inst(edit.get(rounding)), edit.get(base));
        edit.replace(rounding, edit.before(rounding).binary(Opcode::Add, base, base.ty().integer(*added)));
    }
}
