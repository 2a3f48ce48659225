//! For scripts.

use super::Selection;
use inlay_inspect::{Call, Function, Inlined, Role};
use inlay_report::Name;
use serde_json::{Map, Value, json};

/// One function on each line, so that a large program is never in memory as one JSON tree.
pub fn json(selection: &Selection) -> String {
    let functions: Vec<_> = selection.scope.hosts().map(|host| function(selection, host).to_string()).collect();
    format!("{{\"totals\":{},\"functions\":[\n{}\n]}}\n", counts(selection.totals()), functions.join(",\n"))
}

pub(super) fn counts(counts: impl IntoIterator<Item = (&'static str, usize)>) -> Value {
    counts.into_iter().map(|(name, count)| (name.replace('-', "_"), count.into())).collect::<Map<_, _>>().into()
}

fn function(selection: &Selection, function: &Function) -> Value {
    let program = selection.program;
    let call = |call: &Call| {
        let cost = program.cost(call);
        json!({
            "address": call.address,
            "kind": call.kind.name(),
            "tail": call.tail,
            "in_loop": call.in_loop,
            "callee": program.callee(call).map(Name::to_string),
            "symbol": program.callee(call).map(Name::symbol),
            "cost": { "instructions": cost.instructions, "complete": cost.complete },
            "span": function.span(call),
        })
    };
    let name_of = |copy: &Inlined| program.name(copy.callee).to_string();
    let inlined = |copy: &Inlined| {
        let inside = copy.parent.map(|parent| name_of(&function.inlined()[parent]));
        json!({ "callee": name_of(copy), "inside": inside, "instructions": copy.instructions, "span": copy.call })
    };
    let roles: Vec<_> = selection.instructions(function).filter_map(|index| function.roles()[index]).collect();
    json!({
        "name": program.function_name(function).to_string(),
        "symbols": function.names.iter().map(|&name| program.name(name).symbol()).collect::<Value>(),
        "address": function.address(),
        "instructions": function.instructions(),
        "frame": { "bytes": function.frame.bytes, "variable": function.frame.variable },
        "overhead": counts(Role::ALL.map(|role| (role.name(), roles.iter().filter(|&&it| it == role).count()))),
        "calls": selection.calls(function).map(call).collect::<Value>(),
        "inlined": selection.inlined(function).map(inlined).collect::<Value>(),
    })
}
