//! Lets LLVM's own passes use the whole program's effects, on every function where time is spent.

use super::tidy;
use crate::analysis::effects::Effects;
use crate::analysis::{loops, reach};
use crate::context::{Bargain, Context};
use crate::cost;
use inlay_llvm::{Function, FunctionId, Module, Slot};
use inlay_report::Rewrite;
use std::rc::Rc;

/// The oracle stays in place for the loop passes that follow.
pub fn run(module: &mut Module, cx: &mut Context) {
    distrust_references(module);
    module.set_alias_oracle(Some(Rc::new(Effects::of(module))));
    for function in cx.functions_with_loops(module) {
        let (before, busy) = accesses_beside_calls(module, cx, &function);
        if before == 0 {
            continue;
        }
        module.run_function_passes(&function, "loop-mssa(licm<allowspeculation>),early-cse<memssa>");
        let (after, still_busy) = accesses_beside_calls(module, cx, &function);
        if after < before {
            let site = crate::site::Site {
                count: cx.hotness.peak(module.get(&function)),
                ..cx.function_site(module.get(&function))
            };
            cx.done(
                &function,
                site,
                Bargain { added: 0, gain: busy - still_busy },
                Rewrite::Hoisted { accesses: before - after },
            );
            tidy::folds(module, &function);
        }
    }
}

/// LLVM takes a reference for valid throughout its function. With the oracle it would load one ahead of a loop, where
/// the object may be gone. Rust's references, and a result's place, do last that long.
fn distrust_references(module: &mut Module) {
    let may_free_ahead_of_loop = |function: &Function| {
        let headers = loops::back_edges(*function).into_iter().map(|(_, header)| header).collect();
        reach::blocks_ahead(headers).flat_map(|block| block.insts()).any(reach::may_free)
    };
    let functions = module.definitions().filter(|it| !inlay_report::is_rust(&it.name()));
    let functions: Vec<_> = functions.filter(may_free_ahead_of_loop).map(Function::id).collect();
    module.edit(|edit| {
        for function in edit.get(&functions) {
            for promise in ["dereferenceable", "dereferenceable_or_null"] {
                let slots = (0..function.parameters().len()).map(Slot::Parameter);
                let slots = slots.filter(|&slot| !function.has_at(slot, "dead_on_unwind"));
                slots.for_each(|slot| edit.remove_attribute(function, slot, promise));
                for call in function.calls().filter(|call| call.ty().is_pointer()) {
                    edit.remove_call_attribute(call, Slot::Result, promise);
                    call.callee().inspect(|&callee| edit.remove_attribute(callee, Slot::Result, promise));
                }
            }
        }
    });
}

/// The loads and stores in loops that also call: how many there are, counting each loop around them, and how often
/// they run.
fn accesses_beside_calls(module: &Module, cx: &Context, function: &FunctionId) -> (u32, f64) {
    let function: Function = module.get(function);
    let analysis = module.analyze(function);
    let (mut accesses, mut runs) = (0, 0.0);
    for blocks in analysis.loops().into_iter().map(|found| found.blocks()) {
        let insts = || blocks.iter().flat_map(|block| block.insts());
        if insts().any(cost::is_real_call) {
            for access in insts().filter(|inst| inst.access().is_some()) {
                accesses += 1;
                runs += cx.count(analysis, access.block());
            }
        }
    }
    (accesses, runs)
}
