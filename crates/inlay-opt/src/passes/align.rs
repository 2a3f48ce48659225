//! Starts each warm function at the start of a fetch block.

use crate::context::Context;
use inlay_llvm::Module;

const FETCH_BLOCK: u32 = 32;

pub fn run(module: &mut Module, cx: &mut Context) {
    let warm = cx.functions(module);
    module.edit(|edit| {
        let functions = edit.get(&warm).into_iter().filter(|function| !function.has_section());
        functions.for_each(|function| edit.align(function, FETCH_BLOCK));
    });
}
