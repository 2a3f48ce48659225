//! Clones the functions whose hot code gains from AVX2, BMI or POPCNT, and chooses on entry.
//! ```text
//! after: fn f(x) { if processor_is_new { return f.avx2(x) }; as before }
//! ```
//! The clone gets no FMA, so floating-point results stay the same. A constructor asks the processor; until it has run,
//! the old code does. Whether a loop would be vectorized is found out by trying, on a copy that is thrown away.

mod detect;

use super::rounding::has_feature;
use crate::analysis::copying::{may_clone, may_forward, may_gain_features};
use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::rewrite::weights;
use inlay_llvm::{Analysis, Block, Call, Editor, Function, FunctionId, Inst, Loop, Module, Opcode, Value};
use inlay_report::Rewrite;

const FEATURES: &str = "+avx2,+bmi,+bmi2,+lzcnt,+popcnt";

/// The share of a vectorized loop's time that twice the width saves.
const VECTOR_SAVING: f64 = 0.35;

/// A clone must save this share of its function's time.
const LEAST_SAVING: f64 = 0.05;

const DISPATCH_TIME: f64 = 5.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    if !module.target_triple().starts_with("x86_64") || module.pointer_size() != 8 {
        return;
    }
    let mut plans = Vec::new();
    for function in cx.functions(module) {
        plans.extend(decide(module, cx, &function).map(|bargain| (function, bargain)));
    }
    plans.sort_by(|a, b| b.1.gain_per_size().total_cmp(&a.1.gain_per_size()));
    let mut flag = None;
    for (function, bargain) in plans {
        if cx.weigh(bargain).is_err() {
            continue;
        }
        let found = module.get(&function);
        let site = crate::site::Site { count: cx.hotness.peak(found), ..cx.function_site(found) };
        let entries = cx.hotness.entries(found);
        let clone = module.edit(|edit| {
            let flag = flag.get_or_insert_with(|| detect::add_flag(edit, edit.get(&function)).id());
            apply(edit, edit.get(&function), edit.get(flag).value()).id()
        });
        module.remove_unreachable_blocks(&function);
        cx.move_calls(module, &function, &clone, entries);
        cx.done(&function, site, bargain, Rewrite::Multiversioned);
    }
}

fn decide(module: &mut Module, cx: &Context, id: &FunctionId) -> Option<Bargain> {
    let function = module.get(id);
    let analysis = module.analyze(function);
    let total = |of: &dyn Fn(Inst) -> f64| {
        function.blocks().map(|block| cx.count(analysis, block) * block.insts().map(of).sum::<f64>()).sum::<f64>()
    };
    let (time, scalar) = (total(&cost::time), total(&scalar_saving) - cx.hotness.entries(function) * DISPATCH_TIME);
    let loops = analysis.loops().into_iter().filter(|it| it.is_innermost()).map(|it| Body::new(analysis, it));
    let loops = loops.filter(|body| body.could_vectorize(&body.blocks) && cx.trips(analysis, body.of) >= 8.0);
    let loops: Vec<_> =
        loops.map(|it| (it.header(), cx.count(analysis, it.header()) * it.time() * VECTOR_SAVING)).collect();

    let added = cost::function_size(function) + 8;
    let pays = |gain: f64| cx.weigh(Bargain { added, gain: if gain < time * LEAST_SAVING { 0.0 } else { gain } }).ok();
    pays(scalar + loops.iter().map(|&(_, gain)| gain).sum::<f64>())
        .filter(|_| is_legal(function) && !may_reorder_floats(analysis))?;
    let position = |header| function.blocks().position(|block| block == header).expect("its own block");
    let (positions, gains): (Vec<_>, Vec<_>) = loops.into_iter().map(|(header, gain)| (position(header), gain)).unzip();
    let vectors = gains.into_iter().zip(would_vectorize(module, id, &positions)).filter(|&(_, does)| does);
    pays(scalar + vectors.map(|(gain, _)| gain).sum::<f64>())
}

