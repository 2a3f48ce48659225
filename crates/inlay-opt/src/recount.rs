//! Drops the findings about calls that LLVM's own passes have since inlined or devirtualized.
//!
//! The weights stay those from before these passes, which do not keep a profile's counts in proportion.

use crate::passes::remaining::{called_symbol, is_machine_call};
use crate::site;
use inlay_llvm::{Block, Call, Function, Module};
use inlay_report::{Finding, Outcome, Reason, Report, Span};
use inlay_settings::Pass;
use rustc_hash::{FxHashMap, FxHashSet};

/// A call that runs for less than this share of its site's runs is as good as gone.
const NEGLIGIBLE: f64 = 0.01;

const MOST_GUESSES: usize = 8;

pub fn recount(module: &Module, report: &mut Report) {
    let shares = shares_that_call(module);
    // A call that was merged with another has no line, and may be from any site.
    let has_no_line = |call: &Call| call.location().is_none_or(|location| location.position().line == 0);
    let merged = module.definitions().flat_map(|function| real_calls(module, function)).filter(has_no_line);
    let unplaced: FxHashSet<_> = merged.filter_map(|call| called_symbol(module, call)).collect();
    report.findings.retain_mut(|finding| {
        let Some(span) = finding.span.as_ref().filter(|_| is_about_call(finding)) else { return true };
        let Some(share) = shares.get(span) else {
            return finding.outcome.callee().is_some_and(|callee| unplaced.contains(callee));
        };
        finding.weight *= share.min(1.0);
        *share >= NEGLIGIBLE
    });
}

fn is_about_call(finding: &Finding) -> bool {
    let Outcome::Missed(reason) = &finding.outcome else { return false };
    finding.pass == Pass::Inline && !matches!(reason, Reason::FunctionTooLarge { .. })
}

/// A call that does not return is rare, whatever a branch that lost its weights suggests.
fn real_calls<'m>(module: &'m Module, function: Function<'m>) -> impl Iterator<Item = Call<'m>> {
    function.calls().filter(|&call| is_machine_call(module, call) && !call.has("noreturn"))
}

/// For each site that still has a call: the share of its runs that make one, in the function where it is largest.
fn shares_that_call(module: &Module) -> FxHashMap<Span, f64> {
    let mut largest = FxHashMap::<Span, f64>::default();
    // Where a function has a clone for newer processors, that is the one that runs.
    for function in module.definitions().filter(|it| module.function(&format!("{}.avx2", it.name())).is_none()) {
        let mut sums = FxHashMap::<Span, f64>::default();
        for call in real_calls(module, function) {
            if let Some(span) = site::span_of(call.inst()) {
                *sums.entry(span).or_default() += share_past_guesses(module, call);
            }
        }
        for (span, sum) in sums {
            largest.entry(span).and_modify(|share| *share = share.max(sum)).or_insert(sum);
        }
    }
    largest
}

/// An indirect call may stand behind tests for its usual targets.
fn share_past_guesses(module: &Module, call: Call) -> f64 {
    let is_guess = |block: &Block| {
        let test = block.terminator().condition().and_then(|condition| condition.as_inst());
        test.is_some_and(|test| test.predicate().is_some() && test.operands().any(|it| it.as_function().is_some()))
    };
    let first = std::iter::successors(Some(call.block()), |block| block.only_predecessor().filter(is_guess));
    match first.take(MOST_GUESSES).last().filter(|&first| first != call.block()) {
        None => 1.0,
        Some(first) => {
            let analysis = module.analyze(call.function());
            analysis.frequency(call.block()) / analysis.frequency(first).max(f64::MIN_POSITIVE)
        }
    }
}
