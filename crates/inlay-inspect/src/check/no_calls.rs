//! `--no-calls FUNCTION`: no copy of the function calls anything but what is allowed.

use super::{Checker, NoCallsRule, Verdict, unknown};
use crate::{Function, NoMatch, Scope};
use std::ops::Range;

impl Checker<'_> {
    pub(super) fn no_calls(&self, rule: &NoCallsRule) -> Result<Verdict, NoMatch> {
        let scope = self.scope(&rule.function)?;
        let allowed = rule.allow.iter().map(|query| self.scope(query)).collect::<Result<Vec<_>, _>>()?;
        let mut violations = Vec::new();
        for host in scope.hosts() {
            let in_loop = in_own_loop(&scope, host);
            for call in host.calls.iter().filter(|call| scope.has_call(host, call)) {
                // The function's other parts are checked themselves, but a loop that calls one pays for a call.
                let to_own_part = scope.is_called_by(call)
                    && self.program.callee(call).is_some_and(|callee| !callee.suffix().is_empty())
                    && self.program.callee(call) != Some(self.program.function_name(host));
                let counts = (call.in_loop && in_loop[call.instruction]) || !(rule.loops_only || to_own_part);
                if counts && !allowed.iter().any(|allowed| allowed.is_called_by(call)) {
                    violations.push(self.violation(host, call));
                }
            }
        }
        Ok(match scope.hosts().count() {
            _ if !violations.is_empty() => Verdict::Fails(violations),
            0 => unknown(format!("the binary shows no code of `{}`; if it was inlined, build with -g", rule.function)),
            1 => Verdict::Holds("none in the one function that holds its code".into()),
            hosts => Verdict::Holds(format!("none in the {hosts} functions that hold its code")),
        })
    }
}

/// For each instruction, whether a loop of the scope's own holds it. The loops of a function that the scope was
/// inlined into do not count: each has a conditional jump on one of that function's lines.
fn in_own_loop(scope: &Scope, host: &Function) -> Vec<bool> {
    host.flow.in_loop(|block: &Range<usize>| {
        let last = block.end - 1;
        !host.is_conditional_jump(last) || scope.has_instruction(host, last) || host.origins.span(last).is_none()
    })
}
