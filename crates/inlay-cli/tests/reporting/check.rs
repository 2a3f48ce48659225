use crate::project::{Project, program};
use inlay_report::{Finding, Outcome, Reason, Report, Rewrite, Span};
use inlay_settings::Pass;

const HOLDS: i32 = 0;
const FAILS: i32 = 1;
const UNKNOWN: i32 = 2;

/// Each case is the flags, the exit code, and something that must be printed.
#[track_caller]
fn check(project: &Project, cases: &[(&str, i32, &str)]) {
    for (flags, code, part) in cases {
        project.expect(&format!("inlay check app {flags}"), *code, &[part]);
    }
}

fn check_shapes(cases: &[(&str, i32, &str)]) {
    for compiler in ["cc -O2 -g", "cc -O2 -g -fno-pie -no-pie", "clang-22 -O2 -g -fuse-ld=lld"] {
        check(&program("shapes.c", compiler), cases);
    }
}

#[test]
fn inlined() {
    check_shapes(&[
        ("--inlined small", HOLDS, "no call of it is left"),
        ("--inlined small --in prepared --in repeating", HOLDS, "2 held"),
        ("--inlined leaf --in looping", FAILS, "sum += leaf(i);"),
        ("--inlined leaf --in tail", FAILS, "`tail` calls `leaf`"),
        ("--inlined other --in prepared", FAILS, "`prepared`, inlined in `repeating`, calls `other`"),
        ("--inlined puts", FAILS, "`library` calls `puts`"),
        ("--inlined split", FAILS, "`calls_part` calls `split.rest`"),
        ("--inlined leaf --in main", UNKNOWN, "neither a call nor a copy"),
        ("--inlined callback", UNKNOWN, "takes the address of `callback`"),
        ("--inlined smal", UNKNOWN, "did you mean `small`"),
        ("--inlined small --in nowhere", UNKNOWN, "no function matches `nowhere`"),
        ("--inlined callback --inlined leaf --inlined small", FAILS, "1 held, 1 failed, 1 unknown"),
    ]);
}

#[test]
fn no_calls() {
    check_shapes(&[
        ("--no-calls leaf_switch --no-calls small", HOLDS, "2 held"),
        ("--no-calls tail_through_pointer", FAILS, "calls through a pointer"),
        ("--no-calls looping --allow leaf", FAILS, "calls `other`"),
        ("--no-calls looping --allow leaf --allow other", HOLDS, ""),
        ("--no-calls looping --loops-only", FAILS, "calls `leaf` in a loop"),
        ("--no-calls looping --loops-only --allow leaf --no-calls tail", FAILS, "1 held, 1 failed"),
        ("--no-calls prepared --loops-only", HOLDS, ""),
        ("--no-calls repeating --loops-only", FAILS, "calls `other` in a loop"),
        ("--no-calls split --allow fgets --allow library", HOLDS, "the 2 functions"),
        ("--no-calls split --allow fgets", FAILS, "`split.rest` calls `library`"),
        ("--no-calls puts", UNKNOWN, "shows no code"),
        ("--no-calls leaf --allow nothing_so_named", UNKNOWN, "no function matches"),
    ]);
}

#[test]
fn max_frame() {
    check_shapes(&[
        ("--max-frame leaf=8", HOLDS, "it takes 8"),
        ("--max-frame leaf=7", FAILS, "`leaf` takes 8 bytes"),
        ("--max-frame large_frame=100000", FAILS, "KEEP int large_frame"),
        ("--max-frame split=1024", FAILS, "`split` takes 10"),
        ("--max-frame variable_frame=1000", UNKNOWN, "depends on the run"),
        ("--max-frame small=1000", UNKNOWN, "has no frame"),
    ]);
}

#[test]
fn overloads_instances_and_merged_functions_count_as_their_source() {
    let cases = [
        ("--inlined scale(int)", HOLDS, ""),
        ("--inlined app::scale", FAILS, "app::scale(count * 0.5)"),
        ("--inlined Stack::push", FAILS, "app::Stack<long>().push"),
        ("--inlined Stack<long>::push", FAILS, ""),
        ("--inlined Stack<int>::push", FAILS, ""),
    ];
    check(&program("instances.cpp", "clang++-22 -O2 -g -fuse-ld=lld -ffunction-sections -Wl,--icf=all"), &cases);
}

