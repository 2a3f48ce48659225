//! Returns in registers the few fields that callers read of a struct that was returned through memory.
//! ```text
//! before: fn f(out, x) { out.a = ..; out.b = ..; out.c = .. }    f(&tmp, x); use(tmp.a)
//! after:  fn f.returning(x) { out.a = ..; ..; return (out.a) }   tmp.a = f.returning(x); use(tmp.a)
//! ```
//! Every call must be known, and its struct must be a local one whose address goes nowhere else. The callee then makes
//! the callers' loads for them, with the same types.

use crate::analysis::copying::may_clone;
use crate::context::{Bargain, Context};
use crate::rewrite::new_slot;
use indexmap::IndexSet;
use inlay_llvm::{Call, Editor, Function, Inst, Module, Opcode, Slot, Type, Value};
use inlay_report::Rewrite;

/// x86-64 returns this many integers in registers.
const RESULT_REGISTERS: usize = 3;

/// Further ones would go through the x87 unit, which changes some bit patterns. In a union those may be an integer.
const FLOAT_REGISTERS: usize = 2;

const LARGEST_STRUCT: u64 = 128;

/// A field's offset and type.
type Field<'m> = (i64, Type<'m>);

pub fn run(module: &mut Module, cx: &mut Context) {
    for id in cx.functions(module) {
        let function = module.get(&id);
        let Some(Plan { fields, wanted, size }) = Plan::of(module, cx, function) else { continue };
        let site = cx.function_site(function);
        let gain = if wanted <= RESULT_REGISTERS { site.count * 2.0 * fields.len() as f64 } else { 0.0 };
        let Ok(bargain) = cx.weigh(Bargain { added: 0, gain }) else { continue };
        let models: Vec<_> = fields.into_iter().map(|(offset, ty)| (offset, ty.poison().id())).collect();
        let (clone, callers) = module.edit(|edit| {
            let fields: Vec<_> = models.iter().map(|(offset, model)| (*offset, edit.get(model).ty())).collect();
            let clone = apply(edit, edit.get(&id), &fields, size);
            (clone.id(), clone.callers().into_iter().map(|call| call.function().id()).collect::<Vec<_>>())
        });
        cx.move_calls(module, &id, &clone, site.count);
        module.delete_function(&id);
        callers.iter().filter(|&caller| *caller != id).for_each(|caller| cx.touch(caller));
        cx.done(&clone, site, bargain, Rewrite::Returning { fields: wanted as u32 });
    }
}

struct Plan<'m> {
    /// All that is ever read, with no overlap.
    fields: Vec<Field<'m>>,
    /// How many of them other functions read.
    wanted: usize,
    /// As far as anything reaches into the struct.
    size: u64,
}

impl<'m> Plan<'m> {
    fn of(module: &'m Module, cx: &Context, function: Function<'m>) -> Option<Self> {
        let is_candidate = function.parameters().len() > 0
            // What is left of `sret` on a local function.
            && ["noalias", "writable", "dead_on_unwind"].iter().all(|mark| function.has_at(Slot::Parameter(0), mark))
            && function.signature().result().is_void()
            && super::is_closed(cx, function)
            && may_clone(function);
        let (mut wanted, mut own, mut size) = (IndexSet::new(), IndexSet::new(), 0);
        is_candidate.then(|| note_uses(module, function, function.parameter(0), &mut own, &mut size))??;
        for call in function.callers() {
            let (object, is_recursive) = (call.operand(0), call.function() == function);
            if object != function.parameter(0) {
                object.as_inst()?.static_alloca_size()?;
                note_uses(module, function, object, if is_recursive { &mut own } else { &mut wanted }, &mut size)?;
            }
        }
        let mut fields: Vec<_> = wanted.union(&own).copied().collect();
        fields.sort_by_key(|&(offset, _)| offset);
        let end = |(offset, ty): Field<'m>| offset + module.size_of(ty).expect("a scalar") as i64;
        let are_apart = fields.windows(2).all(|pair| end(pair[0]) <= pair[1].0);
        let mut ends = function.callers().into_iter().map(|call| call.function()).chain([function]);
        let in_registers =
            if module.pointer_size() == 8 && ends.all(has_float_registers) { FLOAT_REGISTERS } else { 0 };
        for (_, ty) in fields.iter_mut().filter(|(_, ty)| ty.is_float()).skip(in_registers) {
            *ty = module.integer_type(8 * module.size_of(*ty)? as u32);
        }
        let fits = !wanted.is_empty() && size <= LARGEST_STRUCT;
        (are_apart && fits).then_some(Self { fields, wanted: wanted.len(), size })
    }
}

