use crate::Span;
use crate::rewrite::list;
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
    /// Inlining would add too much to the caller's stack frame. Move the callee's large locals into a function that
    /// only its rare path calls.
    FrameTooLarge { callee: String, bytes: u64, budget: u64 },
    /// The callee is in a shared library, or in an object that Inlay did not compile. Build it with Inlay and link it
    /// statically, or move its fast path to a header. If it has no effects, mark it `pure` or `const`.
    NoBody { callee: String },
    /// The loader may put another function in the callee's place. Make it `static`, give it hidden visibility, or
    /// compile with `-fno-semantic-interposition`.
    Interposable { callee: String },
    /// The callee or the call is marked `noinline`, `optnone` or `cold`. Remove the mark if the call is hot.
    Noinline { callee: String },
    /// The callee leads back to its caller. Make the recursion a loop.
    Recursive { callee: String },
    /// The callee reads a variable argument list. Test for the common case before the call, or give it a version with
    /// fixed parameters.
    Variadic { callee: String },
    /// Something in the callee ties it to a frame of its own, or its build flags differ from the caller's. Move that
    /// part into another function.
    CannotInline { callee: String, obstacle: String },
    /// The call goes through a pointer whose targets are unknown, many or large. Pass a lambda or a generic in place
    /// of the function pointer.
    Indirect { targets: Vec<String> },
    /// The method's implementations are unknown, many or large. Mark the class `final`, keep one container for each
    /// type, or replace a method that returns a constant by a field.
    Virtual { targets: Vec<String> },
    /// A call in the loop may change the value. If one reading is enough, copy it to a local before the loop. If the
    /// callee changes nothing, mark it `pure`; if the call is rare, mark the callee `cold`.
    CallMayChange { call: Option<Span> },
    /// A store in the loop may overwrite the value, and testing for that would cost more than it saves. Copy the value
    /// to a local before the loop, or mark the pointer `restrict`.
    StoreMayAlias { store: Option<Span> },
    /// An atomic or volatile access, or assembly code, lets the value change under the loop. If one reading is enough,
    /// copy it to a local before the loop.
    Synchronizes { at: Option<Span> },
    /// The loop may never read this address, so reading it ahead of the loop could fault. Copy the value to a local
    /// before the loop.
    MayFault,
    /// A second copy of the code would be too big. Move its rare work into a function.
    TooMuchGrowth { added: u32, budget: u32 },
    /// The loop has a copy for each of several conditions already, and more would not pay. Test the condition outside
    /// the loop, and make the loop a template or a generic.
    TooManyCopies { copies: u32 },
    /// The rewrite is estimated to cost about what it saves. A profile may show otherwise.
    TooLittleGain,
    /// The code has a computed goto, `setjmp` or the like, which must not be copied or moved. Put the hot part in a
    /// function of its own.
    CannotCopy,
    /// The function has more blocks than Inlay's passes take. Split it.
    FunctionTooLarge { blocks: u32, limit: u32 },
}

impl Reason {
    /// The name that users, JSON and tests all see.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// One line about this site. `show` turns a symbol into the name that people know.
    pub fn message(&self, show: &dyn Fn(&str) -> String) -> String {
        let reaching = |kind: &str, targets: &[String]| match targets {
            [] => format!("{kind} call, with no known target"),
            _ => format!("{kind} call, which may reach {}", list(targets, show)),
        };
        match self {
            Self::TooLarge { callee, cost, budget } => {
                format!("`{}` is too large to inline: it costs {cost}, the budget is {budget}", show(callee))
            }
            Self::FrameTooLarge { callee, bytes, budget } => {
                format!("`{}` would add {bytes} bytes to the frame, the budget is {budget}", show(callee))
            }
            Self::NoBody { callee } => format!("the body of `{}` is not visible", show(callee)),
            Self::Interposable { callee } => format!("`{}` may be replaced when the program is loaded", show(callee)),
            Self::Noinline { callee } => format!("`{}` is marked to stay a call", show(callee)),
            Self::Recursive { callee } => format!("`{}` is recursive", show(callee)),
            Self::Variadic { callee } => format!("`{}` is variadic", show(callee)),
            Self::CannotInline { callee, obstacle } => format!("`{}` cannot be inlined: {obstacle}", show(callee)),
            Self::Indirect { targets } => reaching("indirect", targets),
            Self::Virtual { targets } => reaching("virtual", targets),
            Self::CallMayChange { .. } => "a call in the loop may change this value".into(),
            Self::StoreMayAlias { .. } => "a store in the loop may overwrite this value".into(),
            Self::Synchronizes { .. } => "the loop synchronizes, so this value is read each time".into(),
            Self::MayFault => "reading this value ahead of the loop could fault".into(),
            Self::TooMuchGrowth { added, budget } => {
                format!("a copy adds {added} instructions, the budget is {budget}")
            }
            Self::TooManyCopies { copies } => format!("testing this once would take {copies} copies of the loop"),
            Self::TooLittleGain => "a rewrite would not pay here".into(),
            Self::CannotCopy => "this code must not be copied".into(),
            Self::FunctionTooLarge { blocks, limit } => {
                format!("the function has {blocks} blocks, the limit is {limit}")
            }
        }
    }

    /// The other place that is to blame, and what it does.
    pub fn culprit(&self) -> Option<(&Span, &'static str)> {
        match self {
            Self::CallMayChange { call } => Some((call.as_ref()?, "this call may change it")),
            Self::StoreMayAlias { store } => Some((store.as_ref()?, "this store may overwrite it")),
            Self::Synchronizes { at } => Some((at.as_ref()?, "this synchronizes")),
            _ => None,
        }
    }

    /// The symbol that the site still calls, if the site is a call with a known target.
    pub fn callee(&self) -> Option<&str> {
        match self {
            Self::TooLarge { callee, .. }
            | Self::FrameTooLarge { callee, .. }
            | Self::NoBody { callee }
            | Self::Interposable { callee }
            | Self::Noinline { callee }
            | Self::Recursive { callee }
            | Self::Variadic { callee }
            | Self::CannotInline { callee, .. } => Some(callee),
            _ => None,
        }
    }
}
