//! The shape and the cost of a loop.

use super::assumption::Assumption;
use super::copying::{may_copy, may_copy_block};
use crate::cost;
use indexmap::IndexSet;
use inlay_llvm::{Analysis, Block, Function, Inst, Loop, Opcode, Predicate, Value};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn edge_frequency<'m>(analysis: Analysis<'m>, from: Block<'m>, to: Block<'m>) -> f64 {
    let edges = from.successors().enumerate().filter(|&(_, successor)| successor == to);
    analysis.frequency(from) * edges.map(|(index, _)| analysis.edge_probability(from, index)).sum::<f64>()
}

/// An edge of each cycle, also of those with two entries, which are no loops to LLVM.
pub fn back_edges(function: Function) -> Vec<(Block, Block)> {
    let order = function.entry().reverse_postorder(|_| true);
    let places: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let edges = order.iter().flat_map(|&from| from.successors().map(move |to| (from, to)));
    edges.filter(|(from, to)| places[to] <= places[from]).collect()
}

/// A loop with its blocks listed.
pub struct Body<'m> {
    pub analysis: Analysis<'m>,
    pub of: Loop<'m>,
    /// The header first, and definitions ahead of their uses.
    pub blocks: Vec<Block<'m>>,
}

impl<'m> Body<'m> {
    pub fn new(analysis: Analysis<'m>, of: Loop<'m>) -> Self {
        Self { analysis, of, blocks: of.blocks() }
    }

