//! The header and the macros in `include/`.

use crate::project::Project;

fn project(name: &str, source: &str) -> Project {
    let project = Project::new();
    // A call through a pointer then stays a call.
    project.write("inlay.toml", "disable = [\"devirtualize\"]");
    project.write("inlay.h", include_str!("../../../../include/inlay.h"));
    project.write("inlay.rs", include_str!("../../../../include/inlay.rs")).write(name, source);
    project
}

fn run(project: &Project, build: &str) -> String {
    project.stdout(&format!("{build} -o app"));
    project.stdout(project.path("app").to_str().unwrap())
}

#[test]
fn each_call_has_its_own_answer_in_c_and_cpp() {
    let main = r#"#include "inlay.h"
        #include <stdio.h>
        int elsewhere(void);
        static int nearby(void) { return INLAY_WAS_INLINED(); }
        __attribute__((noinline)) static int kept(void) { return INLAY_WAS_INLINED() + 2 * nearby(); }
        int (*volatile pointer)(void) = elsewhere;
        int main(void) {
            printf("%d: %d %d %d %d %d\n", INLAY_IS_ACTIVE(), nearby(), elsewhere(), kept(), pointer(), INLAY_WAS_INLINED());
            return 0;
        }"#;
    let project = project("main.c", main);
    project.write("other.c", "#include \"inlay.h\"\nint elsewhere(void) { return INLAY_WAS_INLINED(); }\n");
    for compiler in ["inlay cc -O2 -std=c89", "inlay cc -O3 -g", "inlay c++ -O2 -xc++"] {
        assert_eq!(
            run(&project, &format!("{compiler} -Wall -Werror -pedantic main.c other.c")),
            "1: 1 1 2 0 0\n",
            "{compiler}"
        );
    }
    for compiler in ["cc -O2 -Wall -Werror -pedantic", "inlay cc -O0"] {
        assert_eq!(run(&project, &format!("{compiler} main.c other.c")), "0: 0 0 0 0 0\n", "{compiler}");
    }
}

#[test]
fn each_call_has_its_own_answer_in_rust() {
    let main = r#"#[macro_use] mod inlay;
        fn small() -> bool { inlay_was_inlined!() }
        #[inline(never)] fn kept() -> bool { inlay_was_inlined!() }
        fn main() {
            let pointer = std::hint::black_box(small as fn() -> bool);
            println!("{}: {} {} {}", inlay_is_active!(), small(), kept(), pointer());
        }"#;
    let project = project("main.rs", main);
    assert_eq!(run(&project, "inlay rustc -O -Dwarnings --edition=2021 main.rs"), "true: true false false\n");
    assert_eq!(run(&project, "rustc -O main.rs"), "false: false false false\n");
}

/// Functions of every size from well below the limits for inlining to above them, each called twice.
#[cfg(target_arch = "x86_64")]
#[test]
fn asking_does_not_alter_the_decision() {
    const SIZES: std::ops::Range<usize> = 30..110;
    let function = |size| format!("static void f{size}(int x) {{ answer = ASK; {} }}\n", "sink = x; ".repeat(size));
    let calls: String = SIZES.map(|size| format!("f{size}(n); f{size}(n + 1); putchar('0' + answer); ")).collect();
    let functions: String = SIZES.map(function).collect();
    let head = "#include \"inlay.h\"\n#include <stdio.h>\nvolatile int sink, answer;\n";
    let project = project("main.c", &format!("{head}{functions}int main(int n, char **v) {{ {calls} }}"));
    let inlined = || -> String {
        let calls = project.stdout("inlay calls app main");
        SIZES.map(|size| if calls.contains(&format!("call   f{size} ")) { '0' } else { '1' }).collect()
    };
    run(&project, "inlay cc -O2 -DASK=x main.c");
    let unasked = inlined();
    assert!(unasked.contains('0') && unasked.contains('1'), "{unasked}");
    assert_eq!(run(&project, "inlay cc -O2 -DASK=INLAY_WAS_INLINED() main.c"), unasked);
    assert_eq!(inlined(), unasked);
}
