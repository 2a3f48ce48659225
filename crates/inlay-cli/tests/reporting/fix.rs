//! Each folder of `fixes/` is a program with the edits that it should get written into it as comments:
//! `/*+pure*/` for an attribute, `/*+LINE*/` on a line of its own for a new line, and `/*-OLD|NEW*/` for a replacement.

use crate::project::Project;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

/// The text before the edits, and after them.
fn versions(marked: &str) -> [String; 2] {
    let (mut old, mut new) = (String::new(), String::new());
    for line in marked.split_inclusive('\n') {
        if let Some(added) = line.trim().strip_prefix("/*+").and_then(|rest| rest.strip_suffix("*/")) {
            new += &line.replace(line.trim(), added);
            continue;
        }
        for (index, piece) in line.split("/*").enumerate() {
            let (before, after, rest) = match piece.split_once("*/") {
                _ if index == 0 => (String::new(), String::new(), piece),
                Some((mark, rest)) if mark.starts_with('+') => {
                    (String::new(), format!("__attribute__(({})) ", &mark[1..]), rest)
                }
                Some((mark, rest)) if mark.starts_with('-') => {
                    let (before, after) = mark[1..].rsplit_once('|').unwrap();
                    (before.into(), after.into(), rest)
                }
                _ => ("/*".into(), "/*".into(), piece),
            };
            old += &(before + rest);
            new += &(after + rest);
        }
    }
    [old, new]
}

struct Case {
    project: Project,
    /// Each file's name, and its contents before and after.
    files: Vec<(String, [Vec<u8>; 2])>,
}

