//! Compares a cursor with its end directly, in place of their distance.
//! ```text
//! before: if end - p > 0 { do { ..; p += n } while end - p > 0 }
//! after:  if end - p > 0 { do { ..; p += n } while p < end }
//! ```
//! The two differ if the subtraction wraps. It does not for a pointer that has moved forward within its object, from one
//! whose distance was found not to be negative: an object's addresses are below 2^63, so `end` is at or above that one.

use crate::context::{Bargain, Context};
use inlay_llvm::{Analysis, Block, Inst, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;
use rustc_hash::FxHashSet;

/// No object lies so low that taking this from its end would wrap.
const MOST_ROOM: i64 = 64;

const MOST_STEPS: usize = 64;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in
        cx.functions_with_loops(module).into_iter().filter(|_| module.pointer_size() == 8).collect::<Vec<_>>()
    {
        let analysis = module.analyze(module.get(&function));
        let mut plans = Vec::new();
        for test in
            analysis.function.insts().filter_map(Test::of).filter(|test| test.pays(analysis) && test.is_exact(analysis))
        {
            let site = cx.site(analysis, test.compare);
            plans.extend(
                site.map(|site| (site, test.compare.id(), test.cursor.id(), test.end.id(), test.room, test.passes_if)),
            );
        }
        for (site, compare, cursor, end, room, passes_if) in plans {
            module.edit(|edit| {
                let (compare, end) = (edit.get(&compare), edit.get(&end));
                let builder = edit.before(compare);
                let limit = builder.binary(Opcode::Add, end, edit.word(-room));
                let predicate = if passes_if { Predicate::Ult } else { Predicate::Uge };
                edit.replace(
                    compare,
                    builder.compare(predicate, builder.cast(Opcode::PtrToInt, edit.get(&cursor), end.ty()), limit),
                );
            });
            let bargain = Bargain { added: 0, gain: site.count * 2.0 };
            cx.done(&function, site, bargain, Rewrite::Compared);
        }
    }
}

/// `end - cursor > room`, or its opposite.
struct Test<'m> {
    compare: Inst<'m>,
    end: Value<'m>,
    cursor: Value<'m>,
    room: i64,
    /// The comparison's result if there is room.
    passes_if: bool,
}

impl<'m> Test<'m> {
    fn of(compare: Inst<'m>) -> Option<Self> {
        let (room, passes_if) = match (compare.predicate()?, compare.operand(1).as_integer()?) {
            (Predicate::Sgt, bound) => (bound, true),
            (Predicate::Slt, bound) => (bound.checked_sub(1)?, false),
            _ => return None,
        };
        let distance = compare.operand(0).as_inst().filter(|it| it.opcode() == Opcode::Sub)?;
        let address = distance.operand(1).as_inst().filter(|it| it.opcode() == Opcode::PtrToInt)?;
        let (end, cursor) = (distance.operand(0), address.operand(0));
        (distance.ty().integer_bits() == Some(64) && cursor.ty().is_pointer() && (0..=MOST_ROOM).contains(&room))
            .then_some(Self { compare, end, cursor, room, passes_if })
    }

    fn pays(&self, analysis: Analysis<'m>) -> bool {
        analysis.loop_of(self.compare.block()).is_some_and(|around| !around.defines(self.end))
    }

    /// Follows the cursor back to pointers that have passed such a test. It must have moved since, as only that shows
    /// it to point into an object.
    fn is_exact(&self, analysis: Analysis<'m>) -> bool {
        let (mut pending, mut seen) = (vec![(self.cursor, self.compare.block(), false)], FxHashSet::default());
        while let Some((pointer, at, has_moved)) = pending.pop() {
            if !seen.insert((pointer, at, has_moved)) || (has_moved && self.has_passed(analysis, pointer, at)) {
                continue;
            }
            let (base, offset) = analysis.function.base_and_offset_in_bounds(pointer);
            match pointer.as_inst().map(|inst| (inst, inst.opcode())) {
                _ if seen.len() > MOST_STEPS => return false,
                // The phis of an outer loop may hold pointers that were tested against an earlier `end`.
                Some((phi, Opcode::Phi))
                    if self.end.as_inst().is_none_or(|end| {
                        end.block() != phi.block() && analysis.dominates(end.block(), phi.block())
                    }) =>
                {
                    pending.extend(phi.incoming().into_iter().map(|(value, from)| (value, from, has_moved)));
                }
                Some((select, Opcode::Select)) => {
                    pending.extend(select.operands().skip(1).map(|it| (it, at, has_moved)))
                }
                _ if offset > 0 => pending.push((base, at, true)),
                _ => return false,
            }
        }
        true
    }

    fn has_passed(&self, analysis: Analysis<'m>, pointer: Value<'m>, at: Block<'m>) -> bool {
        let users = |value: Value<'m>| value.users().into_iter().filter_map(Value::as_inst);
        let addresses = users(pointer).filter(|user| user.opcode() == Opcode::PtrToInt);
        let compares = addresses.flat_map(|it| users(it.value())).flat_map(|it| users(it.value()));
        compares.filter_map(Self::of).filter(|test| test.end == self.end && test.cursor == pointer).any(|test| {
            users(test.compare.value()).filter(|user| user.opcode() == Opcode::Branch).any(|branch| {
                let [passed, failed] =
                    [!test.passes_if, test.passes_if].map(|way| branch.block().successor(way.into()));
                passed != failed && passed.only_predecessor().is_some() && analysis.dominates(passed, at)
            })
        })
    }
}
