//! Recursion: a loop where that is possible, and more levels in each call where it is not.
//! ```text
//! before: fn f(x) { if done(x) { return e(x) }; return a(x) + b(x) * f(next(x)) }
//! after:  fn f(x) { sum = 0; scale = 1; while !done(x) { sum += scale * a(x); scale *= b(x); x = next(x) }
//!                   return sum + scale * e(x) }
//! ```
//! Wrapping integer arithmetic allows that reordering. What was computed after the call now comes before it, so it must
//! have no effects, and a load among it needs a callee that writes nothing.
//!
//! LLVM's inliner has already folded most mutual recursion into one function, and `split` takes the base cases to the
//! call sites.

pub mod leaves;
pub mod powers;

use super::tidy;
use crate::analysis::call_graph::{Cycles, calls_itself};
use crate::analysis::copying::{may_clone, may_forward};
use crate::analysis::loops::back_edges;
use crate::context::{Bargain, Context};
use crate::cost;
use inlay_llvm::{Call, Editor, Function, FunctionId, Inst, InstId, Module, Opcode, Value};
use inlay_report::Rewrite;

/// A function is inlined into itself while it stays this small, and at most so often.
const LARGEST_DEEPENED: u32 = 220;
const MOST_LEVELS: u32 = 3;

/// A function that does more in each call spends little of its time on calling.
const MOST_WORK: f64 = 90.0;

pub fn make_loops(module: &mut Module, cx: &mut Context) {
    for id in cx.functions(module) {
        let function = module.get(&id);
        if !calls_itself(function) || !is_frameless(function) {
            continue;
        }
        let sites: Vec<_> =
            function.calls().filter(|call| call.callee() == Some(function)).filter_map(affine_return).collect();
        let Some(first) = sites.first().map(|site| module.get(&site.call)) else { continue };
        let Some(site) = cx.site(module.analyze(function), first) else { continue };
        let gain = site.count * (cost::time(first) + cost::register_saves(function));
        let looped = sites.iter().map(|it| cx.count(module.analyze(function), module.get(&it.call).block())).sum();
        module.edit(|edit| make_loop(edit, edit.get(&id), &sites));
        cx.hotness.drop_calls(module, &id, looped);
        module.remove_unreachable_blocks(&id);
        cx.done(&id, site, Bargain { added: 4, gain }, Rewrite::Looped);
    }
}

/// Whether one frame can stand for those of several calls.
fn is_frameless(function: Function) -> bool {
    !function.is_interposable()
        && !function.signature().is_variadic()
        && may_clone(function)
        && may_forward(function)
        && function.property("disable-tail-calls").is_none_or(|value| value != "true")
        && function.insts().all(|inst| inst.opcode() != Opcode::Alloca)
}

/// A recursive call, and the arithmetic that takes its result straight to a return.
struct AffineReturn {
    call: InstId,
    steps: Vec<InstId>,
}

fn affine_return(call: Call) -> Option<AffineReturn> {
    let after: Vec<_> = std::iter::successors(call.next(), |inst| inst.next()).collect();
    let (terminator, between) = after.split_last()?;
    let (mut result, mut steps) = (call.value(), Vec::new());
    for &inst in between {
        let uses = inst.operands().filter(|&operand| operand == result).count();
        let is_affine = match inst.opcode() {
            Opcode::Add | Opcode::Sub | Opcode::Mul => true,
            Opcode::Shl => inst.operand(0) == result && inst.operand(1).is_constant(),
            _ => false,
        };
        let is_steady_load =
            inst.opcode() == Opcode::Load && inst.plain_access().is_some() && !call.may_write() && cannot_hang(call);
        match uses {
            0 if inst.is_speculatable() || is_steady_load => {}
            1 if is_affine && result.users().len() == 1 => {
                steps.push(inst.id());
                result = inst.value();
            }
            _ => return None,
        }
    }
    let returned = cost::returned_after(*terminator)??;
    let fits =
        call.ty().integer_bits().is_some() && returned == result && result.users().len() == 1 && !call.has_bundles();
    fits.then(|| AffineReturn { call: call.inst().id(), steps })
}

/// Whether the recursive call returns, unless the stack runs out.
fn cannot_hang(call: Call) -> bool {
    let function = call.function();
    let goes_on = |other: Call| other.always_continues() || other.callee() == Some(function);
    call.always_continues() || (!call.may_unwind() && back_edges(function).is_empty() && function.calls().all(goes_on))
}

