//! Has a large function save no registers, and take ten arguments in them.
//! ```text
//! before: fn f(..) { push six registers; ..; pop them }     caller: f(..)
//! after:  fn f(..) { .. }                                   caller: f(..); load what is still needed
//! ```
//! A large caller has far more values than there are saved registers, so it loses little. Every call must be known.
//! This is LLVM's `preserve_none`. The nearest caller with the usual convention saves the registers, for unwinding too.

use crate::analysis::call_graph::Cycles;
use crate::analysis::copying::{has_fixed_frame, may_be_jump, may_be_wide_jump, may_forward};
use crate::context::{Bargain, Context};
use crate::cost::{self, ARGUMENT_REGISTERS};
use indexmap::IndexMap;
use inlay_llvm::{Call, Convention, Function, Module};
use inlay_report::Rewrite;
use rustc_hash::FxHashMap;

/// The next two carry arguments too, but a prologue that probes the stack writes to them.
const MOST_ARGUMENTS: usize = 10;

/// A smaller function may not need all the registers that it is estimated to save.
const SMALLEST: u32 = 100;

/// A frame of which the six saved registers are at most a tenth.
const LARGE_FRAME: u64 = 480;

pub fn run(module: &mut Module, cx: &mut Context) {
    if !module.target_triple().starts_with("x86_64") || module.pointer_size() != 8 {
        return;
    }
    let mut traits = FxHashMap::default();
    let mut chosen: IndexMap<_, _> =
        module.definitions().filter_map(|it| Some((it, decide(module, cx, it, &mut traits)?))).collect();
    keep_stack_depth(module, &mut chosen);
    let chosen: Vec<_> = chosen.into_iter().map(|(it, bargain)| (it.id(), cx.function_site(it), bargain)).collect();
    for (id, site, bargain) in chosen {
        module.edit(|edit| {
            let function = edit.get(&id);
            edit.set_convention(function, Convention::PRESERVE_NONE);
            function.callers().into_iter().for_each(|call| edit.set_call_convention(call, Convention::PRESERVE_NONE));
        });
        cx.done(&id, site, bargain, Rewrite::Unsaved);
    }
}

#[derive(Clone, Copy)]
struct Traits {
    is_plain: bool,
    saves_all: bool,
}

impl Traits {
    fn of(function: Function) -> Self {
        let saves_all = cost::function_size(function) > SMALLEST && cost::register_saves(function) >= cost::MOST_SAVES;
        // A frame may be addressed through one of the registers if it grows, or if assembly code moves the stack.
        let is_steady = has_fixed_frame(function) && !function.calls().any(|call| call.target().is_assembly());
        Self { is_plain: may_forward(function) && is_steady, saves_all }
    }
}

fn decide<'m>(
    module: &'m Module,
    cx: &Context,
    function: Function<'m>,
    traits: &mut FxHashMap<Function<'m>, Traits>,
) -> Option<Bargain> {
    // A result that does not fit in registers takes one more argument.
    let result = function.signature().result();
    let arguments = integer_arguments(function) + usize::from(!result.is_void() && !result.is_scalar());
    let may_run = cx.hotness.entries(function) > 0.0 && !function.has("cold");
    let is_candidate = (may_run || cx.settings.stress)
        && cx.may_edit(function)
        && super::is_closed(cx, function)
        && arguments <= MOST_ARGUMENTS
        && function.parameters().all(|parameter| parameter.ty().is_scalar())
        && !function.calls().any(|call| call.is_must_tail());
    is_candidate.then_some(())?;

    let on_stack = integer_arguments(function).saturating_sub(ARGUMENT_REGISTERS);
    let mut suits = |function| {
        let found = *traits.entry(function).or_insert_with(|| Traits::of(function));
        found.is_plain && (found.saves_all || cx.settings.stress)
    };
    // A loop would load its values anew each time round.
    let is_in_loop = |call: &Call<'m>| module.analyze(call.function()).loop_of(call.block()).is_some();
    let calls = function.callers();
    let pays = suits(function)
        && calls.iter().all(|call| suits(call.function()))
        && (on_stack > 0 || cx.settings.stress || !calls.iter().any(is_in_loop));
    let gain = cx.hotness.entries(function) * (cost::MOST_SAVES / 2.0 + 2.0 * on_stack as f64);
    (pays && cx.allows(&cx.function_site(function))).then_some(Bargain { added: 0, gain })
}

fn integer_arguments(function: Function) -> usize {
    function.parameters().filter(|parameter| !parameter.ty().is_float()).count()
}

/// Leaves out functions until no recursion needs more stack than it did.
fn keep_stack_depth<'m>(module: &'m Module, chosen: &mut IndexMap<Function<'m>, Bargain>) {
    if chosen.is_empty() {
        return;
    }
    let (cycles, mut needed_by) = (Cycles::of(module), FxHashMap::<_, Vec<_>>::default());
    let mut left_out = Vec::new();
    for &function in chosen.keys() {
        // A caller's values move from registers to its frame. That is even only if it saves no registers itself.
        let grows = |caller| cycles.contains(caller) && cost::frame_size(caller) < LARGE_FRAME;
        let callers = function.callers().into_iter().filter(|&call| may_be_jump(call) || grows(call.function()));
        let jumps = function.calls().filter(|&call| may_be_wide_jump(call));
        for other in callers.map(|call| Some(call.function())).chain(jumps.map(Call::callee)) {
            match other.filter(|other| chosen.contains_key(other)) {
                Some(other) => needed_by.entry(other).or_default().push(function),
                None => left_out.push(function),
            }
        }
    }
    while let Some(function) = left_out.pop() {
        chosen.swap_remove(&function);
        left_out.extend(needed_by.remove(&function).into_iter().flatten());
    }
}
