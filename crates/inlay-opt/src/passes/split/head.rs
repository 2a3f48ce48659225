//! Finds a function's head: the cheap, likely paths from its entry to a return.

use crate::analysis::effects::synchronizes;
use crate::analysis::loops::edge_frequency;
use crate::cost;
use indexmap::{IndexMap, IndexSet};
use inlay_llvm::{Analysis, Block, BlockId, Function, Inst, Opcode, Value};
use rustc_hash::FxHashSet;

const LARGEST_HEAD: u32 = 56;

/// The head must finish at least this share of calls.
const LEAST_PROBABILITY: f64 = 0.15;

/// A block that fewer calls reach is left out. Each threshold is tried in turn, until the head is small enough.
const THRESHOLDS: [f64; 4] = [0.02, 0.1, 0.2, 0.4];

/// Starting over may repeat this much work before resuming is the better way.
const CHEAP_REPEAT: f64 = 8.0;

pub struct Head {
    pub blocks: Vec<BlockId>,
    /// The blocks outside the head that it leads to.
    pub exits: Vec<BlockId>,
    /// The blocks of the head from which no exit can be reached.
    pub finishing: Vec<BlockId>,
    /// Whether the rest starts over. Otherwise it resumes at the exit.
    pub restarts: bool,
    pub probability: f64,
    pub size: u32,
    pub moved: u32,
    /// The size of what both parts have.
    pub copied: u32,
    /// What the split adds to a call that needs the rest.
    pub detour: f64,
}

impl Head {
    /// The largest that fits and that the rest can follow.
    pub fn find(analysis: Analysis) -> Option<Self> {
        let fits = |flow: &IndexMap<Block, f64>| cost::total_size(flow.keys().copied()) <= LARGEST_HEAD;
        let flows = THRESHOLDS.into_iter().map(|threshold| cheap_paths(analysis, threshold)).filter(fits);
        flows.take_while(|flow| !flow.is_empty()).find_map(|flow| Self::of(analysis.function, &flow))
    }

    fn of<'m>(function: Function<'m>, flow: &IndexMap<Block<'m>, f64>) -> Option<Self> {
        let returns = flow.iter().filter(|(block, _)| block.terminator().opcode() == Opcode::Return);
        let probability = returns.map(|(_, flow)| flow).sum::<f64>().min(1.0);
        let blocks: IndexSet<_> = flow.keys().copied().collect();
        let exits: IndexSet<_> =
            blocks.iter().flat_map(|block| block.successors()).filter(|it| !blocks.contains(it)).collect();
        if probability < LEAST_PROBABILITY || exits.is_empty() {
            return None;
        }

        let leaving =
            leading_to(&blocks, blocks.iter().copied().filter(|it| it.successors().any(|next| exits.contains(&next))));
        let is_pure = leaving
            .iter()
            .flat_map(|block| block.insts())
            .all(|it| it.is_marker() || !(it.may_write() || synchronizes(it)));
        let repeat: f64 = leaving.iter().map(|block| flow[block] * cost::block_time(*block)).sum();
        let rest: IndexSet<_> = exits.iter().flat_map(|exit| exit.reverse_postorder(|_| true)).collect();
        let can_resume = !function.signature().is_variadic() && can_resume(function, &blocks, &exits, &rest);
        let restarts = is_pure && (repeat <= CHEAP_REPEAT || !can_resume);
        if !restarts && !can_resume {
            return None;
        }
        let shared =
            blocks.iter().copied().filter(|block| rest.contains(block) || (restarts && leaving.contains(block)));
        Some(Self {
            restarts,
            probability,
            size: cost::total_size(blocks.iter().copied()),
            moved: cost::total_size(rest.iter().copied().filter(|block| !blocks.contains(block))),
            copied: cost::total_size(shared),
            detour: if restarts { 1.0 + repeat * 0.7 } else { 1.0 + exits.len() as f64 },
            blocks: blocks.iter().map(|block| block.id()).collect(),
            finishing: blocks.difference(&leaving).map(|block| block.id()).collect(),
            exits: exits.iter().map(|block| block.id()).collect(),
        })
    }
}

/// The blocks on cheap paths to a return, with how often each runs on such a path.
fn cheap_paths(analysis: Analysis, threshold: f64) -> IndexMap<Block, f64> {
    let entry = analysis.function.entry();
    // A loop goes into the head whole or not at all, so that the rest never starts in the middle of one.
    let is_cheap = |block| match std::iter::successors(analysis.loop_of(block), |it| it.parent()).last() {
        Some(outermost) if outermost.header() == block => outermost.blocks().into_iter().all(is_cheap),
        Some(_) => true,
        None => is_cheap(block),
    };
    let mut flow = IndexMap::new();
    for block in entry.reverse_postorder(is_cheap).into_iter().filter(|_| is_cheap(entry)) {
        let sources: IndexSet<_> =
            block.predecessors().into_iter().filter(|&from| !analysis.dominates(block, from)).collect();
        let edge = |&from: &Block<'_>| edge_frequency(analysis, from, block);
        let kept = |from| flow.get(from).map_or(0.0, |flow| flow / analysis.frequency(*from) * edge(from));
        let share = if block == entry {
            1.0
        } else {
            sources.iter().map(kept).sum::<f64>() / sources.iter().map(edge).sum::<f64>()
        };
        let runs = share * analysis.frequency(block);
        let around = std::iter::successors(analysis.loop_of(block), |it| it.parent()).last().map(|it| it.header());
        if around.filter(|&header| header != block).map_or(runs >= threshold, |header| flow.contains_key(&header)) {
            flow.insert(block, runs);
        }
    }
    let blocks = flow.keys().copied().collect();
    let returning = leading_to(&blocks, flow.keys().copied().filter(|it| it.terminator().opcode() == Opcode::Return));
    flow.retain(|block, _| returning.contains(block));
    flow
}

