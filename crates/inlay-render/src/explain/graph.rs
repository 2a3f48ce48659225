//! The hottest calls as two SVG pictures, before and after inlining. A function has the same place in both.

use crate::number::rounded;
use inlay_report::{Finding, Name, Outcome, Rewrite};
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};

/// So many that were inlined, and so many that remain.
const MAX_CALLS: usize = 8;
const MAX_LABEL: usize = 22;
const BOX: (usize, usize) = (176, 28);
const GAP: (usize, usize) = (64, 18);

/// All sites at which one function calls another, with the same outcome.
#[derive(Clone, Copy)]
struct Call {
    caller: usize,
    callee: usize,
    inlined: bool,
    weight: f64,
}

pub struct CallGraph {
    functions: Vec<Name>,
    /// The heaviest first.
    calls: Vec<Call>,
    /// The top left corner of each function's box.
    corners: Vec<(usize, usize)>,
    /// The symbols of which only a fast path was inlined.
    split: BTreeSet<String>,
    /// The symbols that are still called, also from places that the pictures leave out.
    called: BTreeSet<String>,
}

impl CallGraph {
    /// `None` if no finding is about a call.
    pub fn of_hottest(findings: &[&Finding]) -> Option<Self> {
        let mut weights = BTreeMap::<_, f64>::new();
        for Finding { function, outcome, weight, .. } in findings {
            if let Some(callee) = outcome.callee() {
                *weights.entry((function.as_str(), callee, outcome.is_done())).or_default() += weight;
            }
        }
        let mut hottest: Vec<_> = weights.into_iter().collect();
        hottest.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let mut room = [MAX_CALLS; 2];
        hottest.retain(|&((.., inlined), _)| {
            let room = &mut room[usize::from(inlined)];
            room.checked_sub(1).map(|less| *room = less).is_some()
        });

        let mut functions = Vec::new();
        let mut index_of = |symbol| {
            let name = Name::new(symbol);
            functions.iter().position(|known| *known == name).unwrap_or_else(|| {
                functions.push(name);
                functions.len() - 1
            })
        };
        let call = |((caller, callee, inlined), weight)| Call {
            caller: index_of(caller),
            callee: index_of(callee),
            inlined,
            weight,
        };
        let calls: Vec<_> = hottest.into_iter().map(call).collect();
        let is_split = |it: &&&Finding| matches!(it.outcome, Outcome::Done(Rewrite::Split { .. }));
        let split = findings.iter().filter(is_split).map(|finding| finding.function.clone()).collect();
        let missed = findings.iter().map(|finding| &finding.outcome).filter(|outcome| !outcome.is_done());
        let called = missed.filter_map(Outcome::callee).map(String::from).collect();
        (!calls.is_empty()).then(|| Self { corners: lay_out(functions.len(), &calls), functions, calls, split, called })
    }

    pub fn before(&self) -> Markup {
        self.picture("Before", &self.calls, false)
    }

    /// A function that was inlined at all its calls is a ghost, and its own calls start from where it went. Of a split
    /// function, the call of the slow path remains.
    pub fn after(&self) -> Markup {
        let mut remaining = Vec::new();
        for call in self.calls.iter().filter(|call| !call.inlined || self.is_split(call.callee)) {
            remaining.extend(self.hosts(call.caller).into_iter().map(|caller| Call { caller, ..*call }));
        }
        self.picture("After", &remaining, true)
    }

