//! The rules, as the `[check]` table of `inlay.toml` spells them.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Rule {
    Inlined(InlinedRule),
    NoCalls(NoCallsRule),
    MaxFrame { function: String, bytes: u64 },
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InlinedRule {
    pub callee: String,
    #[serde(rename = "in")]
    pub caller: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct NoCallsRule {
    pub function: String,
    #[serde(default)]
    pub allow: Vec<String>,
    #[serde(default)]
    pub loops_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rules {
    inlined: Vec<InlinedRule>,
    no_calls: Vec<NoCallsRule>,
    max_frame: BTreeMap<String, u64>,
}

impl From<Rules> for Vec<Rule> {
    fn from(Rules { inlined, no_calls, max_frame }: Rules) -> Self {
        let frames = max_frame.into_iter().map(|(function, bytes)| Rule::MaxFrame { function, bytes });
        inlined.into_iter().map(Rule::Inlined).chain(no_calls.into_iter().map(Rule::NoCalls)).chain(frames).collect()
    }
}

impl fmt::Display for Rule {
    /// What the rule claims.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Inlined(InlinedRule { callee, caller: None }) => write!(out, "`{callee}` is inlined everywhere"),
            Self::Inlined(InlinedRule { callee, caller: Some(caller) }) => {
                write!(out, "`{callee}` is inlined in `{caller}`")
            }
            Self::NoCalls(NoCallsRule { function, allow, loops_only }) => {
                write!(out, "`{function}` makes no calls{}", if *loops_only { " in its loops" } else { "" })?;
                if allow.is_empty() { Ok(()) } else { write!(out, " but to `{}`", allow.join("`, `")) }
            }
            Self::MaxFrame { function, bytes } => write!(out, "`{function}` takes at most {bytes} bytes of stack"),
        }
    }
}
