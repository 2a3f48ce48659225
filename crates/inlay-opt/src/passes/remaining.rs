//! Records why each warm call is still there, and which functions were too large to look at.
//!
//! The estimate may be wrong about the very call that someone asks about. So each other call between the user's own
//! functions gets a reason too, with no weight.

mod counts;

use super::inline::Limits;
use super::rounding::has_feature;
use super::split;
use crate::analysis::library::{self, Purpose, purpose};
use crate::analysis::targets::{self, Guesses};
use crate::context::{Context, MOST_BLOCKS};
use crate::cost;
use crate::site::{self, Site, symbol};
use counts::Counts;
use inlay_llvm::{Block, Call, Function, Module, Opcode};
use inlay_report::{Reason, Span};
use inlay_settings::Pass;
use rustc_hash::FxHashSet;

/// A longer list of an indirect call's targets helps nobody. The busiest are named.
const MOST_TARGETS: usize = 4;

/// The pushes and pops assumed for a callee that is not known.
const UNKNOWN_SAVES: f64 = 4.0;

const BYTE_FUNCTIONS: [&str; 11] =
    ["memcpy", "memmove", "memset", "memcmp", "bcmp", "memchr", "strlen", "strcmp", "strncmp", "strchr", "strcpy"];

pub fn run(module: &mut Module, cx: &mut Context) {
    let (limits, guesses, counts) = (Limits::new(module), Guesses::new(module), Counts::new(module, cx));
    let mut rare = FxHashSet::default();
    for function in module.definitions() {
        if function.blocks().nth(MOST_BLOCKS).is_some() {
            let (blocks, limit) = (function.blocks().count() as u32, MOST_BLOCKS as u32);
            cx.missed(cx.function_site(function), 0.0, Reason::FunctionTooLarge { blocks, limit });
        }
        let live = cx.is_warm(cx.hotness.peak(function)).then(|| blocks_that_go_on(module, function));
        for call in function.calls().filter(|&call| is_machine_call(module, call)) {
            let is_live = live.as_ref().is_some_and(|live| live.contains(&call.block()));
            let count = if is_live { counts.of(cx, call) } else { 0.0 };
            let body = call.callee().filter(|callee| callee.has_body());
            let definition = body.and_then(Function::location).map(|location| site::span(&location.position()));
            let is_warm = is_live && cx.is_warm(count);
            if !is_warm && definition.as_ref().is_none_or(Span::is_in_library) {
                continue;
            }
            let site = Site { definition, ..Site::new(function, site::location_of(call.inst()), count) };
            if !is_warm && !rare.insert((site.span.clone(), body)) {
                continue;
            }
            let (reason, saves) = match (call.callee(), body) {
                (None, _) => (indirect(cx, &guesses, call), UNKNOWN_SAVES),
                (Some(callee), None) => (without_body(module, call, callee), 0.0),
                (_, Some(callee)) => {
                    (with_body(module, cx, &limits, call, &site), limits.measure(callee).register_saves)
                }
            };
            cx.missed(site, if is_warm { count * (cost::call_overhead(call) + saves) } else { 0.0 }, reason);
        }
    }
}

/// Those that lead to a return or a loop. The others only fail, which is rare whatever a branch that lost its weights
/// suggests.
fn blocks_that_go_on<'m>(module: &'m Module, function: Function<'m>) -> FxHashSet<Block<'m>> {
    let analysis = module.analyze(function);
    let goes_on =
        |&block: &Block<'m>| block.terminator().opcode() == Opcode::Return || analysis.loop_of(block).is_some();
    let mut pending: Vec<_> = function.blocks().filter(goes_on).collect();
    let mut found = FxHashSet::from_iter(pending.iter().copied());
    while let Some(block) = pending.pop() {
        pending.extend(block.predecessors().into_iter().filter(|&from| found.insert(from)));
    }
    found
}

/// The passes count rounding as one instruction, which it is only on newer processors.
pub fn is_machine_call(module: &Module, call: Call) -> bool {
    let lacks = |feature| module.target_triple().starts_with("x86") && !has_feature(call.function(), feature);
    match call.intrinsic() {
        Some("floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven") => lacks("sse4.1"),
        Some("fma") => lacks("fma"),
        _ => cost::is_real(call),
    }
}

/// The symbol that the machine code will call. An intrinsic becomes a call into the C library.
pub fn called_symbol(module: &Module, call: Call) -> Option<String> {
    let Some(name) = call.intrinsic() else { return call.callee().map(symbol) };
    let first = call.arguments().next().map(|argument| argument.ty()).filter(|ty| ty.is_float());
    let suffix = match first.and_then(|ty| module.size_of(ty)) {
        Some(4) => "f",
        Some(10) => "l",
        _ => "",
    };
    Some(format!("{name}{suffix}"))
}

fn indirect<'m>(cx: &Context, guesses: &Guesses<'m>, call: Call<'m>) -> Reason {
    let mut all = guesses.of(call);
    all.sort_by(|&a, &b| cx.hotness.entries(b).total_cmp(&cx.hotness.entries(a)));
    let others = all.len().saturating_sub(MOST_TARGETS) as u32;
    let targets = all.into_iter().take(MOST_TARGETS).map(symbol).collect();
    if targets::is_virtual(call) { Reason::Virtual { targets, others } } else { Reason::Indirect { targets, others } }
}

fn without_body(module: &Module, call: Call, function: Function) -> Reason {
    let callee = called_symbol(module, call).expect("a direct call");
    let takes_floats = call.ty().is_float() && call.arguments().all(|argument| argument.ty().is_float());
    if BYTE_FUNCTIONS.contains(&callee.as_str()) {
        Reason::MemoryCall { callee }
    } else if call.intrinsic().is_some() || (library::is_known(module, call) && takes_floats) {
        Reason::MathCall { callee }
    } else if matches!(purpose(function), Some(Purpose::Allocate | Purpose::Free)) {
        Reason::Allocates { callee }
    } else {
        Reason::NoBody { callee }
    }
}

fn with_body(module: &Module, cx: &mut Context, limits: &Limits, call: Call, site: &Site) -> Reason {
    let (caller, function) = (call.function(), call.callee().expect("a direct call"));
    let callee = symbol(function);
    // A function's call of its own rest is the one call between its parts that starts no new level.
    if callee == symbol(caller) && (split::is_rest(caller) || !split::is_rest(function)) {
        return Reason::Recursive { callee };
    }
    match cx.with_endless_budget(|cx| limits.decide(module, cx, call, site.count)) {
        Err(reason) => reason,
        Ok(_) if !cx.may_edit(caller) || !cx.allows(site) || cx.settings.disable.contains(&Pass::Inline) => {
            Reason::Excluded { callee }
        }
        Ok(bargain) => Reason::PassedOver { callee, cost: bargain.added },
    }
}
