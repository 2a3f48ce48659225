//! `qsort` of small elements with a known comparison. glibc sorts those by merging halves in place. This makes the same
//! comparisons in the same order, so equal elements end up alike, also under a comparison that contradicts itself.

use super::{Recipe, are_the_librarys};
use crate::context::Context;
use crate::rewrite::routine::Routine;
use inlay_llvm::{Call, Convention, Function, Module, Opcode, Predicate, Value};

/// glibc sorts pointers to larger elements.
const LARGEST_ELEMENT: i64 = 32;

/// As in glibc, fewer bytes than this are merged on the stack.
const ON_STACK: i64 = 1024;

/// glibc may sort in another way if it would need much of the machine's memory.
const MOST_BYTES: i64 = 64 << 20;

/// What a comparison saves, and how many a sort is taken to make.
const SAVING: f64 = 15.0;
const COMPARISONS: f64 = 200.0;

pub fn recipe(module: &Module, cx: &Context, call: Call) -> Option<Recipe> {
    call.operand(2).as_integer().filter(|size| (1..=LARGEST_ELEMENT).contains(size))?;
    let (compare, pointer) = (call.operand(3).as_function()?, call.operand(0).ty());
    let fits = compare.signature() == module.integer_type(32).function_of(&[pointer, pointer])
        && compare.convention() == Convention::C
        && are_the_librarys(module, &["malloc", "free", "__errno_location"]);
    let saving = match cx.hotness.is_measured() {
        true => SAVING * cx.hotness.entries(compare) / cx.hotness.entries(call.function()).max(1.0),
        false => SAVING * COMPARISONS,
    };
    fits.then_some(Recipe { size: 100, saving, goes_in_place: false, write })
}

fn write<'e>(code: &Routine<'_, 'e>, call: Call<'e>, arguments: &[Value<'e>]) {
    let (edit, [start, count, size, compare]) = (code.edit, arguments) else { unreachable!("`qsort` has four") };
    let size = size.as_integer().expect("a constant");
    let sort = merge_sort(code, size, compare.as_function().expect("a function"));
    // The room on the stack must not stay in the caller's frame.
    edit.add_attribute(code.function, "noinline");
    code.when(code.is(*count, Predicate::Ult, edit.word(2)), 0.05, || code.end());
    code.when(code.is(*count, Predicate::Ule, edit.word((ON_STACK - 1) / size)), 0.5, || {
        let room = code.slot(edit.array_type(edit.integer_type(8), ON_STACK as u64));
        code.here().call(sort, &[*start, *count, room]);
        code.end();
    });
    code.when(code.is(*count, Predicate::Ule, edit.word(MOST_BYTES / size)), 0.99, || {
        let errno = code.library("__errno_location", start.ty(), &[]);
        let before = code.here().load(edit.integer_type(32), errno);
        let room = code.library("malloc", start.ty(), &[code.with(*count, Opcode::Mul, size)]);
        code.here().store(before, errno);
        code.when(code.is(room, Predicate::Ne, room.ty().zero()), 0.99, || {
            code.here().call(sort, &[*start, *count, room]);
            code.library("free", call.ty(), &[room]);
            code.end();
        });
    });
}

/// It takes the start of two or more elements, their count, and room for as many.
fn merge_sort<'e>(caller: &Routine<'_, 'e>, size: i64, compare: Function<'e>) -> Function<'e> {
    let (edit, pointer, word) = (caller.edit, caller.edit.pointer_type(), caller.edit.integer_type(64));
    let signature = edit.void_type().function_of(&[pointer, word, pointer]);
    let code = Routine::new(edit, "qsort.merging", signature, caller.function);
    let [start, count, room] = [0, 1, 2].map(|index| code.function.parameter(index));
    let element = |index| code.here().offset(start, code.with(index, Opcode::Mul, size));
    let half = code.with(count, Opcode::LShr, 1);
    let (middle, end) = (element(half), element(count));
    for (part, length) in [(start, half), (middle, code.here().binary(Opcode::Sub, count, half))] {
        let is_long = code.is(length, Predicate::Ugt, edit.word(1));
        code.when(is_long, 0.45, || _ = code.here().call(code.function, &[part, length, room]));
    }

    let (left, right, out) = (code.variable(start), code.variable(middle), code.variable(room));
    code.repeat(|| {
        let (a, b, to) = (code.get(left), code.get(right), code.get(out));
        let order = code.here().call(compare, &[a, b]).value();
        let is_left = code.is(order, Predicate::Sle, order.ty().zero());
        code.copy(to, code.here().select(is_left, a, b), edit.word(size));
        let step = code.here().select(is_left, edit.word(size), edit.word(0));
        let rest = code.here().binary(Opcode::Sub, edit.word(size), step);
        let (a, b) = (code.here().offset(a, step), code.here().offset(b, rest));
        [(left, a), (right, b), (out, code.after(to, size))].into_iter().for_each(|(it, next)| code.set(it, next));
        code.here().all([code.is(a, Predicate::Ne, middle), code.is(b, Predicate::Ne, end)])
    });

    // What remains of the right half is in its place.
    let distance = |from, to| {
        let [from, to] = [from, to].map(|it| code.here().cast(Opcode::PtrToInt, it, word));
        code.here().binary(Opcode::Sub, to, from)
    };
    code.copy(code.get(out), code.get(left), distance(code.get(left), middle));
    code.copy(start, room, distance(start, code.get(right)));
    code.end();
    code.function
}
