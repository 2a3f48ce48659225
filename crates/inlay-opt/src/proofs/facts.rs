//! What one compile notes about its source file, before any optimization.

use super::effects::{Effects, Level, Symbol};
use super::{definition, span, termination};
use crate::analysis::effects::is_only_accessed;
use inlay_llvm::{Analysis, Block, Function, Inst, Loop, Module, Opcode, Value};
use inlay_report::Span;
use inlay_report::proof::Definition;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// How deep a condition's expression may be.
const MOST_DEPTH: u32 = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Facts {
    /// For the caller to fill in, from [`Facts::files`].
    pub checksums: BTreeMap<String, String>,
    pub(super) functions: Vec<FunctionFacts>,
    /// The variables and methods whose address this file uses for more than an access or a call.
    pub(super) exposed: BTreeSet<Symbol>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FunctionFacts {
    pub symbol: Symbol,
    pub definition: Definition,
    pub effects: Option<Effects>,
    /// Whether `pure` or `const` would tell another file something new.
    pub wants_attribute: bool,
    /// Each comes ahead of those inside it.
    pub loops: Vec<LoopFacts>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LoopFacts {
    pub start: Span,
    pub effects: Effects,
    /// The global variables that its conditions read, and where.
    pub tests: Vec<(Symbol, Span)>,
}

impl Facts {
    /// Leaves the module as it was.
    pub fn of(module: &mut Module) -> Self {
        let variables = module.globals().filter(|it| !it.is_read_only() && !is_only_accessed(it.value(), 0));
        let methods = module.functions().filter(|it| it.is_address_taken() && it.name().starts_with("_ZN"));
        let exposed = variables.map(Value::from).chain(methods.map(Value::from)).map(Symbol::of).collect();

        let noted = module.definitions().filter_map(|it| Some((it.id(), FunctionFacts::of(module, it)?)));
        let (ids, mut functions): (Vec<_>, Vec<_>) = noted.unzip();
        for (id, effects) in ids.iter().zip(&mut functions).filter_map(|(id, it)| Some((id, it.effects.as_mut()?))) {
            if effects.level <= Level::Pure && !termination::loops_end(module, id) {
                effects.raise(Level::Impure);
            }
        }
        Self { checksums: BTreeMap::new(), functions, exposed }
    }

    /// The user's files that hold code.
    pub fn files(&self) -> BTreeSet<String> {
        self.functions.iter().flat_map(|it| [&it.definition.span.file, &it.definition.unit]).cloned().collect()
    }
}

impl FunctionFacts {
    fn of(module: &Module, function: Function) -> Option<Self> {
        let definition = definition(function)?;
        let is_final = function.is_exact() || function.has_one_definition();
        let is_plain = is_final && !function.has("naked") && !function.has("optnone");
        let wants_attribute = function.is_exact()
            && !function.is_local()
            && !function.signature().result().is_void()
            && !function.has("willreturn");
        let reads_variable = function.insts().any(|inst| variable_read_by(inst).is_some());
        // Each file that includes a header has its own copy of a static function there, and may give it other callees.
        let is_single = !function.is_local() || definition.span.file == definition.unit;
        let analysis = (is_plain && is_single && reads_variable).then(|| module.analyze(function));
        let loops =
            analysis.into_iter().flat_map(|it| it.loops().into_iter().filter_map(move |of| LoopFacts::of(it, of)));
        Some(Self {
            symbol: Symbol::of(function.value()),
            definition,
            effects: Effects::of(function.insts()).filter(|_| is_plain),
            wants_attribute,
            loops: loops.collect(),
        })
    }
}

impl LoopFacts {
    fn of<'m>(analysis: Analysis<'m>, of: Loop<'m>) -> Option<Self> {
        let body: Vec<_> = of.blocks().into_iter().flat_map(Block::insts).collect();
        let loads = body.iter().filter_map(|inst| loads_behind(inst.condition()?, 0)).flatten();
        let test = |load: Inst| Some((Symbol::of(variable_read_by(load)?), span(load.location()?)));
        let tests: Vec<_> = loads.filter_map(test).collect();
        if tests.is_empty() {
            return None;
        }
        // The first clause of a `for` is outside the loop, but runs after a copy that is made ahead of the statement.
        let start = span(of.location()?);
        let end = body.iter().filter_map(|inst| inst.location()).map(span).max()?;
        let ahead = analysis.function.blocks().filter(|&block| !analysis.dominates(of.header(), block));
        let is_in_statement = |inst: &Inst| inst.location().map(span).is_some_and(|at| start <= at && at <= end);
        let effects = Effects::of(body.into_iter().chain(ahead.flat_map(Block::insts).filter(is_in_statement)))?;
        // Any compiler takes the test out of a loop that neither calls nor writes through a pointer.
        (!effects.calls.is_empty() || effects.level == Level::Writing).then_some(Self { start, effects, tests })
    }
}

/// The loads of a value that is computed from global variables and constants alone, by operations that cannot trap.
fn loads_behind(value: Value, depth: u32) -> Option<Vec<Inst>> {
    use Opcode::*;
    let Some(inst) = value.as_inst() else { return value.is_constant().then(Vec::new) };
    match inst.opcode() {
        Load => variable_read_by(inst).map(|_| vec![inst]),
        ICmp | Trunc | ZExt | SExt | And | Or | Xor | Shl | LShr | AShr if depth < MOST_DEPTH => {
            Some(inst.operands().map(|operand| loads_behind(operand, depth + 1)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

fn variable_read_by(inst: Inst) -> Option<Value> {
    let (address, _) =
        inst.plain_access().filter(|(address, _)| inst.opcode() == Opcode::Load && address.is_constant())?;
    address.underlying_object().as_global().filter(|it| !it.is_read_only() && !it.is_thread_local()).map(Value::from)
}
