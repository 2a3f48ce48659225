use crate::Span;
use crate::rewrite::list;
use serde::{Deserialize, Serialize};

/// Why a pass left a site alone. The doc comments are the users' reference text: the cause, the cure, and an
/// example, which a test builds.
#[derive(
    Clone, Debug, PartialEq, Serialize, Deserialize, strum::EnumIter, strum::EnumMessage, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    /// The callee is too large for how often this call runs. Test for its common case before the call, move its rare
    /// work into a function marked `cold`, or mark it `always_inline`.
    ///
    /// ```c
    /// void step(int i) { MUCH_WORK; }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    TooLarge { callee: String, cost: u32, budget: u32 },
    /// Inlay split the callee into a fast path that needs no frame and a slow path, and this call goes to the slow
    /// path. If that is common, make the fast path cover more cases, or handle many items in one call.
    ///
    /// ```c
    /// int used, room;
    /// void grow(void);
    /// void put(int i) {
    ///     if (used < room) { used++; return; }
    ///     grow(); // here
    ///     MUCH_WORK;
    /// }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         put(i);
    /// }
    /// ```
    SlowPath { callee: String },
    /// Inlining would pay, but the inliner takes the calls that gain most first, and its budget or its rounds ran out
    /// before this one. Raise `growth`, or mark the callee `always_inline`.
    ///
    /// ```c
    /// // flags: --inlay-growth=0
    /// void step(int i) { SOME_WORK; }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    PassedOver { callee: String, cost: u32 },
    /// Inlining would pay, but Inlay leaves the caller alone: it is optimized for size, marked `cold` or `optnone`, has
    /// too many blocks, or has `inline` disabled in the settings. Lift that if the caller is hot.
    ///
    /// ```c
    /// void step(int i) { SOME_WORK; }
    /// __attribute__((minsize)) void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    Excluded { callee: String },
    /// Inlining would add too much to the caller's stack frame, which may grow little if the caller is part of a
    /// recursion. Move the callee's large locals into a function that only its rare path calls.
    ///
    /// ```c
    /// void fill(char *);
    /// void step(int i) { char buffer[4096]; fill(buffer); SOME_WORK; }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    FrameTooLarge { callee: String, bytes: u64, budget: u64 },
    /// The callee is in a shared library. Build it with Inlay and link it statically, or move its fast path to a
    /// header. If it has no effects, mark it `pure` or `const`.
    ///
    /// ```c
    /// void step(int i);
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    NoBody { callee: String },
    /// The callee is in an object or a static library that Inlay did not optimize: one from another compiler, or one
    /// built with `-Os`, `-Oz`, `-fno-lto` or less than `-O2`. Compile its file with Inlay at `-O2`, or move its fast
    /// path to a header.
    ///
    /// ```c
    /// // flags: small.o
    /// void small(int i); // small.o was compiled with -Os
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         small(i); // here
    /// }
    /// ```
    NotCompiled { callee: String },
    /// The call allocates or frees memory. Reserve room ahead, reuse the buffer, or take short-lived objects from an
    /// arena. A faster allocator makes the calls that remain cheaper.
    ///
    /// ```c
    /// #include <stdlib.h>
    /// void run(void **nodes, int n) {
    ///     for (int i = 0; i < n; i++)
    ///         nodes[i] = malloc(24); // here
    /// }
    /// ```
    Allocates { callee: String },
    /// Copying, filling, comparing or searching bytes calls the C library unless the length is a small constant. Make
    /// the length a constant, keep a string's length with it, or pass a large value by reference.
    ///
    /// ```c
    /// #include <string.h>
    /// void run(char **rows, const char *row, size_t width, int n) {
    ///     for (int i = 0; i < n; i++)
    ///         memcpy(rows[i], row, width); // here
    /// }
    /// ```
    MemoryCall { callee: String },
    /// The processor that the code is built for has no instruction for this function. Compute it once outside the loop,
    /// or keep a table. Rounding needs no call with `-march=x86-64-v2`, nor `fma` with `-march=x86-64-v3`.
    ///
    /// ```c
    /// // flags: -fno-math-errno
    /// #include <math.h>
    /// void run(float *values, int n) {
    ///     for (int i = 0; i < n; i++)
    ///         values[i] = sinf(values[i]); // here
    /// }
    /// ```
    MathCall { callee: String },
    /// The loader may put another function in the callee's place. Make it `static`, give it hidden visibility, or
    /// compile with `-fno-semantic-interposition`.
    ///
    /// ```c
    /// __attribute__((visibility("default"))) void step(int i) { SOME_WORK; }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    Interposable { callee: String },
    /// The callee or the call is marked `noinline`, `optnone` or `cold`. Remove the mark if the call is hot. A library
    /// marks its slow paths so, such as growing a container: reserve room ahead.
    ///
    /// ```c
    /// int total;
    /// __attribute__((noinline)) void step(int i) { total += i; }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    Noinline { callee: String },
    /// The callee calls itself, directly or through functions that were inlined into it. Make the recursion a loop.
    ///
    /// ```c
    /// struct node { struct node *children[8]; };
    /// void walk(struct node *node) {
    ///     MUCH_WORK;
    ///     for (int i = 0; i < 8 && node->children[i]; i++)
    ///         walk(node->children[i]); // here
    /// }
    /// ```
    Recursive { callee: String },
    /// The callee reads a variable argument list. Test for the common case before the call, or give it a version with
    /// fixed parameters.
    ///
    /// ```c
    /// #include <stdarg.h>
    /// void write_all(va_list);
    /// void trace(int n, ...) { va_list list; va_start(list, n); write_all(list); va_end(list); }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         trace(1, i); // here
    /// }
    /// ```
    Variadic { callee: String },
    /// Something in the callee ties it to a frame of its own, or its build flags differ from the caller's. Move that
    /// part into another function.
    ///
    /// ```c
    /// void fill(char *);
    /// void step(int i) { fill(__builtin_alloca(i)); }
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    CannotInline { callee: String, obstacle: String },
    /// The call goes through a pointer whose targets are unknown, many or large. Pass a lambda or a generic in place of
    /// the function pointer.
    ///
    /// ```c
    /// void run(void (*step)(int), int n) {
    ///     for (int i = 0; i < n; i++)
    ///         step(i); // here
    /// }
    /// ```
    Indirect { targets: Vec<String>, others: u32 },
    /// The method's implementations are unknown, many or large. Mark the class `final`, keep one container for each
    /// type, or replace a method that returns a constant by a field.
    ///
    /// ```cpp
    /// struct Shape { virtual void draw(); };
    /// void run(Shape **shapes, int n) {
    ///     for (int i = 0; i < n; i++)
    ///         shapes[i]->draw(); // here
    /// }
    /// ```
    Virtual { targets: Vec<String>, others: u32 },
    /// A call in the loop may change the value. If one reading is enough, copy it to a local before the loop. If the
    /// callee changes nothing, mark it `pure`; if the call is rare, mark the callee `cold`.
    ///
    /// ```c
    /// int verbose, traced;
    /// void step(int i);
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (verbose) traced++; // here
    ///         step(i);
    ///     }
    /// }
    /// ```
    CallMayChange { call: Option<Span> },
    /// A store in the loop may overwrite the value, and testing for that would cost more than it saves. Copy the value
    /// to a local before the loop, or mark the pointer `restrict`.
    ///
    /// ```c
    /// int mark(char **a, char **b, char **c, const int *mode, int n) {
    ///     int marked = 0;
    ///     for (int i = 0; i < n; i++) { // here
    ///         *a[i] = *b[i] = *c[i] = 1;
    ///         if (*mode) marked++;
    ///     }
    ///     return marked;
    /// }
    /// ```
    StoreMayAlias { store: Option<Span> },
    /// An atomic or volatile access, or assembly code, lets the value change under the loop. If one reading is enough,
    /// copy it to a local before the loop.
    ///
    /// ```c
    /// int verbose, traced;
    /// _Atomic int progress;
    /// void run(int n) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (verbose) traced++; // here
    ///         progress++;
    ///     }
    /// }
    /// ```
    Synchronizes { at: Option<Span> },
    /// The loop may never read this address, so reading it ahead of the loop could fault. Copy the value to a local
    /// before the loop.
    ///
    /// ```c
    /// void run(int *restrict values, const int *mode, int n) {
    ///     for (int i = 0; i < n; i++)
    ///         if (values[i] == 7 && *mode) // here
    ///             values[i] = 0;
    /// }
    /// ```
    MayFault,
    /// A second copy of the code would be too big for what it gains. Move its rare work into a function.
    ///
    /// ```c
    /// void busy(int n) {
    ///     for (int i = 0; i < n; i++) { MUCH_WORK; MUCH_WORK; }
    /// }
    /// void run(int *values, int n, int odd) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (odd) sink = 1; // here
    ///         if (__builtin_expect(values[i] < 0, 0)) { SOME_WORK; SOME_WORK; SOME_WORK; }
    ///     }
    /// }
    /// ```
    TooMuchGrowth { added: u32, budget: u32 },
    /// The rewrite would pay, but others have used up the room that the program may grow by. Raise `growth`.
    ///
    /// ```c
    /// // flags: --inlay-growth=0
    /// void run(int *values, int n, int odd) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (odd) values[i] = 1; // here
    ///         if (__builtin_expect(values[i] < 0, 0)) { SOME_WORK; }
    ///     }
    /// }
    /// ```
    BudgetSpent { added: u32 },
    /// The loop has a copy for each of several conditions already, and more would not pay. Test the condition outside
    /// the loop, and make the loop a template or a generic.
    ///
    /// ```c
    /// void run(volatile int *out, int n, int a, int b, int c, int d, int e, int f) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (a) *out = 1; if (b) *out = 2; if (c) *out = 3; if (d) *out = 4; if (e) *out = 5; if (f) *out = 6; // here
    ///     }
    /// }
    /// ```
    TooManyCopies { copies: u32 },
    /// The rewrite is estimated to cost about what it saves. A profile may show otherwise.
    ///
    /// ```c
    /// void run(int *values, int n, int odd) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (odd) values[i] = 1; // here
    ///         SOME_WORK; SOME_WORK;
    ///     }
    /// }
    /// ```
    TooLittleGain,
    /// The code has a computed goto, `setjmp` or the like, which must not be copied or moved. Put the hot part in a
    /// function of its own.
    ///
    /// ```c
    /// __attribute__((noduplicate)) void barrier(void);
    /// void run(int *values, int n, int odd) {
    ///     for (int i = 0; i < n; i++) {
    ///         if (odd) values[i] = 1; // here
    ///         barrier();
    ///     }
    /// }
    /// ```
    CannotCopy,
    /// The function has more blocks than Inlay's passes take. Split it.
    ///
    /// ```c
    /// #define X8(s) s s s s s s s s
    /// volatile int flag;
    /// void run(void) { // here
    ///     X8(X8(X8(X8(if (flag) flag = 0;))))
    /// }
    /// ```
    FunctionTooLarge { blocks: u32, limit: u32 },
}