fn scalar_saving(inst: Inst) -> f64 {
    match (inst.opcode(), inst.as_call().and_then(|call| call.intrinsic())) {
        (_, Some("ctpop")) if !has_feature(inst.function(), "popcnt") => 12.0,
        (_, Some("floor" | "ceil" | "trunc" | "rint" | "nearbyint")) if !has_feature(inst.function(), "sse4.1") => 10.0,
        (_, Some("ctlz")) => 3.0,
        (Opcode::Shl | Opcode::LShr | Opcode::AShr, _) if !inst.operand(1).is_constant() => 1.0,
        _ => 0.0,
    }
}

fn is_legal(function: Function) -> bool {
    may_gain_features(function)
        && !has_feature(function, "avx2")
        && !has_feature(function, "fma")
        && function.property("target-cpu").is_none_or(|cpu| ["x86-64", "x86-64-v2"].contains(&cpu.as_str()))
        && !function.has("alwaysinline")
        && may_clone(function)
        && may_forward(function)
}

/// Twice the lanes would add in another order, and the result would depend on the processor.
fn may_reorder_floats(analysis: Analysis) -> bool {
    let sums_floats = |of: &Loop| of.header().phis().iter().any(|phi| phi.ty().element().is_float());
    analysis.function.insts().any(Inst::may_reassociate)
        || analysis.loops().iter().any(|of| of.asks_for_vectors() && sums_floats(of))
}

fn make_clone<'e>(edit: &Editor<'e>, function: Function<'e>) -> Function<'e> {
    let clone = edit.clone_function(function, &format!("{}.avx2", function.name()), &[]);
    let features = function.property("target-features").into_iter().chain([FEATURES.into()]);
    edit.set_property(clone, "target-features", &features.collect::<Vec<_>>().join(","));
    clone
}

/// For the loops whose headers are at these positions.
fn would_vectorize(module: &mut Module, function: &FunctionId, positions: &[usize]) -> Vec<bool> {
    if positions.is_empty() {
        return Vec::new();
    }
    let (trial, headers): (_, Vec<_>) = module.edit(|edit| {
        let trial = make_clone(edit, edit.get(function));
        let blocks: Vec<_> = trial.blocks().collect();
        (trial.id(), positions.iter().map(|&position| blocks[position].id()).collect())
    });
    module.run_function_passes(&trial, "loop-vectorize");
    // The old loop stays, for the last iterations. The vector loop is the one that leads to it.
    let is_vectorized = |header| {
        let analysis = module.analyze(module.get(&trial));
        let Some(entry) = module.find(header).and_then(|header| analysis.loop_headed_by(header)?.preheader()) else {
            return false;
        };
        let after_vectors = entry.predecessors().into_iter().flat_map(|middle| middle.predecessors());
        after_vectors
            .filter(|&it| analysis.loop_of(it) != analysis.loop_of(entry))
            .flat_map(|it| it.insts())
            .any(|it| it.ty().is_vector())
    };
    let answers = headers.iter().map(is_vectorized).collect();
    module.delete_function(&trial);
    answers
}

fn apply<'e>(edit: &Editor<'e>, function: Function<'e>, flag: Value<'e>) -> Function<'e> {
    let (clone, body) = (make_clone(edit, function), function.entry());
    // The call of the clone need not become a jump, so the function that makes it must have no frame to speak of.
    let has_slots = body.insts().any(|inst| inst.opcode() == Opcode::Alloca);
    let plain = has_slots.then(|| edit.clone_function(function, &format!("{}.plain", function.name()), &[]));
    plain.inspect(|&plain| edit.add_attribute(plain, "noinline"));

    let entry = edit.new_block_before(body);
    let way_to = |version: Function<'e>| -> Block<'e> {
        let is_recursive = |call: &Call| call.callee() == Some(function) && !function.is_interposable();
        version.calls().filter(is_recursive).for_each(|call| edit.set_target(call, version.value()));
        let builder = edit.at_end(edit.new_block_before(body));
        let call = builder.call(version, &function.parameters().collect::<Vec<_>>());
        edit.set_tail(call, true);
        builder.ret(call.value());
        builder.block()
    };
    let (new, old, builder) = (way_to(clone), plain.map_or(body, way_to), edit.at_end(entry));
    edit.set_weights(builder.branch(detect::read_flag(edit, &builder, flag), new, old), &weights(&[0.99, 0.01]));
    clone
}
