//! What link-time optimization breaks, and a drop-in must not.

use crate::shell::Shell;

#[test]
fn a_static_library_links_with_inlay_and_with_gcc() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 -c twice.c; ar rcs libfull.a twice.o; ar rcsT libthin.a twice.o").is_quiet();
    for library in ["full", "thin"] {
        shell.ok(&format!("inlay cc -O2 main.c -L. -l{library}")).is_quiet();
        shell.expect_whole_program("a.out");
        shell.prints(&format!("gcc main.c -L. -l{library} && ./a.out"), "42");
    }
}

#[test]
fn objects_from_gcc_mix_in() {
    let shell = Shell::new();
    shell.prints("gcc -O2 -c twice.c; inlay cc -O2 main.c twice.o; ./a.out", "42");
    assert!(shell.is_optimized("a.out"));
    shell.prints("gcc -O2 -c main.c; inlay cc -O2 main.o twice.c; ./a.out", "42");
    assert!(shell.is_optimized("a.out"));
}

#[test]
fn a_shared_library_keeps_its_exports_and_its_version_script() {
    let shell = Shell::new();
    shell.write("exports", "V1 { global: twice; never_defined; local: *; };");
    shell.ok("inlay cc -O2 -fPIC -shared twice.c -Wl,--version-script=exports -o libtwice.so").is_quiet();
    assert!(shell.is_optimized("libtwice.so"));
    shell.prints("gcc main.c -L. -ltwice; LD_LIBRARY_PATH=. ./a.out", "42");
}

#[test]
fn a_renamed_symbol_stays_renamed() {
    let shell = Shell::new();
    shell.write("both.c", "int twice(int x) { return 0; }\nint spare(int x) { return 2 * x; }\n");
    shell.ok("inlay cc -O2 -c both.c; objcopy --redefine-sym twice=old --redefine-sym spare=twice both.o");
    shell.ok("ar rcs libboth.a both.o; ar rcsT libthin.a both.o");
    for input in ["both.o", "-L. -lboth", "libthin.a"] {
        shell.ok(&format!("inlay build -- inlay cc -O2 main.c {input}")).says("was changed after it was compiled");
        shell.prints("./a.out", "42");
    }
}

#[test]
fn a_partial_link_keeps_all_its_code() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 -c main.c; gcc -O2 -c twice.c");
    for partial in ["ld -r", "ld.lld-22 -r", "inlay cc -r"] {
        shell.prints(&format!("{partial} main.o twice.o -o all.o; inlay cc -O2 all.o; ./a.out"), "42");
    }
}

#[test]
fn top_level_assembly_that_cannot_merge_stays_native() {
    let shell = Shell::new();
    let data = |name| format!("asm(\".data\\nlabel: .quad hidden\\n.globl {name}\\n{name}: .quad label\\n.text\");\n");
    shell.write("one.c", data("one") + "int hidden = 21; extern int **one; int twice(int x) { return x + **one; }");
    shell.write("two.c", data("two"));
    shell.ok("inlay build -- inlay cc -O2 main.c one.c two.c").says("has assembly code that cannot merge");
    shell.prints("./a.out", "42");
    assert!(shell.is_optimized("a.out"));
}

#[test]
fn a_missing_function_fails_the_link_even_in_dead_code() {
    let shell = Shell::empty();
    shell.write("probe.c", "void missing(void); void unused(void) { missing(); } int main(void) {}");
    shell.fails("inlay cc -O2 probe.c").says("missing");
    assert!(!shell.path("a.out").exists());
}

#[test]
fn ccache_returns_objects_that_still_optimize() {
    let shell = Shell::new();
    shell.ok("for round in 1 2; do rm -f *.o; for f in main twice; do ccache inlay-cc -O2 -c $f.c; done; done");
    shell.ok("ccache --print-stats").says("direct_cache_hit\t2\n");
    shell.ok("ccache inlay-cc main.o twice.o").is_quiet();
    shell.expect_whole_program("a.out");
}

#[test]
fn ccache_stays_in_front_and_keeps_no_object_of_a_plain_build() {
    let shell = Shell::new();
    let build = "rm -f *.o app; CC='ccache inlay-cc' inlay build -- make";
    shell.write("Makefile", crate::shell::MAKEFILE).ok(&format!("export INLAY_OFF=1; {build}"));
    assert!(!shell.is_optimized("app"));
    shell.ok(&format!("{build}; {build}; ccache --print-stats")).says("direct_cache_hit\t2\n");
    shell.expect_whole_program("app");
}

#[test]
fn the_bodies_of_strings_never_cost_a_link_its_passes() {
    let shell = Shell::empty();
    let source = "#include <cstdio>\n#include <string>\nint main(int count, char **) { \
                  std::string text(count + 20, 'x'); text.insert(0, \"y\"); std::printf(\"%zu\", text.size()); }";
    shell.write("text.cpp", source);
    for flags in ["-Wl,--start-group -lstdc++ -Wl,--end-group", "-fshort-wchar"] {
        shell.ok(&format!("inlay c++ -O2 text.cpp {flags}")).is_quiet();
        assert!(shell.is_optimized("a.out"));
        shell.prints("./a.out", "22");
    }
}

#[test]
fn lengths_of_32_bits_are_reused_too() {
    let shell = Shell::empty();
    let source = "unsigned strlen(const char *);\n\
                  void shout(char *text, char *out) { for (unsigned i = 0; i < strlen(text); i++) out[i] = text[i] & ~32; }";
    shell.write("shout.c", source);
    shell.ok("INLAY_VERIFY=1 inlay cc --target=i686-linux-gnu -O3 -fPIC -shared -nostdlib shout.c").is_quiet();
    shell.ok("inlay explain a.out >&2").says("done[reused]");
}