fn has_float_registers(function: Function) -> bool {
    let features = function.property("target-features").unwrap_or_default();
    !features.split(',').any(|feature| ["-sse", "-sse2", "+soft-float"].contains(&feature))
}

/// Notes the fields that are read. Fails unless the struct is only passed to `callee` as its result and read, or
/// written by `callee` itself through its parameter.
fn note_uses<'m>(
    module: &'m Module,
    callee: Function<'m>,
    object: Value<'m>,
    read: &mut IndexSet<Field<'m>>,
    size: &mut u64,
) -> Option<()> {
    let (mut pending, may_write) = (vec![object], object == callee.parameter(0));
    while let Some(address) = pending.pop() {
        for user in address.users() {
            let user = user.as_inst()?;
            let (base, offset) = user.function().base_and_offset(address);
            let is_target = user.operands().skip(1).all(|operand| operand != address);
            let length = match (user.opcode(), user.plain_access(), user.as_call()) {
                _ if base != object => return None,
                (Opcode::Offset, ..) if is_target && user.ty().is_pointer() => {
                    pending.push(user.value());
                    continue;
                }
                (Opcode::Load, Some((_, ty)), _) if ty.is_scalar() => {
                    read.insert((offset, ty));
                    module.size_of(ty)?
                }
                (Opcode::Store, Some((_, ty)), _) if may_write && user.operand(0) != address => module.size_of(ty)?,
                (.., Some(call)) if is_target && address == object && call.callee() == Some(callee) => continue,
                (.., Some(call)) => match call.intrinsic()? {
                    "lifetime.start" | "lifetime.end" => continue,
                    "memset" | "memcpy" if may_write && is_target && !user.is_volatile() => {
                        u64::try_from(call.operand(2).as_integer()?).ok()?
                    }
                    _ => return None,
                },
                _ => return None,
            };
            *size = (*size).max(u64::try_from(offset).ok()?.checked_add(length)?);
        }
    }
    Some(())
}

fn apply<'e>(edit: &Editor<'e>, function: Function<'e>, fields: &[Field<'e>], size: u64) -> Function<'e> {
    let result = edit.struct_type(&fields.iter().map(|&(_, ty)| ty).collect::<Vec<_>>());
    let clone = edit.clone_with_result(function, &format!("{}.returning", function.name()), result);
    let pieces = vec![edit.integer_type(128); size.div_ceil(16) as usize];
    let own = new_slot(edit, clone, edit.struct_type(&pieces)).value();
    edit.replace_uses(clone.parameter(0), own);
    for exit in clone.blocks().filter(|block| block.terminator().opcode() == Opcode::Return) {
        let builder = edit.reopen(exit);
        let load = |&(offset, ty): &Field<'e>| builder.load(ty, builder.offset(own, edit.word(offset)));
        builder.ret(builder.aggregate(&fields.iter().map(load).collect::<Vec<_>>()));
    }
    // A call that is marked as a tail call must not see the caller's stack slots.
    clone
        .calls()
        .filter(|call| call.intrinsic().is_some() && call.opcode() == Opcode::Call)
        .for_each(|call| edit.set_tail(call, false));
    for call in function.callers().into_iter().filter(|call| call.function() != function) {
        redirect(edit, call, clone, fields);
    }
    super::unused::forget_parameter(edit, clone, 0);
    clone
}

fn redirect<'e>(edit: &Editor<'e>, old: Call<'e>, clone: Function<'e>, fields: &[Field<'e>]) {
    let after: Inst = match old.opcode() {
        Opcode::Invoke => edit.gather_edges(&[old.block()], old.block().successor(0)).terminator(),
        _ => old.next().expect("a call is no terminator"),
    };
    let object = old.operand(0);
    let new = edit.before(old.inst()).call_like(old, clone, &old.arguments().collect::<Vec<_>>());
    let builder = edit.before(after).located_as(old.inst());
    for (index, &(offset, _)) in fields.iter().enumerate() {
        builder.store(builder.field(new.value(), index), builder.offset(object, edit.word(offset)));
    }
    edit.erase(old.inst());
}
