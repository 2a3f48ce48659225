//! Lets each load of a struct in flight take its bytes from one store.
//! ```text
//! before: t.tag = 3; t.flag = b; t.size = n;      copy 16 bytes of t at once
//! after:  t.word = 3 | b << 8;   t.size = n;      copy t.word, then t.size
//! ```
//! A processor hands a store's bytes to a later load only if that one store has them all. Any other load waits until
//! the stores reach the cache, and a struct that passes through calls meets this at each copy.
//!
//! This runs last, because LLVM would undo it. The new accesses are volatile: the code generator then keeps their
//! width, and poison in one byte cannot spread to its word.

mod copies;
mod counts;
mod grid;
mod owners;
mod readers;
mod stores;

use crate::context::{Bargain, Context};
use inlay_llvm::{Function, FunctionId, Inst, Module};
use inlay_report::Rewrite;

const WORD: i64 = 8;

/// What a copy or a store saves on average. Not every load would have waited.
const WAIT: f64 = 4.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    if !module.target_triple().starts_with("x86_64") || i64::from(module.pointer_size()) != WORD {
        return;
    }
    let mut functions = cx.plausible_functions(module);
    functions.retain(|function| !is_sanitized(module.get(function)));
    for function in &functions {
        let loads = module.get(function).insts().filter(|&load| counts::find(load).is_some() && cx.allows_at(load));
        for load in loads.map(Inst::id).collect::<Vec<_>>() {
            let count = cx.count(module.analyze(module.get(function)), module.get(&load).block());
            if take(module, cx, function, Bargain { added: 3, gain: count * WAIT }, Rewrite::Halved) {
                module.edit(|edit| counts::apply(edit, edit.get(&load)));
            }
        }
    }

    let readers = readers::Readers::of(module);
    for function in &functions {
        let Some(plan) = copies::find(module.analyze(module.get(function)), cx) else { continue };
        if take(module, cx, function, plan.bargain, Rewrite::Narrowed { copies: plan.copies.len() as u32 }) {
            copies::apply(module, function, &plan);
        }
    }

    let owners = owners::Owners::of(module);
    let find = |function| stores::find(module.analyze(module.get(function)), cx, &readers, &owners);
    let found: Vec<_> = functions.iter().filter_map(|function| Some((function, find(function)?))).collect();
    for (function, plan) in found {
        if take(module, cx, function, plan.bargain, Rewrite::Widened { words: plan.words.len() as u32 }) {
            module.edit(|edit| plan.words.iter().for_each(|word| stores::apply(edit, word)));
        }
    }
}

fn is_sanitized(function: Function) -> bool {
    ["sanitize_address", "sanitize_hwaddress", "sanitize_memory", "sanitize_thread"].iter().any(|it| function.has(it))
}

fn take(module: &Module, cx: &mut Context, function: &FunctionId, bargain: Bargain, rewrite: Rewrite) -> bool {
    let fits = cx.has_room(bargain.added);
    if fits {
        cx.done(function, cx.function_site(module.get(function)), bargain, rewrite);
    }
    fits
}