/// The goals, and the blocks of `within` that lead to one.
fn leading_to<'m>(within: &IndexSet<Block<'m>>, goals: impl Iterator<Item = Block<'m>>) -> IndexSet<Block<'m>> {
    let mut found: IndexSet<_> = goals.collect();
    let mut next = 0;
    while let Some(&block) = found.get_index(next) {
        found.extend(block.predecessors().into_iter().filter(|from| within.contains(from)));
        next += 1;
    }
    found
}

fn is_in_frame(value: Value) -> bool {
    match value.as_inst().map(Inst::opcode) {
        Some(Opcode::Alloca) => true,
        Some(Opcode::Offset) if is_in_frame(value.operand(0)) => true,
        _ => is_recomputable(value) && value.operands().any(is_in_frame),
    }
}

/// Whether the block needs no frame.
fn is_cheap(block: Block) -> bool {
    let is_cheap = |inst: Inst| match inst.as_call() {
        _ if inst.is_marker() || inst.static_alloca_size().is_some() || is_recomputable(inst.value()) => true,
        _ if inst.operands().any(is_in_frame) => false,
        Some(call) if cost::is_real(call) => cost::is_tail_call(call),
        Some(call) => {
            !matches!(call.intrinsic(), None | Some("va_start" | "va_end" | "va_copy" | "stacksave" | "stackrestore"))
        }
        None => !matches!(inst.opcode(), Opcode::Alloca | Opcode::LandingPad | Opcode::VaArg | Opcode::Unreachable),
    };
    block.insts().all(is_cheap)
}

/// Whether the rest can compute this for itself in a step or two, from arguments and stack slots.
pub fn is_recomputable(value: Value) -> bool {
    let is_at_hand = |value: Value| value.as_inst().is_none_or(|inst| inst.static_alloca_size().is_some());
    let follows = |value: Value, is_ready: &dyn Fn(Value) -> bool| {
        value.as_inst().is_some_and(|inst| {
            inst.is_speculatable()
                && !matches!(inst.opcode(), Opcode::Phi | Opcode::Freeze)
                && inst.operands().all(is_ready)
        })
    };
    follows(value, &|operand| is_at_hand(operand) || follows(operand, &is_at_hand))
}

/// The values of `blocks` that are needed again on some path from `starts`, before they are computed anew.
pub fn live_at<'m>(blocks: &IndexSet<Block<'m>>, starts: &IndexSet<Block<'m>>) -> Vec<(Inst<'m>, Vec<Block<'m>>)> {
    let mut found = Vec::new();
    for inst in blocks.iter().flat_map(|block| block.insts()).filter(|inst| inst.opcode() != Opcode::Alloca) {
        let mut pending = Vec::new();
        for user in inst.users().into_iter().filter_map(Value::as_inst) {
            match user.opcode() {
                Opcode::Phi => {
                    pending.extend(user.incoming().into_iter().filter(|it| it.0 == inst.value()).map(|it| it.1))
                }
                _ => pending.push(user.block()),
            }
        }
        let mut live = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if block != inst.block() && live.insert(block) {
                pending.extend(block.predecessors());
            }
        }
        let at: Vec<_> = starts.iter().copied().filter(|start| live.contains(start)).collect();
        found.extend((!at.is_empty()).then_some((inst, at)));
    }
    found
}

/// Whether all that the rest needs fits in the argument registers, and none of it points into the head's frame.
fn can_resume<'m>(
    function: Function<'m>,
    blocks: &IndexSet<Block<'m>>,
    exits: &IndexSet<Block<'m>>,
    rest: &IndexSet<Block<'m>>,
) -> bool {
    let phis: Vec<_> = exits.iter().flat_map(|exit| exit.phis()).collect();
    let (recomputed, passed): (Vec<_>, Vec<_>) =
        live_at(blocks, exits).into_iter().map(|(inst, _)| inst).partition(|inst| is_recomputable(inst.value()));
    let is_needed = |parameter: &Value<'m>| {
        let feeds =
            |user: Inst<'m>| recomputed.iter().any(|&it| it == user || it.operands().any(|it| it == user.value()));
        parameter.users().into_iter().filter_map(Value::as_inst).any(|user| rest.contains(&user.block()) || feeds(user))
    };
    let values: Vec<_> =
        function.parameters().filter(is_needed).chain(passed.iter().chain(&phis).map(|it| it.value())).collect();
    let from_head = phis.iter().flat_map(|phi| phi.incoming()).filter(|(_, from)| blocks.contains(from));
    values.iter().filter(|value| !value.ty().is_float()).count() + usize::from(exits.len() > 1)
        <= cost::ARGUMENT_REGISTERS
        && values.len() <= 8
        && values.iter().all(|value| value.ty().is_scalar())
        && !from_head.map(|(value, _)| value).any(uses_frame)
        && !recomputed.iter().chain(&passed).any(|inst| !is_recomputable(inst.value()) && uses_frame(inst.value()))
}

fn uses_frame(value: Value) -> bool {
    is_in_frame(value) || value.operands().any(is_in_frame)
}