#[test]
fn plain_rust() {
    let cases = [
        ("--inlined Square::area", FAILS, "Square(black_box(2_u16))"),
        ("--inlined Shape::area --in generic::main", FAILS, ""),
        ("--inlined black_box --in waiting --no-calls area", HOLDS, ""),
        ("--inlined yield_now --in waiting", FAILS, "yield_now` in a loop"),
    ];
    check(&program("generic.rs", "rustc -O -g"), &cases);
}

#[test]
fn findings_stand_in_for_debug_information() {
    let project = program("shapes.c", "cc -O2");
    check(
        &project,
        &[("--inlined small", UNKNOWN, "no function matches"), ("--inlined leaf --in main", UNKNOWN, "with -g")],
    );

    let finding = |function: &str, outcome| {
        let span = Some(Span { file: "shapes.c".into(), line: 27, column: 43 });
        Finding {
            pass: Pass::Inline,
            function: function.into(),
            span,
            definition: None,
            weight: 1.0,
            hot: true,
            outcome,
        }
    };
    let findings = vec![
        finding("prepared", Outcome::Done(Rewrite::Inlined { callee: "small".into() })),
        finding("main", Outcome::Done(Rewrite::Inlined { callee: "leaf".into() })),
        finding("looping", Outcome::Missed(Reason::TooLarge { callee: "leaf".into(), cost: 900, budget: 250 })),
    ];
    project.write_findings(&Report { findings, ..Report::default() }).stdout("cc -O2 shapes.c findings.s -o app");
    let cases = [
        ("--inlined small --inlined leaf --in main", HOLDS, "Inlay inlined it there"),
        ("--inlined leaf --in looping", FAILS, "^^^^ `looping` calls `leaf` in a loop"),
        ("--inlined leaf --in looping", FAILS, "note: too-large:"),
        ("--no-calls small", UNKNOWN, "build with -g"),
    ];
    check(&project, &cases);
}

#[test]
fn rules_come_from_the_settings_file_unless_flags_give_some() {
    let project = program("shapes.c", "cc -O2 -g");
    check(&project, &[("", UNKNOWN, "no rules")]);
    let table = r#"
        [check]
        inlined = [{ callee = "small", in = "repeating" }]
        no-calls = [{ function = "looping", allow = ["leaf"], loops-only = true }]
        max-frame = { leaf = 0 }
    "#;
    project.write("inlay.toml", format!("\u{feff}{}", table.replace('\n', "\r\n")));
    check(&project, &[("", FAILS, "2 held, 1 failed"), ("--inlined small", HOLDS, "1 rule:")]);
    project.stdout("inlay cc -O2 -c shapes.c");
    project.write("inlay.toml", table.replace("no-calls", "nocalls"));
    check(&project, &[("", UNKNOWN, "unknown field `nocalls`"), ("", UNKNOWN, "line 4")]);
}

#[test]
fn a_mistake_is_never_a_pass_or_a_failure() {
    let project = Project::new();
    project.write("app", "text");
    let cases = [
        ("--inlined f", UNKNOWN, "is not an ELF file"),
        ("--in f --inlined g", UNKNOWN, "--in must follow"),
        ("--inlined f --loops-only", UNKNOWN, "--loops-only must follow"),
        ("--max-frame f", UNKNOWN, "FUNCTION=BYTES"),
    ];
    check(&project, &cases);
}

#[test]
fn a_static_executable_calls_through_its_own_plt() {
    let project = Project::new();
    let source = "#include <string.h>\nint main(int count, char **words) { return strlen(words[0]) + count; }";
    project.write("main.c", source).stdout("cc -O2 -static main.c -o app");
    check(&project, &[("--inlined strlen --in main", FAILS, "`main` calls `strlen`")]);
}
