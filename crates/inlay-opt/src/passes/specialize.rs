//! Clones a function for the constants that its hot callers pass: flags, sizes, callbacks and tables.
//! ```text
//! before: sort(a, n, 4, by_value)
//! after:  sort.specialized.1(a, n)     with size = 4 and compare = by_value throughout, in its recursive calls too
//! ```
//! The original stays for other callers and keeps the address. Each round also sees the calls in the clones of the
//! round before, which takes constants down through layers.

mod facts;
pub mod variadic;

use super::tidy;
use crate::analysis::assumption::Assumption;
use crate::analysis::copying::may_clone;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::site::{Site, symbol};
use facts::{Fact, Facts};
use indexmap::{IndexMap, IndexSet};
use inlay_llvm::{Call, Function, FunctionId, Inst, InstId, Module, Opcode, Slot};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

const ROUNDS: usize = 4;
const LARGEST_CALLEE: u32 = 1500;

/// How many layers of calls the estimate looks through.
const DEEPEST: u32 = 3;

/// The calls that one call of a recursive function is taken to lead to.
const RECURSIVE_CALLS: f64 = 8.0;

/// A clone must save this share of the function's own time, and this many instructions in each call.
const LEAST_SHARE: f64 = 0.08;
const LEAST_SAVING: f64 = 6.0;

type Key = (FunctionId, Facts);

#[derive(Default)]
struct Clones {
    facts: IndexMap<FunctionId, Facts>,
    by_original: FxHashMap<FunctionId, Vec<FunctionId>>,
}

impl Clones {
    fn of(&self, original: &FunctionId) -> impl Iterator<Item = (&Facts, &FunctionId)> + use<'_> {
        self.by_original.get(original).into_iter().flatten().map(|clone| (&self.facts[clone], clone))
    }
}

pub fn run(module: &mut Module, cx: &mut Context) {
    let mut clones = Clones::default();
    for round in 0..=ROUNDS {
        for group in find(module, cx, &clones) {
            let (callee, facts) = &group.key;
            let mut added = 0;
            if clones.of(callee).all(|(known, _)| known != facts) {
                // The last round only sends calls to the clones that are there.
                if round == ROUNDS || cx.weigh(group.bargain()).is_err() {
                    continue;
                }
                added = group.size;
                let clone = make_clone(module, &group.key, clones.facts.len() + 1);
                clones.by_original.entry(callee.clone()).or_default().push(clone.clone());
                clones.facts.insert(clone, facts.clone());
            }
            let (_, clone) = clones.of(callee).find(|(known, _)| *known == facts).expect("it was made");
            for (call, site) in group.sites {
                let caller = module.get(&call).function().id();
                module.edit(|edit| {
                    let call = edit.get(&call).as_call().expect("a call");
                    edit.set_target(call, edit.get(clone).value());
                    edit.remove_call_attribute(call, Slot::Function, "memory");
                });
                cx.move_calls(module, callee, clone, site.count * group.calls_each);
                cx.hotness.drop_calls(module, callee, site.count * group.calls_each);
                let bargain = Bargain { added: std::mem::take(&mut added), gain: site.count * group.saving };
                let rewrite =
                    Rewrite::Specialized { callee: symbol(module.get(callee)), constants: group.key.1.len() as u32 };
                cx.done(&caller, site, bargain, rewrite);
            }
        }
        let changed = cx.take_changed();
        if changed.is_empty() {
            break;
        }
        changed.iter().for_each(|function| tidy::folds(module, function));
    }
}

/// The calls that would share one clone.
struct Group {
    key: Key,
    sites: Vec<(InstId, Site)>,
    size: u32,
    /// For one call from outside.
    saving: f64,
    calls_each: f64,
}

impl Group {
    fn bargain(&self) -> Bargain {
        Bargain { added: self.size, gain: self.saving * self.sites.iter().map(|(_, site)| site.count).sum::<f64>() }
    }
}

