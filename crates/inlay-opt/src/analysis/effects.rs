//! What each function reads and writes, worked out bottom-up. LLVM's passes ask this through its alias analysis.
//!
//! A summary describes behaviour, so it stays true while its function is optimized. It is wrong only once a signature
//! changes, which is why module passes remove the oracle. A function made later has no summary, and may do anything.

use super::call_graph::{self, Group};
use super::library::{self, Reach};
use super::targets;
use indexmap::IndexMap;
use inlay_llvm::{
    Access, AliasOracle, AliasQuery, Block, Call, Function, FunctionId, Global, GlobalId, Inst, InstId, Module, Opcode,
    TypeTag, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::LazyCell;

/// A summary with more places forgets which they are.
const MOST_PLACES: usize = 64;

/// Recursive functions whose summaries still grow after so many rounds may do anything.
const MOST_ROUNDS: usize = 6;

/// How many values a search for a pointer's origins visits.
const MOST_ORIGINS: usize = 16;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Base {
    Global(GlobalId),
    /// With the bytes that are touched, where they are known.
    Argument(usize, Option<(i64, i64)>),
    /// Wherever a pointer may lead. That rules out private globals.
    Pointer,
    Errno,
}

#[derive(Clone, Default, PartialEq)]
struct Summary {
    places: IndexMap<(Base, Option<TypeTag>), Access>,
    /// Also private globals: the function synchronizes, or calls code that may call back.
    everything: Access,
    /// Some path never returns, and may do anything before it throws or exits.
    may_leave: bool,
}

#[derive(Default)]
pub struct Effects {
    summaries: FxHashMap<FunctionId, Summary>,
    private: FxHashSet<GlobalId>,
    /// The indirect calls whose targets are all known.
    indirect: FxHashMap<InstId, Vec<FunctionId>>,
}

/// Whether the variable is only ever loaded and stored by name, so that no pointer can lead to it.
pub fn is_private(global: Global) -> bool {
    !global.is_visible_outside() && is_only_accessed(global.value(), 0)
}

pub fn is_only_accessed(address: Value, depth: u32) -> bool {
    address.users().into_iter().all(|user| match user.as_inst().map(Inst::opcode) {
        Some(Opcode::Load) => true,
        Some(Opcode::Store) => user.operand(0) != address,
        Some(Opcode::Offset) => depth < 3 && is_only_accessed(user, depth + 1),
        Some(_) => false,
        None => user.is_expression() && user.ty().is_pointer() && depth < 3 && is_only_accessed(user, depth + 1),
    })
}

/// Atomics and volatile accesses end what is known of memory, whatever their address.
pub fn synchronizes(inst: Inst) -> bool {
    inst.is_atomic() || inst.is_volatile()
}

impl Effects {
    pub fn of(module: &Module) -> Self {
        let private = module.globals().filter(|&global| is_private(global)).map(Global::id).collect();
        let calls = module.definitions().flat_map(Function::calls).filter(|call| call.is_indirect());
        let known = calls.filter_map(|call| Some((call, targets::all_of(module, call)?)));
        let indirect =
            known.map(|(call, all)| (call.inst().id(), all.into_iter().map(Function::id).collect())).collect();
        let mut effects = Self { summaries: FxHashMap::default(), private, indirect };
        for Group { functions: mut group, is_cycle } in call_graph::bottom_up(module) {
            // `setjmp` lets a path that seems to leave come back.
            group.retain(|it| it.is_exact() && !it.has("naked") && !it.calls().any(|call| call.returns_twice()));
            effects.summaries.extend(group.iter().map(|function| (function.id(), Summary::default())));
            let mut grow = || group.iter().filter(|&&function| effects.update(module, function)).count() > 0;
            if !(0..MOST_ROUNDS).any(|_| !grow() || !is_cycle) {
                group.iter().for_each(|function| drop(effects.summaries.remove(&function.id())));
            }
        }
        effects
    }

    fn update<'m>(&mut self, module: &'m Module, function: Function<'m>) -> bool {
        let id = function.id();
        let mut summary = self.summaries[&id].clone();
        let returning = blocks_that_return(function);
        for block in function.blocks() {
            if !returning.contains(&block) {
                summary.may_leave = true;
            } else if summary.everything != Access::ANY {
                block.insts().for_each(|inst| self.add_inst(&mut summary, module, inst, &returning));
            }
        }
        if summary.places.len() > MOST_PLACES {
            summary.everything = summary.places.drain(..).fold(summary.everything, |all, (_, access)| all | access);
        }
        self.summaries.insert(id, summary.clone()) != Some(summary)
    }

    fn add_inst<'m>(&self, into: &mut Summary, module: &'m Module, inst: Inst<'m>, returning: &FxHashSet<Block<'m>>) {
        let access = Access { reads: inst.may_read(), writes: inst.may_write() };
        if access.is_none() || inst.is_marker() {
            return;
        }
        match (inst.plain_access(), inst.as_call()) {
            (Some((address, ty)), _) => {
                let bytes = module.size_of(ty).map(|size| (0, size as i64));
                into.add_pointer(inst.function(), address, bytes, inst.type_tag(), access);
            }
            (_, Some(call)) if !synchronizes(inst) => {
                let catches = call.opcode() == Opcode::Invoke && returning.contains(&call.block().successor(1));
                let summaries =
                    |callees: Vec<Function>| callees.iter().map(|it| self.summaries.get(&it.id())).collect();
                match targets::all_of(module, call).filter(|_| !call.has_bundles()).and_then(summaries) {
                    Some::<Vec<_>>(callees) => callees.into_iter().for_each(|it| into.add_callee(call, it, catches)),
                    None => into.add_declared(call),
                }
            }
            _ => into.everything = Access::ANY,
        }
    }
}

