//! `inlay tune`, `inlay compare`, profiles and the allocator, in real builds.

mod allocator;
mod compare;
mod cycle;
mod errors;
#[allow(dead_code, reason = "the toolchain's tests use the rest")]
#[path = "../toolchain/shell.rs"]
mod shell;
mod values;

use inlay_report::{Outcome, Rewrite};
use shell::Shell;

const MAKEFILE: &str = "CFLAGS = -O2\napp: main.o filter.o\n\t$(CC) $^ -o $@\n";

/// With `main.c`, `filter.c` and a makefile for `app`.
fn project() -> Shell {
    let shell = Shell::empty();
    shell.write("main.c", include_str!("programs/main.c")).write("filter.c", include_str!("programs/filter.c"));
    shell.write("Makefile", MAKEFILE);
    shell
}

impl Shell {
    fn report(&self, binary: &str) -> inlay_report::Report {
        inlay_inspect::read_report(&self.path(binary)).unwrap()
    }

    /// For each copy that was made for the values of the training: its callee or `loop`, and how many values it has.
    fn tailored(&self, binary: &str) -> Vec<(String, u32)> {
        let copy = |finding: inlay_report::Finding| match finding.outcome {
            Outcome::Done(Rewrite::Tailored { callee, values, .. }) => Some((callee.unwrap_or("loop".into()), values)),
            _ => None,
        };
        let mut copies: Vec<_> = self.report(binary).findings.into_iter().filter_map(copy).collect();
        copies.sort();
        copies
    }

    /// Compares a build of the project with clang's unoptimized one, on the training's values and on others.
    #[track_caller]
    fn expect_right_results(&self, binary: &str) {
        let runs = |program: &str| format!("for args in '3 10' '3 7' '28 10' '3 10 vary'; do {program} $args; done");
        let expected = self.ok(&format!("clang-22 main.c filter.c -o .reference; {}", runs("./.reference"))).stdout;
        assert_eq!(self.ok(&runs(binary)).stdout, expected);
    }
}
