//! Which way a branch goes, judged from what it tests and from what lies down each of its ways.
//!
//! Each way shows some cues, such as "allocates, then rejoins" or "a pointer equals null". Its score is the sum of
//! their weights, and the scores of a branch's ways give their odds.

mod updates;

use super::call_graph;
use super::library::{self, Purpose};
use crate::cost;
use inlay_llvm::{Analysis, Block, Call, Function, Inst, Location, Loop, Module, Opcode, Predicate, Value};
use rustc_hash::FxHashMap;
use std::iter::successors;
use updates::Updates;

/// The weight of each cue, in log-odds.
pub struct Weights(FxHashMap<String, f64>);

impl Weights {
    pub fn built_in() -> Self {
        Self::parse(include_str!("odds.txt"))
    }

    pub fn parse(text: &str) -> Self {
        let entry =
            |line: &str| line.rsplit_once(' ').and_then(|(cue, weight)| Some((cue.into(), weight.parse().ok()?)));
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        Self(lines.map(|line| entry(line).expect("a cue and its weight")).collect())
    }

    /// The probability of each way.
    pub fn probabilities(&self, ways: &[Vec<String>]) -> Vec<f64> {
        let score = |cues: &Vec<String>| cues.iter().filter_map(|cue| self.0.get(cue)).sum::<f64>().exp();
        let total: f64 = ways.iter().map(score).sum();
        ways.iter().map(|cues| score(cues) / total).collect()
    }
}

/// Kinds of work, as bits.
type Deeds = u16;
const FAILS: Deeds = 1;
const ALLOCATES: Deeds = 1 << 1;
const FREES: Deeds = 1 << 2;
const PRINTS: Deeds = 1 << 3;
const ASKS_SYSTEM: Deeds = 1 << 4;
const PASSES_TEXT: Deeds = 1 << 5;
const MAY_ALLOCATE: Deeds = 1 << 6;
const CALLS: Deeds = 1 << 7;
const CALLS_INDIRECTLY: Deeds = 1 << 8;
const STORES: Deeds = 1 << 9;
const LOOPS: Deeds = 1 << 10;
const PASSES_ERROR: Deeds = 1 << 11;
const NAMES_ERROR: Deeds = 1 << 12;
const DEEDS: [&str; 13] = [
    "fails",
    "allocates",
    "frees",
    "prints",
    "asks-system",
    "passes-text",
    "may-allocate",
    "calls",
    "calls-indirectly",
    "stores",
    "loops",
    "passes-error",
    "names-error",
];

/// What a caller inherits from a callee that surely does it.
const INHERITED: Deeds = FAILS | ALLOCATES | FREES | PRINTS | ASKS_SYSTEM;

/// How many calls away an allocation still counts as one that a function may make.
const ALLOCATION_DEPTH: u32 = 3;

/// How many of a block's source positions are looked at.
const FIRST_LOCATIONS: usize = 3;

pub struct Odds<'m> {
    sure: FxHashMap<Function<'m>, Deeds>,
    calls_to_allocation: FxHashMap<Function<'m>, u32>,
    updates: Updates<'m>,
}

impl<'m> Odds<'m> {
    pub fn new(module: &'m Module) -> Self {
        let functions = call_graph::callees_first(module);
        let (sure, calls_to_allocation) = Default::default();
        let mut odds = Self { sure, calls_to_allocation, updates: Updates::new(&functions) };
        for function in module.functions() {
            let deeds = match library::purpose(function) {
                Some(Purpose::Allocate) => ALLOCATES,
                Some(Purpose::Free) => FREES,
                Some(Purpose::Print) => PRINTS,
                Some(Purpose::System) => ASKS_SYSTEM,
                None => continue,
            };
            odds.sure.insert(function, deeds);
            odds.calls_to_allocation.extend((deeds == ALLOCATES).then_some((function, 0)));
        }
        // The second round is for cycles, whose members come in no useful order.
        for &function in functions.iter().chain(&functions) {
            let order = function.entry().reverse_postorder(|_| true);
            let own = order.iter().map(|&block| (block, odds.deeds_of(block))).collect();
            *odds.sure.entry(function).or_default() |= sure_deeds(&order, &own)[&function.entry()] & INHERITED;
            let nearest = function.calls().filter_map(|call| odds.calls_to_allocation.get(&call.callee()?)).min();
            if let Some(&nearest) = nearest.filter(|&&nearest| nearest < ALLOCATION_DEPTH) {
                odds.calls_to_allocation.entry(function).or_insert(nearest + 1);
            }
        }
        odds
    }

