//! Where functions lie. Each warm one starts at the start of a fetch block.

use crate::context::Context;
use inlay_llvm::{Block, Function, Module};

const FETCH_BLOCK: u32 = 32;

pub fn run(module: &mut Module, cx: &mut Context) {
    let warm = cx.functions(module);
    module.edit(|edit| {
        let functions = edit.get(&warm).into_iter().filter(|function| !function.has_section());
        functions.for_each(|function| edit.align(function, FETCH_BLOCK));
    });
}

/// With a profile LLVM moves cold blocks to another section, where the distance between two labels is no constant.
/// It leaves a function whole that names its section.
pub fn keep_labels_together(module: &mut Module) {
    let profiled = module.definitions().filter(|it| it.entry_count().is_some() && !it.has_section());
    let whole: Vec<_> =
        profiled.filter(|it| it.blocks().any(Block::is_in_address_arithmetic)).map(Function::id).collect();
    module.edit(|edit| edit.get(&whole).into_iter().for_each(|function| edit.set_section(function, ".text")));
}
