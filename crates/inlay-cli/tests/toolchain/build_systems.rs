//! Each build system makes a static library, a shared library and a program that uses both, with no change for Inlay.

use crate::shell::Shell;

fn project() -> Shell {
    let shell = Shell::new();
    shell.write("twice.c", "int two(void);\nint twice(int x) { return two() * x; }\n");
    shell.write("two.c", "int two(void) { return 2; }\n");
    shell
}

#[test]
fn make() {
    let shell = project();
    let rules = "CFLAGS = -O2 -fPIC\n\
        app: main.o libtwice.a libtwo.so\n\t$(CC) $^ -Wl,-rpath,. -o $@\n\
        libtwice.a: twice.o\n\t$(AR) rcs $@ $^\n\
        libtwo.so: two.o\n\t$(CC) -shared $^ -o $@\n";
    shell.write("Makefile", rules);
    shell.ok("inlay build -- make -j3").says("inlay: optimized app: ").says("inlay: optimized libtwo.so: ");
    shell.expect_whole_program("app");
    assert_eq!(shell.run("inlay build -- sh -c 'exit 3'").code, Some(3));
}

#[test]
fn autoconf_with_libtool() {
    let shell = project();
    let configure = "AC_INIT([app], [1])\nAM_INIT_AUTOMAKE([foreign no-dependencies])\nLT_INIT\n\
        AC_CHECK_FUNCS([printf no_such_function])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n";
    let rules = "lib_LTLIBRARIES = libtwo.la\nlibtwo_la_SOURCES = two.c\n\
        noinst_LTLIBRARIES = libtwice.la\nlibtwice_la_SOURCES = twice.c\n\
        bin_PROGRAMS = app\napp_SOURCES = main.c\napp_LDADD = libtwice.la libtwo.la\n";
    shell.write("configure.ac", configure).write("Makefile.am", rules);
    let configured = shell.ok("autoreconf -i; inlay build -- ./configure");
    configured.says("printf... yes").says("no_such_function... no").says("configured to use Inlay");
    shell.ok("inlay build -- make").says("inlay: optimized .libs/app");
    shell.prints("./app", "42");
    assert!(shell.is_optimized(".libs/app") && shell.is_optimized(".libs/libtwo.so"));
    shell.prints("gcc main.c .libs/libtwice.a .libs/libtwo.a; ./a.out", "42");
}

#[test]
fn cmake() {
    let shell = project();
    let lists = "cmake_minimum_required(VERSION 3.16)\nproject(app C CXX)\n\
        add_library(two SHARED two.cpp)\nadd_library(twice STATIC twice.c)\n\
        add_executable(app main.c)\ntarget_link_libraries(app twice two)\n";
    shell.write("CMakeLists.txt", lists).write("two.cpp", "extern \"C\" int two() { return 2; }");
    shell.ok("inlay build -- cmake -B out").says("no build type").says("-DCMAKE_BUILD_TYPE=Release");
    shell.ok("inlay build -- cmake --build out").says("no build type");
    // Once configured, the build needs no `inlay build`.
    shell.ok("cmake -B out -DCMAKE_BUILD_TYPE=Release; cmake --build out").is_quiet();
    shell.expect_whole_program("out/app");
    assert!(shell.is_optimized("out/libtwo.so"));
}

#[test]
fn meson() {
    let shell = project();
    let rules = "project('app', 'c')\n\
        executable('app', 'main.c', link_with: [static_library('twice', 'twice.c'), shared_library('two', 'two.c')])\n";
    shell.write("meson.build", rules);
    shell.ok("inlay build -- meson setup out").says("meson configure --buildtype=release out");
    shell.ok("meson configure --buildtype=release out; inlay build -- ninja -C out").says("inlay: optimized app: ");
    shell.expect_whole_program("out/app");
    assert!(shell.is_optimized("out/libtwo.so"));
}