    pub fn header(&self) -> Block<'m> {
        self.blocks[0]
    }

    pub fn insts(&self) -> impl Iterator<Item = Inst<'m>> {
        self.blocks.iter().flat_map(|block| block.insts())
    }

    pub fn size(&self) -> u32 {
        cost::total_size(self.blocks.iter().copied())
    }

    /// How often the block runs in one iteration.
    pub fn share(&self, block: Block<'m>) -> f64 {
        self.analysis.frequency(block) / self.analysis.frequency(self.header())
    }

    /// The cost of one iteration.
    pub fn time(&self) -> f64 {
        self.blocks.iter().map(|&block| self.share(block) * cost::block_time(block)).sum()
    }

    /// The blocks of the iterations that go round without meeting a rare block, if that leaves some out.
    pub fn avoiding(&self, is_rare: impl Fn(Block<'m>) -> bool) -> Option<Vec<Block<'m>>> {
        let mut common = self.header().reverse_postorder(|block| self.of.contains(block) && !is_rare(block));
        let (candidates, mut going_round) = (FxHashSet::from_iter(common.iter().copied()), FxHashSet::default());
        let mut pending = vec![self.header()];
        while let Some(block) = pending.pop() {
            let sources = block.predecessors().into_iter();
            pending.extend(sources.filter(|from| candidates.contains(from) && going_round.insert(*from)));
        }
        common.retain(|block| going_round.contains(block));
        (1..self.blocks.len()).contains(&common.len()).then_some(common)
    }

    /// The share of iterations that go from these blocks to others of the loop.
    pub fn share_leaving(&self, common: &[Block<'m>]) -> f64 {
        let edges: IndexSet<_> = common.iter().flat_map(|&from| from.successors().map(move |to| (from, to))).collect();
        let leaving = edges.into_iter().filter(|(_, to)| self.of.contains(*to) && !common.contains(to));
        let frequency: f64 = leaving.map(|(from, to)| edge_frequency(self.analysis, from, to)).sum();
        frequency / self.analysis.frequency(self.header())
    }

    /// The size of those of these blocks that an iteration may still run after it has left them.
    pub fn size_after_detours(&self, common: &[Block<'m>]) -> u32 {
        let is_ahead = |block: Block<'m>| block != self.header() && self.of.contains(block);
        let detours = self.blocks.iter().filter(|block| !common.contains(block));
        let after: IndexSet<_> = detours.flat_map(|block| block.reverse_postorder(is_ahead)).collect();
        cost::total_size(after.into_iter().filter(|block| common.contains(block)))
    }

    /// What an iteration through these blocks would save if the values `steady` were invariant.
    pub fn time_computed_from(&self, common: &[Block<'m>], steady: impl IntoIterator<Item = Value<'m>>) -> f64 {
        let (mut steady, mut time) = (FxHashSet::from_iter(steady), 0.0);
        for inst in common.iter().flat_map(|block| block.insts()) {
            let inputs: Vec<_> = match (inst.opcode(), inst.is_terminator()) {
                (Opcode::Phi, _) => {
                    let arriving = inst.incoming().into_iter().filter(|(_, from)| common.contains(from));
                    let values: IndexSet<_> = arriving.map(|(value, _)| value).collect();
                    values.iter().copied().filter(|_| values.len() == 1 && inst.block() != self.header()).collect()
                }
                (_, true) => inst.condition().into_iter().collect(),
                _ if inst.may_read() || inst.may_write() => continue,
                _ => inst.operands().collect(),
            };
            if inputs.iter().any(|it| steady.contains(it))
                && inputs.iter().all(|&it| steady.contains(&it) || !self.of.defines(it))
            {
                steady.insert(inst.value());
                // A value that is kept takes a register, which costs a little.
                time += self.share(inst.block()) * (cost::time(inst) - 0.3).max(0.0);
            }
        }
        time
    }

    /// Whether the loop may be copied, and new edges led into it.
    pub fn may_copy(&self) -> bool {
        let header = self.header();
        !header.is_landing_pad()
            && self.blocks.iter().all(|&block| may_copy_block(block))
            && header.predecessors().iter().all(|from| may_copy(from.terminator()))
            // `longjmp` comes back into the middle of the function, with whatever the registers then hold.
            && !self.analysis.calls_setjmp()
    }

    /// Whether the value is the same throughout the loop, and can be computed ahead of it.
    pub fn is_invariant(&self, value: Value<'m>) -> bool {
        self.is_computed_from(value, &|_| false)
    }

    /// As [`Self::is_invariant`], taking the instructions that `is_given` accepts as invariant.
    pub fn is_computed_from(&self, value: Value<'m>, is_given: &dyn Fn(Inst<'m>) -> bool) -> bool {
        let (mut pending, mut steps) = (vec![value], 0);
        while let Some(value) = pending.pop() {
            let Some(inst) = value.as_inst().filter(|&inst| self.of.defines(value) && !is_given(inst)) else {
                continue;
            };
            steps += 1;
            if steps > 32 || !inst.is_speculatable() || inst.opcode() == Opcode::Phi {
                return false;
            }
            pending.extend(inst.operands());
        }
        true
    }

    /// Whether the vectorizer may take the loop, were it only these of its blocks, and nothing in its way in memory.
    pub fn could_vectorize(&self, blocks: &[Block<'m>]) -> bool {
        let exits = |block: &&Block<'m>| block.successors().any(|next| !self.of.contains(next));
        let is_plain = |inst: Inst<'m>| !cost::is_real_call(inst) && !super::effects::synchronizes(inst);
        blocks.iter().all(|&block| self.analysis.loop_of(block) == Some(self.of))
            && blocks.iter().filter(exits).count() == 1
            && blocks.iter().flat_map(|block| block.insts()).all(is_plain)
    }

    /// What an iteration would save under an assumption about the loop.
    pub fn saving_under(&self, assumption: &Assumption<'m>) -> f64 {
        let scalar: f64 = assumption.vanished().map(|inst| self.share(inst.block()) * cost::time(inst)).sum();
        if !self.could_vectorize(&assumption.live) {
            return scalar;
        }
        // Vector code runs both sides of every branch, if it can be made at all.
        let dead = self.size() - cost::total_size(assumption.live.iter().copied());
        scalar + f64::from(dead) * 0.5
    }
}

/// Whether the loop works off what the loop around it has added to a count, as a bit writer's does with whole bytes.
/// It then goes round once or twice.
pub fn is_drain<'m>(of: Loop<'m>) -> bool {
    let Some((around, latch)) = of.parent().zip(of.latch()) else { return false };
    let Some(test) = latch.terminator().condition().and_then(Value::as_inst) else { return false };
    let is_above = matches!(test.predicate(), Some(Predicate::Ugt | Predicate::Sgt));
    if !is_above || test.operand(1).as_integer().is_none_or(|bound| !(1..64).contains(&bound)) {
        return false;
    }
    let (mut pending, mut steps) = (vec![test.operand(0)], 0);
    while let Some(inst) = pending.pop().filter(|_| steps < 12).map(Value::as_inst) {
        steps += 1;
        let Some(inst) = inst.filter(|inst| around.contains(inst.block())) else { continue };
        let is_written = |address| {
            let mut stores = of.blocks().into_iter().flat_map(Block::insts).filter(|it| it.opcode() == Opcode::Store);
            stores.any(|store| store.operand(1) == address)
        };
        match inst.opcode() {
            Opcode::Load if !around.defines(inst.operand(0)) && is_written(inst.operand(0)) => return true,
            Opcode::Phi if inst.block() == around.header() => {
                let is_inner_phi = |it: Inst<'m>| it.opcode() == Opcode::Phi && around.contains(it.block());
                if inst.operands().filter_map(Value::as_inst).any(is_inner_phi) {
                    return true;
                }
            }
            Opcode::Phi => pending.extend(inst.incoming().into_iter().filter(|it| !of.contains(it.1)).map(|it| it.0)),
            Opcode::Add => pending.extend(inst.operands().filter(|it| !it.is_constant())),
            _ => {}
        }
    }
    false
}

/// How often the odds say that the loop goes round each time it is entered.
pub fn trips_by_odds<'m>(analysis: Analysis<'m>, of: Loop<'m>) -> f64 {
    analysis.frequency(of.header()) / entry_frequency(analysis, of).max(f64::MIN_POSITIVE)
}

/// How often the loop is entered for each call of its function.
pub fn entry_frequency<'m>(analysis: Analysis<'m>, of: Loop<'m>) -> f64 {
    let entering: IndexSet<_> = of.header().predecessors().into_iter().filter(|&from| !of.contains(from)).collect();
    entering.into_iter().map(|from| edge_frequency(analysis, from, of.header())).sum()
}
