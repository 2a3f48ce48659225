use crate::project::{Project, column};
use inlay_report::{Finding, Outcome, Reason, Report, Rewrite, Span};
use inlay_settings::Pass;
use serde_json::json;
use std::fs;

const SOURCE: &str = "\
int verbose, work(int), step(int);
int run(int n) {
    /* é */ n = work(n);
    while (n < 9) {
        if (verbose) n++;
        n += step(n);
    }
    return n;
}
";

fn span(file: &str, line: u32, column: u32) -> Option<Span> {
    Some(Span { file: file.into(), line, column })
}

fn finding(span: Option<Span>, weight: f64, outcome: Outcome) -> Finding {
    Finding {
        pass: Pass::Inline,
        function: "run".into(),
        span,
        definition: None,
        weight,
        hot: weight >= 100.0,
        outcome,
    }
}

fn too_large(callee: &str) -> Outcome {
    Outcome::Missed(Reason::TooLarge { callee: callee.into(), cost: 900, budget: 250 })
}

fn inlined(callee: &str) -> Outcome {
    Outcome::Done(Rewrite::Inlined { callee: callee.into() })
}

fn sample() -> Vec<Finding> {
    let may_change = Outcome::Missed(Reason::CallMayChange { call: span("src/run.c", 6, 14) });
    vec![
        finding(span("src/run.c", 8, 5), 1.0, too_large("cold")),
        finding(span("/usr/include/c++/99/vector", 7, 1), 9000.0, too_large("_ZNSt6vectorIiE4growEv")),
        finding(span("src/run.c", 3, 18), 300.0, too_large("work")),
        finding(span("src/run.c", 3, 18), 300.0, too_large("work")),
        finding(span("src/run.c", 3, 18), 10.0, inlined("work")),
        Finding { pass: Pass::Unswitch, ..finding(span("src/run.c", 5, 13), 400.0, may_change) },
        finding(span("src/run.c", 6, 14), 2500.0, inlined("step")),
    ]
}

fn built(source: impl AsRef<[u8]>, findings: Vec<Finding>) -> Project {
    let project = Project::new();
    project.write("src/run.c", source).write("main.c", "int main(void) {}");
    project.write_findings(&Report { findings, ..Report::default() }).stdout("cc main.c findings.s -o app");
    project
}

#[test]
fn text_points_at_the_site_and_the_culprit() {
    let excerpt = "
 --> src/run.c:5:13
  |
5 |         if (verbose) n++;
  |             ^^^^^^^ in `run`
6 |         n += step(n);
  |              ---- ";
    let parts = [
        excerpt,
        "3 |     /* é */ n = work(n);\n  |                 ^^^^ in `run`",
        "costs 600 instructions in 2 copies (estimated), 6% of what is left",
        "also done[inlined]",
        "`std::vector<int>::grow`",
        "app: Inlay changed 1 site (1 hot) and left 4 sites (3 hot).\n",
    ];
    let text = built(SOURCE, sample()).expect("inlay explain app", 0, &parts).stdout;
    assert_eq!(text.matches("= help:").count(), 2, "each reason's help comes once:\n{text}");
}

#[test]
fn costly_user_code_ranks_before_costly_library_code_and_that_before_cheap_code() {
    let entries = &built(SOURCE, sample()).json("inlay explain app --format json")["entries"];
    assert_eq!(column(entries, "/weight"), json!([2500.0, 600.0, 400.0, 9000.0, 1.0]));
    assert_eq!(entries[1]["details"]["budget"], 250);
}

#[test]
fn filters_choose_findings() {
    let project = built(SOURCE, sample());
    let lines =
        |flags| column(&project.json(&format!("inlay explain app --format json {flags}"))["entries"], "/span/line");
    assert_eq!(lines("--kind done"), json!([6, 3]));
    assert_eq!(lines("--kind unswitch"), json!([5]));
    assert_eq!(lines("--kind missed,inline"), json!([3, 7, 8]));
    assert_eq!(lines("--kind too-large --file ./src"), json!([3, 8]));
    assert_eq!(lines("--file un.c"), json!([]));
    assert_eq!(lines("--function vector::grow --function step"), json!([6, 7]));
    project.expect("inlay explain app --function wrok", 1, &["no function matches `wrok`; did you mean `work`?"]);
    project.expect("inlay explain app --kind too-larg", 2, &["too-large"]);
}

