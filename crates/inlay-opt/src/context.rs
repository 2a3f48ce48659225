//! What all passes share: the settings, the estimate of hotness, the growth budget and the findings.

use crate::analysis::frequency::USUAL_TRIPS;
use crate::analysis::hotness::Hotness;
use crate::analysis::loops::trips_by_odds;
use crate::site::{self, Site};
use indexmap::IndexSet;
use inlay_llvm::{Analysis, Block, Function, FunctionId, Inst, Loop, Module};
use inlay_report::{Finding, Name, Outcome, Reason, Report, Rewrite};
use inlay_settings::{FunctionSettings, Pass, Settings};

/// Passes skip a function with more blocks, because each edit has its analyses computed anew.
pub const MOST_BLOCKS: usize = 8000;

/// A smaller program is budgeted as if it had this many instructions. Its size matters to nobody.
const SMALL_PROGRAM: f64 = 20_000.0;

/// The module flag that marks one part of a program under ThinLTO. Many parts add up, so each gets less leeway.
pub const PART_FLAG: &str = "inlay.part";
const SMALL_PART: f64 = 5_000.0;

/// The module flag that marks the code of a shared library.
pub const SHARED_FLAG: &str = "inlay.shared";

/// The share of the program's time that a rewrite must save, for each share of its size that it adds.
const PRICE: f64 = 0.1;

/// The estimate misses many hot calls, so without a profile their budget is spread over more sites.
const HEDGED_PRICE: f64 = 0.02;

/// A loop that runs less often than this, as a share of the average instruction, cannot earn a copy of itself.
const BUSY: f64 = PRICE;

pub struct Context<'s> {
    pub settings: &'s Settings,
    pub hotness: Hotness,
    pass: Pass,
    size: f64,
    budget: f64,
    changed: IndexSet<FunctionId>,
    findings: Vec<Finding>,
}

/// What a rewrite costs and what it brings, in instructions added and instructions saved over a run.
#[derive(Clone, Copy)]
pub struct Bargain {
    pub added: u32,
    pub gain: f64,
}

impl Bargain {
    pub fn gain_per_size(self) -> f64 {
        self.gain / f64::from(self.added.max(1))
    }
}

impl<'s> Context<'s> {
    pub fn new(module: &Module, settings: &'s Settings) -> Self {
        let size: u32 = module.definitions().map(crate::cost::function_size).sum();
        Self {
            settings,
            hotness: Hotness::default(),
            pass: Pass::Effects,
            size: f64::from(size).max(if module.has_flag(PART_FLAG) { SMALL_PART } else { SMALL_PROGRAM }),
            budget: 0.0,
            changed: IndexSet::new(),
            findings: Vec::new(),
        }
    }

    /// Starts a pass, and gives it `percent` of the growth budget on top of what earlier passes left.
    pub fn begin(&mut self, pass: Pass, percent: u32) {
        let growth = if self.settings.stress { 400 } else { self.settings.growth };
        self.pass = pass;
        self.budget += self.size * f64::from(growth) / 100.0 * f64::from(percent) / 100.0;
    }

    pub fn into_report(self) -> Report {
        Report { findings: self.findings, measured: self.hotness.is_measured(), ..Report::default() }
    }

    pub fn settings_for(&self, symbol: &str) -> impl Iterator<Item = &'s FunctionSettings> + use<'s> {
        let name = (!self.settings.functions.is_empty()).then(|| Name::new(symbol));
        let matches = move |query: &str| name.as_ref().is_some_and(|name| name.matches(query));
        self.settings.functions.iter().filter(move |(query, _)| matches(query)).map(|(_, settings)| settings)
    }

    fn is_disabled_in(&self, symbol: &str) -> bool {
        self.settings_for(symbol).any(|settings| settings.disable.contains(&self.pass))
    }

    /// Whether the running pass may change this function.
    pub fn may_edit(&self, function: Function) -> bool {
        let hands_off = ["optnone", "naked", "presplitcoroutine", "optsize", "minsize"];
        function.has_body()
            && !hands_off.iter().any(|attribute| function.has(attribute))
            && function.blocks().nth(MOST_BLOCKS).is_none()
            && (self.settings.functions.is_empty() || !self.is_disabled_in(&function.name()))
    }

    /// The functions that are worth the running pass's time, hottest first.
    pub fn functions(&self, module: &Module) -> Vec<FunctionId> {
        self.hottest_first(module, |function| self.is_warm(self.hotness.peak(function)))
    }

    /// As [`Self::functions`], for the passes on loops.
    pub fn functions_with_loops(&self, module: &Module) -> Vec<FunctionId> {
        let least = if self.settings.stress { 0.0 } else { self.hotness.total() / self.size * BUSY };
        let is_busy = |count: f64| self.is_warm(count) && count >= least;
        self.hottest_first(module, |function| self.hotness.loop_peak(function).is_some_and(is_busy))
    }

    /// As [`Self::functions`], for rewrites that cost next to nothing. The estimate misses much, so without a profile
    /// these are made wherever the code is not known to be rare.
    pub fn plausible_functions(&self, module: &Module) -> Vec<FunctionId> {
        let may_run = |function: Function| self.hotness.entries(function) > 0.0 && !function.has("cold");
        self.hottest_first(module, |it| {
            self.is_warm(self.hotness.peak(it)) || (!self.hotness.is_measured() && may_run(it))
        })
    }

