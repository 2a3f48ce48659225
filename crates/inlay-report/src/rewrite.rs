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
    /// The likely targets of an indirect call are tested and called directly. Any other takes the original call.
    Devirtualized { targets: Vec<String> },
    /// The call goes to a clone of its callee, in which some arguments are constants.
    Specialized { callee: String, constants: u32 },
    /// The function's recursive call became a loop.
    Looped,
    /// A sum of terms with a growing scale takes several terms at once, with powers that are computed ahead of the loop.
    Factored { terms: u32 },
    /// The function was inlined into itself, so that each call does several levels of the recursion.
    Deepened { levels: u32 },
    /// A fast copy of the loop keeps values in registers, behind tests that nothing overlaps them.
    Guarded { values: u32 },
    /// A fast copy of the loop keeps values in registers, and leaves the rare paths that may change them to the
    /// original.
    Isolated { values: u32 },
    /// The loop keeps values in registers that nothing else in it can touch.
    Promoted { values: u32 },
    /// A call or an inner loop that gives the same result each time runs once.
    Reused,
    /// A call with constant arguments and no effects was run at compile time.
    Evaluated { callee: String },
    /// A copy of the loop, or of the callee, has the values from training as constants. Other values take the original.
    Tailored { callee: Option<String>, values: u32, percent: u32 },
    /// The condition is tested once, ahead of the loop.
    Unswitched,
    /// The loop runs as two loops: one until this condition flips, and one after.
    Phased,
    /// One test stands for a run of capacity tests. If it fails, the original run takes over.
    Merged { tests: u32 },
    /// Short lengths are handled in place. Only longer ones call the library.
    Shortened { callee: String },
    /// Code for the call's constant arguments does the common cases. Only the others call the library.
    Expanded { callee: String },
    /// A small block that never leaves the function goes on the stack. Only larger ones come from the allocator.
    Stacked { bytes: u32 },
    /// The loop multiplies by the reciprocal of a divisor that stays the same. The result is exact.
    Multiplied,
    /// The function tests half of an atomic word first, where a load of the whole would wait for a store to that half.
    Halved,
    /// The rare call saves the registers itself, so the common path around it saves none.
    Preserving { callee: String },
    /// The function saves no registers for its callers, and takes up to ten arguments in registers.
    Unsaved,
    /// The function returns in registers the fields that its callers read, and no longer a struct in memory.
    Returning { fields: u32 },
    /// The recursive function no longer computes arguments or results that nothing uses in the end.
    Trimmed { instructions: u32 },
    /// While an indirect call keeps going to one target, it runs in a loop of that target's own.
    Batched { targets: u32 },
    /// Steps of one run in an inner loop, where they need not wait for the character that decides them.
    Strided,
    /// While the cursor stays aligned, an inner loop leaves out the rounding.
    Aligned,
    /// The cursor is compared with its end, with no subtraction.
    Compared,
    /// The function gets the address of a struct that it only reads, and no longer a copy.
    Borrowed,
    /// Once the recursion has counted down to its last few levels, it runs them with no call.
    Unrolled { levels: u32 },
    /// The function copies structs word by word, where a wider load would wait for the stores that made them.
    Narrowed { copies: u32 },
    /// The function stores the small fields of a struct as whole words, which a copy can read at once.
    Widened { words: u32 },
    /// The function has a clone for processors with AVX2, BMI and POPCNT, chosen at run time.
    Multiversioned,
    /// Knowing what the loop's calls can touch let LLVM take loads or stores out of it.
    Hoisted { accesses: u32 },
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
            Self::Devirtualized { targets } => format!("calls {} directly", list(targets, show)),
            Self::Specialized { callee, constants } => {
                format!("calls a clone of `{}` for {}", show(callee), counted(*constants, "constant", "constants"))
            }
            Self::Looped => "turned this recursion into a loop".into(),
            Self::Factored { terms } => format!("scales {terms} terms of this sum at once"),
            Self::Deepened { levels } => format!("does {levels} levels of this recursion in each call"),
            Self::Guarded { values } => {
                format!("keeps {} in registers behind an overlap test", counted(*values, "value", "values"))
            }
            Self::Isolated { values } => {
                format!("keeps {} in registers, except on rare paths", counted(*values, "value", "values"))
            }
            Self::Promoted { values } => format!("keeps {} in registers", counted(*values, "value", "values")),
            Self::Reused => "computes this once and reuses the result".into(),
            Self::Evaluated { callee } => format!("ran `{}` at compile time", show(callee)),
            Self::Tailored { callee, values, percent } => {
                let what = callee.as_ref().map_or("this loop".into(), |callee| format!("`{}`", show(callee)));
                format!(
                    "has a copy of {what} for {} that held in {percent}% of the training",
                    counted(*values, "value", "values")
                )
            }
            Self::Unswitched => "tests this condition once, ahead of the loop".into(),
            Self::Phased => "split the loop where this condition flips".into(),
            Self::Merged { tests } => format!("merged {tests} capacity tests into one"),
            Self::Shortened { callee } => format!("handles short `{}` in place", show(callee)),
            Self::Expanded { callee } => format!("does the common cases of `{}` itself", show(callee)),
            Self::Stacked { bytes } => format!("puts blocks of up to {bytes} bytes on the stack"),
            Self::Multiplied => "multiplies by the reciprocal of this divisor".into(),
            Self::Halved => "tests one of two atomic counts first".into(),
            Self::Preserving { callee } => format!("saves registers only when it calls `{}`", show(callee)),
            Self::Unsaved => "saves no registers for its callers".into(),
            Self::Returning { fields } => format!("returns {fields} field(s) in registers"),
            Self::Trimmed { instructions } => {
                format!("dropped {instructions} instruction(s) whose results nothing uses")
            }
            Self::Batched { targets } => format!("has a loop for runs of each of its {targets} targets"),
            Self::Strided => "has an inner loop for steps of one".into(),
            Self::Aligned => "has an inner loop for a cursor that is aligned already".into(),
            Self::Compared => "compares these pointers without subtracting them".into(),
            Self::Borrowed => "reads its caller's struct in place of a copy".into(),
            Self::Unrolled { levels } => format!("runs the last {levels} levels of this recursion with no call"),
            Self::Narrowed { copies } => format!("makes {} word by word", counted(*copies, "copy", "copies")),
            Self::Widened { words } => {
                format!("stores small fields as {}", counted(*words, "whole word", "whole words"))
            }
            Self::Multiversioned => "has a clone for AVX2, chosen at run time".into(),
            Self::Hoisted { accesses } => {
                format!("moved {} past calls that cannot touch them", counted(*accesses, "access", "accesses"))
            }
        }
    }

    /// The symbol whose body took the place of the call, if the site was a call and is one no longer.
    pub fn inlined_callee(&self) -> Option<&str> {
        match self {
            Self::Inlined { callee } | Self::Evaluated { callee } => Some(callee),
            _ => None,
        }
    }
}

fn counted(count: u32, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

pub(crate) fn list(symbols: &[String], show: &dyn Fn(&str) -> String) -> String {
    symbols.iter().map(|symbol| format!("`{}`", show(symbol))).collect::<Vec<_>>().join(", ")
}
