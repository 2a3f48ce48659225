//! Looks characters up in glibc's tables in place, as its C header does. C++ programs get a call for each character.
//! ```text
//! before: loop { isspace(c) }
//! after:  table = __ctype_b_loc();  loop { (*table)[c] & SPACE }
//! ```
//! The table is that of the thread's locale at that moment, so the result is the library's to the bit.

use crate::context::{Bargain, Context};
use inlay_llvm::{Call, Editor, Inst, Module, Opcode, Predicate};
use inlay_report::Rewrite;

const SIZE: u32 = 4;
const SAVING: f64 = 8.0;

#[derive(Clone, Copy)]
enum Lookup {
    /// The class's bit, on a little-endian processor.
    Class(i64),
    /// The function that finds the table.
    Case(&'static str),
}

pub fn run(module: &mut Module, cx: &mut Context) {
    let triple = module.target_triple();
    if !triple.ends_with("linux-gnu") || !(triple.starts_with("x86_64-") || triple.starts_with("aarch64-")) {
        return;
    }
    let mut sites = Vec::new();
    for function in module.get(&cx.functions(module)).into_iter().filter(|it| it.property("no-builtins").is_none()) {
        for (call, lookup) in function.calls().filter_map(|call| Some((call, classify(call)?))) {
            let site = cx.site(module.analyze(function), call.inst());
            sites.extend(site.map(|site| (function.id(), call.inst().id(), call.target().name(), lookup, site)));
        }
    }
    for (function, call, callee, lookup, site) in sites {
        if let Ok(bargain) = cx.weigh(Bargain { added: SIZE, gain: site.count * SAVING }) {
            module.edit(|edit| apply(edit, edit.get(&call), lookup));
            cx.done(&function, site, bargain, Rewrite::Inlined { callee });
        }
    }
}

fn classify(call: Call) -> Option<Lookup> {
    // A function of this name that is linked into the program itself need not be glibc's.
    let callee = call.callee().filter(|callee| !callee.has_body() && !callee.is_dso_local())?;
    let is_plain = call.opcode() == Opcode::Call && !call.has("nobuiltin") && !call.is_must_tail() && !call.may_write();
    let fits = call.ty().integer_bits() == Some(32) && callee.signature() == call.ty().function_of(&[call.ty()]);
    Some(match callee.name().as_str() {
        _ if !is_plain || !fits => return None,
        "isblank" => Lookup::Class(1),
        "iscntrl" => Lookup::Class(1 << 1),
        "ispunct" => Lookup::Class(1 << 2),
        "isalnum" => Lookup::Class(1 << 3),
        "isupper" => Lookup::Class(1 << 8),
        "islower" => Lookup::Class(1 << 9),
        "isalpha" => Lookup::Class(1 << 10),
        "isxdigit" => Lookup::Class(1 << 12),
        "isspace" => Lookup::Class(1 << 13),
        "isprint" => Lookup::Class(1 << 14),
        "isgraph" => Lookup::Class(1 << 15),
        "tolower" => Lookup::Case("__ctype_tolower_loc"),
        "toupper" => Lookup::Case("__ctype_toupper_loc"),
        _ => return None,
    })
}

fn apply<'e>(edit: &Editor<'e>, call: Inst<'e>, lookup: Lookup) {
    let (builder, int, character) = (edit.before(call), call.ty(), call.operand(0));
    let entry = |finder: &str, bytes: i64, index| {
        let signature = edit.pointer_type().function_of(&[]);
        let finder = edit.declare_function(finder, signature);
        ["memory", "nounwind", "willreturn", "speculatable"].into_iter().for_each(|it| edit.add_attribute(finder, it));
        let table = builder.load(edit.pointer_type(), builder.call_value(signature, finder.value(), &[]).value());
        let offset =
            builder.binary(Opcode::Mul, builder.cast(Opcode::SExt, index, edit.integer_type(64)), edit.word(bytes));
        builder.load(edit.integer_type(bytes as u32 * 8), builder.offset(table, offset))
    };
    let result = match lookup {
        Lookup::Class(bit) => {
            let classes = builder.cast(Opcode::ZExt, entry("__ctype_b_loc", 2, character), int);
            builder.binary(Opcode::And, classes, int.integer(bit))
        }
        Lookup::Case(finder) => {
            // The table goes from -128 to 255. Any other value stays as it is.
            let from_start = builder.binary(Opcode::Add, character, int.integer(128));
            let is_in_table = builder.compare(Predicate::Ult, from_start, int.integer(384));
            builder.select(is_in_table, entry(finder, 4, builder.select(is_in_table, character, int.zero())), character)
        }
    };
    edit.replace(call, result);
}
