//! Who calls whom, and which functions are recursive.

use super::targets;
use inlay_llvm::{Function, Module};
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// The defined functions in groups that call one another in a cycle, callees first. It follows direct calls, and
/// indirect ones whose targets are all known.
pub fn bottom_up(module: &Module) -> Vec<Vec<Function<'_>>> {
    let mut graph = DiGraph::<Function, ()>::new();
    let nodes: FxHashMap<_, _> = module.definitions().map(|function| (function, graph.add_node(function))).collect();
    for caller in module.definitions() {
        for callee in caller.calls().filter_map(|call| targets::all_of(module, call)).flatten() {
            if let Some(&node) = nodes.get(&callee) {
                graph.add_edge(nodes[&caller], node, ());
            }
        }
    }
    let groups = petgraph::algo::kosaraju_scc(&graph);
    groups.into_iter().map(|group| group.into_iter().map(|node| graph[node]).collect()).collect()
}

pub fn calls_itself(function: Function) -> bool {
    function.calls().any(|call| call.callee() == Some(function))
}

/// The cycles of calls, by member. It outlives edits, which never join two of them.
pub struct Cycles(FxHashMap<inlay_llvm::FunctionId, usize>);

impl Cycles {
    pub fn of(module: &Module) -> Self {
        let cycles = bottom_up(module).into_iter().filter(|group| group.len() > 1 || calls_itself(group[0]));
        let members =
            |(index, group): (usize, Vec<Function>)| group.iter().map(|it| (it.id(), index)).collect::<Vec<_>>();
        Self(cycles.enumerate().flat_map(members).collect())
    }

    pub fn contains(&self, function: Function) -> bool {
        self.0.contains_key(&function.id())
    }

    pub fn joins(&self, a: Function, b: Function) -> bool {
        self.0.get(&a.id()).is_some_and(|cycle| self.0.get(&b.id()) == Some(cycle))
    }
}
