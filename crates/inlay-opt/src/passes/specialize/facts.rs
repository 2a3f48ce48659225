//! What is constant for the whole of one call: arguments, and fields of the structs that they point to.

use crate::analysis::assumption::Assumption;
use inlay_llvm::{Analysis, Call, Function, Inst, Opcode, Value, ValueId};
use rustc_hash::FxHashSet;

/// A search back from a call gives up after so many instructions.
const MOST_STEPS: usize = 2000;
const MOST_FACTS: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Fact {
    parameter: usize,
    /// None for the argument itself.
    field: Option<i64>,
    constant: ValueId,
}

pub type Facts = Vec<Fact>;

/// `inherited` holds throughout the caller.
pub fn at_call<'m>(analysis: Analysis<'m>, call: Call<'m>, inherited: &[Fact]) -> Facts {
    let mut facts = Vec::new();
    for (parameter, argument) in plain_arguments(call) {
        if argument.is_constant() {
            facts.push(Fact { parameter, field: None, constant: argument.id() });
        } else if argument.ty().is_pointer() {
            let fields = stored_fields(analysis, call, argument);
            facts.extend(fields.into_iter().map(|(offset, it)| Fact {
                parameter,
                field: Some(offset),
                constant: it.id(),
            }));
            facts.extend(fields_passed_on(call, parameter, inherited));
        }
    }
    facts.truncate(MOST_FACTS);
    facts
}

/// What a call within a function inherits from the facts about that function.
pub fn passed_on<'m>(call: Call<'m>, facts: &[Fact], assumption: &Assumption<'m>) -> Facts {
    let of = |(parameter, argument): (usize, Value<'m>)| {
        let constant = assumption.constant(argument).filter(|_| !argument.is_constant());
        let whole = constant.map(|constant| Fact { parameter, field: None, constant: constant.id() });
        whole.into_iter().chain(fields_passed_on(call, parameter, facts))
    };
    plain_arguments(call).flat_map(of).collect()
}

/// The parameters and loads of the function that the facts make constant.
pub fn constants<'m>(
    function: Function<'m>,
    facts: &[Fact],
    get: impl Fn(&ValueId) -> Value<'m>,
) -> Vec<(Value<'m>, Value<'m>)> {
    let mut found = Vec::new();
    for fact in facts {
        let (parameter, constant) = (function.parameter(fact.parameter), get(&fact.constant));
        let Some(offset) = fact.field else {
            found.push((parameter, constant));
            continue;
        };
        let reads_field = |load: &Inst<'m>| {
            load.opcode() == Opcode::Load
                && load
                    .plain_access()
                    .is_some_and(|(at, ty)| ty == constant.ty() && function.base_and_offset(at) == (parameter, offset))
        };
        found.extend(function.insts().filter(reads_field).map(|load| (load.value(), constant)));
    }
    found
}

/// The callee gets a copy of a `byval` argument, at an address of its own.
fn plain_arguments(call: Call) -> impl Iterator<Item = (usize, Value)> {
    let is_plain = move |&(index, argument): &(usize, Value)| {
        argument.ty().is_scalar() && !argument.is_undefined() && !call.argument_has(index, "byval")
    };
    call.arguments().enumerate().filter(is_plain)
}

fn fields_passed_on(call: Call, parameter: usize, facts: &[Fact]) -> Facts {
    let argument = call.operand(parameter);
    let (base, start) =
        if argument.ty().is_pointer() { call.function().base_and_offset(argument) } else { (argument, 0) };
    let moved = |fact: &Fact| Some(Fact { parameter, field: Some(fact.field?.checked_sub(start)?), ..fact.clone() });
    facts.iter().filter(|fact| base.as_argument() == Some(fact.parameter)).filter_map(moved).collect()
}

/// The constants in a local struct that are sure to be there when the call starts, and to stay until it ends.
fn stored_fields<'m>(analysis: Analysis<'m>, call: Call<'m>, pointer: Value<'m>) -> Vec<(i64, Value<'m>)> {
    let function = analysis.function;
    let (slot, start) = function.base_and_offset(pointer);
    if slot.as_inst().and_then(Inst::static_alloca_size).is_none() {
        return Vec::new();
    }
    let addresses = slot.users().into_iter().filter(|it| it.as_inst().is_some_and(|it| it.opcode() == Opcode::Offset));
    let users = addresses.chain([slot]).flat_map(Value::users).filter_map(Value::as_inst);
    let mut found = Vec::new();
    for store in
        users.filter(|user| user.opcode() == Opcode::Store && user.plain_access().is_some()).take(MOST_FACTS * 4)
    {
        let (constant, (base, offset)) = (store.operand(0), function.base_and_offset(store.operand(1)));
        let is_constant = constant.is_constant() && !constant.is_undefined() && constant.ty().is_scalar();
        if is_constant && base == slot && offset >= start && holds_throughout(analysis, store, call) {
            found.push((offset - start, constant));
        }
    }
    found.sort_by_key(|&(offset, _)| offset);
    found
}

/// Whether `store` is the last thing to write its bytes on every path to the call, and the call does not write them.
fn holds_throughout<'m>(analysis: Analysis<'m>, store: Inst<'m>, call: Call<'m>) -> bool {
    let overwrites = |inst: Inst<'m>| inst.may_write() && analysis.may_overwrite(inst, store);
    let (mut pending, mut seen, mut steps) = (vec![(call.block(), Some(call.inst()))], FxHashSet::default(), 0);
    while let Some((block, end)) = pending.pop() {
        let insts: Vec<_> = block.insts().take_while(|&inst| Some(inst) != end).take(MOST_STEPS + 1).collect();
        steps += insts.len();
        if steps > MOST_STEPS {
            return false;
        }
        match insts.into_iter().rev().find(|&inst| inst == store || overwrites(inst)) {
            Some(last) if last == store => {}
            None if block != analysis.function.entry() => {
                pending.extend(
                    block.predecessors().into_iter().filter(|&from| seen.insert(from)).map(|from| (from, None)),
                );
            }
            _ => return false,
        }
    }
    !overwrites(call.inst())
}