impl Reason {
    /// The name that users, JSON and tests all see.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// One line about this site. `show` turns a symbol into the name that people know.
    pub fn message(&self, show: &dyn Fn(&str) -> String) -> String {
        let reaching = |kind: &str, targets: &[String], others: u32| match (targets, others) {
            ([], _) => format!("{kind} call, with no known target"),
            (_, 0) => format!("{kind} call, which may reach {}", list(targets, show)),
            _ => format!("{kind} call, which may reach {} and {others} more", list(targets, show)),
        };
        match self {
            Self::TooLarge { callee, cost, budget: 0 } => {
                format!("`{}` costs {cost}, and this call runs too seldom to pay for any of that", show(callee))
            }
            Self::TooLarge { callee, cost, budget } => {
                format!("`{}` is too large to inline: it costs {cost}, the budget is {budget}", show(callee))
            }
            Self::SlowPath { callee } => format!("the slow path of `{}` is a call", show(callee)),
            Self::PassedOver { callee, cost } => {
                format!("inlining `{}` would pay at a cost of {cost}, but other calls came first", show(callee))
            }
            Self::Excluded { callee } => format!("`{}` is called from code that Inlay leaves alone", show(callee)),
            Self::FrameTooLarge { callee, bytes, budget: 0 } => {
                format!("`{}` would add {bytes} bytes to a frame that may grow no more", show(callee))
            }
            Self::FrameTooLarge { callee, bytes, budget } => {
                format!("`{}` would add {bytes} bytes to the frame, the budget is {budget}", show(callee))
            }
            Self::NoBody { callee } => format!("the body of `{}` is not visible", show(callee)),
            Self::NotCompiled { callee } => format!("`{}` is in an object that Inlay did not optimize", show(callee)),
            Self::Allocates { callee } => format!("`{}` goes to the allocator", show(callee)),
            Self::MemoryCall { callee } => format!("`{}` has no small, constant length", show(callee)),
            Self::MathCall { callee } => format!("`{}` is a call into the math library", show(callee)),
            Self::Interposable { callee } => format!("`{}` may be replaced when the program is loaded", show(callee)),
            Self::Noinline { callee } => format!("`{}` is marked to stay a call", show(callee)),
            Self::Recursive { callee } => format!("`{}` is recursive", show(callee)),
            Self::Variadic { callee } => format!("`{}` is variadic", show(callee)),
            Self::CannotInline { callee, obstacle } => format!("`{}` cannot be inlined: {obstacle}", show(callee)),
            Self::Indirect { targets, others } => reaching("indirect", targets, *others),
            Self::Virtual { targets, others } => reaching("virtual", targets, *others),
            Self::CallMayChange { .. } => "a call in the loop may change this value".into(),
            Self::StoreMayAlias { .. } => "a store in the loop may overwrite this value".into(),
            Self::Synchronizes { .. } => "the loop synchronizes, so this value is read each time".into(),
            Self::MayFault => "reading this value ahead of the loop could fault".into(),
            Self::TooMuchGrowth { added, budget: 0 } => {
                format!("a copy adds {added} instructions, and this runs too seldom to pay for any")
            }
            Self::BudgetSpent { added } => format!("a copy of {added} instructions would pay, but no room is left"),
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

    /// The other place that is to blame, and what it does. `definition` is where the callee starts.
    pub(crate) fn culprit<'a>(&'a self, definition: Option<&'a Span>) -> Option<(&'a Span, &'static str)> {
        match self {
            Self::TooLarge { .. } => Some((definition?, "this function is too large")),
            Self::FrameTooLarge { .. } => Some((definition?, "this function has a large frame")),
            Self::Interposable { .. } => Some((definition?, "this definition is exported")),
            Self::Noinline { .. }
            | Self::SlowPath { .. }
            | Self::PassedOver { .. }
            | Self::Recursive { .. }
            | Self::Variadic { .. }
            | Self::CannotInline { .. } => Some((definition?, "defined here")),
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
            | Self::SlowPath { callee }
            | Self::PassedOver { callee, .. }
            | Self::Excluded { callee }
            | Self::NoBody { callee }
            | Self::NotCompiled { callee }
            | Self::Allocates { callee }
            | Self::MemoryCall { callee }
            | Self::MathCall { callee }
            | Self::Interposable { callee }
            | Self::Noinline { callee }
            | Self::Recursive { callee }
            | Self::Variadic { callee }
            | Self::CannotInline { callee, .. } => Some(callee),
            _ => None,
        }
    }
}