    fn calls_of(&self, callee: usize) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(move |call| call.callee == callee && call.caller != callee)
    }

    fn is_gone(&self, function: usize) -> bool {
        let is_called = self.called.contains(self.functions[function].symbol()) || self.is_split(function);
        !is_called && self.calls_of(function).next().is_some()
    }

    fn is_split(&self, function: usize) -> bool {
        self.split.contains(self.functions[function].symbol())
    }

    /// The functions that hold this one's code after inlining.
    fn hosts(&self, function: usize) -> Vec<usize> {
        let callers = |callee| self.calls_of(callee).filter(|call| call.inlined).map(|call| call.caller).collect();
        let hosts: Vec<_> = reachable(function, callers).into_iter().filter(|&host| !self.is_gone(host)).collect();
        if hosts.is_empty() { vec![function] } else { hosts }
    }

    fn picture(&self, label: &str, calls: &[Call], is_after: bool) -> Markup {
        let width = self.corners.iter().map(|corner| corner.0).max().unwrap_or(0) + BOX.0 + GAP.0 / 2;
        let height = self.corners.iter().map(|corner| corner.1).max().unwrap_or(0) + BOX.1 + GAP.1;
        html! {
            // The two pictures shrink by up to a quarter to stand side by side.
            figure style={ "flex-basis:" (width * 3 / 4) "px" } {
                figcaption { (label) }
                svg role="img" aria-label={ (label) " inlining" } width=(width) viewBox={ "0 0 " (width) " " (height) } {
                    @for call in calls { (self.arrow(call, is_after && call.inlined)) }
                    @for (index, (name, (x, y))) in self.functions.iter().zip(&self.corners).enumerate() {
                        g.function.ghost[is_after && self.is_gone(index)] {
                            title { (name) }
                            rect x=(x) y=(y) width=(BOX.0) height=(BOX.1) rx="5" {}
                            text x=(x + BOX.0 / 2) y=(y + BOX.1 / 2) { (short_label(name)) }
                        }
                    }
                }
            }
        }
    }

    fn arrow(&self, call: &Call, is_rare: bool) -> Markup {
        let (from, to) = (self.corners[call.caller], self.corners[call.callee]);
        let (x1, y1) = (from.0 + BOX.0, from.1 + BOX.1 / 2);
        let (curve, head) = if to.0 > from.0 {
            // A long arrow runs between two rows, where no box hides it.
            let (x2, y2, bend) = (to.0 - 9, to.1 + BOX.1 / 2, GAP.0 / 2);
            let curve = if to.0 - x1 > GAP.0 {
                let (lane, enter, leave) = (to.1 - GAP.1 / 2, x1 + GAP.0, to.0 - GAP.0);
                let (first, second) = (x1 + bend, leave + bend);
                format!(
                    "M{x1} {y1}C{first} {y1} {first} {lane} {enter} {lane}H{leave}C{second} {lane} {second} {y2} {x2} {y2}"
                )
            } else {
                format!("M{x1} {y1}C{0} {y1} {0} {y2} {x2} {y2}", x1 + bend)
            };
            (curve, format!("M{x2} {y2}v-5l9 5l-9 5z"))
        } else {
            // Recursion comes back from above.
            let (x2, lane, turn) = (to.0 + BOX.0 - 24, to.1 - GAP.1 / 2 - 3, x1 + 24);
            (format!("M{x1} {y1}C{turn} {y1} {turn} {lane} {x1} {lane}H{x2}v5"), format!("M{x2} {}l-5-8h10z", to.1))
        };
        let share = if is_rare { 0.0 } else { call.weight / self.calls[0].weight.max(f64::MIN_POSITIVE) };
        let thickness = 1.0 + 4.0 * share.sqrt();
        let cost =
            if is_rare { "only on its slow path".into() } else { format!("{} instructions", rounded(call.weight)) };
        let (caller, callee) = (&self.functions[call.caller], &self.functions[call.callee]);
        html! {
            g.call.done[call.inlined].missed[!call.inlined].rare[is_rare] {
                title { (caller) " calls " (callee) ": " (cost) }
                path d=(curve) stroke-width=(format!("{thickness:.1}")) {}
                path.head d=(head) {}
            }
        }
    }
}

/// Puts each callee in a column right of its callers. Of a cycle, the lightest call points back.
fn lay_out(functions: usize, calls: &[Call]) -> Vec<(usize, usize)> {
    let mut forward: Vec<&Call> = Vec::new();
    for call in calls {
        let callees = |caller| forward.iter().filter(|call| call.caller == caller).map(|call| call.callee).collect();
        if !reachable(call.callee, callees).contains(&call.caller) {
            forward.push(call);
        }
    }
    let mut columns = vec![0; functions];
    while let Some(call) = forward.iter().find(|call| columns[call.callee] <= columns[call.caller]) {
        columns[call.callee] = columns[call.caller] + 1;
    }
    let mut rows = vec![0; functions];
    for column in 0..functions {
        let caller_row =
            |function| forward.iter().find(|call| call.callee == function).map_or(0, |call| rows[call.caller]);
        let members = (0..functions).filter(|&f| columns[f] == column).map(|f| (caller_row(f), f)).collect();
        stack(members, &mut rows);
    }
    // A function that nothing here calls moves down to the first of its callees, so that fewer arrows cross.
    let first_callee = |function| forward.iter().filter(|it| it.caller == function).map(|it| rows[it.callee]).min();
    let roots = (0..functions).filter(|&f| columns[f] == 0).map(|f| (first_callee(f).unwrap_or(0), f)).collect();
    stack(roots, &mut rows);
    columns
        .iter()
        .zip(rows)
        .map(|(column, row)| (1 + column * (BOX.0 + GAP.0), GAP.1 + row * (BOX.1 + GAP.1)))
        .collect()
}

/// Gives each function of a column the row that it wants, or the next one that is free.
fn stack(mut members: Vec<(usize, usize)>, rows: &mut [usize]) {
    members.sort();
    let mut free_row = 0;
    for (wanted_row, function) in members {
        rows[function] = wanted_row.max(free_row);
        free_row = rows[function] + 1;
    }
}

fn reachable(start: usize, neighbours: impl Fn(usize) -> Vec<usize>) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(function) = pending.pop() {
        if seen.insert(function) {
            pending.extend(neighbours(function));
        }
    }
    seen
}

/// The end of a name says most.
fn short_label(name: &Name) -> String {
    let characters: Vec<char> = name.general().chars().chain(name.suffix().chars()).collect();
    match characters.len().saturating_sub(MAX_LABEL) {
        0 => characters.iter().collect(),
        excess => ['…'].iter().chain(&characters[excess + 1..]).collect(),
    }
}
