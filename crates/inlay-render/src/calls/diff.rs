//! How the calls of two builds differ. Clones and parts count as their source function, since their suffixes
//! mean nothing from one build to the next.

use super::json::counts;
use super::{COSTLY, GOOD, HEADING, Selection};
use inlay_report::printable;
use serde_json::{Value, json};
use std::cmp::Reverse;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Default, PartialEq)]
struct Sites {
    all: usize,
    in_loop: usize,
}

struct Change<'a> {
    caller: &'a str,
    /// `None` for calls through a pointer.
    callee: Option<&'a str>,
    sites: [Sites; 2],
}

pub struct Diff<'a> {
    builds: [(&'a str, &'a Selection<'a>); 2],
    /// The largest change inside loops first.
    changes: Vec<Change<'a>>,
}

impl<'a> Diff<'a> {
    /// Takes each build with the name of its file, the older one first.
    pub fn new(builds: [(&'a str, &'a Selection<'a>); 2]) -> Self {
        let mut pairs = BTreeMap::<_, [Sites; 2]>::new();
        for (side, (_, selection)) in builds.iter().enumerate() {
            let program = selection.program;
            for function in selection.scope.hosts() {
                for call in selection.calls(function) {
                    let pair = (program.function_name(function).plain(), program.callee(call).map(|name| name.plain()));
                    let sites = &mut pairs.entry(pair).or_default()[side];
                    sites.all += 1;
                    sites.in_loop += usize::from(call.in_loop);
                }
            }
        }
        pairs.retain(|_, [old, new]| old != new);
        let mut changes: Vec<_> =
            pairs.into_iter().map(|((caller, callee), sites)| Change { caller, callee, sites }).collect();
        changes.sort_by_key(|Change { sites: [old, new], .. }| {
            Reverse((old.in_loop.abs_diff(new.in_loop), old.all.abs_diff(new.all)))
        });
        Self { builds, changes }
    }

    pub fn text(&self) -> String {
        let [(old_name, old), (new_name, new)] = self.builds;
        let mut out = format!("{HEADING}From {} to {}{HEADING:#}\n\n", printable(old_name), printable(new_name));
        out += if self.changes.is_empty() {
            "  Each function makes the same calls.\n"
        } else {
            "        calls       in loops\n"
        };
        for Change { caller, callee, sites: [old, new] } in &self.changes {
            let style = if (new.in_loop, new.all) < (old.in_loop, old.all) { GOOD } else { COSTLY };
            let counts = format!("{:>8} -> {:<4} {:>4} -> {:<4}", old.all, new.all, old.in_loop, new.in_loop);
            out += &format!("{style}{counts}{style:#} {caller} calls {}\n", callee.unwrap_or("through a pointer"));
        }
        out += "\n";
        for ((name, old), (_, new)) in old.totals().into_iter().zip(new.totals()) {
            out += &format!("  {name:<12} {old:>8} -> {new:<8} {:+}\n", new as i64 - old as i64);
        }
        out
    }

    pub fn json(&self) -> String {
        let change = |Change { caller, callee, sites }: &Change| json!({ "caller": caller, "callee": callee, "calls": sites.map(|it| it.all), "in_loop": sites.map(|it| it.in_loop) });
        let document = json!({
            "binaries": self.builds.map(|(name, _)| name),
            "totals": self.builds.map(|(_, selection)| counts(selection.totals())),
            "changes": self.changes.iter().map(change).collect::<Value>(),
        });
        format!("{document:#}\n")
    }
}
