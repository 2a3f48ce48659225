//! Looks characters up in glibc's tables in place, as its C header does. C++ programs get a call for each character.
//! ```text
//! before: loop { isspace(c) }
//! after:  table = __ctype_b_loc();  loop { (*table)[c] & SPACE }
//! ```
//! The table is that of the thread's locale at that moment, so the result is the library's to the bit.
//! `tolower` and `toupper` stay calls: their tables in a thread miss another thread's `setlocale`.

use crate::context::{Bargain, Context};
use inlay_llvm::{Call, Editor, Inst, Module, Opcode};
use inlay_report::Rewrite;

const SIZE: u32 = 4;
const SAVING: f64 = 8.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    if !super::is_on_glibc(module) {
        return;
    }
    let mut sites = Vec::new();
    for function in module.get(&cx.functions(module)).into_iter().filter(|it| it.property("no-builtins").is_none()) {
        for (call, bit) in function.calls().filter_map(|call| Some((call, class_bit(call)?))) {
            let site = cx.site(module.analyze(function), call.inst());
            sites.extend(site.map(|site| (function.id(), call.inst().id(), call.target().name(), bit, site)));
        }
    }
    for (function, call, callee, bit, site) in sites {
        if let Ok(bargain) = cx.weigh(Bargain { added: SIZE, gain: site.count * SAVING }) {
            module.edit(|edit| apply(edit, edit.get(&call), bit));
            cx.done(&function, site, bargain, Rewrite::Inlined { callee });
        }
    }
}

/// On a little-endian processor.
fn class_bit(call: Call) -> Option<i64> {
    // A function of this name that is linked into the program itself need not be glibc's.
    let callee = call.callee().filter(|callee| !callee.has_body() && !callee.is_dso_local())?;
    let is_plain = call.opcode() == Opcode::Call && !call.has("nobuiltin") && !call.is_must_tail() && !call.may_write();
    let fits = call.ty().integer_bits() == Some(32) && callee.signature() == call.ty().function_of(&[call.ty()]);
    Some(match callee.name().as_str() {
        _ if !is_plain || !fits => return None,
        "isblank" => 1,
        "iscntrl" => 1 << 1,
        "ispunct" => 1 << 2,
        "isalnum" => 1 << 3,
        "isupper" => 1 << 8,
        "islower" => 1 << 9,
        "isalpha" => 1 << 10,
        "isxdigit" => 1 << 12,
        "isspace" => 1 << 13,
        "isprint" => 1 << 14,
        "isgraph" => 1 << 15,
        _ => return None,
    })
}

fn apply<'e>(edit: &Editor<'e>, call: Inst<'e>, bit: i64) {
    let (builder, signature) = (edit.before(call), edit.pointer_type().function_of(&[]));
    let finder = edit.declare_function("__ctype_b_loc", signature);
    ["nounwind", "willreturn", "speculatable"].into_iter().for_each(|it| edit.add_attribute(finder, it));
    // An unknown call may return in another thread.
    edit.set_reads_hidden_state(finder);
    let table = builder.load(edit.pointer_type(), builder.call_value(signature, finder.value(), &[]).value());
    let index = builder.cast(Opcode::SExt, call.operand(0), edit.integer_type(64));
    let entry = builder.offset(table, builder.binary(Opcode::Mul, index, edit.word(2)));
    let classes = builder.cast(Opcode::ZExt, builder.load(edit.integer_type(16), entry), call.ty());
    edit.replace(call, builder.binary(Opcode::And, classes, call.ty().integer(bit)));
}
