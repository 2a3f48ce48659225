//! Writes out the last levels of a recursion that branches and counts down. They make most of its calls.
//! ```text
//! before: fn f(n, x) { if n == 0 { return e(x) }; return f(n - 1, a(x)) + f(n - 1, x) }
//! after:  fn f(n, x) { if n == 2 { return f.leaf(x) }; as before }
//!         fn f.leaf(x) { return e(a(a(x))) + e(a(x)) + e(a(x)) + e(x) }
//! ```
//! The leaf is a clone with a constant count, in which LLVM's inliner and unroller remove the calls. If they cannot, it
//! is thrown away. It stays a function of its own, so the frames of a deep recursion do not grow.
//!
//! Where a tail call has become a loop, the leaf takes over at the loop's header. It gets the header's phis as further
//! arguments, and computes again what the code ahead of the loop did.

use super::{inline_clone, is_frameless, own_calls};
use crate::analysis::call_graph::Cycles;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::passes::{split, tidy};
use crate::rewrite::fork::Entrance;
use crate::rewrite::weights;
use inlay_llvm::{Block, BlockId, Editor, Function, FunctionId, Inst, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;

const LARGEST_FUNCTION: u32 = 80;
const LARGEST_LEAF: u32 = 350;
const LEVELS: [i64; 4] = [6, 5, 4, 3];

pub fn run(module: &mut Module, cx: &mut Context) {
    let mut cycles = None;
    for id in cx.functions(module) {
        let function = module.get(&id);
        let is_alone = |_: &Count| cycles.get_or_insert_with(|| Cycles::of(module)).size_around(function) == 1;
        let Some(count) = Count::of(module, function).filter(is_alone) else { continue };
        let (site, call) = (cx.function_site(function), own_calls(function).next().expect("it calls itself"));
        let gain = site.count * (cost::call_overhead(call) + cost::register_saves(function));
        let largest = LARGEST_LEAF.min(cx.allowance(gain) / count.largest_step as u32);
        for levels in LEVELS {
            // A step of two may pass over one level.
            let make = |level| Some((level, make_leaf(module, &id, &count, level, largest)?));
            let leaves: Vec<_> = (levels - count.largest_step + 1..=levels).rev().map_while(make).collect();
            if leaves.len() < count.largest_step as usize {
                leaves.iter().for_each(|(_, leaf)| module.delete_function(leaf));
                continue;
            }
            module.edit(|edit| call_leaves(edit, edit.get(&id), &count, &leaves));
            leaves.iter().for_each(|(_, leaf)| cx.move_calls(module, &id, leaf, site.count / 2.0));
            let added = leaves.iter().map(|(_, leaf)| cost::function_size(module.get(leaf))).sum();
            cx.done(&id, site, Bargain { added, gain }, Rewrite::Unrolled { levels: levels as u32 });
            break;
        }
    }
}

/// An argument that each recursive call takes one or two from.
struct Count {
    parameter: usize,
    /// The loop's header, and which of its phis holds the count.
    phi: Option<(BlockId, usize)>,
    largest_step: i64,
}

impl Count {
    fn of<'m>(module: &'m Module, function: Function<'m>) -> Option<Self> {
        let (calls, analysis) = (own_calls(function).collect::<Vec<_>>(), module.analyze(function));
        let is_allowed = is_frameless(function) && !calls.iter().any(|call| call.has("noinline"));
        let branches = calls.len() > 1 || analysis.loop_of(calls.first()?.block()).is_some();
        if !is_allowed || !branches || cost::function_size(function) > LARGEST_FUNCTION {
            return None;
        }
        let step = |value: Value<'m>| {
            let sum = value.as_inst().filter(|inst| inst.opcode() == Opcode::Add)?;
            Some((sum.operand(0), sum.operand(1).as_integer().filter(|step| (-2..0).contains(step))?.abs()))
        };
        let can_repeat_way_to = |header: Block<'m>| {
            let before = function.entry().reverse_postorder(|block| block != header);
            let ahead = before.iter().filter(|block| block.reverse_postorder(|_| true).contains(&header));
            let is_repeatable = |inst: Inst<'m>| {
                matches!(inst.opcode(), Opcode::Branch | Opcode::Phi)
                    || (inst.is_speculatable() && inst.opcode() != Opcode::Freeze)
            };
            analysis.loop_headed_by(header).is_some_and(|it| it.parent().is_none())
                && !header.is_landing_pad()
                && ahead.clone().all(|&block| {
                    analysis.loop_of(block).is_none() && !header.reverse_postorder(|_| true).contains(&block)
                })
                && ahead.flat_map(|block| block.insts()).all(is_repeatable)
        };
        (0..function.parameters().len()).find_map(|parameter| {
            let (count, _) = step(calls[0].operand(parameter))?;
            calls.iter().all(|call| step(call.operand(parameter)).is_some_and(|it| it.0 == count)).then_some(())?;
            let phi = match count.as_inst() {
                None => (count.as_argument() == Some(parameter)).then_some(None)?,
                Some(phi) => {
                    let index = phi.block().phis().iter().position(|&it| it == phi)?;
                    can_repeat_way_to(phi.block()).then(|| Some((phi.block().id(), index)))?
                }
            };
            let largest_step = count.users().into_iter().filter_map(step).map(|(_, step)| step).max()?;
            count.ty().integer_bits().filter(|&bits| bits >= 8).map(|_| Self { parameter, phi, largest_step })
        })
    }
}

