//! Counts branches and calls at the point where the pipeline estimates them, for `./x estimate`.
//!
//! LLVM's own profile would not do: the optimizer sees it from the first pass on, and it leaves marks such as `cold`.

use crate::analysis::hotness::Hotness;
use crate::analysis::odds::Weights;
use crate::context::Context;
use crate::cost;
use crate::passes::{estimate, tidy};
use indexmap::IndexSet;
use inlay_llvm::{Editor, Function, Inst, Module, Opcode, Slot, Value};
use inlay_settings::Settings;
use inlay_settings::survey::{CallSite, DESCRIPTOR, Survey, Way};

pub fn survey(module: &mut Module, weights: Option<&str>) -> Survey {
    tidy::program(module);
    let settings = Settings::default();
    let cx = Context::new(module, &settings);
    let branches = estimate::weigh(module, &cx, &weights.map_or_else(Weights::built_in, Weights::parse));
    let (hotness, mut survey) = (Hotness::of(module), Survey::default());
    let (mut edges, mut calls) = (IndexSet::new(), Vec::new());
    for (branch, ways) in branches {
        let from = module.get(&branch).block();
        let way = |(cues, to): (_, inlay_llvm::Block)| Way { cues, counter: edges.insert_full((from.id(), to.id())).0 };
        survey.branches.push(ways.into_iter().zip(from.successors()).map(way).collect());
    }
    for call in module.definitions().flat_map(Function::calls).filter(|&call| cost::is_real(call)) {
        let estimate = hotness.count(module.analyze(call.function()), call.block());
        survey.calls.push(CallSite { estimate, counter: edges.len() + calls.len() });
        calls.push(call.inst().id());
    }
    let functions: Vec<_> = module.definitions().map(Function::id).collect();
    module.edit(|edit| {
        let on_edges = edges.iter().map(|(from, to)| edit.gather_edges(&[edit.get(from)], edit.get(to)).terminator());
        add_counters(edit, &on_edges.chain(edit.get(&calls)).collect::<Vec<_>>());
        for function in edit.get(&functions) {
            edit.remove_attribute(function, Slot::Function, "memory");
            function.callers().into_iter().for_each(|call| edit.remove_call_attribute(call, Slot::Function, "memory"));
        }
    });
    survey
}

fn add_counters<'e>(edit: &Editor<'e>, places: &[Inst<'e>]) {
    let (word, int) = (edit.integer_type(64), edit.integer_type(32));
    let counters = edit.new_global("inlay.counters", edit.struct_type(&vec![word; places.len()]).zero()).value();
    for (index, &place) in (0..).zip(places) {
        let builder = edit.before(place);
        let counter = builder.offset(counters, edit.word(8 * index));
        builder.store(builder.binary(Opcode::Add, builder.load(word, counter), edit.word(1)), counter);
    }
    let calling = |name: &str, callee: &str, arguments: &[Value<'e>]| {
        let function = edit.new_function(name, edit.void_type().function_of(&[]));
        let signature = int.function_of(&arguments.iter().map(|it| it.ty()).collect::<Vec<_>>());
        let builder = edit.at_end(edit.new_block(function));
        builder.call_value(signature, edit.declare_function(callee, signature).value(), arguments);
        builder.ret_void();
        function
    };
    let all = [int.integer(DESCRIPTOR.into()), counters, edit.word(8 * places.len() as i64)];
    let (dump, null) = (calling("inlay.dump", "write", &all), edit.pointer_type().zero());
    edit.add_constructor(calling("inlay.survey", "__cxa_atexit", &[dump.value(), null, null]), 0);
}
