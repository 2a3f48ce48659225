//! A function's basic blocks and the edges between them, found together with what the registers hold: the
//! registers lead to jump tables and constant callees, and those to more edges.

use super::body::{is_call, is_padding, jump_target};
use super::registers::{Registers, Value};
use super::{Body, Destination, Links};
use iced_x86::{FlowControl, Instruction, InstructionInfoFactory};
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const RETURN_ADDRESS: i64 = 8;
/// A function that calls nothing may use this much below the stack pointer.
const RED_ZONE: i64 = 128;

/// The stack that one invocation takes, with its return address.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub bytes: u64,
    /// Whether it takes more, by an amount that depends on the run.
    pub variable: bool,
}

pub struct Flow {
    /// Each block's instructions, by index.
    pub blocks: Vec<Range<usize>>,
    edges: BTreeSet<(usize, usize)>,
}

/// An instruction, and what holds just before it.
pub(super) struct Step<'a, 'b> {
    pub index: usize,
    pub registers: &'b Registers,
    /// Where it goes, if it is a call or a tail call.
    pub destination: Option<Destination<'a>>,
}

impl Flow {
    /// Analyses `body`, then shows `visit` each instruction that can run.
    pub(super) fn new<'a>(body: &Body, links: &Links<'a>, mut visit: impl FnMut(Step<'a, '_>)) -> (Self, Frame) {
        let mut solver = Solver::new(body, links, static_leaders(body));
        while let Err(leaders) = solver.solve() {
            solver = Solver::new(body, links, leaders);
        }
        let (mut deepest, mut red_zone, mut variable, mut leaf) = (0, 0, false, true);
        for (block, mut registers) in std::mem::take(&mut solver.entries) {
            for index in solver.blocks[block].clone() {
                let instruction = &body.instructions[index];
                visit(Step { index, registers: &registers, destination: solver.destination(instruction, &registers) });
                if let Value::Stack(depth) = registers.address(instruction) {
                    red_zone = red_zone.max(depth.min(registers.depth + RED_ZONE));
                }
                registers.step(instruction, links.image(), &mut solver.info);
                deepest = deepest.max(registers.depth);
                variable |= registers.variable_depth;
                leaf &= !is_call(instruction);
            }
        }
        let bytes = (RETURN_ADDRESS + if leaf { deepest.max(red_zone) } else { deepest }).unsigned_abs();
        (Self { blocks: solver.blocks, edges: solver.edges }, Frame { bytes, variable })
    }

    /// For each instruction, whether it is on a cycle of the blocks that `keep` accepts.
    pub fn in_loop(&self, keep: impl Fn(&Range<usize>) -> bool) -> Vec<bool> {
        let edges = self.edges.iter().filter(|(from, _)| keep(&self.blocks[*from]));
        let graph = DiGraph::<(), (), usize>::from_edges(edges.copied());
        let mut in_loop = vec![false; self.blocks.last().map_or(0, |block| block.end)];
        let is_cycle = |nodes: &Vec<NodeIndex<usize>>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
        for node in petgraph::algo::kosaraju_scc(&graph).into_iter().filter(is_cycle).flatten() {
            in_loop[self.blocks[node.index()].clone()].fill(true);
        }
        in_loop
    }
}

fn static_leaders(body: &Body) -> BTreeSet<usize> {
    let mut leaders: BTreeSet<_> = body.pieces.iter().filter_map(|piece| body.index_of(piece.start)).collect();
    for (index, instruction) in body.instructions.iter().enumerate() {
        leaders.extend(jump_target(instruction).and_then(|target| body.index_of(target)));
        if instruction.flow_control() != FlowControl::Next && index + 1 < body.instructions.len() {
            leaders.insert(index + 1);
        }
    }
    leaders
}

struct Solver<'a, 'b> {
    body: &'b Body,
    links: &'b Links<'a>,
    info: InstructionInfoFactory,
    leaders: BTreeSet<usize>,
    blocks: Vec<Range<usize>>,
    edges: BTreeSet<(usize, usize)>,
    /// The registers at the start of each block that was reached so far.
    entries: BTreeMap<usize, Registers>,
    pending: BTreeSet<usize>,
    /// The blocks that end in a jump to some unknown place in this function.
    blind_jumps: BTreeMap<usize, Registers>,
    /// The registers at the call with the least on the stack, which is where an exception handler starts from.
    at_call: Option<Registers>,
}

