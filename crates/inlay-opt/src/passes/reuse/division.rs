//! Takes invariant integer divisions out of loops.
//! ```text
//! before: loop { if c { use(a / b) } }
//! after:  q = a / (if b == 0 { 1 } else { b });  loop { if c { use(q) } }
//! ```
//! LLVM leaves one that the loop might not reach, because it may trap. With a harmless divisor in those cases it
//! cannot, and the loop reaches it only in the others.

use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::passes::visit;
use crate::rewrite::recompute;
use inlay_llvm::{Block, Editor, Inst, Module, Opcode, Predicate};
use inlay_report::Rewrite;
use rustc_hash::{FxHashMap, FxHashSet};

const LARGEST_LOOP: u32 = 2000;
const GUARD_SIZE: u32 = 3;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        for header in visit::loops_inside_out(module, &function) {
            let Some((body, _)) = visit::warm_loop(module, cx, &header) else { continue };
            let Some(entry) = body.of.preheader().filter(|_| body.size() <= LARGEST_LOOP) else { continue };
            let (mut chosen, mut plans) = (Vec::new(), Vec::new());
            for division in body.insts().filter(|&inst| is_division(inst)) {
                let is_ready = |operand| body.is_computed_from(operand, &|inst| chosen.contains(&inst));
                let site = division.operands().all(is_ready).then(|| cx.site(body.analysis, division)).flatten();
                if let Some((site, bargain)) = site.zip(decide(cx, &body, division)) {
                    chosen.push(division);
                    plans.push((division.id(), site, bargain));
                }
            }
            let (entry, blocks) = (entry.id(), body.blocks.iter().map(|block| block.id()).collect::<Vec<_>>());
            for (division, site, bargain) in plans {
                module.edit(|edit| hoist(edit, edit.get(&division), edit.get(&entry), edit.get(&blocks)));
                cx.done(&function, site, bargain, Rewrite::Reused);
            }
        }
    }
}

fn is_division(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem)
        && inst.ty().integer_bits().is_some_and(|bits| (8..=64).contains(&bits))
        && !inst.is_speculatable()
}

fn decide<'m>(cx: &Context, body: &Body<'m>, division: Inst<'m>) -> Option<Bargain> {
    // The trip count is often a guess, so the division must run twice for each time that it would ahead of the loop.
    let saved_runs = body.share(division.block()) - 2.0 / cx.trips(body.analysis, body.of);
    let gain = cx.count(body.analysis, body.header()) * saved_runs * cost::time(division);
    cx.weigh(Bargain { added: GUARD_SIZE, gain }).ok()
}

fn hoist<'e>(edit: &Editor<'e>, division: Inst<'e>, entry: Block<'e>, blocks: Vec<Block<'e>>) {
    let (builder, inside) = (edit.before(entry.terminator()).located_as(division), FxHashSet::from_iter(blocks));
    let [dividend, divisor] = [0, 1].map(|index| {
        let must_copy = |inst: Inst<'e>| inside.contains(&inst.block());
        builder.freeze(recompute(edit, &builder, division.operand(index), &must_copy, &mut FxHashMap::default()))
    });
    let ty = division.ty();
    let equals = |value, number| builder.compare(Predicate::Eq, value, ty.integer(number));
    let mut traps = equals(divisor, 0);
    if matches!(division.opcode(), Opcode::SDiv | Opcode::SRem) {
        let least = -1 << (ty.integer_bits().expect("an integer") - 1);
        traps = builder.binary(Opcode::Or, traps, builder.all([equals(dividend, least), equals(divisor, -1)]));
    }
    edit.replace(division, builder.binary(division.opcode(), dividend, builder.select(traps, ty.integer(1), divisor)));
}