fn blocks_that_return(function: Function) -> FxHashSet<Block> {
    let mut pending: Vec<_> = function.blocks().filter(|block| block.terminator().opcode() == Opcode::Return).collect();
    let mut found: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(block) = pending.pop() {
        pending.extend(block.predecessors().into_iter().filter(|&from| found.insert(from)));
    }
    found
}

impl Summary {
    fn add(&mut self, base: Base, tag: Option<TypeTag>, access: Access) {
        if (self.everything | access) != self.everything {
            let known = self.places.entry((base, tag)).or_default();
            *known = *known | access;
        }
    }

    fn add_pointer<'m>(
        &mut self,
        function: Function<'m>,
        pointer: Value<'m>,
        bytes: Option<(i64, i64)>,
        tag: Option<TypeTag>,
        access: Access,
    ) {
        if !pointer.ty().is_pointer() {
            self.everything = self.everything | access;
            return;
        }
        let object = pointer.underlying_object();
        let base = match (object.as_global(), object.as_argument()) {
            (Some(global), _) if global.is_read_only() => return,
            (Some(global), _) => Base::Global(global.id()),
            (_, Some(index)) => {
                let (base, offset) = function.base_and_offset(pointer);
                let moved = |(start, end): (i64, i64)| start.checked_add(offset).zip(end.checked_add(offset));
                Base::Argument(index, bytes.filter(|_| base == object).and_then(moved))
            }
            _ if object.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Alloca) => return,
            _ => Base::Pointer,
        };
        self.add(base, tag, access);
    }

    fn add_callee(&mut self, call: Call, callee: &Summary, catches: bool) {
        let bound = declared_access(call);
        self.everything =
            self.everything | (bound & if catches && callee.may_leave { Access::ANY } else { callee.everything });
        self.may_leave |= callee.may_leave;
        for copied in copied_arguments(call) {
            self.add_pointer(call.function(), copied, None, None, Access::READ);
        }
        for ((base, tag), &access) in &callee.places {
            match *base {
                Base::Argument(index, bytes) => {
                    self.add_pointer(call.function(), call.operand(index), bytes, *tag, access)
                }
                _ => self.add(base.clone(), *tag, access),
            }
        }
    }

    fn add_declared(&mut self, call: Call) {
        let mut memory = call.memory();
        match call.callee().filter(|callee| !callee.has_body()).and_then(library::reach) {
            Some(Reach::Arguments) => {}
            Some(Reach::Pointers) => self.add(Base::Pointer, None, std::mem::take(&mut memory.other)),
            None => self.everything = self.everything | memory.other,
        }
        self.add(Base::Errno, None, memory.errno);
        let pointers =
            call.arguments().enumerate().filter(|(_, it)| it.ty().integer_bits().is_none() && !it.ty().is_float());
        for (index, pointer) in pointers {
            let allowed = if call.only_reads_argument(index) { Access::READ } else { Access::ANY };
            self.add_pointer(call.function(), pointer, None, None, memory.arguments & allowed);
        }
    }
}

fn declared_access(call: Call) -> Access {
    Access { reads: call.may_read(), writes: call.may_write() }
}

