//! Makes the rest of a function a function of its own.

use super::head::{Head, is_recomputable, live_at};
use crate::rewrite::{LIKELY, recompute};
use indexmap::IndexSet;
use inlay_llvm::{Block, Call, Editor, Function, Inst, Opcode, Slot, Value};
use rustc_hash::FxHashMap;

/// Leaves both functions with unreachable blocks.
pub fn move_out<'e>(edit: &Editor<'e>, function: Function<'e>, head: &Head) -> Function<'e> {
    let name = format!("{}.rest", function.name());
    let rest = if head.restarts { restart(edit, function, &name, head) } else { resume(edit, function, &name, head) };
    edit.add_attribute(rest, "noinline");
    // To LLVM an allocator's rest would be an allocator too, whose calls it may remove.
    edit.remove_property(rest, "alloc-family");
    ["allockind", "allocsize"].into_iter().for_each(|name| edit.remove_attribute(rest, Slot::Function, name));
    for slot in (0..rest.parameters().len()).map(Slot::Parameter) {
        for name in ["allocptr", "allocalign"] {
            edit.remove_attribute(rest, slot, name);
            rest.callers().into_iter().for_each(|call| edit.remove_call_attribute(call, slot, name));
        }
    }
    rest
}

fn restart<'e>(edit: &Editor<'e>, function: Function<'e>, name: &str, head: &Head) -> Function<'e> {
    let rest = edit.clone_function(function, name, &[]);
    // The paths that the head finishes are as good as dead here, which the estimates must know.
    let (blocks, finishing) = (edit.get(&head.blocks), edit.get(&head.finishing));
    let copies = function.blocks().zip(rest.blocks());
    for (block, copy) in copies.filter(|(block, _)| block.terminator().condition().is_some()) {
        let odds: Vec<_> = block.successors().map(|next| LIKELY[usize::from(finishing.contains(&next))]).collect();
        if blocks.contains(&block) && odds.iter().any(|&weight| weight != odds[0]) {
            edit.set_weights(copy.terminator(), &odds);
        }
    }
    let arguments: Vec<_> = function.parameters().collect();
    let stub = edit.new_block(function);
    finish_with_call(edit, stub, edit.get(&head.exits[0]).start(), |builder| builder.call(rest, &arguments));
    leave_to(edit, &blocks, &edit.get(&head.exits), stub);
    rest
}

fn leave_to<'e>(edit: &Editor<'e>, blocks: &[Block<'e>], exits: &[Block<'e>], stub: Block<'e>) {
    for &block in blocks {
        exits.iter().for_each(|&exit| edit.redirect(block, exit, stub));
    }
}

fn finish_with_call<'e>(
    edit: &Editor<'e>,
    block: Block<'e>,
    model: Inst<'e>,
    call: impl FnOnce(&inlay_llvm::Builder<'_, 'e>) -> Call<'e>,
) -> Call<'e> {
    let builder = edit.at_end(block).located_as(model);
    let call = call(&builder);
    edit.set_tail(call, true);
    builder.ret(call.value());
    call
}