    /// Whether every call of the function ends in a failure or in a function marked `cold`.
    pub fn surely_fails(&self, function: Function<'m>) -> bool {
        self.sure.get(&function).is_some_and(|deeds| deeds & FAILS != 0)
    }

    fn deeds_of(&self, block: Block<'m>) -> Deeds {
        let of = |inst: Inst<'m>| match inst.as_call().filter(|&call| cost::is_real(call)) {
            Some(call) => self.deeds_of_call(call),
            None if inst.opcode() == Opcode::Unreachable || inst.opcode() == Opcode::Resume => FAILS,
            None if inst.opcode() == Opcode::Store => STORES,
            None => 0,
        };
        let passes_error = block.insts().filter_map(Inst::location).take(FIRST_LOCATIONS).any(is_question_mark);
        block.insts().fold(if passes_error { PASSES_ERROR } else { 0 }, |deeds, inst| deeds | of(inst))
    }

    fn deeds_of_call(&self, call: Call<'m>) -> Deeds {
        let is_text = |argument: Value| argument.as_global().is_some_and(|global| global.name().starts_with(".str"));
        let callee = call.callee();
        let bits = [
            (call.has("cold"), FAILS),
            (call.is_indirect(), CALLS_INDIRECTLY),
            (call.arguments().any(is_text), PASSES_TEXT),
            (callee.is_some_and(is_about_errors), NAMES_ERROR),
            (callee.is_some_and(|callee| self.calls_to_allocation.contains_key(&callee)), MAY_ALLOCATE),
        ];
        let inherited = callee.and_then(|callee| self.sure.get(&callee)).copied().unwrap_or(0);
        bits.into_iter().filter(|&(holds, _)| holds).fold(CALLS | inherited, |deeds, (_, bit)| deeds | bit)
    }

    /// The function's branches and switches, each with the cues of its ways.
    pub fn cues(&self, analysis: Analysis<'m>) -> Vec<(Inst<'m>, Vec<Vec<String>>)> {
        let order = analysis.function.entry().reverse_postorder(|_| true);
        let loops = |block| if analysis.loop_headed_by(block).is_some() { LOOPS } else { 0 };
        let own = order.iter().map(|&block| (block, self.deeds_of(block) | loops(block))).collect();
        let (sure, near) = (sure_deeds(&order, &own), near_deeds(analysis, &order, &own));
        let outlook = Outlook { analysis, sure, near, beyond: beyond(analysis, &order, &own), updates: &self.updates };
        let branches = order.iter().map(|block| block.terminator()).filter(|it| it.condition().is_some());
        let ways =
            |branch: Inst<'m>| (0..branch.block().successors().len()).map(|way| outlook.cues(branch, way)).collect();
        branches.map(|branch| (branch, ways(branch))).collect()
    }
}

/// Whether this is where Rust's `?` returns.
fn is_question_mark(location: Location) -> bool {
    successors(Some(location), |frame| frame.inlined_at()).any(|frame| frame.function_name().contains("from_residual"))
}

fn is_about_errors(function: Function) -> bool {
    let name = function.name();
    (name.contains("error") || name.contains("Error")) && !name.contains("Result")
}

