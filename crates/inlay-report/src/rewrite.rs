use serde::{Deserialize, Serialize};

/// What a pass did. The doc comments are the users' reference text.
#[derive(
    Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumIter, strum::EnumMessage, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Rewrite {
    /// The function's short common path stays; the rest moved to a function of its own.
    Split { kept: u32, moved: u32 },
    /// The callee's body replaces the call.
    Inlined { callee: String },
    /// A fast copy of the loop keeps values in registers, behind a test that nothing overlaps them.
    Guarded { values: u32 },
    /// The condition is tested once, ahead of the loop.
    Unswitched,
}

impl Rewrite {
    /// The name that users, JSON and tests all see.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// One line about this site. `show` turns a symbol into the name that people know.
    pub fn message(&self, show: &dyn Fn(&str) -> String) -> String {
        match self {
            Self::Split { kept, moved } => format!("kept a fast path of {kept} instructions and moved {moved} out"),
            Self::Inlined { callee } => format!("inlined `{}`", show(callee)),
            Self::Guarded { values } => format!("keeps {values} value(s) in registers behind an overlap test"),
            Self::Unswitched => "tests this condition once, ahead of the loop".into(),
        }
    }

    /// The symbol whose body took the place of the call, if the site was a call and is one no longer.
    pub fn inlined_callee(&self) -> Option<&str> {
        match self {
            Self::Inlined { callee } => Some(callee),
            _ => None,
        }
    }
}