fn make_loop<'e>(edit: &Editor<'e>, function: Function<'e>, sites: &[AffineReturn]) {
    let (header, ty) = (function.entry(), function.signature().result());
    let entry = edit.new_block_before(header);
    edit.at_end(entry).jump(header);
    let start = header.start();
    let carry = |initial: Value<'e>| {
        let phi = edit.before(start).phi(initial.ty(), &[]);
        if !initial.is_constant() {
            edit.replace_uses(initial, phi.value());
        }
        edit.add_incoming(phi, initial, entry);
        phi.value()
    };
    for parameter in function.parameters() {
        carry(parameter);
    }
    let (sum, scale) = (carry(ty.zero()), carry(ty.integer(1)));

    for site in sites {
        let (call, steps) = (edit.get(&site.call).as_call().expect("a call"), edit.get(&site.steps));
        let builder = edit.reopen(call.block());
        let operate = |opcode, left, right| builder.binary(opcode, left, right);
        let (mut result, mut addend, mut factor) = (call.value(), ty.zero(), ty.integer(1));
        for &step in &steps {
            let is_left = step.operand(0) == result;
            let other = step.operand(usize::from(is_left));
            (addend, factor) = match step.opcode() {
                Opcode::Sub if !is_left => {
                    (operate(Opcode::Sub, other, addend), operate(Opcode::Sub, ty.zero(), factor))
                }
                opcode @ (Opcode::Add | Opcode::Sub) => (operate(opcode, addend, other), factor),
                opcode => (operate(opcode, addend, other), operate(opcode, factor, other)),
            };
            result = step.value();
        }
        let totals =
            [operate(Opcode::Add, sum, operate(Opcode::Mul, scale, addend)), operate(Opcode::Mul, scale, factor)];
        builder.jump(header);
        edit.feed(call.block(), header, &call.arguments().chain(totals).collect::<Vec<_>>());
        steps.into_iter().rev().chain([call.inst()]).for_each(|inst| edit.erase(inst));
    }
    for exit in function.blocks().map(|block| block.terminator()).filter(|it| it.opcode() == Opcode::Return) {
        let builder = edit.before(exit);
        edit.set_operand(
            exit,
            0,
            builder.binary(Opcode::Add, sum, builder.binary(Opcode::Mul, scale, exit.operand(0))),
        );
    }
}

/// Inlines small recursive functions into themselves. A frame then serves several levels, so the stack does not grow.
pub fn deepen(module: &mut Module, cx: &mut Context) {
    let mut cycles = None;
    for id in cx.functions(module) {
        let function = module.get(&id);
        // On a longer cycle, the larger frame might serve one level alone.
        let is_alone = |_: &_| cycles.get_or_insert_with(|| Cycles::of(module)).size_around(function) == 1;
        let Some((levels, bargain)) = plan_levels(module, cx, function).filter(is_alone) else { continue };
        let site = cx.function_site(function);
        let deeper: f64 = own_calls(function).map(|call| module.analyze(function).frequency(call.block())).sum();
        let levels_per_call: f64 = (0..levels).map(|level| deeper.min(1.0).powi(level as i32)).sum();
        let copy = module.edit(|edit| edit.clone_function(edit.get(&id), "inlay.level", &[]).id());
        for _ in 1..levels {
            let calls: Vec<_> = own_calls(module.get(&id)).map(|call| call.inst().id()).collect();
            calls.iter().for_each(|call| inline_clone(module, call, &copy));
            tidy::folds(module, &id);
        }
        module.delete_function(&copy);
        cx.hotness.drop_calls(module, &id, site.count * (1.0 - 1.0 / levels_per_call));
        cx.done(&id, site, bargain, Rewrite::Deepened { levels });
    }
}

/// Inlines a recursive call, from a clone that was made before the function changed.
fn inline_clone(module: &mut Module, call: &InstId, clone: &FunctionId) {
    module.edit(|edit| edit.set_target(edit.get(call).as_call().expect("a call"), edit.get(clone).value()));
    assert!(module.inline(call), "a function can be inlined into its own clone");
}

fn own_calls(function: Function) -> impl Iterator<Item = Call> {
    function.calls().filter(move |call| call.callee() == Some(function) && !call.has_bundles())
}

fn plan_levels<'m>(module: &'m Module, cx: &Context, function: Function<'m>) -> Option<(u32, Bargain)> {
    let calls: Vec<_> = own_calls(function).collect();
    let is_allowed = super::split::is_rest(function) || !calls.iter().any(|call| call.has("noinline"));
    if calls.is_empty() || !is_allowed || !is_frameless(function) {
        return None;
    }
    let (analysis, size) = (module.analyze(function), cost::function_size(function));
    let runs = |inst: Inst<'m>| cx.hotness.frequency(analysis, inst.block());
    let recursive: f64 = calls.iter().map(|call| runs(call.inst())).sum();
    let work = function.insts().map(|inst| runs(inst) * cost::time(inst)).sum::<f64>() / recursive.max(1.0);
    // The loops of a recursion are mostly its tail calls, which go round less often than others.
    let work = work.min(f64::from(size) * 3.0);
    let size_at = |levels: u32| {
        (0..levels)
            .map(|level| size.saturating_mul((calls.len() as u32).saturating_pow(level)))
            .fold(0, u32::saturating_add)
    };
    let levels = (2..=MOST_LEVELS).rev().find(|&levels| size_at(levels) <= LARGEST_DEEPENED)?;
    let saved = (cost::call_overhead(calls[0]) + cost::register_saves(function)) * (1.0 - 1.0 / f64::from(levels));
    let gain = if work > MOST_WORK { 0.0 } else { cx.hotness.entries(function) * saved };
    Some((levels, cx.weigh(Bargain { added: size_at(levels) - size, gain }).ok()?))
}
