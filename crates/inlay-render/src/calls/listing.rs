//! A function's assembly beside its source, with the instructions that only serve calls marked and counted.

use super::overview::{heading, inlined_rows};
use super::{COSTLY, FAINT, Selection, kind};
use crate::Sources;
use crate::diagnostic::caveats;
use inlay_inspect::{Function, Line, Role};
use inlay_report::Span;

const ASSEMBLY_WIDTH: usize = 40;

pub fn listing(selection: &Selection, sources: &Sources) -> String {
    let mut hosts: Vec<_> = selection.scope.hosts().collect();
    hosts.sort_by_key(|function| !selection.scope.has_function(function));
    let listings: Vec<_> = hosts.into_iter().map(|function| function_listing(selection, function, sources)).collect();
    listings.join("\n") + &caveats(sources)
}

fn function_listing(selection: &Selection, function: &Function, sources: &Sources) -> String {
    let mut out = if selection.scope.has_function(function) { String::new() } else { "Inlined in ".into() };
    out += &heading(selection, function);
    let all_lines = function.lines();
    let lines: Vec<_> = selection.instructions(function).map(|index| &all_lines[index]).collect();
    let mut last_source = None;
    for line in lines.iter().filter(|line| line.in_loop || !selection.only_loops) {
        let mut source = String::new();
        if let Some(span) = line.span.as_ref().filter(|span| last_source != Some((&span.file, span.line))) {
            last_source = Some((&span.file, span.line));
            source = source_line(span, sources);
        }
        let (address, in_loop) = (line.address, if line.in_loop { "loop" } else { "" });
        let (role, assembly) = (line.role.map_or("", Role::name), assembly(selection, line));
        let row = format!(
            "  {FAINT}{address:>8x}{FAINT:#} {in_loop:<4} {COSTLY}{role:<8}{COSTLY:#}  {assembly:<ASSEMBLY_WIDTH$}  {source}"
        );
        out += row.trim_end();
        out += "\n";
    }
    out += &inlined_rows(selection, function, sources);
    let count = |role| lines.iter().filter(|line| line.role == Some(role)).count();
    let counts = Role::ALL.map(|role| format!("{} {}", role.name(), count(role)));
    let overhead: usize = Role::ALL.map(count).iter().sum();
    out + &format!("  {overhead} of {} instructions serve calls: {}\n", lines.len(), counts.join(", "))
}

fn assembly(selection: &Selection, line: &Line) -> String {
    let Some(call) = line.call else { return line.assembly.clone() };
    let mnemonic = line.assembly.split(' ').next().unwrap_or_default();
    let named = selection.program.callee(call).map(|callee| format!("{mnemonic:<6} {callee}"));
    format!("{} ({}, cost {})", named.as_ref().unwrap_or(&line.assembly), kind(call), selection.program.cost(call))
}

fn source_line(span: &Span, sources: &Sources) -> String {
    let path = sources.path(&span.file);
    let file = path.rsplit('/').next().unwrap_or_default();
    let text = sources.line(&span.file, span.line).unwrap_or_default();
    format!("{FAINT}{file}:{}{FAINT:#}  {}", span.line, text.trim_start())
}
