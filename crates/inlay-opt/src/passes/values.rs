//! Specializes hot loops and hot calls for the values that they had in training.
//! ```text
//! before: loop { if a { .. }; if b { .. }; x / n }
//! after:  if a && !b && n == 10 { loop { ..; x / 10 } } else { the old loop }
//! ```
//! All values share one guard and one copy. The guard alone makes the copy right, so a profile that is stale, or that
//! now describes other values, only costs time. The old code might never have looked at a value, so each is frozen
//! before it is tested.
//!
//! The build that records the values finds the same sites at the same point in the pipeline.

mod gain;
pub mod guards;
mod record;
mod sites;

use crate::context::{Bargain, Context};
use crate::rewrite::fork::Entrance;
use crate::rewrite::weights;
use crate::site::{Site, symbol};
use inlay_llvm::{Block, BlockId, Duplicate, Editor, FunctionId, InstId, Module, Predicate, Slot, Value, ValueId};
use inlay_report::Rewrite;
use inlay_settings::profile::Record;
use rustc_hash::FxHashSet;
use sites::{Place, Steered};

struct Plan {
    function: FunctionId,
    site: Site,
    target: Target,
    facts: Vec<(ValueId, i64)>,
    /// How often all of them held.
    share: f64,
    bargain: Bargain,
}

enum Target {
    /// The header comes first.
    Loop(Vec<BlockId>),
    Call(InstId),
}

pub fn run(module: &mut Module, cx: &mut Context) {
    if cx.settings.record == Record::Values {
        return record::run(module, cx);
    }
    if cx.settings.usual.is_empty() {
        return;
    }
    let functions = cx.functions(module);
    let sites = functions.iter().flat_map(|function| sites::find(module, cx, module.get(function)));
    let mut plans: Vec<_> = sites.filter_map(|steered| plan(cx, steered)).collect();
    plans.sort_by(|a, b| b.bargain.gain.total_cmp(&a.bargain.gain));

    // What has been copied is now the rare path. A plan for the code around it would miss the new blocks.
    let (mut copied, mut edited) = (FxHashSet::default(), FxHashSet::default());
    for plan in plans {
        let blocks = match &plan.target {
            Target::Loop(blocks) => blocks.clone(),
            Target::Call(call) => vec![module.get(call).block().id()],
        };
        let is_spoilt = blocks.iter().any(|block| copied.contains(block))
            || edited.contains(&plan.function) && !still_fits(module, &plan);
        if is_spoilt {
            continue;
        }
        match cx.weigh(plan.bargain) {
            Ok(bargain) => {
                let (values, percent) = (plan.facts.len() as u32, (plan.share * 100.0).round() as u32);
                let callee = apply(module, cx, &plan);
                copied.extend(blocks.into_iter().filter(|_| callee.is_none()));
                edited.insert(plan.function.clone());
                cx.done(&plan.function, plan.site, bargain, Rewrite::Tailored { callee, values, percent });
            }
            Err(reason) => cx.missed(plan.site, plan.bargain.gain, reason),
        }
    }
}

/// An earlier edit may have added blocks to the loop, or merged a value with its copy.
fn still_fits(module: &Module, plan: &Plan) -> bool {
    let (blocks, users): (_, Vec<_>) = match &plan.target {
        Target::Call(call) => (Vec::new(), vec![module.get(call)]),
        Target::Loop(blocks) => {
            (module.get(blocks), module.get(blocks).iter().flat_map(|block| block.insts()).collect())
        }
    };
    let is_whole = |&header: &Block| {
        let found = module.analyze(header.function()).loop_headed_by(header);
        found.is_some_and(|found| found.blocks().len() == blocks.len())
    };
    let is_used =
        |value: Value| users.iter().any(|user| !sites::is_phi(*user) && user.operands().any(|it| it == value));
    blocks.first().is_none_or(is_whole) && plan.facts.iter().all(|(value, _)| is_used(module.get(value)))
}

