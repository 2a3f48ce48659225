//! A flag that says whether the processor has all that the clones use.

use inlay_llvm::{Builder, Editor, Function, Global, Opcode, Predicate, Value};

/// CPUID leaf 1, ECX: SSE3, SSSE3, SSE4.1, SSE4.2, POPCNT, OSXSAVE and AVX.
const BASIC: i64 = 1 | 1 << 9 | 1 << 19 | 1 << 20 | 1 << 23 | 1 << 27 | 1 << 28;
/// Leaf 7, EBX: BMI1, AVX2 and BMI2.
const EXTENDED: i64 = 1 << 3 | 1 << 5 | 1 << 8;
/// Leaf 0x80000001, ECX.
const LZCNT: i64 = 1 << 5;
/// XCR0: the system saves the SSE and AVX registers.
const SAVED_STATE: i64 = 0b110;

/// Ahead of the constructors that programs may write, which start at 101.
const PRIORITY: i32 = 100;

/// `model` is a function whose build flags the constructor takes.
pub fn add_flag<'e>(edit: &Editor<'e>, model: Function<'e>) -> Global<'e> {
    let (byte, word) = (edit.integer_type(8), edit.integer_type(32));
    let flag = edit.new_global("inlay.has_avx2", byte.zero());
    let function = edit.new_function("inlay.detect_processor", edit.void_type().function_of(&[]));
    edit.copy_build_attributes(function, model);
    edit.add_attribute(function, "nounwind");
    edit.add_constructor(function, PRIORITY);
    let [entry, more, done] = [(); 3].map(|()| edit.new_block(function));

    let cpuid = |builder: &Builder<'_, 'e>, leaf: i64, register: usize| {
        let signature = edit.struct_type(&[word; 4]).function_of(&[word; 2]);
        let code = edit.assembly(
            signature,
            "xchgq %rbx, ${1:q}; cpuid; xchgq %rbx, ${1:q}",
            "={ax},=&r,={cx},={dx},0,2",
            true,
        );
        builder.field(builder.call_value(signature, code, &[word.integer(leaf), word.zero()]).value(), register)
    };
    let has = |builder: &Builder<'_, 'e>, bits: Value<'e>, wanted: i64| {
        builder.compare(Predicate::Eq, builder.binary(Opcode::And, bits, word.integer(wanted)), word.integer(wanted))
    };

    // `xgetbv` is an invalid instruction without OSXSAVE.
    let builder = edit.at_end(entry);
    let has_leaf = builder.compare(Predicate::Uge, cpuid(&builder, 0, 0), word.integer(7));
    builder.branch(builder.all([has_leaf, has(&builder, cpuid(&builder, 1, 2), BASIC)]), more, done);

    let builder = edit.at_end(more);
    let signature = edit.struct_type(&[word; 2]).function_of(&[word]);
    let xgetbv =
        builder.call_value(signature, edit.assembly(signature, "xgetbv", "={ax},={dx},{cx}", true), &[word.zero()]);
    let tests = [
        (builder.field(xgetbv.value(), 0), SAVED_STATE),
        (cpuid(&builder, 7, 1), EXTENDED),
        (cpuid(&builder, 0x8000_0001, 2), LZCNT),
    ];
    let has_all = builder.all(tests.map(|(bits, wanted)| has(&builder, bits, wanted)));
    builder.store(builder.cast(Opcode::ZExt, has_all, byte), flag.value());
    builder.jump(done);
    edit.at_end(done).ret_void();
    flag
}

/// Either answer gives the same results, so the read counts as no access, and `const` functions stay `const`.
pub fn read_flag<'e>(edit: &Editor<'e>, builder: &Builder<'_, 'e>, flag: Value<'e>) -> Value<'e> {
    let word = edit.integer_type(32);
    let signature = word.function_of(&[flag.ty()]);
    let read = builder.call_value(signature, edit.assembly(signature, "movzbl ($1), $0", "=r,r", false), &[flag]);
    ["memory", "nounwind", "willreturn"].into_iter().for_each(|attribute| edit.add_call_attribute(read, attribute));
    builder.compare(Predicate::Ne, read.value(), word.zero())
}
