//! Copies of a loop, one for each of several values of something invariant.
//! ```text
//! before: loop { use(x) }
//! after:  if x == A { loop { use(A) } } else if x == B { loop { use(B) } } else { loop { use(x) } }
//! ```
//! The old loop might never have looked at `x`, so it is frozen before it is tested.

use super::{recompute, weights};
use inlay_llvm::{Block, Editor, Inst, Opcode, Predicate, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A block without a terminator, which some of the edges to a loop's header now lead to.
pub struct Entrance<'e> {
    pub block: Block<'e>,
    /// What those edges gave to the header's phis.
    pub values: Vec<Value<'e>>,
}

impl<'e> Entrance<'e> {
    pub fn new(edit: &Editor<'e>, header: Block<'e>, takes: impl Fn(Block<'e>) -> bool) -> Self {
        let sources: Vec<_> = header.predecessors().into_iter().filter(|&from| takes(from)).collect();
        let block = edit.gather_edges(&sources, header);
        let values = block.phis().into_iter().map(Inst::value).collect();
        edit.reopen(block);
        Self { block, values }
    }
}

/// `cases` are the constants that get a copy, with their probabilities. `blocks` start with the header.
pub fn fork<'e>(edit: &Editor<'e>, blocks: &[Block<'e>], subject: Value<'e>, cases: &[(Value<'e>, f64)]) {
    let (header, inside) = (blocks[0], blocks.iter().copied().collect::<FxHashSet<_>>());
    let entrance = Entrance::new(edit, header, |from| !inside.contains(&from));
    let builder = edit.at_end(entrance.block).located_as(header.terminator());
    let hoisted = recompute(edit, &builder, subject, &|inst| inside.contains(&inst.block()), &mut FxHashMap::default());
    let tested = builder.freeze(hoisted);

    let users = subject.users().into_iter().filter_map(Value::as_inst).filter(|user| inside.contains(&user.block()));
    // An equal pointer need not point to the same object, so only calls may take the constant for it.
    let users: Vec<_> = users
        .filter(|user| !subject.ty().is_pointer() || user.as_call().is_some_and(|call| call.target() == subject))
        .collect();
    let substitute = |user: Inst<'e>, old: Value<'e>, new: Value<'e>| match user.as_call() {
        Some(call) if subject.ty().is_pointer() => edit.set_target(call, new),
        _ => edit.map_operands(user, |operand| (operand == old).then_some(new)),
    };

    let copies: Vec<_> = cases.iter().map(|_| edit.duplicate(blocks)).collect();
    let (mut from, mut rest) = (entrance.block, 1.0);
    for (copy, &(constant, probability)) in copies.iter().zip(cases) {
        users.iter().for_each(|&user| substitute(copy.inst(user), copy.value(subject), constant));
        let (next, builder) = (edit.new_block_before(header), edit.at_end(from).located_as(header.terminator()));
        let branch = builder.branch(builder.compare(Predicate::Eq, tested, constant), copy.block(header), next);
        rest -= probability;
        edit.set_weights(branch, &weights(&[probability, f64::max(rest, 0.001)]));
        edit.feed(from, copy.block(header), &entrance.values);
        from = next;
    }
    edit.at_end(from).jump(header);
    edit.feed(from, header, &entrance.values);
    let otherwise = if subject.ty().is_boolean() { edit.boolean(cases[0].0.is_zero()) } else { tested };
    let is_forked = |case| cases.iter().any(|&(constant, _)| constant == case);
    for &user in &users {
        // LLVM cannot tell in a loop that a switch is left with its default.
        let is_decided = user.opcode() == Opcode::Switch && user.cases().into_iter().all(|(case, _)| is_forked(case));
        let mut others = (0..=cases.len() as i64).filter(|_| is_decided).map(|number| subject.ty().integer(number));
        substitute(user, subject, others.find(|&it| !is_forked(it)).unwrap_or(otherwise));
    }
    edit.merge_duplicates(&copies.iter().collect::<Vec<_>>());
}
