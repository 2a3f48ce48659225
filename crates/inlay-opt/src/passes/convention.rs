//! Sends rare calls through a wrapper that saves the registers itself.
//!
//! A value that lives across any call needs a callee-saved register, which its function pushes and pops on every
//! entry, or a stack slot. If the only calls around are rare and go to a `preserve_most` wrapper, the common path pays
//! for neither. The callee keeps its convention and its address. It must not unwind, because the unwinder does not
//! restore the extra registers.

pub mod copies;
pub mod results;
pub mod unsaved;
pub mod unused;

use crate::analysis::call_graph::Cycles;
use crate::analysis::copying::{may_clone, may_forward};
use crate::context::{Bargain, Context};
use crate::cost;
use crate::site::symbol;
use indexmap::IndexMap;
use inlay_llvm::{Analysis, Call, Convention, Editor, Function, FunctionId, Module, Opcode};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

/// All calls of a function or loop together may run in at most this share of its entries or iterations.
const RARE: f64 = 0.1;

/// What the wrapper's pushes and pops cost.
const WRAPPER_TIME: f64 = 22.0;

/// LLVM may yet inline a smaller callee.
const SMALLEST_CALLEE: u32 = 50;

pub fn run(module: &mut Module, cx: &mut Context) {
    if !module.target_triple().starts_with("x86_64") {
        return;
    }
    let (cycles, mut wrappers) = (Cycles::of(module), FxHashMap::default());
    for function in cx.functions(module) {
        let mut chosen = Vec::new();
        let analysis = module.analyze(module.get(&function));
        for (calls, gain) in rare_calls(cx, analysis, &cycles) {
            let Ok(bargain) = cx.weigh(Bargain { added: 6 * calls.len() as u32, gain }) else { continue };
            for &call in &calls {
                let site = crate::site::Site::new(analysis.function, crate::site::location_of(call.inst()), gain / 4.0);
                let share = Bargain { added: 6, gain: bargain.gain / calls.len() as f64 };
                chosen.extend(
                    cx.allows(&site)
                        .then(|| (call.inst().id(), call.callee().expect("a direct call").id(), site, share)),
                );
            }
        }
        for (call, callee, site, bargain) in chosen {
            module.edit(|edit| {
                let call = edit.get(&call).as_call().expect("a call");
                // Which vector registers the wrapper saves depends on the processor.
                let wrapper: &FunctionId = wrappers
                    .entry((callee.clone(), call.function().property("target-features")))
                    .or_insert_with(|| make_wrapper(edit, edit.get(&callee), call.function()).id());
                edit.set_target(call, edit.get(wrapper).value());
                edit.set_call_convention(call, Convention::PRESERVE_MOST);
            });
            cx.done(&function, site, bargain, Rewrite::Preserving { callee: symbol(module.get(&callee)) });
        }
    }
}

/// Whether the function's signature can change: all its calls are known and plain, and may be edited.
fn is_closed(cx: &Context, function: Function) -> bool {
    let is_plain = |call: &Call| !call.has_bundles() && !call.is_must_tail() && cx.may_edit(call.function());
    function.has_only_known_callers() && !function.signature().is_variadic() && function.callers().iter().all(is_plain)
}

/// The calls of the function, or of one of its innermost loops, where all are rare, and what wrapping them gains.
fn rare_calls<'m>(cx: &Context, analysis: Analysis<'m>, cycles: &Cycles) -> Vec<(Vec<Call<'m>>, f64)> {
    let function = analysis.function;
    let matters = |call: &Call| cost::is_real(*call) && !call.has("noreturn") && !cost::is_tail_call(*call);
    let calls: Vec<_> = function.calls().filter(matters).collect();
    let gain = |calls: &[Call<'m>], start, saved: f64| {
        let share = calls.iter().map(|call| analysis.frequency(call.block())).sum::<f64>() / analysis.frequency(start);
        let is_fit = !calls.is_empty()
            && (share <= RARE || cx.settings.stress)
            && calls.iter().all(|&call| may_wrap(call, cycles));
        is_fit.then(|| cx.count(analysis, start) * (saved - share * WRAPPER_TIME))
    };
    if let Some(gain) = gain(&calls, function.entry(), cost::register_saves(function) * 0.7) {
        return vec![(calls, gain)];
    }
    let mut by_loop: IndexMap<_, Vec<_>> = IndexMap::new();
    for (call, around) in calls.into_iter().filter_map(|call| Some((call, analysis.loop_of(call.block())?))) {
        by_loop.entry(around).or_default().push(call);
    }
    let innermost = by_loop.into_iter().filter(|(around, _)| around.is_innermost());
    innermost.filter_map(|(around, calls)| gain(&calls, around.header(), 1.5).map(|gain| (calls, gain))).collect()
}

fn may_wrap(call: Call, cycles: &Cycles) -> bool {
    let Some(callee) = call.callee().filter(|_| call.intrinsic().is_none()) else { return false };
    let stays_a_call = !callee.has_body() || call.has("noinline") || cost::function_size(callee) >= SMALLEST_CALLEE;
    let is_in_register = |(index, argument): (usize, inlay_llvm::Value)| {
        argument.ty().is_scalar() && !["byval", "sret", "nest"].iter().any(|kind| call.argument_has(index, kind))
    };
    call.opcode() == Opcode::Call
        && call.has("nounwind")
        && !call.returns_twice()
        && !call.has_bundles()
        && !call.is_must_tail()
        && !callee.signature().is_variadic()
        && may_forward(callee)
        && (call.ty().is_void() || call.ty().is_scalar())
        && call.ty().integer_bits().is_none_or(|bits| bits >= 32)
        && call.arguments().enumerate().all(is_in_register)
        && stays_a_call
        && (!callee.has_body() || may_clone(callee))
        // The wrapper's frame would deepen each step of a recursion.
        && !cycles.joins(callee, call.function())
}

fn make_wrapper<'e>(edit: &Editor<'e>, callee: Function<'e>, model: Function<'e>) -> Function<'e> {
    let wrapper = edit.new_function(&format!("{}.preserving", callee.name()), callee.signature());
    ["noinline", "nounwind"].into_iter().for_each(|attribute| edit.add_attribute(wrapper, attribute));
    edit.copy_build_attributes(wrapper, model);
    edit.set_convention(wrapper, Convention::PRESERVE_MOST);
    let builder = edit.at_end(edit.new_block(wrapper));
    let call = builder.call(callee, &wrapper.parameters().collect::<Vec<_>>());
    // A site may have forbidden LLVM to fold a library function.
    ["noinline", "nounwind", "nobuiltin"].into_iter().for_each(|attribute| edit.add_call_attribute(call, attribute));
    builder.ret(call.value());
    wrapper
}
