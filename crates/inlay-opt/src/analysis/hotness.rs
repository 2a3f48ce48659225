//! How often each block runs: from a profile where there is one, or else estimated over the whole program.
//!
//! Multiplying guessed trip counts down a chain of calls would leave one deep loop as the only hot place. The estimate
//! therefore damps large counts. That also makes it converge through cycles of calls. A row of guessed branches would
//! likewise leave the program's main work cold, so it lifts small counts.

use super::call_graph;
use super::frequency::{Memo, damp, lift};
use super::library::{self, Purpose};
use super::targets::Guesses;
use crate::context::MOST_BLOCKS;
use crate::cost;
use inlay_llvm::{Analysis, Block, Call, Function, FunctionId, Inst, Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;

/// Up to here, calls of a function count in full.
const FULL_ENTRIES: f64 = 200.0;

/// Fewer calls of a function than this are lifted.
const FEW_ENTRIES: f64 = 10.0;

/// The calls from outside that an exported function or a library's callback is assumed to get.
const OUTSIDE_CALLS: f64 = 16.0;

/// A block that runs in fewer calls, and calls a cold function, is taken never to run.
const FAILING: f64 = 0.05;

/// The most calls that a function which prints is credited with.
const PRINTS: f64 = 1e-5;

/// How many recursive calls one call from outside is taken to lead to.
const RECURSIVE_CALLS: f64 = 8.0;

const ROUNDS: usize = 12;

/// The share of its calls that a function keeps in a profile, whatever a rewrite removes.
const LEAST_KEPT: f64 = 0.001;

/// Hot blocks together do this share of the work, and warm ones that share.
const HOT_SHARE: f64 = 0.9;
const WARM_SHARE: f64 = 0.998;

#[derive(Default)]
pub struct Hotness {
    functions: FxHashMap<FunctionId, Heat>,
    is_measured: bool,
    total: f64,
    hot: f64,
    warm: f64,
    guesses: RefCell<Memo>,
}

#[derive(Clone, Copy, Default)]
struct Heat {
    entries: f64,
    /// The frequency of the function's busiest block.
    peak: f64,
    /// That of its busiest loop.
    loop_peak: f64,
}

impl Hotness {
    pub fn of(module: &Module) -> Self {
        let is_measured = module.definitions().any(|function| function.entry_count().is_some_and(|count| count > 0));
        let mut hotness = Self { is_measured, ..Self::default() };
        let functions: Vec<_> = call_graph::callees_first(module).into_iter().rev().collect();
        let frequencies: Vec<_> = functions.iter().map(|&function| hotness.frequencies(module, function)).collect();
        let entries = match is_measured {
            true => functions.iter().map(|function| function.entry_count().unwrap_or(0) as f64).collect(),
            false => estimate_entries(module, &functions, &frequencies),
        };

        let mut work = Vec::new();
        for ((function, blocks), entries) in functions.iter().zip(&frequencies).zip(entries) {
            let peak = blocks.iter().map(|&(_, frequency)| frequency).fold(0.0, f64::max);
            let loops = blocks.iter().filter(|(block, _)| module.analyze(*function).loop_headed_by(*block).is_some());
            let loop_peak = loops.map(|&(_, frequency)| frequency).fold(0.0, f64::max);
            hotness.functions.insert(function.id(), Heat { entries, peak, loop_peak });
            work.extend(blocks.iter().map(|&(block, frequency)| (entries * frequency, cost::block_time(block))));
        }
        work.sort_by(|a, b| b.0.total_cmp(&a.0));
        hotness.total = work.iter().map(|(count, time)| count * time).sum::<f64>().max(1.0);
        // What runs once is not warm, unless a row of guesses in `main` has scaled everything down.
        let least = work.first().filter(|_| !is_measured).map_or(2.0, |&(most, _)| f64::min(2.0, most / 100.0));
        let threshold = |share: f64| {
            let mut rest = share * hotness.total;
            let is_last = |&&(count, time): &&(f64, f64)| {
                rest -= count * time;
                rest <= 0.0
            };
            work.iter().find(is_last).map_or(0.0, |&(count, _)| count).max(least)
        };
        (hotness.hot, hotness.warm) = (threshold(HOT_SHARE), threshold(WARM_SHARE));
        hotness
    }

    fn frequencies<'m>(&self, module: &'m Module, function: Function<'m>) -> Vec<(Block<'m>, f64)> {
        let analysis = module.analyze(function);
        let is_huge = function.blocks().nth(MOST_BLOCKS * 4).is_some();
        function.blocks().map(|block| (block, if is_huge { 0.1 } else { self.frequency(analysis, block) })).collect()
    }

    /// How often the block runs for each call of its function.
    pub fn frequency(&self, analysis: Analysis, block: Block) -> f64 {
        if self.is_measured {
            analysis.frequency(block)
        } else {
            self.guesses.borrow_mut().guess(analysis, block).frequency
        }
    }

    /// Whether no profile is at hand, and some path leads to the block that is not known to be rare.
    pub fn is_plausible(&self, analysis: Analysis, block: Block) -> bool {
        !self.is_measured && self.guesses.borrow_mut().guess(analysis, block).is_plausible
    }

    fn heat(&self, function: Function) -> Heat {
        self.functions.get(&function.id()).copied().unwrap_or_default()
    }

    pub fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// The instructions in one run of the program.
    pub fn total(&self) -> f64 {
        self.total
    }

    pub fn entries(&self, function: Function) -> f64 {
        self.heat(function).entries
    }

    /// The count of the function's busiest block.
    pub fn peak(&self, function: Function) -> f64 {
        let heat = self.heat(function);
        heat.entries * heat.peak
    }

    /// How often the function's busiest loop goes round, if it has one.
    pub fn loop_peak(&self, function: Function) -> Option<f64> {
        let heat = self.heat(function);
        (heat.loop_peak > 0.0).then_some(heat.entries * heat.loop_peak)
    }

    pub fn count(&self, analysis: Analysis, block: Block) -> f64 {
        self.entries(analysis.function) * self.frequency(analysis, block)
    }

    pub fn is_hot(&self, count: f64) -> bool {
        count >= self.hot
    }

    pub fn is_warm(&self, count: f64) -> bool {
        count >= self.warm
    }

    /// Gives `count` more calls to `clone`, a copy of `original`.
    pub fn share(&mut self, module: &mut Module, original: &FunctionId, clone: &FunctionId, count: f64) {
        let model = self.heat(module.get(original));
        let heat = self.functions.entry(clone.clone()).or_insert(Heat { entries: 0.0, ..model });
        heat.entries += count;
        if self.is_measured {
            module.edit(|edit| edit.set_entry_count(edit.get(clone), heat.entries.ceil() as u64));
        }
    }

    /// Takes `count` calls that a rewrite removed out of a profile. Some stay, as LLVM takes none to mean cold.
    pub fn drop_calls(&mut self, module: &mut Module, function: &FunctionId, count: f64) {
        let Some(heat) = self.functions.get_mut(function).filter(|_| self.is_measured) else { return };
        heat.entries = (heat.entries - count).max(heat.entries * LEAST_KEPT);
        module.edit(|edit| edit.set_entry_count(edit.get(function), heat.entries.ceil() as u64));
    }
}

