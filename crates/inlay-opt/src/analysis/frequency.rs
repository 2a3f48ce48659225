//! How often each block is taken to run in one call of its function, where there is no profile.
//!
//! LLVM's frequencies follow from the odds exactly, and so multiply their errors: nested loops run for ever, and a row
//! of guessed branches leaves the main work cold. Here trip counts are bounded, and the shares of paths are lifted.

use super::loops;
use crate::cost;
use indexmap::IndexSet;
use inlay_llvm::{Analysis, Block, FunctionId, Loop};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::iter::successors;

/// Trip counts that no profile backs are not trusted beyond this.
pub const USUAL_TRIPS: f64 = 12.0;

/// The trips of a loop that calls the program's functions. More would leave only the deepest callees hot.
const CALLING_TRIPS: f64 = 4.0;

/// A loop with so many calls drives the work, whatever its exits suggest.
const DRIVING_CALLS: usize = 2;

/// Up to here, the trips of nested loops count in full.
const FULL_TRIPS: f64 = 64.0;

/// A way that is taken less often is rare for a known reason, such as a failure.
const RARE: f64 = 0.003;

/// No row of other ways leaves a smaller share.
const LEAST_SHARE: f64 = 0.001;

/// Shares below this come from rare ways, and are lifted less and less.
const LEAST_GUESS: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub struct Guess {
    pub frequency: f64,
    /// Whether some path leads here that takes no rare way.
    pub is_plausible: bool,
}

pub fn damp(count: f64, full: f64) -> f64 {
    if count <= full { count } else { (count * full).sqrt() }
}

/// Brings a count nearer to `full` from below, unless it is too small to come from guesses.
pub fn lift(count: f64, full: f64) -> f64 {
    if count >= full { count } else { (count * full).sqrt() * f64::min(1.0, count / full / LEAST_GUESS) }
}

/// Any edit makes LLVM forget the frequencies of all functions. A guess lasts for as long as its function keeps its shape.
#[derive(Default)]
pub struct Memo {
    /// With the shape, and in the order of the blocks.
    by_function: FxHashMap<FunctionId, (u64, Vec<Guess>)>,
    version: u64,
    by_address: FxHashMap<usize, Guess>,
}

impl Memo {
    pub fn guess(&mut self, analysis: Analysis, block: Block) -> Guess {
        if self.version != analysis.module.version() {
            (self.version, self.by_address) = (analysis.module.version(), FxHashMap::default());
        }
        if !self.by_address.contains_key(&block.address()) {
            let blocks: IndexSet<_, FxBuildHasher> = analysis.function.blocks().collect();
            let (shape, known) = (shape_of(&blocks), self.by_function.entry(analysis.function.id()).or_default());
            if known.0 != shape || known.1.len() != blocks.len() {
                *known = (shape, vec![Guess::default(); blocks.len()]);
                guesses(analysis)
                    .for_each(|(block, guess)| known.1[blocks.get_index_of(&block).expect("its own")] = guess);
            }
            self.by_address.extend(blocks.iter().map(|block| block.address()).zip(known.1.iter().copied()));
        }
        self.by_address[&block.address()]
    }
}

fn shape_of(blocks: &IndexSet<Block, FxBuildHasher>) -> u64 {
    let mut hasher = FxHasher::default();
    for block in blocks {
        block.successors().for_each(|next| blocks.get_index_of(&next).hash(&mut hasher));
        block.terminator().has_weights().hash(&mut hasher);
    }
    hasher.finish()
}

/// For each block that can be reached.
fn guesses<'m>(analysis: Analysis<'m>) -> impl Iterator<Item = (Block<'m>, Guess)> {
    let order = analysis.function.entry().reverse_postorder(|_| true);
    let (plausible, calls) = (without_rare_ways(analysis), calls_in_loops(analysis, &order));
    // For each loop: the share of paths that enter it, and the product of its trips and those around it.
    let mut nests = FxHashMap::<Loop, (f64, f64)>::default();
    order.into_iter().map(move |block| {
        let own = analysis.loop_headed_by(block);
        let around = own.map_or(analysis.loop_of(block), Loop::parent);
        let (outer_share, mut trips) = around.map_or((1.0, 1.0), |around| nests[&around]);
        let runs = own.map_or(analysis.frequency(block), |own| loops::entry_frequency(analysis, own));
        let share = outer_share * (runs / around.map_or(1.0, |it| analysis.frequency(it.header()))).min(1.0);
        if let Some(own) = own {
            let by_odds = loops::trips_by_odds(analysis, own);
            trips *= match calls.get(&own) {
                None => by_odds.clamp(1.0, USUAL_TRIPS),
                Some(DRIVING_CALLS..) if !loops::is_drain(own) => CALLING_TRIPS,
                Some(_) => by_odds.clamp(1.0, CALLING_TRIPS),
            };
            nests.insert(own, (share, trips));
        }
        let is_plausible = plausible.contains(&block);
        let lifted = if is_plausible { share.max(LEAST_SHARE).sqrt() } else { lift(share, 1.0) };
        (block, Guess { frequency: lifted * damp(trips, FULL_TRIPS), is_plausible })
    })
}

fn calls_in_loops<'m>(analysis: Analysis<'m>, blocks: &[Block<'m>]) -> FxHashMap<Loop<'m>, usize> {
    let mut counts = FxHashMap::default();
    for (block, innermost) in blocks.iter().filter_map(|&block| Some((block, analysis.loop_of(block)?))) {
        let calls = block.insts().filter_map(|inst| inst.as_call()).filter(|&call| cost::is_real(call));
        let count = calls.filter(|call| call.is_indirect() || call.callee().is_some_and(|it| it.has_body())).count();
        for around in successors(Some(innermost), |it| it.parent()).filter(|_| count > 0) {
            *counts.entry(around).or_default() += count;
        }
    }
    counts
}

fn without_rare_ways(analysis: Analysis) -> IndexSet<Block> {
    let (mut reached, mut next) = (IndexSet::from([analysis.function.entry()]), 0);
    while let Some(&block) = reached.get_index(next) {
        let least = RARE / (block.successors().len() / 2).max(1) as f64;
        let ways = block.successors().enumerate().filter(|&(way, _)| analysis.edge_probability(block, way) > least);
        reached.extend(ways.map(|(_, to)| to));
        next += 1;
    }
    reached
}
