//! `--inlined CALLEE [--in CALLER]`: no call of the callee is left, anywhere or in the caller.

use super::{Checker, InlinedRule, Verdict, Violation, unknown};
use crate::{Call, Function, NoMatch, Scope};
use inlay_report::Name;

impl Checker<'_> {
    pub(super) fn inlined(&self, rule: &InlinedRule) -> Result<Verdict, NoMatch> {
        let callee = self.scope(&rule.callee)?;
        let caller = rule.caller.as_deref().map(|query| self.scope(query)).transpose()?;
        let in_caller = |(function, call): &(&Function, &Call)| {
            caller.as_ref().is_none_or(|caller| caller.has_call(function, call))
        };
        let of_callee =
            |(function, call): &(&Function, &Call)| callee.is_called_by(call) && !self.stays_inside(function, call);
        let (here, elsewhere): (Vec<_>, Vec<_>) = self.calls().filter(of_callee).partition(in_caller);
        if !here.is_empty() {
            return Ok(Verdict::Fails(
                here.into_iter().map(|(function, call)| self.violation(function, call)).collect(),
            ));
        }

        let address_taken = self.program.address_taken.iter().any(|target| callee.has_target(target));
        let blind = self.calls().filter(|(_, call)| address_taken && call.target.is_none()).find(in_caller);
        if let Some((function, call)) = blind {
            let Violation { message, span, .. } = self.violation(function, call);
            let message = format!("the program takes the address of `{}`, and {message}", rule.callee);
            return Ok(Verdict::Unknown(Violation::new(message, span)));
        }

        // A call elsewhere may be the caller's own: in a copy of it that we cannot see, or in a helper that it calls.
        Ok(match (caller.zip(rule.caller.as_deref()), elsewhere.first()) {
            (Some((caller, query)), Some((function, _))) => {
                if shows_copy(&callee, &caller) {
                    Verdict::Holds("its code is there, and no call of it".into())
                } else if self.recorded_as_inlined(&rule.callee, query) {
                    Verdict::Holds("Inlay inlined it there, and no call of it is left".into())
                } else {
                    let visible = caller.hosts().any(Function::has_debug_information);
                    let hint = if visible { "" } else { "; build with -g to show what is inlined where" };
                    let other = self.program.function_name(function);
                    unknown(format!(
                        "`{query}` shows neither a call nor a copy of `{}`, but `{other}` calls it{hint}",
                        rule.callee
                    ))
                }
            }
            _ => Verdict::Holds("no call of it is left".into()),
        })
    }

    fn recorded_as_inlined(&self, callee: &str, caller: &str) -> bool {
        let about_pair = self.findings.iter().filter(|finding| {
            finding.outcome.callee().is_some_and(|symbol| Name::new(symbol).matches(callee))
                && Name::new(&finding.function).matches(caller)
        });
        about_pair.map(|finding| finding.outcome.is_done()).reduce(|all, done| all && done) == Some(true)
    }
}

fn shows_copy(callee: &Scope, caller: &Scope) -> bool {
    caller.hosts().any(|host| {
        host.inlined().iter().any(|copy| callee.has_name(copy.callee) && caller.has_copy(host, copy.parent))
    })
}
