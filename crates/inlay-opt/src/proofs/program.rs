//! Puts the facts of all source files together.

use super::calling_units;
use super::effects::{Effects, Level, Scope, Symbol};
use super::facts::{Facts, FunctionFacts};
use crate::analysis::effects::is_private;
use indexmap::{IndexMap, IndexSet};
use inlay_llvm::{Function, Module};
use inlay_report::proof::{Claim, Definition, Proof, Read};
use rustc_hash::FxHashSet;

/// A proof that rests on more functions is too easily broken by the next change to one of them.
const MOST_FUNCTIONS: usize = 32;

/// Programs that call these often share a plain flag with a thread or a handler. That is undefined, yet it works as
/// long as the flag is read afresh.
const CONCURRENCY: [&str; 9] = [
    "pthread_create",
    "thrd_create",
    "_ZNSt6thread15_M_start_thread",
    "__kmpc_fork_call",
    "signal",
    "__sysv_signal",
    "sigaction",
    "sigset",
    "timer_create",
];

/// A symbol, with the number of its unit if other files cannot name it.
type Key<'a> = (Option<usize>, &'a str);

fn key(unit: usize, Symbol(name, scope): &Symbol) -> Key<'_> {
    ((*scope == Scope::File).then_some(unit), name)
}

pub struct Program<'a> {
    module: &'a Module,
    /// With the number of the unit. None where another function may run in its place.
    functions: IndexMap<Key<'a>, Option<(usize, &'a FunctionFacts)>>,
    exposed: FxHashSet<Key<'a>>,
    private_variables: FxHashSet<String>,
}

/// What some code does together with all that it calls.
#[derive(Default)]
struct Closure<'a> {
    level: Level,
    writes: FxHashSet<Key<'a>>,
    finished: IndexMap<Key<'a>, &'a Definition>,
    open: IndexSet<Key<'a>>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, units: &'a [Facts]) -> Self {
        let is_replaceable = |it: &Function| !it.has_body() || it.is_interposable() || !it.is_dso_local();
        let replaceable: FxHashSet<_> = module.functions().filter(is_replaceable).map(|it| it.name()).collect();
        let (mut functions, mut exposed) = (IndexMap::<_, Option<(_, &FunctionFacts)>>::new(), FxHashSet::default());
        for (unit, facts) in units.iter().enumerate() {
            exposed.extend(facts.exposed.iter().map(|symbol| key(unit, symbol)));
            for function in &facts.functions {
                let key = key(unit, &function.symbol);
                let is_final = key.0.is_some() || !replaceable.contains(key.1);
                let known = functions.entry(key).or_insert(is_final.then_some((unit, function)));
                known.take_if(|(_, it)| {
                    it.definition.span != function.definition.span || it.effects != function.effects
                });
            }
        }
        let private = module.globals().filter(|&global| is_private(global));
        Self { module, functions, exposed, private_variables: private.map(|it| it.name()).collect() }
    }

    pub fn proofs(&self) -> Vec<Proof> {
        let mut names = self.module.functions().filter(|it| !it.has_body()).map(|it| it.name());
        let is_concurrent = names.any(|name| CONCURRENCY.iter().any(|start| name.starts_with(start)));
        let mut proofs = Vec::new();
        for &(unit, function) in self.functions.values().flatten() {
            proofs.extend(self.purity(unit, function));
            if !is_concurrent {
                proofs.extend(self.invariants(unit, function));
            }
        }
        proofs
    }

    fn purity(&self, unit: usize, function: &'a FunctionFacts) -> Option<Proof> {
        let key = key(unit, &function.symbol);
        // A method whose address is taken may be virtual.
        let effects = function.effects.as_ref().filter(|_| function.wants_attribute && !self.exposed.contains(&key))?;
        let closure = self.closure(unit, effects)?;
        let claim = match closure.level {
            Level::Const => Claim::Const,
            Level::Pure => Claim::Pure,
            _ => return None,
        };
        let callers = self.module.function(key.1)?.callers();
        let calling_units = calling_units(&callers);
        let is_useful = calling_units.iter().any(|unit| *unit != function.definition.unit)
            || callers.iter().any(|call| self.module.analyze(call.function()).loop_of(call.block()).is_some());
        is_useful.then(|| Proof { calling_units, ..closure.proof(claim, function) })
    }

    fn invariants(&self, unit: usize, function: &'a FunctionFacts) -> Vec<Proof> {
        let (mut proofs, mut proved) = (Vec::new(), FxHashSet::default());
        for of in &function.loops {
            let Some(closure) = self.closure(unit, &of.effects) else { continue };
            let mut reads = Vec::new();
            for (symbol, span) in &of.tests {
                let key = key(unit, symbol);
                let is_shared = key.0.is_none();
                let is_private = !self.exposed.contains(&key) && (!is_shared || self.private_variables.contains(key.1));
                if is_private && !closure.writes.contains(&key) && proved.insert((key, span)) {
                    reads.push(Read { variable: key.1.into(), is_shared, span: span.clone() });
                }
            }
            if !reads.is_empty() {
                proofs.push(closure.proof(Claim::Invariant { start: of.start.clone(), reads }, function));
            }
        }
        proofs
    }

    /// None if the code reaches a function of which nothing is known.
    fn closure(&self, unit: usize, effects: &'a Effects) -> Option<Closure<'a>> {
        let mut closure = Closure::default();
        self.add(&mut closure, unit, effects)?;
        Some(closure)
    }

    fn add(&self, closure: &mut Closure<'a>, unit: usize, effects: &'a Effects) -> Option<()> {
        closure.level = closure.level.max(effects.level);
        closure.writes.extend(effects.writes.iter().map(|symbol| key(unit, symbol)));
        for callee in effects.calls.iter().map(|symbol| key(unit, symbol)) {
            if closure.open.contains(&callee) {
                // Recursion may never end.
                closure.level = closure.level.max(Level::Impure);
            } else if !closure.finished.contains_key(&callee) {
                let has_room = closure.finished.len() + closure.open.len() < MOST_FUNCTIONS;
                let (unit, function) = self.functions.get(&callee)?.filter(|_| has_room)?;
                closure.open.insert(callee);
                self.add(closure, unit, function.effects.as_ref()?)?;
                closure.open.pop();
                closure.finished.insert(callee, &function.definition);
            }
        }
        Some(())
    }
}

impl Closure<'_> {
    fn proof(&self, claim: Claim, function: &FunctionFacts) -> Proof {
        Proof {
            claim,
            subject: function.definition.clone(),
            rests_on: self.finished.values().copied().cloned().collect(),
            calling_units: Default::default(),
        }
    }
}
