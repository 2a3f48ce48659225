//! Lets LLVM's own passes use the whole program's effects, on every function where time is spent.

use super::tidy;
use crate::analysis::effects::Effects;
use crate::context::{Bargain, Context};
use crate::cost;
use inlay_llvm::{Function, FunctionId, Module};
use inlay_report::Rewrite;
use std::rc::Rc;

/// The oracle stays in place for the loop passes that follow.
pub fn run(module: &mut Module, cx: &mut Context) {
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
