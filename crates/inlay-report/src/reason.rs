use crate::Span;
use serde::{Deserialize, Serialize};

/// Why a pass left a site alone. The doc comments are the users' reference text: the cause, then the cure.
#[derive(
    Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumIter, strum::EnumMessage, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// The callee is too large for how often this call is estimated to run. Move its rare work into a function
    /// marked `cold`, or mark it `always_inline`.
    TooLarge { callee: String, cost: u32, budget: u32 },
    /// A call in the loop may change the value. If one reading is enough, copy it to a local before the loop.
    CallMayChange { call: Option<Span> },
    /// A second copy of the code would be too big. Move its rare work into a function.
    TooMuchGrowth { added: u32, budget: u32 },
}

impl Reason {
    /// The name that users, JSON and tests all see.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// One line about this site. `show` turns a symbol into the name that people know.
    pub fn message(&self, show: &dyn Fn(&str) -> String) -> String {
        match self {
            Self::TooLarge { callee, cost, budget } => {
                format!("`{}` is too large to inline: it costs {cost}, the budget is {budget}", show(callee))
            }
            Self::CallMayChange { .. } => "a call in the loop may change this value".into(),
            Self::TooMuchGrowth { added, budget } => {
                format!("a copy adds {added} instructions, the budget is {budget}")
            }
        }
    }

    /// The other place that is to blame, and what it does.
    pub fn culprit(&self) -> Option<(&Span, &'static str)> {
        match self {
            Self::CallMayChange { call } => Some((call.as_ref()?, "this call may change it")),
            _ => None,
        }
    }

    /// The symbol that the site still calls, if the site is a call with a known target.
    pub fn callee(&self) -> Option<&str> {
        match self {
            Self::TooLarge { callee, .. } => Some(callee),
            _ => None,
        }
    }
}
