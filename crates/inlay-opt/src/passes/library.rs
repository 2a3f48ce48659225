//! Handles the short cases of the C library's memory and string functions in place.
//! ```text
//! before: memcpy(to, from, n)
//! after:  if n > 16 { memcpy(to, from, n) } else if n >= 8 { copy the first 8 and the last 8 } else ..
//! ```
//! No byte is touched that the call would not have touched. A comparison that differs in its first bytes gives the
//! difference of those bytes, as the library does.

pub mod characters;
pub mod expand;
pub mod temporaries;

use crate::context::{Bargain, Context, SHARED_FLAG};
use crate::cost;
use crate::rewrite::weights;
use crate::site::{self, Site};
use inlay_llvm::{Block, Builder, Call, Editor, Inst, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Copy,
    Fill,
    /// Of a given length, where only equality matters.
    Equal,
    /// With a length, or up to a terminator.
    Order {
        has_length: bool,
    },
    /// With a constant text, of which the comparison may reach this many characters, none of them its terminator.
    Text {
        length: i64,
    },
    Length,
}

impl Kind {
    fn is_cheap(self) -> bool {
        matches!(self, Self::Order { .. } | Self::Text { .. })
    }
}

const LONGEST: i64 = 16;

/// How many characters `strlen`, and a comparison with a constant text, look at in place.
const FIRST_CHARACTERS: i64 = 4;

pub fn run(module: &mut Module, cx: &mut Context) {
    bind_at_start(module);
    let mut sites = Vec::new();
    let functions = module.get(&cx.plausible_functions(module));
    for function in functions.into_iter().filter(|it| it.property("no-builtins").is_none()) {
        let analysis = module.analyze(function);
        for (call, (name, kind)) in function.calls().filter_map(|call| Some((call, classify(module, call)?))) {
            let count = cx.count(analysis, call.block());
            let matters = cx.is_warm(count) || (kind.is_cheap() && cx.is_plausible(analysis, call.block()));
            let site = matters.then(|| Site::new(function, site::location_of(call.inst()), count));
            sites.extend(site.filter(|it| cx.allows(it)).map(|it| (function.id(), call.inst().id(), name, kind, it)));
        }
    }
    sites.sort_by(|a, b| b.4.count.total_cmp(&a.4.count));
    for (function, call, callee, kind, site) in sites {
        let (added, saving) = match kind {
            Kind::Copy | Kind::Fill | Kind::Equal => (28, 8.0),
            Kind::Order { .. } => (6, 8.0),
            Kind::Text { length } => (3 * length as u32, 10.0),
            Kind::Length => (10, 2.0),
        };
        let bargain = Bargain { added, gain: site.count * saving };
        if cx.weigh(bargain).is_ok() || (kind.is_cheap() && cx.has_room(added)) {
            module.edit(|edit| Shortcut::around(edit, edit.get(&call)).build(kind));
            cx.done(&function, site, bargain, Rewrite::Shortened { callee });
        }
    }
}

