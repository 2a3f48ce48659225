//! `inlay calls`: the calls in a binary's machine code.

mod diff;
mod json;
mod listing;
mod overview;

pub use diff::Diff;
pub use json::json;
pub use listing::listing;
pub use overview::overview;

use anstyle::{AnsiColor, Style};
use inlay_inspect::{Call, CallKind, Frame, Function, Inlined, Program, Scope};

const HEADING: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const COSTLY: Style = AnsiColor::Yellow.on_default();
const GOOD: Style = AnsiColor::Green.on_default();

/// The part of a program that was asked about.
pub struct Selection<'a> {
    pub program: &'a Program,
    pub scope: Scope<'a>,
    pub only_loops: bool,
}

impl<'a> Selection<'a> {
    fn calls(&self, function: &'a Function) -> impl Iterator<Item = &'a Call> {
        function
            .calls
            .iter()
            .filter(move |call| self.scope.has_call(function, call) && (call.in_loop || !self.only_loops))
    }

    fn all_calls(&self) -> impl Iterator<Item = &'a Call> {
        self.scope.hosts().flat_map(|function| self.calls(function))
    }

    fn inlined(&self, function: &'a Function) -> impl Iterator<Item = &'a Inlined> {
        let selected = move |&(index, _): &(usize, _)| self.scope.has_copy(function, Some(index));
        function.inlined().iter().enumerate().filter(selected).map(|(_, copy)| copy)
    }

    /// The indices of the selected instructions.
    fn instructions(&self, function: &'a Function) -> impl Iterator<Item = usize> {
        (0..function.instructions()).filter(move |&index| self.scope.has_instruction(function, index))
    }

    /// Counts, under the names that every format uses.
    fn totals(&self) -> Vec<(&'static str, usize)> {
        let calls = |wanted: &dyn Fn(&Call) -> bool| self.all_calls().filter(|call| wanted(call)).count();
        let mut totals = vec![("calls", calls(&|_| true))];
        totals.extend(CallKind::ALL.map(|kind| (kind.name(), calls(&|call| call.kind == kind))));
        totals.extend([
            ("tail", calls(&|call| call.tail)),
            ("in-loop", calls(&|call| call.in_loop)),
            ("functions", self.scope.hosts().count()),
            ("instructions", self.scope.hosts().map(|function| self.instructions(function).count()).sum()),
        ]);
        totals
    }

    fn callee(&self, call: &Call) -> String {
        self.program.callee(call).map_or("(through a pointer)".into(), ToString::to_string)
    }
}

fn kind(call: &Call) -> String {
    format!("{}{}", call.kind.name(), if call.tail { " tail" } else { "" })
}

fn frame(Frame { bytes, variable }: Frame) -> String {
    format!("frame of {bytes} bytes{}", if variable { " and a variable part" } else { "" })
}