/// None if calls would be left in it, or it would be too large.
fn make_leaf(
    module: &mut Module,
    function: &FunctionId,
    count: &Count,
    level: i64,
    largest: u32,
) -> Option<FunctionId> {
    let (leaf, model) = module.edit(|edit| {
        let function = edit.get(function);
        (clone_at(edit, function, count, level).id(), edit.clone_function(function, "inlay.level", &[]).id())
    });
    let is_whole = (0..=level).find_map(|_| {
        tidy::unroll(module, &leaf);
        let (found, callee) = (module.get(&leaf), module.get(function));
        let calls: Vec<_> = found.calls().filter(|call| call.callee() == Some(callee)).collect();
        let is_known = calls.iter().all(|call| call.operand(count.parameter).is_constant() && !call.has_bundles());
        let fits = is_known && cost::function_size(found) <= largest;
        if !fits || calls.is_empty() {
            return Some(fits);
        }
        let calls: Vec<_> = calls.into_iter().map(|call| call.inst().id()).collect();
        calls.iter().for_each(|call| inline_clone(module, call, &model));
        None
    });
    module.delete_function(&model);
    if is_whole != Some(true) {
        module.delete_function(&leaf);
    }
    is_whole?.then_some(leaf)
}

fn clone_at<'e>(edit: &Editor<'e>, function: Function<'e>, count: &Count, level: i64) -> Function<'e> {
    let header = count.phi.as_ref().map(|(header, index)| (edit.get(header), *index));
    let types: Vec<_> = header.into_iter().flat_map(|(header, _)| header.phis()).map(|phi| phi.ty()).collect();
    let leaf = edit.clone_function(function, &format!("{}.leaf", function.name()), &types);
    edit.add_attribute(leaf, "noinline");
    split::drop_promises(edit, leaf);
    let Some((header, index)) = header else {
        let parameter = leaf.parameter(count.parameter);
        edit.replace_uses(parameter, parameter.ty().integer(level));
        return leaf;
    };
    let (_, header) = function.blocks().zip(leaf.blocks()).find(|&(block, _)| block == header).expect("its own block");
    let mut values: Vec<_> = leaf.parameters().skip(function.parameters().len()).collect();
    values[index] = values[index].ty().integer(level);
    let in_loop = header.reverse_postorder(|_| true);
    let entrance = Entrance::new(edit, header, |from| !in_loop.contains(&from));
    edit.at_end(entrance.block).jump(header);
    edit.feed(entrance.block, header, &values);
    // The function got as far as the loop, so its clone does.
    let ahead: Vec<_> =
        leaf.blocks().filter(|block| block.reverse_postorder(|_| true).contains(&entrance.block)).collect();
    for branch in ahead.iter().map(|block| block.terminator()).filter(|branch| branch.condition().is_some()) {
        let [first, second] = [0, 1].map(|way| ahead.contains(&branch.block().successor(way)));
        if first != second {
            edit.set_operand(branch, 0, edit.boolean(first));
        }
    }
    leaf
}

fn call_leaves<'e>(edit: &Editor<'e>, function: Function<'e>, count: &Count, leaves: &[(i64, FunctionId)]) {
    let header = match &count.phi {
        Some((header, _)) => edit.get(header),
        None => edit.split_block(function.entry().start()),
    };
    let Entrance { mut block, values } = Entrance::new(edit, header, |_| true);
    let number = count.phi.as_ref().map_or(function.parameter(count.parameter), |&(_, index)| values[index]);
    let arguments: Vec<_> = function.parameters().chain(values.iter().copied()).collect();
    for (level, leaf) in leaves {
        let [bottom, next] = [(); 2].map(|()| edit.new_block_before(header));
        let builder = edit.at_end(block).located_as(header.terminator());
        let is_there = builder.freeze(builder.compare(Predicate::Eq, number, number.ty().integer(*level)));
        edit.set_weights(builder.branch(is_there, bottom, next), &weights(&[0.4, 0.6]));
        let builder = edit.at_end(bottom).located_as(header.terminator());
        let call = builder.call(edit.get(leaf), &arguments);
        edit.set_tail(call, true);
        builder.ret(call.value());
        block = next;
    }
    edit.at_end(block).jump(header);
    edit.feed(block, header, &values);
}