/// The best bargains first.
fn find(module: &Module, cx: &Context, clones: &Clones) -> Vec<Group> {
    let mut estimator = Estimator { module, cx, known: FxHashMap::default() };
    let mut groups: IndexMap<Key, Group> = IndexMap::new();
    let callers: IndexSet<_> = cx.functions(module).into_iter().chain(clones.facts.keys().cloned()).collect();
    for id in &callers {
        let (caller, inherited) = (module.get(id), clones.facts.get(id).map_or(&[][..], Vec::as_slice));
        let analysis = module.analyze(caller);
        for call in caller.calls() {
            let Some(callee) = call.callee().filter(|&callee| is_candidate(cx, call, callee)) else { continue };
            let count = cx.count(analysis, call.block());
            let is_cloned = || clones.by_original.contains_key(&callee.id());
            if !cx.is_warm(count) && !is_cloned() || clones.facts.contains_key(&callee.id()) {
                continue;
            }
            let all = facts::at_call(analysis, call, inherited);
            let known = clones.of(&callee.id()).map(|(facts, _)| facts);
            let fitting = known.filter(|facts| facts.iter().all(|fact| all.contains(fact)));
            let existing = fitting.max_by_key(|facts| facts.len()).cloned();
            let Some(facts) = existing.or_else(|| estimator.useful(callee, all.clone()).filter(|_| cx.is_warm(count)))
            else {
                continue;
            };
            let site = Site::new(caller, crate::site::location_of(call.inst()), count);
            if cx.allows(&site) {
                let estimate = estimator.estimate(callee, &facts, 0);
                let key = (callee.id(), facts);
                let Estimate { size, saving, calls_each, .. } = estimate;
                let group =
                    groups.entry(key.clone()).or_insert(Group { key, sites: Vec::new(), size, saving, calls_each });
                group.sites.push((call.inst().id(), site));
            }
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by(|a, b| b.bargain().gain_per_size().total_cmp(&a.bargain().gain_per_size()));
    groups
}

fn is_candidate(cx: &Context, call: Call, callee: Function) -> bool {
    callee.insts().nth(LARGEST_CALLEE as usize * 2).is_none()
        && cx.may_edit(callee)
        && !callee.is_interposable()
        && !callee.signature().is_variadic()
        && !call.is_must_tail()
}

#[derive(Clone, Copy, Default)]
struct Estimate {
    size: u32,
    saving: f64,
    time: f64,
    calls_each: f64,
}

struct Estimator<'a, 'm> {
    module: &'m Module,
    cx: &'a Context<'a>,
    known: FxHashMap<(Function<'m>, Facts), Estimate>,
}

impl<'m> Estimator<'_, 'm> {
    /// The facts that matter, if together they are worth a clone. Fewer facts let more calls share it.
    fn useful(&mut self, callee: Function<'m>, mut facts: Facts) -> Option<Facts> {
        let whole = (!facts.is_empty()).then(|| self.estimate(callee, &facts, 0))?;
        let least = if self.cx.settings.stress { 0.0 } else { LEAST_SAVING.max(whole.time * LEAST_SHARE) };
        if whole.saving <= least {
            return None;
        }
        for index in (0..facts.len()).rev() {
            let fact = facts.remove(index);
            if self.estimate(callee, &facts, 0).saving < whole.saving * 0.9 {
                facts.insert(index, fact);
            }
        }
        Some(facts)
    }

    fn estimate(&mut self, callee: Function<'m>, facts: &Facts, depth: u32) -> Estimate {
        let key = (callee, facts.clone());
        if let Some(&estimate) = self.known.get(&key) {
            return estimate;
        }
        if facts.is_empty() || depth > DEEPEST || cost::function_size(callee) > LARGEST_CALLEE || !may_clone(callee) {
            return Estimate::default();
        }
        self.known.insert(key.clone(), Estimate::default());
        let (module, analysis) = (self.module, self.module.analyze(callee));
        let constants = facts::constants(callee, facts, |value| module.get(value));
        let assumption = Assumption::new(&callee.entry().reverse_postorder(|_| true), constants);
        let runs = |inst: Inst<'m>| self.cx.hotness.frequency(analysis, inst.block());
        let time_of = |inst: Inst<'m>| runs(inst) * cost::time(inst);
        let mut saving: f64 = assumption.vanished().map(time_of).sum();
        let time = saving + assumption.remaining().map(time_of).sum::<f64>();
        saving += assumption.remaining().map(|inst| runs(inst) * cheapened(inst, &assumption)).sum::<f64>();

        let mut calls_each = 1.0;
        for call in assumption.remaining().filter_map(Inst::as_call) {
            let Some(inner) = call.callee().filter(|&inner| is_candidate(self.cx, call, inner)) else { continue };
            let passed = facts::passed_on(call, facts, &assumption);
            if inner != callee {
                saving +=
                    self.cx.hotness.frequency(analysis, call.block()) * self.estimate(inner, &passed, depth + 1).saving;
            } else if facts.iter().all(|fact| passed.contains(fact)) {
                calls_each = RECURSIVE_CALLS;
            }
        }
        let estimate =
            Estimate { size: assumption.size(), saving: saving * calls_each, time: time * calls_each, calls_each };
        self.known.insert(key, estimate);
        estimate
    }
}

/// What an instruction saves that stays, but with a constant for an operand.
fn cheapened<'m>(inst: Inst<'m>, assumption: &Assumption<'m>) -> f64 {
    let is_fixed =
        |index| inst.operands().nth(index).is_some_and(|it| !it.is_constant() && assumption.constant(it).is_some());
    match (inst.opcode(), inst.as_call()) {
        (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem, _) if is_fixed(1) => 9.0,
        (_, Some(call)) if call.is_indirect() && is_fixed(call.operands().len() - 1) => cost::call_overhead(call) + 8.0,
        (_, Some(call)) if matches!(call.intrinsic(), Some("memcpy" | "memmove" | "memset")) && is_fixed(2) => 15.0,
        (_, Some(call)) if matches!(call.target().name().as_str(), "memcmp" | "bcmp") && is_fixed(2) => 15.0,
        _ => 0.0,
    }
}

fn make_clone(module: &mut Module, (callee, facts): &(FunctionId, Vec<Fact>), number: usize) -> FunctionId {
    module.edit(|edit| {
        let original = edit.get(callee);
        let clone = edit.clone_function(original, &format!("{}.specialized.{number}", original.name()), &[]);
        // What was reached through an argument may now be a global.
        edit.remove_attribute(clone, Slot::Function, "memory");
        for (value, constant) in facts::constants(clone, facts, |value| edit.get(value)) {
            edit.replace_uses(value, constant);
        }
        clone.id()
    })
}
