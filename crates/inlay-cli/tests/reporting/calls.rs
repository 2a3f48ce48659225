use crate::project::{Project, column, program};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;

/// Between them: both compilers and linkers, both kinds of jump table and PLT, frame pointers and stack probes.
const COMPILERS: [&str; 5] = [
    "cc -O2 -g",
    "cc -O2 -g -fno-pie -no-pie -fno-omit-frame-pointer -fstack-clash-protection",
    "cc -O2 -g -gz -fcf-protection -Wl,-z,ibtplt",
    "clang-22 -O2 -g -fuse-ld=lld -fstack-clash-protection",
    "clang-22 -O2 -g -fuse-ld=lld -fPIC -shared",
];

fn function(report: &Value, name: &str) -> Value {
    report["functions"].as_array().unwrap().iter().find(|function| function["name"] == name).unwrap().clone()
}

/// Each distinct call as `callee`, followed by `tail` or `loop` if it is one.
fn calls(report: &Value, name: &str) -> String {
    let describe = |call: &Value| {
        let mark = |key, word| if call[key] == true { word } else { "" };
        format!("{}{}{}", call["callee"].as_str().unwrap_or("?"), mark("tail", " tail"), mark("in_loop", " loop"))
    };
    let mut calls: Vec<_> = function(report, name)["calls"].as_array().unwrap().iter().map(describe).collect();
    calls.sort();
    calls.dedup();
    calls.join(", ")
}

#[test]
fn calls_loops_and_tail_calls_are_told_apart() {
    for compiler in COMPILERS {
        let report = program("shapes.c", compiler).json("inlay calls app --format json");
        for (name, expected) in [
            ("leaf", ""),
            ("tail", "leaf tail"),
            ("tail_through_pointer", "? tail"),
            ("tail_through_table", "? tail"),
            ("library", "puts"),
            ("looping", "leaf loop, other"),
            ("failing_in_loop", "abort, rare loop"),
            ("switching", "leaf loop, other tail"),
            ("leaf_switch", ""),
            ("threaded", "leaf loop, other"),
        ] {
            assert_eq!(calls(&report, name), expected, "{name}, by {compiler}");
        }
        assert_eq!(function(&report, "library")["calls"][0]["kind"], "plt", "{compiler}");
        let inlined = &function(&report, "repeating")["inlined"];
        assert_eq!(column(inlined, "/callee"), json!(["prepared", "small"]), "{compiler}");
        assert_eq!(column(inlined, "/inside"), json!([null, "prepared"]), "{compiler}");
    }
}

/// The address of each `call`, with the symbol that objdump names as a direct one's target.
fn calls_by_objdump(project: &Project) -> BTreeMap<u64, Option<String>> {
    let call = |line: &str| {
        let (address, instruction) = line.trim().split_once(":\t")?;
        let operand = instruction.trim_start_matches("addr32 ").strip_prefix("call")?.trim_start_matches(['q', ' ']);
        let target = operand.split_once('<').filter(|_| !operand.starts_with('*'));
        let symbol = target.and_then(|(_, name)| name.split(['@', '>']).next());
        Some((u64::from_str_radix(address, 16).ok()?, symbol.map(String::from)))
    };
    project.stdout("objdump -d --no-show-raw-insn app").lines().filter_map(call).collect()
}

#[test]
fn every_call_agrees_with_objdump() {
    let projects = COMPILERS.map(|compiler| program("shapes.c", compiler));
    for project in projects.into_iter().chain([program("instances.cpp", "clang++-22 -O2")]) {
        let report = project.json("inlay calls app --format json");
        let all =
            report["functions"].as_array().unwrap().iter().flat_map(|function| function["calls"].as_array().unwrap());
        let site = |call: &Value| {
            let direct = call["kind"] == "direct" || call["kind"] == "plt";
            (call["address"].as_u64().unwrap(), call["symbol"].as_str().filter(|_| direct).map(String::from))
        };
        let ours: BTreeMap<_, _> = all.filter(|call| call["tail"] == false).map(site).collect();
        assert!(ours.len() > 5);
        assert_eq!(ours, calls_by_objdump(&project));
    }
}

