//! Where indirect calls go. [`all_of`] is a proof. [`Guesses`] are only good behind a test of the pointer.

use indexmap::IndexSet;
use inlay_llvm::{Call, Function, Global, Inst, Module, Opcode, Slot, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many values one search for a pointer's origin visits.
const MOST_STEPS: usize = 64;

/// Guesses stop at this many targets, which keeps their total linear in the program.
const MOST_GUESSES: usize = 256;

/// Every function that the call can reach, if that is known.
pub fn all_of<'m>(module: &'m Module, call: Call<'m>) -> Option<Vec<Function<'m>>> {
    if !call.is_indirect() {
        return call.callee().map(|callee| vec![callee]);
    }
    let mut found = IndexSet::new();
    for origin in origins(call.target(), false)? {
        match origin.as_function() {
            Some(function) => found.extend([function]),
            None => {
                let table = origin.as_inst()?.plain_access()?.0.underlying_object().as_global()?;
                if !table.is_read_only() || table.is_visible_outside() {
                    return None;
                }
                for (_, entry) in pointers_in(module, table.initializer()?) {
                    if entry.as_global().is_none() && !entry.is_zero() {
                        found.insert(entry.as_function()?);
                    }
                }
            }
        }
    }
    let fits = found.iter().all(|function| function.signature() == call.signature());
    (fits && !found.is_empty()).then(|| found.into_iter().collect())
}

/// Whether the pointer comes from a table that the first argument points to, as for a C++ virtual method.
pub fn is_virtual(call: Call) -> bool {
    let table = loaded_from(call.target()).map(|slot| call.function().base_and_offset(slot).0);
    table.and_then(loaded_from).is_some_and(|object| call.arguments().take(2).any(|argument| argument == object))
}

fn loaded_from(value: Value) -> Option<Value> {
    Some(value.as_inst().filter(|inst| inst.opcode() == Opcode::Load)?.plain_access()?.0)
}

/// The values that `pointer` is a copy of. None if there are too many to follow.
fn origins(pointer: Value, through_calls: bool) -> Option<Vec<Value>> {
    let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![pointer], Vec::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) || value.is_zero() {
            continue;
        }
        if seen.len() > MOST_STEPS || pending.len() > MOST_STEPS * 4 {
            return None;
        }
        let callee = value.as_inst().and_then(Inst::as_call).and_then(Call::callee).filter(|callee| callee.has_body());
        match (value.as_inst().map(Inst::opcode), value.parent_of_argument().zip(value.as_argument()), callee) {
            (Some(Opcode::Phi | Opcode::Freeze), ..) => pending.extend(value.operands()),
            (Some(Opcode::Select), ..) => pending.extend(value.operands().skip(1)),
            (_, Some((function, index)), _) if through_calls && !function.is_address_taken() => {
                pending.extend(function.callers().into_iter().map(|call| call.operand(index)));
            }
            (.., Some(callee)) if through_calls => {
                let returns =
                    callee.blocks().map(|block| block.terminator()).filter(|it| it.opcode() == Opcode::Return);
                pending.extend(returns.map(|exit| exit.operand(0)));
            }
            _ => found.push(value),
        }
    }
    Some(found)
}

/// The parts of a constant that are neither numbers nor aggregates, with their offsets.
pub fn pointers_in<'m>(module: &Module, constant: Value<'m>) -> Vec<(i64, Value<'m>)> {
    if !constant.ty().is_aggregate() {
        let is_number = constant.as_integer().is_some() || constant.ty().is_float() || constant.is_undefined();
        return if is_number { Vec::new() } else { vec![(0, constant)] };
    }
    let within = |(start, part): (u64, Value<'m>)| {
        pointers_in(module, part).into_iter().map(move |(offset, pointer)| (start as i64 + offset, pointer))
    };
    module.parts_of(constant).into_iter().flat_map(within).collect()
}