    /// For a block in one of the [`Self::plausible_functions`].
    pub fn is_plausible(&self, analysis: Analysis, block: Block) -> bool {
        self.is_warm(self.count(analysis, block)) || self.hotness.is_plausible(analysis, block)
    }

    fn hottest_first(&self, module: &Module, is_wanted: impl Fn(Function) -> bool) -> Vec<FunctionId> {
        let wanted = module.definitions().filter(|&function| is_wanted(function) && self.may_edit(function));
        let mut peaks: Vec<_> = wanted.map(|function| (self.hotness.peak(function), function)).collect();
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        peaks.into_iter().map(|(_, function)| function.id()).collect()
    }

    pub fn count(&self, analysis: Analysis, block: Block) -> f64 {
        self.hotness.count(analysis, block)
    }

    pub fn is_warm(&self, count: f64) -> bool {
        self.settings.stress || self.hotness.is_warm(count)
    }

    /// How often the loop goes round each time it is entered.
    pub fn trips<'m>(&self, analysis: Analysis<'m>, of: Loop<'m>) -> f64 {
        let trips = trips_by_odds(analysis, of);
        let evolution = analysis.evolution();
        let bound = evolution.most_backedges(of).and_then(|count| evolution.signed_range(count));
        let bound = bound.filter(|range| *range.start() >= 0).map_or(f64::MAX, |range| *range.end() as f64 + 1.0);
        if self.hotness.is_measured() { trips } else { trips.min(USUAL_TRIPS).min(bound) }.max(1.0)
    }

    /// The site of an instruction, if it is warm and the running pass is allowed there.
    pub fn site(&self, analysis: Analysis, inst: Inst) -> Option<Site> {
        let count = self.count(analysis, inst.block());
        self.is_warm(count)
            .then(|| Site::new(analysis.function, site::location_of(inst), count))
            .filter(|site| self.allows(site))
    }

    pub fn loop_site(&self, analysis: Analysis, of: Loop) -> Option<Site> {
        let count = self.count(analysis, of.header());
        let site = || Site::new(analysis.function, site::location_of_loop(of), count);
        self.is_warm(count).then(site).filter(|site| self.allows(site))
    }

    pub fn function_site(&self, function: Function) -> Site {
        Site::new(function, function.location(), self.hotness.entries(function))
    }

    pub fn allows(&self, site: &Site) -> bool {
        !site.within.iter().any(|symbol| self.is_disabled_in(symbol))
    }

    pub fn allows_at(&self, inst: Inst) -> bool {
        self.settings.functions.is_empty() || self.allows(&Site::new(inst.function(), site::location_of(inst), 0.0))
    }

    pub fn has_room(&self, added: u32) -> bool {
        f64::from(added) <= self.budget
    }

    /// The most instructions that a rewrite with this gain may add.
    pub fn allowance(&self, gain: f64) -> u32 {
        self.earned(gain).min(self.budget) as u32
    }

    fn earned(&self, gain: f64) -> f64 {
        let is_hedged = matches!(self.pass, Pass::Split | Pass::Inline) && !self.hotness.is_measured();
        let price = if is_hedged { HEDGED_PRICE } else { PRICE };
        if self.settings.stress { f64::MAX } else { gain / self.hotness.total() * self.size / price }
    }

    /// What would be decided if other rewrites had left room.
    pub fn with_endless_budget<T>(&mut self, decide: impl FnOnce(&Self) -> T) -> T {
        let budget = std::mem::replace(&mut self.budget, f64::MAX);
        let decision = decide(self);
        self.budget = budget;
        decision
    }

    pub fn weigh(&self, bargain: Bargain) -> Result<Bargain, Reason> {
        if bargain.gain <= 0.0 && !self.settings.stress {
            return Err(Reason::TooLittleGain);
        }
        match (bargain.added, self.earned(bargain.gain) as u32) {
            (added, budget) if added > budget => Err(Reason::TooMuchGrowth { added, budget }),
            (added, _) if added > self.allowance(bargain.gain) => Err(Reason::BudgetSpent { added }),
            _ => Ok(bargain),
        }
    }

    /// Records a rewrite, charges it to the budget, and has the function tidied at the end of the pass.
    pub fn done(&mut self, function: &FunctionId, site: Site, bargain: Bargain, rewrite: Rewrite) {
        self.budget -= f64::from(bargain.added);
        self.touch(function);
        self.record(site, bargain.gain, Outcome::Done(rewrite));
    }

    pub fn missed(&mut self, site: Site, lost: f64, reason: Reason) {
        self.record(site, lost, Outcome::Missed(reason));
    }

    fn record(&mut self, site: Site, weight: f64, outcome: Outcome) {
        let hot = self.hotness.is_hot(site.count);
        let (Site { function, span, definition, .. }, weight) = (site, weight.max(0.0));
        self.findings.push(Finding { pass: self.pass, function, span, definition, weight, hot, outcome });
    }

    pub fn touch(&mut self, function: &FunctionId) {
        self.changed.insert(function.clone());
    }

    pub fn take_changed(&mut self) -> IndexSet<FunctionId> {
        std::mem::take(&mut self.changed)
    }

    /// Notes that `count` calls of `from` now go to its clone `to`.
    pub fn move_calls(&mut self, module: &mut Module, from: &FunctionId, to: &FunctionId, count: f64) {
        self.hotness.share(module, from, to, count);
        self.touch(to);
    }
}
