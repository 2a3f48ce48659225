//! Tests half of an atomic word first. `shared_ptr` reads both its counts at once, just after it has stored one.
//! ```text
//! before: w = load(word);                                         use(w == c, low half of w)
//! after:  w = load(low half); if w == low half of c { w = load(word) };  use(w == c, low half of w)
//! ```
//! Where the half differs, a load of the word at that moment would have differed too.

use crate::rewrite::weights;
use inlay_llvm::{Editor, Inst, Opcode, Predicate, Value};

/// The constant that the load is compared with, if it looks like two counts and nothing else needs the high half.
pub fn find(load: Inst) -> Option<Value> {
    let is_word = load.opcode() == Opcode::Load && load.ty().integer_bits() == Some(64);
    let users = (is_word && load.is_atomic() && !load.is_volatile()).then(|| load.users())?;
    let takes_low = |user: &Inst| user.opcode() == Opcode::Trunc && user.ty().integer_bits() <= Some(32);
    let others: Vec<_> = users.into_iter().filter_map(Value::as_inst).filter(|user| !takes_low(user)).collect();
    let [test] = others[..] else { return None };
    let counts = matches!(test.predicate(), Some(Predicate::Eq | Predicate::Ne)).then(|| test.operand(1))?;
    let number = counts.as_integer()?;
    [number >> 32, number & 0xffff_ffff].iter().all(|count| (1..256).contains(count)).then_some(counts)
}

pub fn apply<'e>(edit: &Editor<'e>, load: Inst<'e>) {
    let (counts, half, ahead) = (find(load).expect("it was found"), edit.integer_type(32), load.block());
    load.users().into_iter().filter_map(Value::as_inst).for_each(|user| edit.drop_poison_flags(user));
    let whole = edit.split_block(load);
    let after = edit.split_block(load.next().expect("a load is no terminator"));
    let builder = edit.reopen(ahead).located_as(load);
    let low = builder.load(half, load.operand(0));
    edit.copy_ordering(low.as_inst().expect("a load"), load);
    let widened = builder.cast(Opcode::ZExt, low, load.ty());
    let may_be_equal = builder.compare(Predicate::Eq, low, builder.cast(Opcode::Trunc, counts, half));
    edit.set_weights(builder.branch(may_be_equal, whole, after), &weights(&[0.3, 0.7]));
    let word = edit.before(after.start()).phi(load.ty(), &[(widened, ahead)]);
    edit.replace_uses(load.value(), word.value());
    edit.add_incoming(word, load.value(), whole);
}
