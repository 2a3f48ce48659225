//! Runs of one type in a container: each target of a call gets a loop that lasts as long as the target does.
//! ```text
//! before: loop { p = next(); if p == f { f() } else if p == g { g() } else { p() } }
//! after:  p = next(); loop { if p == f { do { f(); p = next() } while p == f } else if p == g { .. } else .. }
//! ```
//! An element then costs one test, whichever its type. Where types alternate, the failed test is the only extra work.

use super::{SMALL_LOOP, SMALL_TARGET};
use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::rewrite::weights;
use crate::site::Site;
use inlay_llvm::{Call, Function, Inst, InstId, Module, Predicate};

/// How likely the next element is taken to be of the same type.
const STAYS: f64 = 0.8;

/// The tests saved must be this share of an iteration.
const LEAST_SAVING: f64 = 0.05;

pub fn decide<'m>(
    module: &'m Module,
    cx: &Context,
    call: Call<'m>,
    targets: &[Function<'m>],
    site: &Site,
) -> Option<Bargain> {
    let analysis = module.analyze(call.function());
    let body = Body::new(analysis, analysis.loop_of(call.block()).filter(|around| around.is_innermost())?);
    let is_only_call = body.insts().filter(|&inst| cost::is_real_call(inst)).eq([call.inst()]);
    let is_leaf = |target: Function| target.has_body() && !target.calls().any(cost::is_real);
    let largest = targets.iter().map(|&it| if is_leaf(it) { cost::function_size(it) } else { u32::MAX }).max()?;
    if targets.len() < 2 || !is_only_call || largest > SMALL_TARGET || body.size() > SMALL_LOOP || !body.may_copy() {
        return None;
    }
    // The tests of the other targets, and the jump to where the paths join.
    let saving = STAYS * targets.len() as f64;
    let pays = saving >= (body.time() + f64::from(largest)) * LEAST_SAVING;
    let gain = if pays { site.count * saving } else { 0.0 };
    cx.weigh(Bargain { added: (body.size() + 2) * targets.len() as u32, gain }).ok()
}

/// `tests` compare the pointer with each target in turn, and branch to the direct calls.
pub fn apply(module: &mut Module, tests: &Vec<InstId>) {
    let first = module.get(&tests[0]).block();
    let around = module.analyze(first.function()).loop_of(first).expect("the call is in a loop");
    let (function, blocks): (_, Vec<_>) = (first.function().id(), around.blocks().iter().map(|it| it.id()).collect());
    module.edit(|edit| {
        let (tests, mut blocks) = (edit.get(tests), edit.get(&blocks));
        // A run starts in the middle of an iteration, so the scopes of two iterations would meet.
        let insts = || blocks.iter().flat_map(|block| block.insts());
        if insts().any(Inst::declares_scope) {
            insts().for_each(|inst| edit.remove_scopes(inst));
        }
        let ahead = tests[0].block();
        let dispatch = edit.split_block(tests[0].operand(0).as_inst().expect("a comparison"));
        blocks.push(dispatch);
        let copies: Vec<_> = tests.iter().map(|_| edit.duplicate(&blocks)).collect();
        for (test, copy) in tests.iter().zip(&copies) {
            let (compare, direct) = (test.operand(0), test.block().successor(0));
            let builder = edit.reopen(copy.block(ahead)).located_as(*test);
            let is_same = builder.compare(Predicate::Eq, copy.value(compare.operand(0)), compare.operand(1));
            edit.set_weights(builder.branch(is_same, copy.block(direct), dispatch), &weights(&[STAYS, 1.0 - STAYS]));
            edit.redirect(test.block(), direct, copy.block(direct));
        }
        edit.merge_duplicates(&copies.iter().collect::<Vec<_>>());
    });
    module.remove_unreachable_blocks(&function);
}
