//! Who calls whom, and which functions are recursive.

use super::targets::{self, Guesses};
use inlay_llvm::{Call, Function, FunctionId, Inst, Module, Value};
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

/// Functions that call one another in a cycle, or one that is in no cycle.
pub struct Group<'m> {
    pub functions: Vec<Function<'m>>,
    pub is_cycle: bool,
}

/// The defined functions, callees first. It follows direct calls, and indirect ones whose targets are all known.
pub fn bottom_up(module: &Module) -> Vec<Group<'_>> {
    groups(module, |call| targets::all_of(module, call).unwrap_or_default())
}

pub fn callees_first(module: &Module) -> Vec<Function<'_>> {
    bottom_up(module).into_iter().flat_map(|group| group.functions).collect()
}

fn groups<'m>(module: &'m Module, callees: impl Fn(Call<'m>) -> Vec<Function<'m>>) -> Vec<Group<'m>> {
    let mut graph = DiGraph::<Function, ()>::new();
    let nodes: FxHashMap<_, _> = module.definitions().map(|function| (function, graph.add_node(function))).collect();
    for caller in module.definitions() {
        for &node in caller.calls().flat_map(&callees).filter_map(|callee| nodes.get(&callee)) {
            graph.add_edge(nodes[&caller], node, ());
        }
    }
    let group = |members: Vec<_>| Group {
        is_cycle: members.len() > 1 || graph.contains_edge(members[0], members[0]),
        functions: members.into_iter().map(|node| graph[node]).collect(),
    };
    petgraph::algo::kosaraju_scc(&graph).into_iter().map(group).collect()
}

/// The functions and variables that a run may name, if of each function only the instructions that `runs` gives run.
pub fn used<'m>(module: &'m Module, runs: impl Fn(Function<'m>) -> Vec<Inst<'m>>) -> FxHashSet<Value<'m>> {
    let is_root = |function: &Function| !function.is_local() || function.has("hot");
    let mut pending: Vec<_> = module.definitions().filter(is_root).map(Function::value).collect();
    pending.extend(module.globals().filter(|global| global.is_visible_outside()).map(|global| global.value()));
    let mut used = FxHashSet::default();
    while let Some(value) = pending.pop() {
        match (value.as_function(), value.as_global()) {
            _ if !value.is_constant() || value.as_integer().is_some() || !used.insert(value) => {}
            (Some(function), _) => pending.extend(runs(function).into_iter().flat_map(|inst| inst.operands())),
            (_, Some(global)) => pending.extend(global.initializer()),
            _ => pending.extend(value.operands()),
        }
    }
    used
}

pub fn calls_itself(function: Function) -> bool {
    function.calls().any(|call| call.callee() == Some(function))
}

/// The cycles of calls, by member, with guesses for indirect calls and for a library's callbacks. It outlives edits,
/// which never join two of them.
pub struct Cycles {
    members: FxHashMap<FunctionId, usize>,
    sizes: Vec<usize>,
}

impl Cycles {
    pub fn of(module: &Module) -> Self {
        let guesses = Guesses::new(module);
        let groups = groups(module, |call| match call.callee() {
            Some(callee) if callee.has_body() => vec![callee],
            _ if call.is_indirect() => guesses.of(call),
            _ => call.arguments().filter_map(Value::as_function).collect(),
        });
        let mut cycles = Self { members: FxHashMap::default(), sizes: Vec::new() };
        for Group { functions, .. } in groups.into_iter().filter(|group| group.is_cycle) {
            cycles.members.extend(functions.iter().map(|function| (function.id(), cycles.sizes.len())));
            cycles.sizes.push(functions.len());
        }
        cycles
    }

    /// How many functions the cycle has that this one is in, or 0.
    pub fn size_around(&self, function: Function) -> usize {
        self.members.get(&function.id()).map_or(0, |&cycle| self.sizes[cycle])
    }

    pub fn contains(&self, function: Function) -> bool {
        self.size_around(function) > 0
    }

    pub fn joins(&self, a: Function, b: Function) -> bool {
        self.members.get(&a.id()).is_some_and(|cycle| self.members.get(&b.id()) == Some(cycle))
    }
}
