//! Records why each warm call is still there, and which functions were too large to look at.

use super::inline::Limits;
use crate::analysis::targets::{self, Guesses};
use crate::context::{Context, MOST_BLOCKS};
use crate::cost;
use crate::site::symbol;
use inlay_llvm::Module;
use inlay_report::Reason;

/// A longer list of an indirect call's targets helps nobody.
const MOST_TARGETS: usize = 8;

pub fn run(module: &mut Module, cx: &mut Context) {
    let (limits, guesses) = (Limits::new(module), Guesses::new(module));
    for function in module.get(&cx.functions(module)) {
        let analysis = module.analyze(function);
        for call in function.calls().filter(|&call| cost::is_real(call) && call.intrinsic().is_none()) {
            let Some(site) = cx.site(analysis, call.inst()) else { continue };
            let reason = match call.callee() {
                Some(_) => limits.decide(module, cx, call, site.count).err(),
                None => {
                    let targets = guesses.of(call).into_iter().take(MOST_TARGETS).map(symbol).collect();
                    Some(if targets::is_virtual(call) {
                        Reason::Virtual { targets }
                    } else {
                        Reason::Indirect { targets }
                    })
                }
            };
            let saves = call.callee().filter(|callee| callee.has_body()).map_or(4.0, cost::register_saves);
            let lost = site.count * (cost::call_overhead(call) + saves);
            reason.into_iter().for_each(|reason| cx.missed(site.clone(), lost, reason));
        }
    }
    for function in module.definitions().filter(|function| function.blocks().nth(MOST_BLOCKS).is_some()) {
        let reason = Reason::FunctionTooLarge { blocks: function.blocks().count() as u32, limit: MOST_BLOCKS as u32 };
        cx.missed(cx.function_site(function), 0.0, reason);
    }
}