/// Calls of these go through the global offset table, and spare the jump in the linkage table. That binds them at
/// start-up. Only the link of an executable proves that this works for more than the C library's functions.
fn bind_at_start(module: &mut Module) {
    const OF_C: [&str; 11] =
        ["malloc", "calloc", "realloc", "free", "memcmp", "bcmp", "memchr", "strlen", "strcmp", "strncmp", "strchr"];
    const OF_CXX: [&str; 7] = ["_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "__dynamic_cast"];
    if !module.target_triple().starts_with("x86_64") {
        return;
    }
    let is_executable = !module.has_flag(SHARED_FLAG);
    let names = OF_C.iter().chain(OF_CXX.iter().filter(|_| is_executable));
    let declared = names.filter_map(|name| module.function(name)).filter(|it| !it.has_body());
    let declared: Vec<_> = declared.map(|function| function.id()).collect();
    module.edit(|edit| edit.get(&declared).into_iter().for_each(|it| edit.add_attribute(it, "nonlazybind")));
    if is_executable {
        // For the calls that the code generator makes itself, such as `memcpy` and `floor`.
        module.set_flag("RtLibUseGOT", 1);
    }
}

/// On the processors whose tables and structs are known here.
fn is_on_glibc(module: &Module) -> bool {
    let triple = module.target_triple();
    triple.ends_with("linux-gnu") && (triple.starts_with("x86_64-") || triple.starts_with("aarch64-"))
}

fn classify(module: &Module, call: Call) -> Option<(String, Kind)> {
    let is_library = || module.is_library_call(call) && call.callee().is_some_and(|callee| !callee.has_body());
    let name = call.intrinsic().map(str::to_owned).or_else(|| is_library().then(|| call.target().name()))?;
    let has_open_length = || call.operand(2).ty().integer_bits() == Some(64) && !call.operand(2).is_constant();
    let kind = match name.as_str() {
        "memcpy" | "memmove"
            if call.intrinsic().is_some() && has_open_length() && call.operand(1).ty().is_pointer() =>
        {
            Kind::Copy
        }
        "memset" if call.intrinsic().is_some() && has_open_length() => Kind::Fill,
        "bcmp" if has_open_length() => Kind::Equal,
        "memcmp" if has_open_length() => Kind::Order { has_length: true },
        "strcmp" | "strncmp" if let length @ 2.. = constant_characters(call) => Kind::Text { length },
        "strncmp" => Kind::Order { has_length: true },
        "strcmp" => Kind::Order { has_length: false },
        "strlen" => Kind::Length,
        _ => return None,
    };
    let is_plain = call.opcode() == Opcode::Call && !call.is_volatile() && !call.is_must_tail() && cost::is_real(call);
    (is_plain && call.operand(0).ty().is_pointer()).then_some((name, kind))
}

/// Texts that are tested in a row often start alike.
fn constant_characters(call: Call) -> i64 {
    let most = match call.arguments().nth(2) {
        Some(length) => length.as_integer().filter(|&length| length >= 0).unwrap_or(0),
        None => i64::MAX,
    };
    let length = call.arguments().take(2).filter_map(Value::constant_text_length).max();
    length.map_or(0, |length| most.min(FIRST_CHARACTERS).min(length as i64))
}

/// A call in a block of its own, with an open block ahead of it.
struct Shortcut<'a, 'e> {
    edit: &'a Editor<'e>,
    call: Inst<'e>,
    at: Block<'e>,
    after: Block<'e>,
    result: Option<Inst<'e>>,
}

impl<'a, 'e> Shortcut<'a, 'e> {
    fn around(edit: &'a Editor<'e>, call: Inst<'e>) -> Self {
        let at = call.block();
        edit.split_block(call);
        let after = edit.split_block(call.next().expect("a call is no terminator"));
        edit.reopen(at);
        let result = (!call.ty().is_void()).then(|| {
            let phi = edit.before(after.start()).phi(call.ty(), &[]);
            edit.replace_uses(call.value(), phi.value());
            edit.add_incoming(phi, call.value(), call.block());
            phi
        });
        Self { edit, call, at, after, result }
    }

    fn builder(&self, block: Block<'e>) -> Builder<'a, 'e> {
        self.edit.at_end(block).located_as(self.call)
    }

    /// Goes to `to` if the condition holds, and builds on where it does not.
    fn leave_if(&mut self, condition: Value<'e>, probability: f64, to: Block<'e>) {
        let next = self.edit.new_block_before(self.call.block());
        let branch = self.builder(self.at).branch(condition, to, next);
        self.edit.set_weights(branch, &weights(&[probability, 1.0 - probability]));
        self.at = next;
    }

    fn finish_if(
        &mut self,
        condition: Value<'e>,
        probability: f64,
        work: impl FnOnce(&Builder<'a, 'e>) -> Option<Value<'e>>,
    ) {
        let block = self.edit.new_block_before(self.call.block());
        self.leave_if(condition, probability, block);
        let builder = self.builder(block);
        if let Some((value, result)) = work(&builder).zip(self.result) {
            self.edit.add_incoming(result, value, block);
        }
        builder.jump(self.after);
    }

    fn build(mut self, kind: Kind) {
        let (edit, call) = (self.edit, self.call);
        let byte = edit.integer_type(8);
        match kind {
            Kind::Length => {
                for index in 0..FIRST_CHARACTERS {
                    let builder = self.builder(self.at);
                    let is_end = builder.compare(
                        Predicate::Eq,
                        builder.load(byte, builder.offset(call.operand(0), edit.word(index))),
                        byte.zero(),
                    );
                    self.finish_if(is_end, 0.1, |_| Some(call.ty().integer(index)));
                }
            }
            Kind::Order { has_length } => {
                if has_length {
                    let is_empty =
                        self.builder(self.at).compare(Predicate::Eq, call.operand(2), call.operand(2).ty().zero());
                    self.leave_if(is_empty, 0.02, call.block());
                }
                self.finish_if_different(0);
            }
            Kind::Text { length } => (0..length).for_each(|index| self.finish_if_different(index)),
            Kind::Copy | Kind::Fill | Kind::Equal => self.by_length(kind),
        }
        self.builder(self.at).jump(call.block());
    }

    fn finish_if_different(&mut self, index: i64) {
        let (builder, call) = (self.builder(self.at), self.call);
        let character = |text| builder.load(self.edit.integer_type(8), builder.offset(text, self.edit.word(index)));
        let [left, right] = [0, 1].map(|side| builder.cast(Opcode::ZExt, character(call.operand(side)), call.ty()));
        let differs = builder.compare(Predicate::Ne, left, right);
        self.finish_if(differs, 0.6, |builder| Some(builder.binary(Opcode::Sub, left, right)));
    }

    fn by_length(&mut self, kind: Kind) {
        let (edit, call) = (self.edit, self.call);
        let length = call.operand(2);
        self.leave_if(self.builder(self.at).compare(Predicate::Ugt, length, edit.word(LONGEST)), 0.3, call.block());
        for (width, probability) in [(8, 0.35), (4, 0.5), (1, 0.9)] {
            let is_enough = self.builder(self.at).compare(Predicate::Uge, length, edit.word(width));
            self.finish_if(is_enough, probability, |builder| {
                // The first and the last piece may overlap. Three single bytes cover any length below four.
                let last = builder.binary(Opcode::Sub, length, edit.word(width));
                let middle = (width == 1).then(|| builder.binary(Opcode::LShr, length, edit.word(1)));
                let offsets: Vec<_> = [edit.word(0), last].into_iter().chain(middle).collect();
                pieces(edit, builder, call, kind, edit.integer_type(width as u32 * 8), &offsets)
            });
        }
        self.finish_if(edit.boolean(true), 0.99, |_| (kind == Kind::Equal).then(|| call.ty().zero()));
    }
}

fn pieces<'e>(
    edit: &Editor<'e>,
    builder: &Builder<'_, 'e>,
    call: Inst<'e>,
    kind: Kind,
    ty: inlay_llvm::Type<'e>,
    offsets: &[Value<'e>],
) -> Option<Value<'e>> {
    // Bytes that were never written must not spoil their neighbours, so copies move vectors of bytes.
    let moved = edit.vector_type(edit.integer_type(8), ty.integer_bits().expect("an integer") / 8);
    let load = |ty, operand: usize| {
        offsets.iter().map(|&at| builder.load(ty, builder.offset(call.operand(operand), at))).collect::<Vec<_>>()
    };
    let values = match kind {
        Kind::Equal => {
            let differences = load(ty, 0).into_iter().zip(load(ty, 1)).map(|(a, b)| builder.binary(Opcode::Xor, a, b));
            let any = differences.reduce(|a, b| builder.binary(Opcode::Or, a, b))?;
            return Some(builder.cast(Opcode::ZExt, builder.compare(Predicate::Ne, any, ty.zero()), call.ty()));
        }
        Kind::Fill => {
            let spread = builder.binary(
                Opcode::Mul,
                builder.cast(Opcode::ZExt, call.operand(1), ty),
                ty.integer(0x0101_0101_0101_0101),
            );
            vec![spread; offsets.len()]
        }
        // All loads come first, which makes this right for `memmove` too.
        _ => load(moved, 1),
    };
    for (value, &at) in values.into_iter().zip(offsets) {
        builder.store(value, builder.offset(call.operand(0), at));
    }
    None
}
