//! `-flto=thin`, on one machine and through a distributor.

use crate::shell::Shell;
use inlay_report::Finding;

/// Runs each job of lld's list here, and counts them.
const DISTRIBUTOR: &str = r#"#!/usr/bin/env python3
import json, subprocess, sys
work = json.load(open(sys.argv[-1]))
for job in work["jobs"]:
    subprocess.check_call(work["common"]["args"] + job["args"])
    print(job["args"][0], file=open("jobs", "a"))
"#;

/// `flip` is a loop that wants a guard, in a file that nothing imports from. `twice` is imported.
fn compiled() -> Shell {
    let shell = Shell::new();
    let flip = "struct filter { int on, mask; };
        __attribute__((noinline)) void flip(struct filter *f, char *data, int n) {
            for (int i = 0; i < n; i++) if (f->on) data[i] ^= f->mask;
        }";
    let user = "struct filter { int on, mask; }; void flip(struct filter *, char *, int); char data[999];
        struct filter filter = {1, 2};
        __attribute__((constructor)) void start(void) { flip(&filter, data, 999); }";
    shell.write("flip.c", flip).write("user.c", user);
    shell.ok("inlay cc -O2 -flto=thin -Werror -c *.c; ar rcs libtwice.a twice.o").is_quiet();
    shell
}

const LINK: &str = "XDG_CACHE_HOME=$PWD/cache inlay build -- inlay-cc main.o flip.o user.o libtwice.a";

fn findings(shell: &Shell) -> Vec<Finding> {
    inlay_inspect::read_report(&shell.path("a.out")).unwrap().findings
}

fn is_guarded(shell: &Shell) -> bool {
    findings(shell).iter().any(|it| it.function == "flip" && it.outcome.name() == "guarded")
}

fn cached_objects(shell: &Shell) -> usize {
    shell.ok("ls cache/inlay/thinlto/llvmcache-*").stdout.lines().count()
}

#[test]
fn each_backend_runs_the_passes_and_the_cache_keeps_their_findings() {
    let shell = compiled();
    let first = shell.ok(LINK);
    first.says(" guard").says("with ThinLTO");
    shell.prints("./a.out", "42");
    shell.ok("objdump --disassemble=main a.out").says("<printf").never_says("<twice>");
    assert!(is_guarded(&shell));
    assert_eq!(cached_objects(&shell), 4);

    assert_eq!(shell.ok(&format!("mv a.out first; {LINK}; cmp a.out first")), first);
    assert_eq!(cached_objects(&shell), 4);
    shell.ok("inlay explain a.out --kind=done").says("flip.c:3");

    shell.ok(&format!("sed -i 's/{{1, 2}}/{{1, 3}}/' user.c; inlay cc -O2 -flto=thin -c user.c; {LINK}"));
    assert_eq!(cached_objects(&shell), 5);
    assert!(is_guarded(&shell));

    shell.ok(&format!("INLAY_DISABLE=guard {LINK}"));
    assert!(!is_guarded(&shell));
}

#[test]
fn a_cache_that_does_not_work_costs_only_time() {
    let shell = compiled();
    shell.ok(&format!("{LINK} -o first; truncate -s 100 cache/inlay/thinlto/llvmcache-*; {LINK}; cmp a.out first"));
    shell.ok(&format!("{LINK}; cmp a.out first"));
    assert_eq!(cached_objects(&shell), 4);
    shell.ok(&format!("{}; cmp a.out first", LINK.replace("/cache", "/100%")));
}

#[test]
fn thin_objects_link_with_others_and_with_gcc() {
    let shell = compiled();
    shell.ok(&format!("inlay cc -O2 -c main.c user.c; {LINK}"));
    shell.prints("./a.out", "42");
    assert!(is_guarded(&shell));
    shell.prints("gcc main.o libtwice.a; ./a.out", "42");
}

#[test]
fn a_distributed_link_gives_the_program_that_a_local_one_gives() {
    let shell = compiled();
    shell.write("distribute", DISTRIBUTOR).ok("chmod +x distribute; touch jobs");
    for flags in ["--inlay-growth=20", "-no-pie -march=x86-64-v2 -Wl,-mllvm,-unroll-runtime=false"] {
        let flags = if cfg!(target_arch = "x86_64") { flags } else { "" };
        shell.ok(&format!("rm -rf cache jobs; {LINK} {flags} -o local; rm -r cache"));
        shell.ok(&format!("{LINK} {flags} -flto=thin -fthinlto-distributor=./distribute")).says("with ThinLTO");
        shell.prints("wc -l < jobs; ./a.out; cmp a.out local", "4\n42");
        assert!(is_guarded(&shell));
    }
}

#[test]
fn a_distributor_that_fails_fails_the_link() {
    let shell = compiled();
    shell.script("distribute", "echo the farm is down >&2; exit 1");
    shell.fails(&format!("{LINK} -flto=thin -fthinlto-distributor=./distribute")).says("the farm is down");
    assert!(!shell.path("a.out").exists());
    shell.fails("inlay backend --plugin=0 --request={} -- main.o").says("another build of Inlay");
}

#[test]
fn a_block_stays_on_the_heap_where_another_file_may_close_a_recursion() {
    let shell = Shell::empty();
    let source = "#include <stdlib.h>\nint deeper(int);
        __attribute__((noinline))
        int step(int n) { volatile char *p = malloc(n); *p = 1; n = deeper(n) + *p; free((char *)p); return n; }";
    // Under stress, `convention` would hide `malloc` behind a wrapper.
    let settings = "INLAY_STRESS=1 INLAY_DISABLE=convention,multiversion";
    let build = |flags| format!("{settings} inlay cc -O2 {flags} step.c main.c; inlay explain a.out >&2");
    let main = "int step(int); volatile int seen; __attribute__((noinline)) int deeper(int n) { return seen = n; }
        int main() { for (int i = 1; i < 99; i++) step(i); }";
    shell.write("step.c", source).write("main.c", main);
    shell.ok(&build("")).says("stacked");
    shell.ok(&build("-flto=thin")).never_says("stacked");
}
