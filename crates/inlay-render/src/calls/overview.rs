//! Each function with its calls and what was inlined into it.

use super::{COSTLY, FAINT, GOOD, HEADING, Selection, frame, kind};
use crate::Sources;
use crate::number::counted;
use inlay_inspect::{Function, Inlined};
use inlay_report::Span;

pub fn overview(selection: &Selection, sources: &Sources) -> String {
    let mut out = String::new();
    for function in selection.scope.hosts() {
        let mut rows = call_rows(selection, function, sources);
        if !selection.only_loops {
            rows += &inlined_rows(selection, function, sources);
        }
        if !rows.is_empty() {
            out += &format!("{}{rows}\n", heading(selection, function));
        }
    }
    if !selection.scope.hosts().any(Function::has_debug_information) {
        out += "Build with -g to see source lines and what was inlined.\n";
    }
    let totals: Vec<_> = selection.totals().into_iter().map(|(name, count)| format!("{name} {count}")).collect();
    out + &format!("{HEADING}Total:{HEADING:#} {}\n", totals.join(", "))
}

pub(super) fn heading(selection: &Selection, function: &Function) -> String {
    let mut names: Vec<_> = function.names.iter().map(|&name| selection.program.name(name).to_string()).collect();
    names.dedup();
    let (names, size) = (names.join(" = "), counted(function.instructions(), "instruction"));
    format!("{HEADING}{names}{HEADING:#}: {size}, {}\n", frame(function.frame))
}

fn call_rows(selection: &Selection, function: &Function, sources: &Sources) -> String {
    let mut out = String::new();
    for call in selection.calls(function) {
        let (address, kind, cost) = (call.address, kind(call), selection.program.cost(call));
        let in_loop = if call.in_loop { "loop" } else { "" };
        let (callee, at) = (selection.callee(call), at(function.span(call).as_ref(), sources));
        out += &format!(
            "  {FAINT}{address:>8x}{FAINT:#}  {kind:<13} {COSTLY}{in_loop:<4}{COSTLY:#}  cost {cost:<3}  {callee}{at}\n"
        );
    }
    out
}

/// A copy is indented under the copy that it is inside of.
pub(super) fn inlined_rows(selection: &Selection, function: &Function, sources: &Sources) -> String {
    let copies = function.inlined();
    let path = |index: usize| {
        let mut outwards: Vec<_> = std::iter::successors(Some(index), |&copy| copies[copy].parent).collect();
        outwards.retain(|&copy| selection.scope.has_copy(function, Some(copy)));
        outwards.reverse();
        outwards
    };
    let mut paths: Vec<_> = (0..copies.len()).map(path).collect();
    paths.sort();
    let mut out = String::new();
    for (&index, outer) in paths.iter().filter_map(|path| path.split_last()) {
        let Inlined { callee, call, instructions, .. } = &copies[index];
        let (indent, callee) = ("  ".repeat(outer.len()), selection.program.name(*callee));
        let (size, at) = (counted(*instructions as usize, "instruction"), at(call.as_ref(), sources));
        out += &format!("  {indent}{GOOD}inlined{GOOD:#} {callee}, {size}{at}\n");
    }
    out
}

fn at(span: Option<&Span>, sources: &Sources) -> String {
    span.map(|span| format!("  {FAINT}{}{FAINT:#}", sources.position(span))).unwrap_or_default()
}
