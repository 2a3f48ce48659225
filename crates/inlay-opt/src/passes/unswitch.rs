//! Unswitching by benefit: test a condition once, ahead of a loop that cannot change it.
//! ```text
//! before: loop { if c { a() } else { b() } }
//! after:  if c { loop { a() } } else { loop { b() } }
//! ```
//! Each round takes the best condition of each loop, and the copies compete again in the next. A copy runs only its
//! share of the iterations, and all draw on one budget, so growth stops where it stops paying.

use super::{tidy, visit};
use crate::analysis::assumption::Assumption;
use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::rewrite::fork::fork;
use crate::site::Site;
use indexmap::IndexMap;
use inlay_llvm::{BlockId, FunctionId, Inst, Module, Opcode, Value, ValueId};
use inlay_report::{Reason, Rewrite};

const ROUNDS: u32 = 4;
const LARGEST_LOOP: u32 = 1000;
const MOST_CASES: usize = 8;
const MOST_CONDITIONS: usize = 16;

/// A branch that always goes one way costs next to nothing in a loop that does much else.
const LEAST_SAVING: f64 = 0.04;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        let rounds = if cx.settings.stress { 2 } else { ROUNDS };
        for round in 0..=rounds {
            if !run_round(module, cx, &function, round, round == rounds) {
                break;
            }
            tidy::loops(module, &function);
        }
    }
}

fn run_round(module: &mut Module, cx: &mut Context, function: &FunctionId, round: u32, is_last: bool) -> bool {
    let (mut changed, mut missed) = (false, Vec::new());
    for header in visit::loops_inside_out(module, function) {
        let Some((body, _)) = visit::warm_loop(module, cx, &header) else { continue };
        let Some(plan) = best_plan(cx, &body) else { continue };
        let copies = (plan.cases.len() as u32 + 1) << round;
        match decide(cx, &plan) {
            Ok(bargain) if !is_last => {
                apply(module, &plan);
                cx.done(function, plan.site, bargain, Rewrite::Unswitched);
                changed = true;
            }
            Ok(_) | Err(Reason::TooMuchGrowth { .. } | Reason::BudgetSpent { .. }) if round > 0 => {
                missed.push((plan, Reason::TooManyCopies { copies }))
            }
            verdict => missed.extend(verdict.err().map(|reason| (plan, reason))),
        }
    }
    // Another round would meet the same conditions again.
    for (plan, reason) in missed.into_iter().filter(|_| !changed) {
        cx.missed(plan.site, plan.bargain.gain, reason);
    }
    changed
}

pub(super) struct Plan {
    pub site: Site,
    pub blocks: Vec<BlockId>,
    pub subject: ValueId,
    pub cases: Vec<(ValueId, f64)>,
    pub bargain: Bargain,
    pub may_copy: bool,
}

pub(super) fn decide(cx: &Context, plan: &Plan) -> Result<Bargain, Reason> {
    if plan.may_copy { cx.weigh(plan.bargain) } else { Err(Reason::CannotCopy) }
}

pub(super) fn apply(module: &mut Module, plan: &Plan) {
    module.edit(|edit| {
        let cases: Vec<_> = plan.cases.iter().map(|(case, probability)| (edit.get(case), *probability)).collect();
        fork(edit, &edit.get(&plan.blocks), edit.get(&plan.subject), &cases);
    });
}

fn best_plan<'m>(cx: &Context, body: &Body<'m>) -> Option<Plan> {
    if body.size() > LARGEST_LOOP {
        return None;
    }
    let mut subjects = IndexMap::new();
    for inst in body.insts().filter(|inst| body.analysis.loop_of(inst.block()) == Some(body.of)) {
        let steers = |&operand: &Value<'m>| match inst.opcode() {
            Opcode::And | Opcode::Or | Opcode::Select if inst.ty().is_boolean() => true,
            _ => inst.condition() == Some(operand) && operand.ty().is_scalar(),
        };
        for subject in inst.operands().filter(steers).filter(|&it| !it.is_constant() && body.is_invariant(it)) {
            subjects.entry(subject).or_insert(inst);
        }
    }
    let plans = subjects.into_iter().take(MOST_CONDITIONS).filter_map(|(subject, user)| plan(cx, body, subject, user));
    plans.reduce(|best, next| if next.bargain.gain_per_size() > best.bargain.gain_per_size() { next } else { best })
}

fn plan<'m>(cx: &Context, body: &Body<'m>, subject: Value<'m>, user: Inst<'m>) -> Option<Plan> {
    let (analysis, module) = (body.analysis, body.analysis.module);
    let probability = |way| if user.is_terminator() { analysis.edge_probability(user.block(), way) } else { 0.5 };
    let (cases, other): (Vec<_>, _) = match user.opcode() {
        Opcode::Switch if !subject.ty().is_boolean() => {
            let cases = user.cases().into_iter().enumerate().map(|(index, (case, _))| (case, probability(index + 1)));
            let mut unused = (0..).map(|number| subject.ty().integer(number)).take(MOST_CASES + 1);
            (cases.collect(), unused.find(|&value| user.cases().iter().all(|&(case, _)| case != value))?)
        }
        _ => (vec![(module.boolean(true), probability(0))], module.boolean(false)),
    };
    if cases.len() > MOST_CASES {
        return None;
    }

    let outer = widest(body, subject);
    let (mut size, mut saving) = (0, 0.0);
    for constant in cases.iter().map(|&(case, _)| case).chain([other]) {
        size += Assumption::new(&outer.blocks, [(subject, constant)]).size();
        saving += body.saving_under(&Assumption::new(&body.blocks, [(subject, constant)])) / (cases.len() + 1) as f64;
    }
    let gain = if saving < body.time() * LEAST_SAVING { 0.0 } else { saving * cx.count(analysis, body.header()) };
    Some(Plan {
        site: cx.site(analysis, user)?,
        blocks: outer.blocks.iter().map(|block| block.id()).collect(),
        subject: subject.id(),
        cases: cases.into_iter().map(|(case, probability)| (case.id(), probability)).collect(),
        bargain: Bargain { added: size.saturating_sub(outer.size()) + 2, gain },
        may_copy: outer.may_copy(),
    })
}

/// The outermost loop that keeps `subject` invariant and adds little to what must be copied.
pub(super) fn widest<'m>(body: &Body<'m>, subject: Value<'m>) -> Body<'m> {
    let around = std::iter::successors(body.of.parent(), |outer| outer.parent()).map(|of| Body::new(body.analysis, of));
    let most = body.size() * 3 / 2 + 20;
    let fits = |outer: &Body<'m>| outer.size() <= most && outer.is_invariant(subject) && outer.may_copy();
    around.take_while(fits).last().unwrap_or_else(|| Body::new(body.analysis, body.of))
}