/// The call itself reads these, to make the callee's copy.
fn copied_arguments(call: Call) -> impl Iterator<Item = Value> {
    call.arguments().enumerate().filter(move |&(index, _)| call.argument_has(index, "byval")).map(|(_, it)| it)
}

impl AliasOracle for Effects {
    fn call_access<'m>(&self, call: Call<'m>, location: &AliasQuery<'m>) -> Access {
        let of = |callee: &FunctionId| self.callee_access(call, callee, location);
        match call.callee() {
            _ if call.has_bundles() => Access::ANY,
            Some(callee) => of(&callee.id()),
            None => match self.indirect.get(&call.inst().id()) {
                Some(targets) => targets.iter().fold(Access::NONE, |all, target| all | of(target)),
                None => Access::ANY,
            },
        }
    }
}

impl Effects {
    fn callee_access<'m>(&self, call: Call<'m>, callee: &FunctionId, location: &AliasQuery<'m>) -> Access {
        let summary = self.summaries.get(callee);
        let (Some(summary), Some(pointer)) = (summary, location.pointer().filter(|it| it.ty().is_pointer())) else {
            return Access::ANY;
        };
        let mut found = summary.everything;
        if summary.may_leave {
            // Without a handler here, nothing in the caller sees what such a path writes.
            found = found | if call.opcode() == Opcode::Invoke { Access::ANY } else { Access::READ };
        }
        found.reads |= copied_arguments(call).next().is_some();
        let is_private = pointer.underlying_object().as_global().is_some_and(|it| self.private.contains(&it.id()));
        let stores_here = |user: Inst<'m>| user.opcode() == Opcode::Store && user.operand(1) == pointer;
        let is_stored = LazyCell::new(|| pointer.users().into_iter().filter_map(Value::as_inst).any(stores_here));
        let is_from_outside = LazyCell::new(|| comes_from_outside(pointer));
        for ((base, tag), &access) in &summary.places {
            // A store may give memory a new type, so it passes no other store and no earlier load, whatever their types.
            let may_meet =
                |tag| location.may_have_tag(tag) || ((access.writes || location.may_hoist_store()) && *is_stored);
            if (found | access) == found || !tag.is_none_or(may_meet) {
                continue;
            }
            let may_touch = match base {
                Base::Global(global) if self.private.contains(global) && *is_from_outside => false,
                Base::Global(global) => location.find(global).is_none_or(|global| location.may_alias(global.value())),
                Base::Argument(index, bytes) => {
                    let argument = call.operand(*index);
                    !is_private && !lies_beside(call, argument, *bytes, location) && location.may_alias(argument)
                }
                Base::Pointer => !is_private,
                Base::Errno => !is_private && location.may_be_errno(),
            };
            if may_touch {
                found = found | access;
            }
        }
        found
    }
}

/// Whether the pointer was loaded, passed in or returned, so that it cannot lead to a private global.
fn comes_from_outside(pointer: Value) -> bool {
    let (mut pending, mut seen) = (vec![pointer], FxHashSet::default());
    while let Some(object) = pending.pop().map(Value::underlying_object) {
        let inst = object.as_inst();
        match inst.map(Inst::opcode) {
            _ if !seen.insert(object) || object.as_argument().is_some() || object.is_zero() => {}
            _ if seen.len() > MOST_ORIGINS => return false,
            Some(Opcode::Load) => {}
            Some(Opcode::Phi) => pending.extend(object.operands()),
            Some(Opcode::Select) => pending.extend(object.operands().skip(1)),
            _ if inst.and_then(Inst::as_call).is_some_and(|call| call.intrinsic().is_none()) => {}
            _ => return false,
        }
    }
    true
}

/// Whether the location is another field of the object that `argument` points into. LLVM may be asking across the
/// iterations of a loop, so the object must be one that no loop can change.
fn lies_beside<'m>(call: Call<'m>, argument: Value<'m>, bytes: Option<(i64, i64)>, location: &AliasQuery<'m>) -> bool {
    let (Some((start, end)), Some(pointer), Some(size)) = (bytes, location.pointer(), location.size()) else {
        return false;
    };
    let function = call.function();
    let ((base, offset), (other_base, at)) = (function.base_and_offset(argument), function.base_and_offset(pointer));
    let distance = i128::from(at) - i128::from(offset);
    base == other_base
        && base.as_inst().is_none_or(|inst| inst.block() == function.entry())
        && (distance >= end.into() || distance + i128::from(size) <= start.into())
}
