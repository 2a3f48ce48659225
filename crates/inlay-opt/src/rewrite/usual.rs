//! An inner loop for the iterations in which a value is the usual one.
//! ```text
//! before: loop { ..; x = f(); use(x) }
//! after:  loop { loop { ..; x = f(); if !is_usual { break }; use(usual) }; use(x) }
//! ```
//! The test is a branch, so the processor need not wait for the value.

use super::{registers, weights};
use crate::analysis::loops::Body;
use inlay_llvm::{BlockId, Editor, Inst, Module, Value};

/// A block that the unusual iterations take.
pub struct Detour(BlockId);

/// Tests `is_usual` ahead of `at`. Gives what stands for `value` from there on.
pub fn branch<'e>(
    edit: &Editor<'e>,
    at: Inst<'e>,
    is_usual: Value<'e>,
    [usual, value]: [Value<'e>; 2],
) -> (Inst<'e>, Detour) {
    let (ahead, after) = (at.block(), edit.split_block(at));
    let detour = edit.new_block_before(after);
    edit.at_end(detour).jump(after);
    let builder = edit.reopen(ahead).located_as(at);
    edit.set_weights(builder.branch(builder.freeze(is_usual), after, detour), &weights(&[0.95, 0.05]));
    (edit.before(at).phi(value.ty(), &[(usual, ahead), (value, detour)]), Detour(detour.id()))
}

pub fn make_inner_loop(module: &mut Module, header: &BlockId, Detour(detour): &Detour) {
    let function = module.get(header).function();
    let analysis = module.analyze(function);
    let body = Body::new(analysis, analysis.loop_headed_by(module.get(header)).expect("it is still a loop"));
    let common = body.avoiding(|block| block == module.get(detour)).expect("the detour is optional");
    let (request, function) = (registers::Request::without_cells(&body.blocks, &common), function.id());
    registers::draft(module, &request);
    module.remove_unreachable_blocks(&function);
}