/// What every path from each block does before the function ends. A path that fails is no exception to anything.
fn sure_deeds<'m>(order: &[Block<'m>], own: &FxHashMap<Block<'m>, Deeds>) -> FxHashMap<Block<'m>, Deeds> {
    let mut sure: FxHashMap<Block, Deeds> = FxHashMap::default();
    for &block in order.iter().rev() {
        let ahead = || block.successors().map(|next| sure.get(&next).copied().unwrap_or(0));
        let going_on = ahead().filter(|deeds| deeds & FAILS == 0).reduce(|a, b| a & b);
        let deeds = own[&block] | going_on.or(ahead().reduce(|a, b| a & b)).unwrap_or(0);
        sure.insert(block, deeds);
    }
    sure
}

/// What is all but sure to be done from each block on, in the code that only it leads to.
fn near_deeds<'m>(
    analysis: Analysis<'m>,
    order: &[Block<'m>],
    own: &FxHashMap<Block<'m>, Deeds>,
) -> FxHashMap<Block<'m>, Deeds> {
    let mut near = own.clone();
    for &block in order.iter().rev() {
        let private = |next: Block<'m>| if next.only_predecessor().is_some() { near[&next] } else { 0 };
        let going_on = block.successors().map(private).filter(|deeds| deeds & FAILS == 0).reduce(|a, b| a & b);
        let deeds = near[&block] | going_on.unwrap_or(0);
        near.insert(block, deeds);
        if let Some(above) = analysis.immediate_dominator(block).filter(|_| block.only_predecessor().is_none()) {
            *near.entry(above).or_default() |= if deeds & FAILS == 0 { deeds } else { 0 };
        }
    }
    near
}

/// What may be done in the code that only each block leads to, and the size of that code. Failures do not count.
fn beyond<'m>(
    analysis: Analysis<'m>,
    order: &[Block<'m>],
    own: &FxHashMap<Block<'m>, Deeds>,
) -> FxHashMap<Block<'m>, (Deeds, u32)> {
    let mut beyond: FxHashMap<_, _> = order.iter().map(|&it| (it, (own[&it], cost::block_size(it)))).collect();
    for &block in order.iter().rev().filter(|block| own[block] & FAILS == 0) {
        let (deeds, size) = beyond[&block];
        if let Some(above) = analysis.immediate_dominator(block).and_then(|above| beyond.get_mut(&above)) {
            *above = (above.0 | deeds, above.1 + size);
        }
    }
    beyond
}

struct Outlook<'a, 'm> {
    updates: &'a Updates<'m>,
    beyond: FxHashMap<Block<'m>, (Deeds, u32)>,
    analysis: Analysis<'m>,
    sure: FxHashMap<Block<'m>, Deeds>,
    near: FxHashMap<Block<'m>, Deeds>,
}

