//! Copies for the values of the training, each beside a training that must not lead to one.

use crate::project;
use crate::shell::Shell;
use inlay_report::{Outcome, Rewrite};

#[test]
fn one_copy_serves_five_flags_and_a_divisor() {
    let shell = project();
    shell.ok("inlay tune --no-measure --train './app 3 10' -- make");
    // Of the callee's two divisors, only one is steady.
    assert_eq!(shell.tailored("app"), [("digits".into(), 1), ("loop".into(), 6)]);
    shell.expect_right_results("./app");

    shell.ok("rm app; inlay build --disable values -- make");
    assert_eq!(shell.tailored("app"), []);
}

#[test]
fn values_that_vary_get_no_copy() {
    let shell = project();
    shell.ok("inlay tune --no-measure --train './app 3 10 vary' -- make");
    assert_eq!(shell.tailored("app"), []);
}

#[test]
fn a_tailored_callee_may_recurse_and_throw() {
    let shell = Shell::empty();
    shell.write("main.cpp", include_str!("programs/throwing.cpp"));
    shell.ok("inlay tune --no-measure --disable recursion --train './app 10' -- inlay c++ -O2 main.cpp -o app");
    assert!(shell.tailored("app").iter().any(|(callee, _)| callee.contains("walk")));
    let expected = shell.ok("clang++-22 main.cpp; ./a.out 10; ./a.out 7").stdout;
    assert_eq!(shell.ok("./app 10; ./app 7").stdout, expected);
}

#[test]
fn a_guard_that_failed_in_training_is_left_out() {
    let shell = Shell::empty();
    shell.write("main.c", include_str!("programs/overlap.c"));
    let expected = shell.ok("clang-22 main.c; ./a.out; ./a.out overlap").stdout;
    for (training, is_guarded) in [("./app", true), ("./app overlap", false)] {
        shell.ok(&format!("inlay tune --no-measure --train '{training}' -- inlay cc -O2 main.c -o app"));
        let mut outcomes = shell.report("app").findings.into_iter().map(|finding| finding.outcome);
        assert_eq!(outcomes.any(|it| matches!(it, Outcome::Done(Rewrite::Guarded { .. }))), is_guarded);
        assert_eq!(shell.ok("./app; ./app overlap").stdout, expected);
    }
}

#[test]
fn a_misleading_profile_changes_no_result() {
    let shell = project();
    shell.ok("inlay tune --no-measure --train './app 3 10' -- make");
    // A divisor of zero, and every flag the other way.
    shell.ok("sed -i -e 's/\\[10,0,0,-1,-1,-1/[0,-1,-1,0,0,0/' -e 's/\\[10,/[0,/' inlay.profile; rm app");
    shell.ok("inlay build --stress -- make");
    assert!(shell.tailored("app").len() >= 2);
    shell.expect_right_results("./app");
}