/// Starts from all variables, and drops those that make the guard fail more than they save.
fn plan(cx: &Context, steered: Steered) -> Option<Plan> {
    let usual = cx.settings.usual.get(&steered.key)?;
    let facts = |chosen: u8| {
        let pairs = steered.variables.iter().copied().zip(usual.values.iter().copied()).enumerate();
        pairs.filter(|(index, _)| chosen >> index & 1 == 1).map(|(_, fact)| fact).collect::<Vec<_>>()
    };
    let bargain = |chosen: u8| gain::estimate(cx, &steered, &facts(chosen), usual.share(chosen));
    let bits = || (0..steered.variables.len()).map(|index| 1_u8 << index);
    let mut chosen: u8 = bits().filter(|&bit| usual.share(bit) > gain::LEAST_SHARE).sum();
    let mut best = (chosen != 0).then(|| bargain(chosen))?;
    loop {
        let smaller = bits().filter(|bit| chosen & bit != 0 && chosen != *bit).map(|bit| chosen & !bit);
        match smaller.map(|set| (set, bargain(set))).max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) {
            Some(better) if better.1.gain > best.gain && !cx.settings.stress => (chosen, best) = better,
            _ => break,
        }
    }
    let share = usual.share(chosen);
    (cx.settings.stress || gain::is_worthwhile(cx, &steered, best, share)).then(|| Plan {
        function: steered.place.function().id(),
        target: match &steered.place {
            Place::Loop(body) => Target::Loop(body.blocks.iter().map(|block| block.id()).collect()),
            Place::Call(call, _) => Target::Call(call.inst().id()),
        },
        facts: facts(chosen).into_iter().map(|(variable, value)| (variable.id(), value)).collect(),
        site: steered.site.clone(),
        share,
        bargain: best,
    })
}

/// Gives the callee's symbol if the site is a call.
fn apply(module: &mut Module, cx: &mut Context, plan: &Plan) -> Option<String> {
    let call = match &plan.target {
        Target::Call(call) => call,
        Target::Loop(blocks) => {
            module.edit(|edit| drop(copy_behind_guard(edit, &edit.get(blocks), plan)));
            return None;
        }
    };
    let (callee, clone) = module.edit(|edit| {
        let call = edit.get(call).as_call().expect("a call");
        let callee = call.callee().expect("a direct call");
        let clone = edit.clone_function(callee, &format!("{}.tailored", callee.name()), &[]);
        let alone = edit.split_block(call.inst());
        call.next().into_iter().for_each(|next| _ = edit.split_block(next));
        let copy = copy_behind_guard(edit, &[alone], plan).inst(call.inst()).as_call().expect("a call");
        edit.set_target(copy, clone.value());

        let changed = call.arguments().zip(copy.arguments()).enumerate().filter(|(_, (old, new))| old != new);
        let fixed: Vec<_> = changed.map(|(index, (_, constant))| (index, constant)).collect();
        fixed.iter().for_each(|&(index, constant)| edit.replace_uses(clone.parameter(index), constant));
        for inner in clone.calls().filter(|inner| inner.callee() == Some(callee) && !inner.is_must_tail()) {
            if fixed.iter().all(|&(index, constant)| inner.operand(index) == constant) {
                edit.set_target(inner, clone.value());
            }
        }
        edit.remove_attribute(clone, Slot::Function, "norecurse");
        (callee.id(), clone.id())
    });
    cx.move_calls(module, &callee, &clone, plan.site.count * plan.share);
    Some(symbol(module.get(&callee)))
}

/// Only the first of `blocks` is entered from elsewhere.
fn copy_behind_guard<'e>(edit: &Editor<'e>, blocks: &[Block<'e>], plan: &Plan) -> Duplicate<'e> {
    let fact = |(variable, value): &(ValueId, i64)| (edit.get(variable), edit.get(variable).ty().integer(*value));
    let facts: Vec<_> = plan.facts.iter().map(fact).collect();
    let (header, inside) = (blocks[0], blocks.iter().copied().collect::<FxHashSet<_>>());
    let entrance = Entrance::new(edit, header, |from| !inside.contains(&from));
    let copy = edit.duplicate(blocks);
    for inst in blocks.iter().flat_map(|&block| copy.block(block).insts()) {
        edit.map_operands(inst, |operand| facts.iter().find(|fact| fact.0 == operand).map(|fact| fact.1));
    }
    let builder = edit.at_end(entrance.block).located_as(header.terminator());
    let tests: Vec<_> =
        facts.iter().map(|&(it, value)| builder.compare(Predicate::Eq, builder.freeze(it), value)).collect();
    let guard = builder.branch(builder.all(tests), copy.block(header), header);
    edit.set_weights(guard, &weights(&[plan.share, f64::max(1.0 - plan.share, 0.001)]));
    edit.feed(entrance.block, copy.block(header), &entrance.values);
    edit.feed(entrance.block, header, &entrance.values);
    edit.merge_duplicates(&[&copy]);
    copy
}