fn resume<'e>(edit: &Editor<'e>, function: Function<'e>, name: &str, head: &Head) -> Function<'e> {
    // Each exit gets a block that merges its edges from the head, and after that the point at which the rest resumes.
    let (mut blocks, mut starts) = (IndexSet::from_iter(edit.get(&head.blocks)), IndexSet::new());
    let sources: Vec<_> = blocks.iter().copied().collect();
    for exit in edit.get(&head.exits) {
        let merge = edit.gather_edges(&sources, exit);
        starts.insert(edit.split_block(merge.terminator()));
        blocks.insert(merge);
    }
    let (recomputed, passed): (Vec<_>, Vec<_>) =
        live_at(&blocks, &starts).into_iter().partition(|(inst, _)| is_recomputable(inst.value()));
    let selector = edit.integer_type(32);
    let types: Vec<_> = passed.iter().map(|(inst, _)| inst.ty()).chain([selector]).collect();
    let rest = edit.clone_function(function, name, &types);
    let values: FxHashMap<_, _> = function.insts().zip(rest.insts()).collect();
    let copies: FxHashMap<_, _> = function.blocks().zip(rest.blocks()).collect();
    let added: Vec<_> = rest.parameters().skip(function.parameters().len()).collect();

    let entry = edit.new_block_before(rest.entry());
    let cases: Vec<_> =
        starts.iter().enumerate().map(|(index, start)| (selector.integer(index as i64), copies[start])).collect();
    let dispatch = edit.at_end(entry).switch(added[passed.len()], cases[0].1, &cases[1..]);
    move_frame(edit, &blocks, &values, dispatch);
    let (builder, mut known) = (edit.before(dispatch), FxHashMap::default());
    // A scope that is declared nowhere would hold across the calls of the rest, should they become a loop.
    for declaration in blocks.iter().flat_map(|block| block.insts()).filter(|inst| inst.declares_scope()) {
        builder.copy_of(values[&declaration]);
    }
    let must_copy = |inst: Inst| inst.opcode() != Opcode::Alloca;
    let again: Vec<_> = recomputed
        .iter()
        .map(|(inst, _)| recompute(edit, &builder, values[inst].value(), &must_copy, &mut known))
        .collect();
    for ((inst, _), value) in recomputed.iter().zip(again).chain(passed.iter().zip(added)) {
        edit.merge_definitions(&[(values[inst].value(), values[inst].block()), (value, entry)]);
    }
    drop_promises(edit, rest);

    for (&start, (case, _)) in starts.iter().zip(cases) {
        let live = passed.iter().map(|(inst, at)| if at.contains(&start) { inst.value() } else { inst.ty().poison() });
        let arguments: Vec<_> = function.parameters().chain(live).chain([case]).collect();
        let model = start.successor(0).start();
        edit.reopen(start);
        finish_with_call(edit, start, model, |builder| builder.call(rest, &arguments));
    }
    rest
}

/// The stack slots go to the new entry. One whose lifetime began in the head now lives as long as the frame.
fn move_frame<'e>(edit: &Editor<'e>, head: &IndexSet<Block<'e>>, copies: &FxHashMap<Inst<'e>, Inst<'e>>, to: Inst<'e>) {
    let is_start = |inst: Inst| inst.as_call().and_then(Call::intrinsic) == Some("lifetime.start");
    let is_lifetime =
        |inst: &Inst| inst.as_call().and_then(Call::intrinsic).is_some_and(|it| it.starts_with("lifetime"));
    for slot in head[0].insts().filter(|inst| inst.opcode() == Opcode::Alloca) {
        let markers: Vec<_> = slot.users().into_iter().filter_map(Value::as_inst).filter(is_lifetime).collect();
        if markers.iter().any(|&marker| is_start(marker) && head.contains(&marker.block())) {
            markers.iter().for_each(|marker| edit.erase(copies[marker]));
        }
        edit.move_before(copies[&slot], to);
    }
}

/// What held for the whole function need not hold for its later part, or once more pointers come in.
pub fn drop_promises<'e>(edit: &Editor<'e>, rest: Function<'e>) {
    edit.remove_attribute(rest, Slot::Result, "noalias");
    edit.remove_attribute(rest, Slot::Function, "memory");
    for slot in (0..rest.parameters().len()).map(Slot::Parameter) {
        edit.remove_attribute(rest, slot, "initializes");
        edit.remove_attribute(rest, slot, "noalias");
    }
}

/// A head for one call of a variadic function, which passes that call's arguments to the original. Gives the head and
/// the call to it that replaces `site`.
pub fn head_for_site<'e>(edit: &Editor<'e>, site: Call<'e>, head: &Head) -> (Function<'e>, Call<'e>) {
    let function = site.callee().expect("a direct call");
    let types: Vec<_> = site.arguments().skip(function.parameters().len()).map(Value::ty).collect();
    let copy = edit.clone_function(function, &format!("{}.head", function.name()), &types);
    let copies: FxHashMap<_, _> = function.blocks().zip(copy.blocks()).collect();
    let in_copy = |blocks: &Vec<inlay_llvm::BlockId>| {
        edit.get(blocks).into_iter().map(|block| copies[&block]).collect::<Vec<_>>()
    };
    let (stub, exits, arguments) = (edit.new_block(copy), in_copy(&head.exits), copy.parameters().collect::<Vec<_>>());
    let whole = finish_with_call(edit, stub, exits[0].start(), |builder| builder.call_like(site, function, &arguments));
    edit.set_tail(whole, false);
    leave_to(edit, &in_copy(&head.blocks), &exits, stub);

    (copy, edit.replace_callee(site.inst(), copy))
}