#[test]
fn a_shared_library_still_binds_other_libraries_lazily() {
    let shell = Shell::empty();
    let unused = "double down(double x) { return __builtin_floor(x); } int *make() { return new int; }";
    shell.write("plug.cpp", format!("{unused} extern \"C\" int answer() {{ return 42; }}"));
    let host =
        "void *plug = dlopen(\"./plug.so\", RTLD_LAZY); return plug ? ((int (*)(void))dlsym(plug, \"answer\"))() : 1;";
    shell.write("host.c", format!("#include <dlfcn.h>\nint main(void) {{ {host} }}"));
    shell.ok("inlay cc -O2 -fno-exceptions -shared plug.cpp -o plug.so; clang-22 host.c").is_quiet();
    assert_eq!(shell.run("./a.out").code, Some(42));
}

#[test]
fn the_bodies_of_strings_bring_no_data_of_their_own() {
    let shell = Shell::empty();
    shell.write("other.cpp", "#include <string>\nconst void *theirs() { return &std::string::npos; }");
    shell.write(
        "main.cpp",
        "#include <string>\nconst void *theirs();\nint main() { return theirs() != &std::string::npos; }",
    );
    shell.ok("clang++-22 -shared -fPIC other.cpp -o other.so; inlay c++ -O2 main.cpp ./other.so; ./a.out").is_quiet();
}

#[test]
fn code_at_a_fixed_address_guesses_no_target_in_a_library() {
    let shell = Shell::empty();
    shell.write("twice.c", format!("__attribute__((visibility(\"protected\"))) {}", crate::shell::TWICE));
    let table = "int twice(int); int next(int x) { return x + 1; } int (*volatile table[])(int) = {twice, next};";
    let calls = "int x = 0; for (int i = 0; i < 1000 * n; i++) x = table[i & 1](x) & 0xffff; return x != 0xffff;";
    shell.write("main.c", format!("{table} int main(int n, char **v) {{ {calls} }}"));
    shell
        .ok("clang-22 -shared -fPIC twice.c -o twice.so; inlay cc -O2 -fno-pic -no-pie main.c ./twice.so; ./a.out")
        .is_quiet();
}

#[test]
fn data_that_nothing_names_is_linked_as_gnu_ld_links_it() {
    let shell = Shell::empty();
    let placed = "extern int started; static void start(void) { started = 1; }
        __attribute__((section(\".init_array\"))) void (*starter)(void) = start;
        __attribute__((used, section(\"entries\"))) static int entry = 5;";
    let main = "int printf(const char *, ...), level, started;
        __attribute__((weak)) extern int __start_entries[], __stop_entries[];
        int main(void) { printf(\"%d %d %td\", level, started, __stop_entries - __start_entries); }";
    shell.write("placed.c", placed).write("main.c", main).write("level.c", "int level = 7;");
    shell
        .ok("inlay cc -O2 -fcommon -c *.c; ar rc level.a level.o; inlay cc main.o placed.o level.a -Wl,--gc-sections")
        .is_quiet();
    shell.prints("./a.out", "7 1 1");
}

#[test]
fn constructors_in_the_old_sections_run() {
    let shell = Shell::new();
    shell.write("old.c", "int printf(const char *, ...); __attribute__((constructor)) void a(void) { printf(\"1\"); }");
    shell.ok("inlay cc -O2 -fno-use-init-array main.c twice.c old.c").is_quiet();
    shell.prints("./a.out", "142");
    shell.ok("clang-22 -fno-use-init-array -c old.c; inlay cc -O2 main.c twice.c old.o").says("old.o has a .ctors");
    shell.prints("./a.out", "142");
}

#[test]
fn flags_for_sections_reach_the_link() {
    let shell = Shell::empty();
    shell.write("zero.c", "int zero; int next(void) { return zero++; }");
    let build =
        |flags| format!("inlay cc -O2 -fPIC {flags} -c zero.c; inlay cc -shared zero.o; nm a.out; objdump -h a.out");
    shell.ok(&build("")).says("B zero").never_says(".stack_sizes");
    shell.ok(&build("-fno-zero-initialized-in-bss -fstack-size-section")).says("D zero").says(".stack_sizes");
}

#[test]
fn a_wrapper_of_a_library_function_sees_every_call() {
    let shell = Shell::empty();
    let main = "int main(void) { int sum = 0; for (int i = 0; i < 42; i++) sum += fgetc(0); printf(\"%d\", sum); }";
    shell.write("main.c", format!("#include <stdio.h>\n{main}")).write("mock.c", "int __wrap_fgetc() { return 1; }");
    shell.prints("INLAY_STRESS=1 inlay cc -O2 -w main.c mock.c -Wl,--wrap=fgetc; ./a.out", "42");
}

#[test]
fn the_functions_that_inlay_writes_are_as_well_protected() {
    let shell = Shell::empty();
    let sort = "void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));
        static int order(const void *a, const void *b) { return *(char *)a - *(char *)b; }
        void sort(char *text, unsigned long length) { qsort(text, length, 1, order); }";
    let flags = "--target=aarch64-linux-gnu -mbranch-protection=standard -fPIC -shared -nostdlib";
    shell.write("sort.c", sort).ok(&format!("inlay cc -O2 {flags} sort.c"));
    shell.ok("llvm-objdump-22 --disassemble-symbols=qsort.merging a.out").says("paciasp");
}
