//! Keeps the loop passes from loading out of an object that may be gone.
//!
//! LLVM takes a reference, and what an allocator returned, for valid throughout the function. Rust's references do last
//! that long, and so does the place for a result.

use crate::analysis::{loops, reach};
use inlay_llvm::{Function, Module, Slot};

/// The tag of a size that is hidden.
const HIDDEN: i32 = 0;

/// Withdraws those promises wherever memory may be freed ahead of a loop.
pub fn distrust(module: &mut Module) {
    let may_free_ahead_of_loop = |function: &Function| {
        let headers = loops::back_edges(*function).into_iter().map(|(_, header)| header).collect();
        reach::blocks_ahead(headers).flat_map(|block| block.insts()).any(reach::may_free)
    };
    let functions: Vec<_> = module.definitions().filter(may_free_ahead_of_loop).map(Function::id).collect();
    module.edit(|edit| {
        for function in edit.get(&functions) {
            let is_rust = inlay_report::is_rust(&function.name());
            let slots = (0..function.parameters().len()).map(Slot::Parameter);
            let slots: Vec<_> = slots.filter(|&slot| !is_rust && !function.has_at(slot, "dead_on_unwind")).collect();
            let calls: Vec<_> = function.calls().filter(|call| call.ty().is_pointer()).collect();
            for promise in ["dereferenceable", "dereferenceable_or_null"] {
                slots.iter().for_each(|&slot| edit.remove_attribute(function, slot, promise));
                for &call in &calls {
                    edit.remove_call_attribute(call, Slot::Result, promise);
                    call.callee().inspect(|&callee| edit.remove_attribute(callee, Slot::Result, promise));
                }
            }
            // LLVM would work the promise out again from a size that is constant, or becomes so.
            for call in calls.into_iter().filter(|call| call.has("allocsize") && !call.is_must_tail()) {
                for (index, size) in call.arguments().enumerate().filter(|(_, it)| it.ty().integer_bits().is_some()) {
                    edit.set_operand(call.inst(), index, edit.annotate(call.inst(), size, HIDDEN).value());
                }
            }
        }
    });
}

/// After the last pass that relies on [`distrust`].
pub fn show_sizes(module: &mut Module) {
    let calls = module.definitions().flat_map(Function::calls);
    let hidden: Vec<_> = calls.filter(|it| it.annotation_tag() == Some(HIDDEN)).map(|it| it.inst().id()).collect();
    module.edit(|edit| edit.get(&hidden).into_iter().for_each(|size| edit.replace(size, size.operand(0))));
}