impl Case {
    fn new(name: &str, save: fn(String) -> Vec<u8>) -> Self {
        let (project, mut files) = (Project::new(), Vec::new());
        for entry in fs::read_dir(format!("{}/tests/reporting/fixes/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap() {
            let entry = entry.unwrap();
            let name = entry.file_name().into_string().unwrap();
            let contents = versions(&fs::read_to_string(entry.path()).unwrap()).map(save);
            project.write(&name, &contents[0]);
            files.push((name, contents));
        }
        Self { project, files }
    }

    #[track_caller]
    fn expect_files(&self, edited: bool) {
        for (name, contents) in &self.files {
            let (found, expected) = (fs::read(self.project.path(name)).unwrap(), &contents[usize::from(edited)]);
            assert!(found == *expected, "{name} is:\n{}", String::from_utf8_lossy(&found));
        }
    }

    /// `build` has `COMPILER` in its command lines. The edited program must print the same under the other compiler.
    #[track_caller]
    fn check(&self, build: &[&str], [inlay, other]: [&str; 2], advice: &[&str]) {
        let build_and_run = |compiler| {
            build.iter().for_each(|line| drop(self.project.stdout(&line.replace("COMPILER", compiler))));
            self.project.stdout(self.project.path("app").to_str().unwrap())
        };
        let printed = build_and_run(inlay);
        let run = self.project.expect("inlay fix app --apply", 0, advice);
        self.expect_files(true);
        assert_eq!(
            run.stderr.lines().filter(|line| line.starts_with("advice:")).count(),
            advice.len(),
            "{}",
            run.stderr
        );
        assert_eq!(build_and_run(other), printed);
        build_and_run(inlay);
        self.project.expect("inlay fix app", 0, &["No edit is proved safe"]);
    }
}

const PURITY: &str = "COMPILER -O2 -DNDEBUG -DVERBOSE=0 main.c math.c -o app";
const LOOPS: &str = "COMPILER -O2 main.c state.c -o app";

fn as_on_windows(text: String) -> Vec<u8> {
    [b"\xef\xbb\xbf", text.replace('\n', "\r\n").as_bytes(), b"/* caf\xe9 */"].concat()
}

fn built(name: &str, line: &str, flags: &str) -> Case {
    let case = Case::new(name, String::into_bytes);
    case.project.stdout(&line.replace("COMPILER", &format!("inlay cc {flags}")));
    case
}

#[test]
fn attributes_need_a_proof_that_holds_in_every_build() {
    let advice = [
        "`checked` const; left to you, as it rests on the assertion `assert`",
        "`traced` const; left to you, as `TRACE` depends on conditional compilation",
        "`verbose_if_defined` const; left to you, as the project's files do not say what `VERBOSE` is",
        "`through_helper` const; left to you, as `helper` depends on conditional compilation",
        "`by_constant` const; left to you, as `LOUD` depends on conditional compilation",
        "`ported` const; left to you, as windows.c defines the function too",
    ];
    for save in [String::into_bytes, as_on_windows] {
        Case::new("purity", save).check(&[PURITY], ["inlay cc", "cc -Werror"], &advice);
    }
}

#[test]
fn conditions_are_copied_where_nothing_can_change_them() {
    let advice = [
        "test `debugged` once, ahead of this loop; left to you, as code in state.c",
        "main.c:37: test `mode` once, ahead of this loop; left to you, as the source has no sure place",
        "main.c:41: test `mode` once, ahead of this loop; left to you, as the source has no sure place",
        "main.c:44: test `advised.local` once",
        "mark `address` const; left to you, as `address` depends on conditional compilation",
    ];
    for save in [String::into_bytes, as_on_windows] {
        Case::new("loops", save).check(&[LOOPS], ["inlay cc", "cc -Werror"], &advice);
    }
}

#[test]
fn a_flag_that_a_handler_may_set_is_not_copied() {
    let case = Case::new("loops", String::into_bytes);
    let handler = "#include <signal.h>\n#include \"state.h\"\nstatic void on(int n) { mode = SLOW; }\n\
                   __attribute__((constructor)) static void listen(void) { signal(SIGINT, on); }\n";
    case.project.write("signals.c", handler).stdout(&LOOPS.replace("COMPILER", "inlay cc signals.c"));
    case.project.expect("inlay fix app", 0, &["No edit is proved safe"]);
}

#[test]
fn overloads_are_told_apart_and_templates_and_virtual_methods_left_alone() {
    let advice = ["`shapes::guarded` const; left to you, as `Guard` depends on conditional compilation"];
    let build = "COMPILER -O2 -std=c++17 main.cpp shape.cpp -o app";
    Case::new("classes", String::into_bytes).check(&[build], ["inlay c++", "c++ -Werror"], &advice);
}

#[test]
fn rust_functions_get_inline_and_cold() {
    let advice = ["take` inline; left to you, as `codec::Counter::take` depends", "its attribute `unsafe`"];
    let build = [
        "COMPILER -O --edition=2024 --crate-type=rlib codec.rs",
        "COMPILER -O --edition=2024 --extern codec=libcodec.rlib main.rs -o app",
    ];
    Case::new("crates", String::into_bytes).check(&build, ["inlay rustc", "rustc -Dwarnings"], &advice);
}

#[test]
fn what_a_shared_library_exports_can_be_overridden() {
    let case = built("purity", PURITY, "-fPIC -shared");
    assert!(!case.project.expect("inlay fix app", 0, &[]).stderr.contains("`square`"));
    let hidden = Case::new("purity", String::into_bytes);
    hidden.project.write("export.c", "int main(); __attribute__((visibility(\"default\"))) void *start = main;");
    hidden.project.stdout(&PURITY.replace("COMPILER", "inlay cc -fPIC -shared -fvisibility=hidden export.c"));
    hidden.project.expect("inlay fix app", 0, &["edit: math.c:19: mark `square` const"]);
}

#[test]
fn the_diff_changes_nothing_and_applies() {
    let case = Case::new("purity", as_on_windows);
    case.project.stdout(&PURITY.replace("COMPILER", "inlay cc -g"));
    let shell = format!("{} fix app > edits.patch", env!("CARGO_BIN_EXE_inlay"));
    case.project.write("diff.sh", shell).stdout("sh diff.sh");
    case.expect_files(false);
    case.project.expect("inlay fix app --color always", 0, &["\x1b[32m+API __attribute__((const)) int square"]);
    case.project.stdout("git apply edits.patch");
    case.expect_files(true);
}

#[test]
fn a_file_that_changed_since_the_build_is_refused() {
    let case = built("purity", PURITY, "");
    let set_age = |name, time| fs::File::open(case.project.path(name)).unwrap().set_modified(time).unwrap();
    for (name, [old, _]) in case.files.iter().filter(|(name, _)| name != "windows.c") {
        case.project.write(name, [old, b"\n".as_slice()].concat());
        set_age(name, SystemTime::UNIX_EPOCH);
        case.project.expect("inlay fix app --apply", 1, &[&format!("{name} changed since app was built")]);
        case.project.write(name, old);
        case.expect_files(false);
    }
    // Age alone is no change, unless it is all that is known.
    set_age("math.h", SystemTime::now() + Duration::from_secs(60));
    case.project.stdout("inlay fix app");
    let remap = format!("inlay cc -ffile-prefix-map={}=/elsewhere", case.project.path("").display());
    case.project.stdout(&PURITY.replace("COMPILER", &remap.replace("/=", "=")));
    case.project.expect("inlay fix app", 1, &["math.h changed since"]);
}

#[test]
fn only_writable_files_under_the_root_are_edited() {
    let case = built("loops", LOOPS, "");
    let set_mode = |mode| fs::set_permissions(case.project.path("main.c"), fs::Permissions::from_mode(mode)).unwrap();
    case.project.write("other/empty.h", "").expect("inlay fix app --apply --source-root other", 0, &["is outside"]);
    set_mode(0o444);
    case.project.expect("inlay fix app --apply", 0, &["main.c is read-only"]);
    case.expect_files(false);
    set_mode(0o640);
    case.project.expect("inlay fix app --apply", 0, &["Made 1 edit."]);
    assert_eq!(case.project.path("main.c").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
