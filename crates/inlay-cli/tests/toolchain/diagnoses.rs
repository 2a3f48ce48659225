//! When nothing was optimized, Inlay names the cause, and the cure that it names works.

use crate::shell::{MAKEFILE, Shell};

#[test]
fn a_makefile_that_names_its_compiler() {
    let shell = Shell::new();
    shell.write("Makefile", format!("CC = gcc\n{MAKEFILE}"));
    shell.ok("inlay build -- make").says("Makefile sets CC = gcc").says("CC=inlay-cc");
    shell.ok("rm *.o; inlay build -- make CC=inlay-cc CXX=inlay-c++");
    shell.expect_whole_program("app");
}

#[test]
fn objects_that_are_up_to_date() {
    let shell = Shell::new();
    shell.write("Makefile", MAKEFILE).ok("make CC=gcc");
    shell.ok("inlay build -- make").says("everything is up to date").says("make clean");
    shell.ok("rm app; inlay build -- make").says("the objects were up to date").says("make clean");
}

#[test]
fn no_optimization_level() {
    let shell = Shell::new();
    shell.write("Makefile", MAKEFILE);
    shell.ok("inlay build -- make CFLAGS=").says("no optimization level was given").says("add -O2 or -O3");
    shell.ok("inlay build -- make -B CFLAGS=-Os").says("level is -Os");
    shell.ok("inlay build -- make -B twice.o").says("compiled 1 file and linked nothing");
}

#[test]
fn a_compiler_that_cmake_has_cached() {
    let shell = Shell::new();
    let lists = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c twice.c)\n";
    shell.write("CMakeLists.txt", lists).ok("cmake -B out -DCMAKE_BUILD_TYPE=Release");
    shell.ok("inlay build -- cmake --build out").says("CMake has cached the compiler").says("out/CMakeCache.txt");
    shell.ok("rm out/CMakeCache.txt; inlay build -- sh -c 'cmake -B out -DCMAKE_BUILD_TYPE=Release && make -C out'");
    shell.expect_whole_program("out/app");
}

#[test]
fn doctor_passes_a_whole_toolchain() {
    Shell::empty().ok("inlay doctor").says("ok       C++").never_says("broken");
}

#[test]
fn a_missing_or_mismatched_llvm() {
    let shell = Shell::new();
    shell.fails("INLAY_LLVM=old inlay cc -O2 main.c").says("INLAY_LLVM is old, which has no bin/clang-22");
    shell.script("old/bin/clang-22", "[ $1 = --version ] && echo clang version 17.0.6");
    for command in ["build -- true", "cc -O2 -c main.c"] {
        shell.fails(&format!("INLAY_LLVM=old inlay {command}")).says("is version 17.0.6, but Inlay needs LLVM 22");
    }
    let report = shell.fails("INLAY_LLVM=old inlay doctor");
    report.says("broken   clang ").says("cannot find ld.lld-22").says("to mend it: unset INLAY_LLVM");
}

#[test]
fn a_rustc_with_a_newer_llvm() {
    let shell = Shell::empty();
    shell.script("new/rustc", "printf 'release: 1.120.0\\nhost: x86_64-unknown-linux-gnu\\nLLVM version: 26.1.0\\n'");
    for command in ["inlay rustc -O main.rs", "cargo-inlay build --release", "inlay doctor"] {
        shell.fails(&format!("PATH=$PWD/new:$PATH {command}")).says("rustc 1.120.0 uses LLVM 26.1.0").says("rustup");
    }
}