impl<'m> Outlook<'_, 'm> {
    /// Whether the block leads straight or soon to where other paths arrive too.
    fn rejoins(&self, way: Block<'m>) -> bool {
        let reached = way.reverse_postorder(|block| self.analysis.dominates(way, block) && self.beyond[&way].1 < 200);
        let mut exits = reached.iter().flat_map(|block| block.successors());
        exits.any(|next| !self.analysis.dominates(way, next) && !self.analysis.dominates(next, way))
    }

    fn cues(&self, branch: Inst<'m>, way: usize) -> Vec<String> {
        let (block, analysis) = (branch.block(), self.analysis);
        let next = block.successor(way);
        let named =
            |deeds: Deeds| DEEDS.iter().enumerate().filter(move |(bit, _)| deeds >> bit & 1 != 0).map(|it| it.1);
        let mut cues: Vec<_> = named(self.sure[&next] & INHERITED).map(|deed| format!("surely {deed}")).collect();

        // Both tests of `a || b` lead to the same way.
        let is_test = |from: &Block<'m>| from.terminator().opcode() == Opcode::Branch && from.successors().len() == 2;
        let is_shared = |from: Vec<Block<'m>>| from.len() == 2 && from.iter().all(is_test);
        let is_private = next.only_predecessor().is_some()
            || (is_shared(next.predecessors()) && analysis.loop_headed_by(next).is_none() && self.rejoins(next));
        if is_private {
            let is_join = |other: Block<'m>| other != next && other.only_predecessor().is_none();
            let is_optional = branch.opcode() == Opcode::Branch
                && block.successors().any(|other| is_join(other) && analysis.immediate_dominator(other) == Some(block));
            let shape = if is_optional { "detour" } else { "way" };
            cues.push(shape.into());
            cues.extend(named(self.near[&next]).map(|deed| format!("{shape} {deed}")));
            let (deeds, size) = self.beyond[&next];
            cues.extend(named(deeds & !self.near[&next]).map(|deed| format!("{shape} perhaps {deed}")));
            let length = match size {
                0..=3 => "tiny",
                4..=15 => "short",
                16..=63 => "long",
                _ => "huge",
            };
            cues.push(format!("{shape} is {length}"));
            let updates: Vec<_> = self.updates.down(analysis, branch, next).collect();
            cues.extend(updates.iter().map(|update| format!("{shape} {update}")));
            let is_full = test_kind(branch).is_some_and(|kinds| kinds.0 != "result" && kinds.1 == "pointer");
            let replaces = updates.contains(&"resets") || (deeds & FREES != 0 && is_full);
            cues.extend((replaces && deeds & (ALLOCATES | MAY_ALLOCATE) != 0).then(|| "refills".into()));
        }
        if let Some(around) = analysis.loop_of(block) {
            let is_latch = block.successors().any(|other| other == around.header());
            let place = if is_latch {
                "latch"
            } else if block == around.header() {
                "header"
            } else {
                "body"
            };
            let place = if is_latch && super::loops::is_drain(around) { "drain" } else { place };
            cues.extend((!around.contains(next)).then(|| format!("leaves loop from {place}")));
        }
        // The test ahead of a loop that its own test was moved to the end of.
        let first = if next.successors().len() == 1 { next.successor(0) } else { next };
        let entered = analysis.loop_headed_by(first).filter(|inner| !inner.contains(block));
        let skips_it = |inner: Loop<'m>| inner.latch().is_some_and(|latch| leave_alike(block, latch, inner));
        cues.extend(entered.is_some_and(skips_it).then(|| "enters loop".into()));
        if let Some(result) = returned_down(block, next) {
            let place = if block == analysis.function.entry() { "at once" } else { "later" };
            cues.extend([format!("returns {result}"), format!("returns {place}")]);
            let tests_argument = test_kind(branch).is_some_and(|kinds| kinds.0 == "argument");
            let is_leaf = place == "at once" && tests_argument && result != "negative" && branches_out(analysis);
            cues.extend(is_leaf.then(|| "ends branching recursion".into()));
        }
        match branch.opcode() {
            Opcode::Switch if way > 0 => {}
            Opcode::Switch => {
                let goes_on = analysis.loop_of(block).is_some_and(|around| around.contains(next));
                let is_trivial = !is_private || self.beyond[&next].1 <= 6 && self.beyond[&next].0 & CALLS == 0;
                cues.push(if goes_on && is_trivial { "default skips" } else { "default" }.into());
            }
            _ => test_cues(branch.condition().expect("a conditional branch"), way == 0, &mut cues),
        }
        cues
    }
}

/// Whether one call of the function may call it several times. Half of its calls are then leaves.
fn branches_out(analysis: Analysis) -> bool {
    let own = analysis.function.calls().filter(|call| call.callee() == Some(analysis.function));
    own.map(|call| if analysis.loop_of(call.block()).is_some() { 2 } else { 1 }).sum::<u32>() > 1
}

/// Whether both blocks may go on to one place outside the loop, directly or through a block in between.
fn leave_alike<'m>(a: Block<'m>, b: Block<'m>, of: Loop<'m>) -> bool {
    let places = |from: Block<'m>| {
        let near = from
            .successors()
            .flat_map(|next| next.successors().filter(move |_| next.successors().len() == 1).chain([next]));
        near.filter(move |&place| !of.contains(place))
    };
    places(a).any(|place| places(b).any(|other| other == place))
}