/// Where each function's address is stored.
pub struct Guesses<'m> {
    module: &'m Module,
    by_signature: FxHashMap<Type<'m>, Vec<Function<'m>>>,
    by_global: FxHashMap<Global<'m>, IndexSet<(Option<i64>, Function<'m>)>>,
    /// By offset within a struct.
    by_field: FxHashMap<(i64, Type<'m>), IndexSet<Function<'m>>>,
    /// By offset within a C++ class's table.
    by_method: FxHashMap<(i64, Type<'m>), IndexSet<Function<'m>>>,
}

impl<'m> Guesses<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (by_signature, by_global, by_field, by_method) = Default::default();
        let mut guesses = Self { module, by_signature, by_global, by_field, by_method };
        for function in module.functions().filter(|function| function.is_address_taken()) {
            guesses.by_signature.entry(function.signature()).or_default().push(function);
        }
        for global in module.globals().filter(|global| !global.name().starts_with("llvm.")) {
            guesses.note_initializer(global);
        }
        let stores = module.definitions().flat_map(Function::insts).filter(|inst| inst.opcode() == Opcode::Store);
        for store in stores.filter(|store| store.plain_access().is_some_and(|(_, ty)| ty.is_pointer())) {
            guesses.note_store(store);
        }
        guesses
    }

    fn note_initializer(&mut self, global: Global<'m>) {
        let Some(initializer) = global.initializer() else { return };
        let module = self.module;
        let functions = |constant| {
            let pointers = pointers_in(module, constant).into_iter();
            pointers.filter_map(|(offset, pointer)| Some((offset, pointer.as_function()?))).collect::<Vec<_>>()
        };
        let all = functions(initializer);
        if all.is_empty() {
            return;
        }
        self.by_global.entry(global).or_default().extend(all.iter().map(|&(offset, it)| (Some(offset), it)));
        let parts = module.parts_of(initializer).into_iter().map(|(_, part)| functions(part));
        if global.name().starts_with("_ZTV") {
            // Objects point at the first method of each of these arrays.
            for methods in parts {
                for &(offset, method) in &methods {
                    self.by_method.entry((offset - methods[0].0, method.signature())).or_default().insert(method);
                }
            }
        } else {
            let fields = if initializer.ty().is_struct() { all } else { parts.flatten().collect() };
            for (offset, function) in fields {
                self.by_field.entry((offset, function.signature())).or_default().insert(function);
            }
        }
    }

    fn note_store(&mut self, store: Inst<'m>) {
        let stored = origins(store.operand(0), true).unwrap_or_default();
        for function in stored.into_iter().filter_map(Value::as_function) {
            let (base, offset) = store.function().base_and_offset(store.operand(1));
            if let Some(global) = base.underlying_object().as_global() {
                let offset = (base == global.value()).then_some(offset);
                self.by_global.entry(global).or_default().insert((offset, function));
            }
            self.by_field.entry((offset, function.signature())).or_default().insert(function);
        }
    }

    pub fn of(&self, call: Call<'m>) -> Vec<Function<'m>> {
        let (mut found, origins) = (IndexSet::new(), origins(call.target(), true).unwrap_or_default());
        for &origin in &origins {
            found.extend(origin.as_function());
            found.extend(loaded_from(origin).into_iter().flat_map(|slot| self.stored_at(call, slot)));
        }
        found.retain(|function| function.signature() == call.signature());
        if found.is_empty() {
            found.extend(self.by_signature.get(&call.signature()).into_iter().flatten().take(MOST_GUESSES));
        }
        // Secrets are wiped through a volatile pointer to `memset`, because a direct call would go as a dead store.
        if origins.into_iter().filter_map(Value::as_inst).any(Inst::is_volatile) {
            found.retain(|it| !(0..it.parameters().len()).any(|index| it.has_at(Slot::Parameter(index), "writeonly")));
        }
        found.into_iter().take(MOST_GUESSES).collect()
    }

    fn stored_at(&self, call: Call<'m>, slot: Value<'m>) -> Vec<Function<'m>> {
        let (base, offset) = call.function().base_and_offset(slot);
        if let Some((global, stored)) =
            base.underlying_object().as_global().and_then(|it| self.by_global.get_key_value(&it))
        {
            let fits = |at: Option<i64>| base != global.value() || at.is_none_or(|at| at == offset);
            return stored
                .iter()
                .filter(|(at, _)| fits(*at))
                .map(|&(_, function)| function)
                .take(MOST_GUESSES)
                .collect();
        }
        let key = (offset, call.signature());
        let methods = self.by_method.get(&key).filter(|_| is_virtual(call));
        methods.or(self.by_field.get(&key)).into_iter().flatten().copied().take(MOST_GUESSES).collect()
    }
}
