//! The reasons that real links give.

use crate::project::{Project, column};
use inlay_report::Outcome;
use serde_json::{Value, json};

/// The statements that the reference's examples name.
fn macros() -> String {
    let work = |name, steps| format!("#define {name} {}\n", "sink = sink * 3 + 1; ".repeat(steps));
    format!("volatile int sink;\n{}{}", work("SOME_WORK", 25), work("MUCH_WORK", 500))
}

fn missed(project: &Project) -> Vec<Value> {
    project.json("inlay explain app --kind missed --format json")["entries"].as_array().unwrap().clone()
}

#[test]
fn each_reason_has_an_example_that_gets_it() {
    let project = Project::new();
    project.write("work.h", macros()).write("small.c", "void small(int i) {}").stdout("inlay cc -Os -c small.c");
    let mut faults = String::new();
    for reason in Outcome::kinds().filter(|kind| !kind.is_done()) {
        let (name, block) = (reason.name(), reason.documentation().split("```").nth(1).expect("an example"));
        let (language, code) = block.split_once('\n').unwrap();
        let flags = code.lines().find_map(|line| line.strip_prefix("// flags:")).unwrap_or_default();
        let line = code.lines().position(|line| line.ends_with("// here")).expect("a marked line") + 1;
        let (file, verb) = (format!("{name}.{language}"), if language == "c" { "cc" } else { "c++" });
        let library = "-O2 -shared -fPIC -fvisibility=protected -include work.h";
        project.write(&file, code).stdout(&format!("inlay {verb} {library} {flags} {file} -o app"));
        let entries = &project.json(&format!("inlay explain app --kind {name} --format json"))["entries"];
        if !column(entries, "/span/line").as_array().unwrap().contains(&json!(line)) {
            faults += &format!("no {name} in line {line}:\n{}\n", project.stdout("inlay explain app --all"));
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_cycle_of_large_functions_is_not_called_recursive_and_the_callee_is_shown() {
    let source = "void odd(int);\nvoid even(int n) { MUCH_WORK; while (n--) odd(n); }\n\
                  void odd(int n) { MUCH_WORK; while (n--) even(n); }\n";
    let project = Project::new();
    project.write("a.c", macros() + source).stdout("inlay cc -O2 -shared -fPIC -fvisibility=protected a.c -o app");
    let entries = missed(&project).into();
    assert_eq!(column(&entries, "/name"), json!(["too-large", "too-large"]));
    for entry in entries.as_array().unwrap() {
        let (site, culprit) = (entry["span"]["line"].as_u64().unwrap(), entry["culprit"]["span"]["line"].as_u64());
        assert_eq!(culprit, Some(if site == 5 { 6 } else { 5 }));
    }
}

/// How often the findings say that `callee` is called, by its weight against a call that runs 1000 times.
fn measured_calls(callee: &str, functions: &str, main: &str, rewrite: Option<&str>) -> f64 {
    let project = Project::new();
    let gauge = "for (int i = 0; i < 1000; i++) gauge(i);";
    let source = format!("void note(int), gauge(int);\n{functions}\nint main(void) {{ {main} {gauge} }}\n");
    project.write("a.c", macros() + &source).write("b.c", "void note(int i) {}\nvoid gauge(int i) {}\n");
    project.stdout("cc -c b.c");
    project.stdout("inlay cc -O2 -fprofile-generate=. a.c b.o -o app");
    project.stdout(&format!("LLVM_PROFILE_FILE=a.profraw {}", project.path("app").display()));
    project.stdout("llvm-profdata-22 merge a.profraw -o a.profdata");
    project.stdout("inlay cc -O2 -fprofile-use=a.profdata a.c b.o -o app");
    project.expect("inlay explain app --all", 0, &[rewrite.unwrap_or_default(), "(measured)"]);
    let weight = |callee| -> f64 {
        let of_callee = missed(&project).into_iter().filter(|entry| entry["details"]["callee"] == callee);
        of_callee.map(|entry| entry["weight"].as_f64().unwrap()).sum()
    };
    1000.0 * weight(callee) / weight("gauge")
}

#[test]
fn a_profile_keeps_its_counts_through_a_split() {
    let put = "void put(int i) { if (i % 4) return; MUCH_WORK; note(i); sink = i; }";
    let main = "for (int i = 0; i < 4000; i++) put(sink * 0 + i); for (int i = 0; i < 4000; i++) put(i + sink * 0);";
    let calls = measured_calls("note", &format!("__attribute__((used)) {put}"), main, Some("done[split]"));
    assert!((1800.0..2200.0).contains(&calls), "{calls}");
}

#[test]
fn a_profile_keeps_its_counts_through_inlining_a_function_into_itself() {
    let down = "void down(int n) { note(n); if (n) down(n - 1); sink = n; }";
    let calls = measured_calls(
        "note",
        down,
        "for (int i = 0; i < 100; i++) down(sink * 0 + i % 2 * 20 + 39);",
        Some("done[deepened]"),
    );
    assert!((4500.0..5500.0).contains(&calls), "{calls}");
}

/// `route` takes its branch in a tenth of all calls, but each time in the one copy that keeps the branch.
#[test]
fn a_callees_own_count_corrects_the_odds_of_an_inlined_branch() {
    let functions = "volatile int yes = 1;\n__attribute__((noinline)) void rare(int i) { sink = i; }\n\
                     static void route(int i, int flag) { SOME_WORK; if (flag) rare(i); }";
    let main = "for (int i = 0; i < 9000; i++) route(i, 0); for (int i = 0; i < 1000; i++) route(i, yes);";
    let calls = measured_calls("rare", functions, main, None);
    assert!((900.0..1100.0).contains(&calls), "{calls}");
}

#[test]
fn a_call_that_seldom_runs_has_a_reason_for_whoever_asks() {
    let source = "volatile int sink;\n__attribute__((noinline)) void once(void) { sink = 1; }\n\
         int main(void) { if (__builtin_expect(sink, 0))\nonce(); while (sink) sink = 0; }";
    let project = Project::new();
    project.write("a.c", source).stdout("inlay cc -O2 a.c -o app");
    project.expect("inlay explain app", 0, &["left 0 sites"]);
    let parts = ["missed[noinline]", "a.c:4:1", "---- defined here", "runs seldom (estimated)"];
    project.expect("inlay explain app --function once", 0, &parts);
    #[cfg(target_arch = "x86_64")]
    project.expect("inlay check app --inlined once", 1, &["a.c:4:1", "noinline: `once` is marked"]);
}