#[test]
fn ten_entries_are_shared_between_done_and_missed() {
    let outcome = |line| if line % 2 == 0 { inlined("f") } else { too_large("f") };
    let project = built("", (1..=40).map(|line| finding(span("a.c", line, 1), line.into(), outcome(line))).collect());
    let counts = |flags| {
        let text = project.stdout(&format!("inlay explain app {flags}"));
        (text.matches("done[").count(), text.matches("missed[").count())
    };
    assert_eq!(
        [counts(""), counts("--kind done"), counts("-n 1"), counts("--all")],
        [(3, 7), (10, 0), (0, 1), (20, 20)]
    );
}

#[test]
fn sources_are_found_however_they_were_saved_or_moved() {
    let project = built(SOURCE, sample());
    let clean = project.stdout("inlay explain app");
    assert_eq!(built(format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")), sample()).stdout("inlay explain app"), clean);

    fs::create_dir(project.path("moved")).unwrap();
    fs::rename(project.path("src"), project.path("moved/src")).unwrap();
    project.expect("inlay explain app", 0, &["--> src/run.c:3:18", "cannot find src/run.c"]);
    assert_eq!(project.stdout("inlay explain app --source-root moved"), clean);

    let latin1 = built(b"/* \xe9 */ work();", vec![finding(span("/remapped/src/run.c", 1, 9), 1.0, too_large("work"))]);
    latin1.expect("inlay explain app", 0, &["1 | /* \u{fffd} */ work();\n  |         ^^^^"]);
}

#[test]
fn positions_outside_the_file_are_shown_without_source() {
    let places =
        [span("src/run.c", 99, 1), span("src/run.c", 2, 999), span("src/run.c", 0, 0), span("src", 1, 1), None];
    let project = built(
        SOURCE,
        places
            .into_iter()
            .zip("abcde".chars())
            .map(|(at, callee)| finding(at, 1.0, too_large(&callee.to_string())))
            .collect(),
    );
    project.expect("inlay explain app", 0, &["--> src/run.c:99:1", "--> src/run.c:2:999", "left 5 sites"]);
    assert_eq!(project.stdout("inlay explain app --format html").matches("<aside").count(), 5);
    let results = &project.json("inlay explain app --format sarif")["runs"][0]["results"];
    assert!(!column(results, "/locations/0/physicalLocation/region/startLine").as_array().unwrap().contains(&json!(0)));
}

#[test]
fn colour_respects_pipes_and_the_environment() {
    let project = built(SOURCE, sample());
    let coloured = |line| project.stdout(line).contains('\x1b');
    assert!(!coloured("inlay explain app"));
    assert!(coloured("inlay explain app --color always"));
    assert!(coloured("CLICOLOR_FORCE=1 inlay explain app"));
    assert!(!coloured("CLICOLOR_FORCE=1 inlay explain app --color never"));
}

#[test]
fn sarif_has_rules_regions_and_culprits() {
    let run = &built(SOURCE, sample()).json("inlay explain app --format sarif")["runs"][0];
    let results = &run["results"];
    assert_eq!(column(results, "/level"), json!(["none", "warning", "warning", "warning", "note"]));
    let region = json!({ "startLine": 3, "startColumn": 17, "endColumn": 21 });
    let location = json!({ "artifactLocation": { "uri": "src/run.c" }, "region": region });
    assert_eq!(results[1]["locations"][0]["physicalLocation"], location);
    assert_eq!(results[2]["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 6);
    let library = &results[3]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(library["uri"], "file:///usr/include/c%2B%2B/99/vector");
    assert!(column(&run["tool"]["driver"]["rules"], "/id").as_array().unwrap().contains(&results[2]["ruleId"]));
}

#[test]
fn the_graph_moves_calls_to_where_their_caller_was_inlined() {
    let nested = Finding { function: "step".into(), ..finding(None, 50.0, too_large("log")) };
    let recursive = finding(None, 5.0, too_large("run"));
    let page = built("", vec![finding(None, 90.0, inlined("step")), nested, recursive])
        .stdout("inlay explain app --format html");
    let (before, after) = page.split_once("<figcaption>After").unwrap();
    assert!(before.contains("run calls step") && before.contains("step calls log") && before.contains("run calls run"));
    assert!(after.contains("run calls log") && !after.contains("calls step") && !after.contains("step calls"));
}

#[test]
fn source_and_names_stay_text() {
    let hostile = "</code><img src=x>\x1b[2J[link](1){0}";
    let site = Finding { function: hostile.into(), ..finding(span("src/run.c", 1, 1), 1.0, too_large(hostile)) };
    let project = built(hostile, vec![site, finding(span(hostile, 1, 1), 1.0, too_large("f"))]);
    let page = project.stdout("inlay explain app --format html");
    assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img"));
    assert!(!project.stdout("inlay explain app --color always").contains("\x1b[2J"));
    let messages = column(&project.json("inlay explain app --format sarif")["runs"][0]["results"], "/message/text");
    assert!(messages[1].as_str().unwrap().contains(r"\[link\](1){{0}}"), "{messages}");
}

#[test]
fn a_file_without_findings_is_an_error_that_says_why() {
    let project = built(SOURCE, sample());
    project.stdout("cc main.c -o plain");
    project.stdout("cc -c main.c");
    project.stdout("strip app -o stripped");
    project.write("cut", &fs::read(project.path("app")).unwrap()[..3000]).write("wrapper", "#!/bin/sh\n");
    for (file, cause) in [
        ("plain", "not linked through Inlay"),
        ("main.o", "is not linked yet"),
        ("stripped", "is stripped"),
        ("cut", "is truncated"),
        ("main.c", "is not an ELF file"),
        ("wrapper", "is a script"),
        ("absent", "cannot read absent"),
    ] {
        project.expect(&format!("inlay explain {file}"), 1, &[cause]);
    }
}

#[test]
fn two_passes_at_one_site_count_once_and_a_rewrite_that_would_not_pay_not_at_all() {
    let at = |pass, weight, outcome| Finding { pass, ..finding(span("a.c", 1, 1), weight, outcome) };
    let findings = vec![
        at(Pass::Inline, 300.0, too_large("f")),
        at(Pass::Guard, 200.0, Outcome::Missed(Reason::MayFault)),
        at(Pass::Split, 900.0, Outcome::Missed(Reason::TooLittleGain)),
    ];
    let entry = &built("", findings).json("inlay explain app --format json")["entries"][0];
    assert_eq!((&entry["name"], &entry["weight"]), (&json!("too-large"), &json!(300.0)));
}

/// With no room to grow Inlay leaves both calls, but LLVM then inlines the one whose callee it can delete.
#[test]
fn a_real_link_needs_no_debug_information_and_reports_only_calls_that_remain() {
    let body = "sink = x; ".repeat(400);
    let project = Project::new();
    project
        .write("work.c", format!("volatile int sink;\nvoid once(int x) {{ {body} }}\nvoid twice(int x) {{ {body} }}"));
    let main = "void once(int), twice(int);\nint main(int n, char **v) {\n  twice(0);\n  \
                for (int i = 0; i < n; i++) {\n    once(i);\n    twice(i);\n  }\n}\n";
    project.write("main.c", main).stdout("INLAY_GROWTH=0 inlay cc -O2 main.c work.c -o app");
    let parts = ["`twice` is too large to inline", "6 |     twice(i);\n  |     ^^^^^ in `main`"];
    let text = project.expect("inlay explain app --kind too-large", 0, &parts).stdout;
    assert!(!text.contains("once"), "{text}");
    #[cfg(target_arch = "x86_64")]
    project.expect("inlay check app --inlined twice --in main", 1, &["main.c:6:5", "too large to inline"]);
}
