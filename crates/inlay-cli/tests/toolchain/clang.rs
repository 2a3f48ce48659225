//! `inlay cc` and `inlay c++` optimize at -O2 and -O3, and are clang otherwise.

use crate::shell::Shell;

#[test]
fn levels_two_and_three_need_no_other_flag() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 -Werror main.c twice.c -o at-once").is_quiet();
    shell.expect_whole_program("at-once");
    shell.ok("inlay-cc -O3 -Werror -c main.c twice.c; inlay-cc -Werror main.o twice.o -o in-steps").is_quiet();
    shell.expect_whole_program("in-steps");
}

#[test]
fn cxx_exceptions_cross_files() {
    let shell = Shell::empty();
    shell.write("a.cpp", "void fail(int n) { if (n) throw n + 6; }");
    shell.write("b.cpp", "void fail(int); int main(int n, char **) { try { fail(n); } catch (int c) { return c; } }");
    shell.ok("inlay c++ -O2 -c a.cpp; inlay-c++ -O2 a.o b.cpp").is_quiet();
    assert!(shell.is_optimized("a.out"));
    assert_eq!(shell.run("./a.out").code, Some(7));
}

#[test]
fn other_builds_give_the_bytes_that_clang_gives() {
    let shell = Shell::new();
    shell.write("plain.s", ".globl f\nf: ret\n").write("macros.S", "#define NAME g\n.globl NAME\nNAME: ret\n");
    let levels = ["", "-O0", "-O1", "-Og", "-Os", "-Oz"];
    let instrumented = ["-O2 -fsanitize=address", "-O2 --coverage", "-O2 -fprofile-generate"];
    let compiles = levels.iter().chain(&instrumented).map(|flags| format!("{flags} -c twice.c"));
    let others = ["-O2 -S twice.c", "-O2 -E twice.c", "-O2 -MM main.c", "-O2 -c plain.s", "-O2 -c macros.S"];
    let others = others.into_iter().chain(["-O2 -fembed-bitcode -c twice.c"]);
    for flags in compiles.chain(others.map(String::from)).chain(["-O1 main.c twice.c".into()]) {
        shell.ok(&format!("clang-22 {flags} -o out; mv out clangs; inlay cc {flags} -o out; cmp out clangs"));
    }
}

#[test]
fn probes_diagnostics_and_exit_codes_are_clangs() {
    let shell = Shell::new();
    shell.write("warns.c", "int f(void) { int unused; return 0; }").write("broken.c", "int f(void) { return x; }");
    let probes = ["--version", "-v", "-dumpversion", "-dumpmachine", "-print-search-dirs", "", "--no-such-flag"];
    let compiles = ["-O2 -Wall -c warns.c", "-O2 -Wall -Werror -c warns.c", "-O2 -c broken.c", "-O2 -c missing.c"];
    shell.ok("inlay cc -O2 -c main.c");
    for flags in probes.iter().chain(&compiles).chain(&["-O2 -c twice.c -lm", "main.o -lmissing"]) {
        assert_eq!(shell.run(&format!("inlay cc {flags}")), shell.run(&format!("clang-22 {flags}")), "{flags}");
    }
    shell.fails("inlay cc main.o").says("undefined reference to `twice'");
}

#[test]
fn dependency_files_are_clangs() {
    let shell = Shell::new();
    shell.ok("clang-22 -O2 -MD -MP -c main.c; mv main.d clangs; inlay cc -O2 -MD -MP -c main.c; cmp main.d clangs");
}

#[test]
fn response_files_and_standard_input_work() {
    let shell = Shell::new();
    shell.write("outer", "\u{feff}@inner\r\n-o 'my app'\r\n").write("inner", "main.c twice.o -O2");
    shell.ok("inlay cc -O2 -xc -c - -o twice.o < twice.c; inlay cc @outer").is_quiet();
    shell.expect_whole_program("my app");
}

#[test]
fn objects_in_unusual_places_are_optimized_too() {
    let shell = Shell::new();
    shell.ok(
        "mkdir sub; inlay cc -O2 -save-temps main.c twice.c; inlay cc -O2 -save-temps=obj main.c twice.c -o sub/app",
    );
    shell.ok(
        "inlay cc -O2 -working-directory $PWD/sub -c $PWD/twice.c -o moved.o; inlay cc -O2 main.c sub/moved.o -o moved",
    );
    ["a.out", "sub/app", "moved"].into_iter().for_each(|binary| shell.expect_whole_program(binary));
}

#[test]
fn clangs_own_profile_cycle_works() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 -fprofile-generate=raw main.c twice.c; ./a.out; llvm-profdata-22 merge raw -o counts");
    shell.ok("inlay cc -O2 -Werror -fprofile-use=counts main.c twice.c").is_quiet();
    shell.expect_whole_program("a.out");
}

#[test]
fn breakpoints_and_backtraces_work() {
    let shell = Shell::empty();
    let check = "#include <stdlib.h>\nvoid check(int n) {\n  if (n > 0)\n    abort();\n}\n";
    shell.write("check.c", check).write("main.c", "void check(int);\nint main(int n, char **v) {\n  check(n);\n}\n");
    shell.ok("inlay cc -O2 -g main.c check.c");
    assert!(shell.is_optimized("a.out"));
    let session = shell.ok("gdb -nx -batch -ex 'break check.c:4' -ex run -ex backtrace a.out");
    session.says("Breakpoint 1").says("check.c:4\n#1 ").says("at main.c:3");
}

#[test]
fn debug_information_is_there_only_when_asked_for() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 main.c twice.c; readelf -SW a.out").never_says(".debug_");
    shell.ok("inlay cc -O2 -g -gsplit-dwarf -c main.c twice.c; inlay cc main.o twice.o; ls a.out_dwo").says(".dwo");
}

#[test]
fn stripping_removes_the_findings() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 main.c twice.c; strip a.out -o later; inlay cc -O2 -s main.c twice.c -o at-link").is_quiet();
    assert!(shell.is_optimized("a.out") && !shell.is_optimized("later") && !shell.is_optimized("at-link"));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_ban_on_vectorizing_reaches_the_link() {
    let shell = Shell::empty();
    shell.write("sum.c", "int sum(int *v, int n) { int s = 0; while (n--) s += *v++; return s; }");
    let build = |flags| format!("inlay cc -O2 -fPIC {flags} -c sum.c; inlay cc -shared sum.o; objdump -d a.out");
    shell.ok(&build("")).says("paddd");
    shell.ok(&build("-fno-vectorize -fno-slp-vectorize")).never_says("paddd");
}

#[test]
fn a_link_that_runs_no_pass_says_why_in_one_line() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 -c main.c twice.c; gcc -O2 -c main.c -o gcc-main.o; gcc -O2 -c twice.c -o gcc-twice.o");
    for (link, cause) in [
        ("-fuse-ld=bfd main.o twice.o", "-fuse-ld=bfd picks a linker"),
        ("-fno-lto main.o twice.o", "-fno-lto rules out"),
        ("-O1 main.o twice.o", "level is -O1"),
        ("gcc-main.o gcc-twice.o", "was not compiled by Inlay"),
    ] {
        let run = shell.ok(&format!("inlay cc {link}"));
        assert_eq!(run.says("a.out was not optimized").says(cause).stderr.lines().count(), 1);
        shell.prints("./a.out", "42");
    }
}