/// The calls that one from outside leads to, for a function that is estimated to call itself so often in each. The
/// estimate may well be above one, which no recursion that ends can be.
fn recursion(own_calls: f64) -> f64 {
    if own_calls < 0.2 { 1.0 / (1.0 - own_calls) } else { (RECURSIVE_CALLS / own_calls.max(1.0)).max(1.0) }
}

/// `functions` has callers first.
fn estimate_entries<'m>(module: &'m Module, functions: &[Function<'m>], blocks: &[Vec<(Block<'m>, f64)>]) -> Vec<f64> {
    let index: FxHashMap<_, _> = functions.iter().enumerate().map(|(index, &function)| (function, index)).collect();
    let guesses = Guesses::new(module);
    let used = used_without_failing(module, &index, blocks);
    let (mut callers, mut own_calls) = (vec![Vec::new(); functions.len()], vec![0.0; functions.len()]);
    for (caller, blocks) in blocks.iter().enumerate() {
        let calls =
            blocks.iter().flat_map(|&(block, runs)| block.insts().filter_map(move |it| Some((it.as_call()?, runs))));
        for (call, runs) in calls {
            let (mut targets, runs) = match call.callee() {
                Some(callee) if callee.has_body() => (vec![callee], runs),
                None if call.is_indirect() => (guesses.of(call), runs),
                _ => (call.arguments().filter_map(Value::as_function).collect(), runs * OUTSIDE_CALLS),
            };
            targets.retain(|target| used.contains(&target.value()));
            // Some targets are far busier than others, and it is not known which.
            let share = runs / (targets.len() as f64).powf(0.75);
            for &callee in targets.iter().filter_map(|target| index.get(target)) {
                if callee == caller { own_calls[callee] += share } else { callers[callee].push((caller, share)) }
            }
        }
    }

    // Of the many ways through a program's options each is unlikely, yet one is taken. Rust's `main` is a pointer here.
    let named = module.function("main").into_iter().flat_map(Function::insts).flat_map(|inst| inst.operands());
    let starts: FxHashSet<_> = named.filter_map(Value::as_function).filter(|it| used.contains(&it.value())).collect();
    let from_outside = |(function, callers): (&Function, &Vec<_>)| match function.is_local() {
        _ if function.has("hot") => FULL_ENTRIES * FULL_ENTRIES,
        false if function.name() != "main" => OUTSIDE_CALLS,
        _ if starts.contains(function) && !function.has("cold") => 1.0,
        _ => f64::from(u8::from(callers.is_empty() && used.contains(&function.value()))),
    };
    let outside: Vec<_> = functions.iter().zip(&callers).map(from_outside).collect();
    // The loops under Rust's `println!` are there for partial writes, and seldom go round.
    let most = |&function: &Function| match library::purpose(function) {
        Some(Purpose::Print) => PRINTS,
        _ if function.has("cold") => 1.0,
        _ => f64::MAX,
    };
    let most: Vec<_> = functions.iter().map(most).collect();
    let mut entries = vec![0.0; functions.len()];
    for _ in 0..ROUNDS {
        for callee in 0..functions.len() {
            let inside: f64 = callers[callee].iter().map(|&(caller, runs)| entries[caller] * runs).sum();
            let all = (outside[callee] + inside) * recursion(own_calls[callee]);
            entries[callee] = lift(damp(all, FULL_ENTRIES), FEW_ENTRIES).min(most[callee]);
        }
    }
    entries
}

/// The functions and variables that a run names if nothing fails. A guess for an indirect call would otherwise lead
/// into code such as that which prints a backtrace, whose loops then outweigh the program's.
fn used_without_failing<'m>(
    module: &'m Module,
    index: &FxHashMap<Function<'m>, usize>,
    blocks: &[Vec<(Block<'m>, f64)>],
) -> FxHashSet<Value<'m>> {
    let fails = |call: Call, runs: f64| match (call.has("cold"), call.has("noreturn")) {
        (true, true) => true,
        (false, false) => false,
        _ => runs < lift(FAILING, 1.0),
    };
    call_graph::used(module, |function| {
        let all = index.get(&function).into_iter().flat_map(|&index| &blocks[index]);
        let running = all.filter(|&&(block, runs)| !block.insts().filter_map(Inst::as_call).any(|it| fails(it, runs)));
        running.flat_map(|(block, _)| block.insts()).collect()
    })
}
