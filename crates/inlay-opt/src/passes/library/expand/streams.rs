//! `getc` and `putc`. While the process has one thread they need no lock, and do what glibc's header has its
//! `getc_unlocked` and `putc_unlocked` do.

use super::Recipe;
use crate::rewrite::routine::Routine;
use inlay_llvm::{Call, Opcode, Predicate, Value};

pub const GET: Recipe = Recipe { size: 18, saving: 12.0, goes_in_place: true, write: get };
pub const PUT: Recipe = Recipe { write: put, ..GET };

/// Where a `FILE` has its cursors. Each is followed by its end.
const READ_CURSOR: i64 = 8;
const WRITE_CURSOR: i64 = 40;

const SECOND_FLAGS: i64 = 116;
const NEEDS_LOCK: i64 = 128;

const NEARLY_ALWAYS: f64 = 0.999;

fn get<'e>(code: &Routine<'_, 'e>, call: Call<'e>, arguments: &[Value<'e>]) {
    with_one_thread(code, || {
        let byte = code.edit.integer_type(8);
        in_buffer(code, arguments[0], READ_CURSOR, call, |at| code.here().load(byte, at));
        without_lock(code, arguments[0], || code.library("__uflow", call.ty(), arguments));
    });
}

fn put<'e>(code: &Routine<'_, 'e>, call: Call<'e>, arguments: &[Value<'e>]) {
    with_one_thread(code, || {
        let (file, character) = (arguments[1], code.with(arguments[0], Opcode::And, 255));
        in_buffer(code, file, WRITE_CURSOR, call, |at| {
            let byte = code.here().cast(Opcode::Trunc, character, code.edit.integer_type(8));
            code.here().store(byte, at);
            byte
        });
        // Unlike `putc`, this tells LLVM that the library keeps the file, and may read the cursor at exit.
        without_lock(code, file, || code.library("__overflow", call.ty(), &[file, character]));
    });
}

/// Returns the byte that `access` gives, unless the cursor is at its end.
fn in_buffer<'e>(
    code: &Routine<'_, 'e>,
    file: Value<'e>,
    cursor: i64,
    call: Call<'e>,
    access: impl FnOnce(Value<'e>) -> Value<'e>,
) {
    let at = code.pointer_at(file, cursor);
    code.when(code.is(at, Predicate::Ult, code.pointer_at(file, cursor + 8)), NEARLY_ALWAYS, || {
        let byte = access(at);
        code.here().store(code.after(at, 1), code.after(file, cursor));
        code.give(code.here().cast(Opcode::ZExt, byte, call.ty()));
    });
}

/// Returns what `call` gives, unless the file is one from `fopencookie`, whose functions may start a thread.
fn without_lock<'e>(code: &Routine<'_, 'e>, file: Value<'e>, call: impl FnOnce() -> Value<'e>) {
    let flags = code.here().load(code.edit.integer_type(32), code.after(file, SECOND_FLAGS));
    let is_plain = code.is(code.with(flags, Opcode::And, NEEDS_LOCK), Predicate::Eq, flags.ty().zero());
    code.when(is_plain, NEARLY_ALWAYS, || code.give(call()));
}

fn with_one_thread<'e>(code: &Routine<'_, 'e>, body: impl FnOnce()) {
    // It came with glibc 2.32.
    let byte = code.edit.integer_type(8);
    let flag = code.edit.declare_weak_global("__libc_single_threaded", byte).value();
    code.when(code.is(flag, Predicate::Ne, flag.ty().zero()), NEARLY_ALWAYS, || {
        code.when(code.is(code.here().load(byte, flag), Predicate::Ne, byte.zero()), NEARLY_ALWAYS, body);
    });
}