impl<'a, 'b> Solver<'a, 'b> {
    fn new(body: &'b Body, links: &'b Links<'a>, leaders: BTreeSet<usize>) -> Self {
        let ends = leaders.iter().skip(1).copied().chain([body.instructions.len()]);
        Self {
            blocks: leaders.iter().zip(ends).map(|(&start, end)| start..end).collect(),
            body,
            links,
            leaders,
            info: InstructionInfoFactory::new(),
            edges: BTreeSet::new(),
            entries: BTreeMap::new(),
            pending: BTreeSet::new(),
            blind_jumps: BTreeMap::new(),
            at_call: None,
        }
    }

    /// Fails with more leaders if a jump table leads into the middle of a block.
    fn solve(&mut self) -> Result<(), BTreeSet<usize>> {
        let mut unexplained = Vec::new();
        for block in 0..self.blocks.len() {
            let is_filler = block > 0 && self.body.instructions[self.blocks[block].clone()].iter().all(is_padding);
            if self.entries.contains_key(&block) || is_filler {
                continue;
            }
            // Past the entry, what no known edge reaches is a case of a blind jump, or an exception handler.
            unexplained.extend((block > 0).then_some(block));
            let from = self.blind_jumps.values().next().or(self.at_call.as_ref());
            self.reach(block, &from.map_or_else(Registers::at_entry, Registers::only_frame));
            while let Some(block) = self.pending.pop_first() {
                self.run(block);
            }
        }
        for &from in self.blind_jumps.keys() {
            self.edges.extend(unexplained.iter().map(|&to| (from, to)));
        }
        if self.leaders.len() == self.blocks.len() { Ok(()) } else { Err(std::mem::take(&mut self.leaders)) }
    }

    fn reach(&mut self, block: usize, registers: &Registers) {
        let changed = self.entries.get_mut(&block).is_none_or(|known| known.join(registers));
        self.entries.entry(block).or_insert_with(|| registers.clone());
        self.pending.extend(changed.then_some(block));
    }

    fn run(&mut self, block: usize) {
        let mut registers = self.entries[&block].clone();
        let (last, others) =
            self.body.instructions[self.blocks[block].clone()].split_last().expect("no block is empty");
        for instruction in others {
            registers.step(instruction, self.links.image(), &mut self.info);
        }
        let successors = self.successors(block, last, &registers);
        registers.step(last, self.links.image(), &mut self.info);
        if is_call(last) && self.at_call.as_ref().is_none_or(|known| registers.depth < known.depth) {
            self.at_call = Some(registers.clone());
        }
        for successor in successors {
            self.leaders.insert(successor);
            let to = self.blocks.partition_point(|block| block.end <= successor);
            self.edges.insert((block, to));
            self.reach(to, &registers);
        }
    }

    fn successors(&mut self, block: usize, last: &Instruction, registers: &Registers) -> Vec<usize> {
        let (next, target) = (Some(last.next_ip()), jump_target(last));
        let addresses = match last.flow_control() {
            FlowControl::Return | FlowControl::Exception => [None, None],
            FlowControl::UnconditionalBranch => [target, None],
            FlowControl::IndirectBranch => {
                let cases = self.cases(last, registers);
                if cases.as_ref().is_some_and(Vec::is_empty) {
                    self.blind_jumps.insert(block, registers.clone());
                }
                return cases.unwrap_or_default();
            }
            _ if is_call(last) && !self.links.may_return(self.links.destination(last, registers)) => [None, None],
            _ => [next, target],
        };
        addresses.into_iter().flatten().filter_map(|address| self.body.index_of(address)).collect()
    }

    /// Where in this function an indirect jump goes: nowhere known if empty, and `None` if it is a tail call.
    fn cases(&self, jump: &Instruction, registers: &Registers) -> Option<Vec<usize>> {
        let (cases, only_for_jumps) = match registers.operand(jump, 0, self.links.image()) {
            Value::Case(table) => (self.links.cases(table, self.body), table.relative),
            Value::GotEntry(_) => return None,
            _ => (Vec::new(), false),
        };
        // A tail call comes after the frame is gone.
        (only_for_jumps || !cases.is_empty() || registers.depth > 0).then_some(cases)
    }

    fn destination(&self, instruction: &Instruction, registers: &Registers) -> Option<Destination<'a>> {
        let leaves = match instruction.flow_control() {
            FlowControl::IndirectBranch => self.cases(instruction, registers).is_none(),
            _ => is_call(instruction) || jump_target(instruction).is_some_and(|target| !self.body.contains(target)),
        };
        leaves.then(|| self.links.destination(instruction, registers))
    }
}