#[test]
fn frames_agree_with_the_compilers_own_count() {
    for compiler in ["cc -O2", "cc -O0", "cc -O2 -fstack-clash-protection", "cc -O2 -fno-omit-frame-pointer"] {
        let project = program("shapes.c", &format!("{compiler} -mno-red-zone -fstack-usage"));
        let report = project.json("inlay calls app --format json");
        let usage = fs::read_to_string(project.path("app-shapes.su")).unwrap();
        assert!(usage.lines().count() > 15);
        for row in usage.lines().map(|line| line.split(['\t', ':']).collect::<Vec<_>>()) {
            let frame = &function(&report, &row[3].replace("split_rest", "split.rest"))["frame"];
            assert_eq!(frame["variable"], row[5] == "dynamic", "{row:?}, by {compiler}");
            assert!(
                row[5] == "dynamic" || frame["bytes"].as_u64() == row[4].parse().ok(),
                "{frame} for {row:?}, by {compiler}"
            );
        }
    }
    let leaf = function(&program("shapes.c", "cc -O2").json("inlay calls app --format json"), "red_zone");
    assert!(leaf["frame"]["bytes"].as_u64().unwrap() >= 8 + 64, "{leaf}");
}

#[test]
fn overhead_is_marked_and_counted() {
    let project = Project::new();
    let assembly = "
        .globl main
        main:   push %rbp; mov %rsp, %rbp; push %rbx; sub $24, %rsp
                mov %edi, %ebx; mov $1, %ecx; add %ecx, %ebx
                mov %ebx, %edi; xor %esi, %esi; call callee
                add $24, %rsp; pop %rbx; pop %rbp; ret
        callee: push %r12; mov %edi, %r12d; pop %r12; ret
        .section .note.GNU-stack\n";
    project.write("main.s", assembly).stdout("cc main.s -o app");
    let counts = "11 of 14 instructions serve calls: prologue 2, save 2, argument 2, call 1, restore 2, epilogue 2";
    project.expect("inlay calls app main", 0, &["frame of 48 bytes", "call   callee (direct, cost 6)", counts]);
}

#[test]
fn a_listing_has_source_and_finds_inlined_copies() {
    let project = program("shapes.c", COMPILERS[3]);
    project.expect("inlay calls app looping", 0, &["loop call      call   leaf", "int sum = other(n);"]);
    let copy = project.expect("inlay calls app small", 0, &["Inlined in repeating", "return sink / x;"]);
    assert!(!copy.stdout.contains("other"), "{}", copy.stdout);
    let in_loops = project.expect("inlay calls app --loops", 0, &["leaf  shapes.c:"]);
    assert!(!in_loops.stdout.contains("puts"), "{}", in_loops.stdout);
    project.expect("inlay calls app loping", 1, &["did you mean `looping`"]);
    project.expect("inlay calls app puts", 1, &["is in a shared library"]);
}

#[test]
fn a_diff_shows_the_calls_that_went() {
    let project = program("shapes.c", "cc -O2");
    let source = fs::read_to_string(project.path("shapes.c")).unwrap();
    project.write("new.c", source.replace("KEEP int leaf(", "COPY int leaf(")).stdout("cc -O2 new.c -o new");
    let change = json!({ "caller": "looping", "callee": "leaf", "calls": [1, 0], "in_loop": [1, 0] });
    assert_eq!(project.json("inlay calls app looping --diff new --format json")["changes"], json!([change]));
    project.expect("inlay calls app --diff new", 0, &["From app to new", "1 -> 0       1 -> 0    looping calls leaf"]);
    project.expect("inlay calls app --diff app", 0, &["Each function makes the same calls."]);
}

#[test]
fn a_file_that_shows_no_code_is_an_error_that_says_why() {
    let project = program("shapes.c", "cc -O2 -g");
    project.stdout("strip app -o stripped");
    project.stdout("objcopy --only-keep-debug app app.debug");
    project.stdout("clang-22 --target=aarch64-linux -fuse-ld=lld -nostdlib -shared -x c /dev/null -o arm");
    project.expect("inlay calls stripped", 1, &["is stripped"]);
    project.expect("inlay calls app.debug", 1, &["holds no machine code"]);
    project.expect("inlay calls arm", 1, &["is not for x86-64"]);
}