/// What kind of value the function returns, if it does so right down this edge.
fn returned_down<'m>(mut from: Block<'m>, mut block: Block<'m>) -> Option<&'static str> {
    for _ in 0..3 {
        let terminator = block.terminator();
        match terminator.opcode() {
            _ if cost::block_size(block) > 6 => return None,
            Opcode::Branch if terminator.condition().is_none() => (from, block) = (block, block.successor(0)),
            Opcode::Return => {
                let phi =
                    |value: Value<'m>| value.as_inst().filter(|it| it.opcode() == Opcode::Phi && it.block() == block);
                let result =
                    terminator.operands().next().map(|value| phi(value).map_or(value, |it| it.incoming_from(from)));
                return Some(result.map_or("nothing", constant_kind));
            }
            _ => return None,
        }
    }
    None
}

fn constant_kind(value: Value) -> &'static str {
    match value.as_integer() {
        _ if value.ty().is_boolean() && value.is_constant() => {
            if value.is_zero() {
                "false"
            } else {
                "true"
            }
        }
        Some(0) => "zero",
        Some(..0) => "negative",
        Some(1..=8) => "small",
        Some(9..=255) => "byte",
        Some(_) => "large",
        None if value.is_zero() && value.ty().is_pointer() => "null",
        None if value.is_constant() => "constant",
        None if value.ty().is_pointer() => "pointer",
        None => "variable",
    }
}

fn source_kind(value: Value) -> &'static str {
    let Some(inst) = value.as_inst() else { return "argument" };
    match inst.opcode() {
        Opcode::ZExt | Opcode::SExt | Opcode::Trunc | Opcode::Freeze | Opcode::ExtractValue => {
            source_kind(inst.operand(0))
        }
        Opcode::Load if inst.function().base_and_offset(inst.operand(0)).0.as_global().is_some() => "global",
        Opcode::Load if inst.ty().integer_bits() == Some(8) => "char",
        Opcode::Load => "field",
        Opcode::Call | Opcode::Invoke => "result",
        Opcode::And => "bits",
        Opcode::Add | Opcode::Sub | Opcode::Offset => "sum",
        _ => "value",
    }
}

/// The kinds of the two values that a branch compares.
fn test_kind(branch: Inst) -> Option<(&'static str, &'static str)> {
    let compare = branch.condition()?.as_inst().filter(|inst| inst.predicate().is_some())?;
    Some((source_kind(compare.operand(0)), constant_kind(compare.operand(1))))
}

/// The cues of a condition having this outcome.
fn test_cues(condition: Value, outcome: bool, cues: &mut Vec<String>) {
    use Predicate::*;
    let inst = condition.as_inst();
    let Some((compare, predicate)) = inst.and_then(|inst| Some((inst, inst.predicate()?))) else {
        let cue = match inst.map(Inst::opcode) {
            Some(Opcode::And) => outcome.then(|| "both".into()),
            Some(Opcode::Select) if condition.operand(2).is_zero() => outcome.then(|| "both".into()),
            Some(Opcode::Or | Opcode::Select) => (!outcome).then(|| "neither".into()),
            Some(Opcode::FCmp) => None,
            _ => outcome.then(|| format!("set {}", source_kind(condition))),
        };
        return cues.extend(cue);
    };
    let (left, right) = (compare.operand(0), compare.operand(1));
    let relation = match (predicate, outcome) {
        (Eq, true) | (Ne, false) => "equals",
        (Sgt | Sge, true) | (Slt | Sle, false) => "exceeds",
        (Ugt | Uge, true) | (Ult | Ule, false) => "is above",
        _ => return,
    };
    let (source, bound) = (source_kind(left), constant_kind(right));
    cues.extend([format!("{relation} {bound}"), format!("{source} {relation} {bound}")]);
    if !right.is_constant() {
        cues.push(format!("{source} {relation} {}", source_kind(right)));
    }
}
