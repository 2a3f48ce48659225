//! The reference page, made from the doc comments of reasons and rewrites.

use inlay_report::Outcome;

const INTRODUCTION: &str = "\
<!-- Generated from the doc comments of `Reason` and `Rewrite`: INLAY_BLESS=1 cargo test -p inlay-render -->
# Reasons and rewrites

Each entry of [`inlay explain`](explain.md) has one of these names. They are stable: `--kind` takes them, and they are
the `name` in JSON and the `ruleId` in SARIF.

Each example gets its reason at the line marked `here`, when it is built as a library with
`inlay cc -O2 -shared -fPIC -fvisibility=protected`, or `inlay c++`, and any flags that it names. `SOME_WORK` stands for
statements of about 100 instructions, and `MUCH_WORK` for about 2,000. Both work on a `volatile int sink`.
";

/// The text of `docs/findings.md`.
pub fn reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, done) in [("Why a site is left", false), ("What Inlay does", true)] {
        page += &format!("\n## {heading}\n");
        for kind in Outcome::kinds().filter(|kind| kind.is_done() == done) {
            page += &format!("\n### {}\n\n{}\n", kind.name(), kind.documentation());
        }
    }
    page
}
