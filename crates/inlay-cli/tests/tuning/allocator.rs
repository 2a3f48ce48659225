use crate::shell::Shell;

#[test]
fn mimalloc_serves_the_whole_process_and_folds_into_hot_calls() {
    let shell = Shell::empty();
    shell.write("main.cpp", include_str!("programs/allocate.cpp")).write("hide.map", "{ local: *; };");
    let expected = shell.ok("clang++-22 main.cpp; ./a.out").stdout;
    shell.ok("inlay c++ -O2 -c main.cpp; inlay c++ main.o -o app; nm app").never_says("mi_malloc");

    shell.write("inlay.toml", "allocator = 'mimalloc'\n");
    let code = "objdump -d app | sed -n '/<main>:/,/^$/p'";
    shell.ok(&format!("inlay c++ main.o -o app; {code}")).says("<_mi_malloc_generic>").never_says("<_ZdlPvm@");
    shell.ok("MIMALLOC_VERBOSE=1 ./app").says("mimalloc: ");
    assert_eq!(shell.ok("./app").stdout, expected);
    assert_eq!(shell.ok("inlay c++ -static main.o -o app; ./app").stdout, expected);

    shell.ok("inlay c++ -O2 -DOWN_OPERATORS main.cpp -o app; objdump -d app").says("<_ZdlPvm@");
    assert_eq!(shell.ok("./app").stdout + "thrown\n", expected);

    shell.fails("inlay c++ main.o -Wl,--version-script=hide.map -o hidden").says("hides `malloc`");
    shell.fails("INLAY_ALLOCATOR=other inlay c++ main.o").says("mimalloc");
}

#[test]
fn mimalloc_acts_as_glibc_does_and_goes_past_no_function_of_the_program() {
    let shell = Shell::empty();
    shell.write("main.cpp", include_str!("programs/allocator_edges.cpp"));
    shell.write(
        "delete.cpp",
        "#include <cstdlib>\nint deleted; void operator delete(void *p) noexcept { deleted++; free(p); }",
    );
    shell.write(
        "own.c",
        "static __attribute__((noinline)) void free(void *p) { ++*(int *)p; }
        void (*volatile keep)(void *) = free;
        int own_free(int count) { int calls = 0; while (count--) free(&calls); return calls; }",
    );
    shell.ok("clang++-22 -O2 -c delete.cpp; inlay cc -O2 -w -c own.c; inlay c++ -O2 -c main.cpp");
    let link = "INLAY_ALLOCATOR=mimalloc inlay c++ main.o own.o delete.o";
    shell.prints(&format!("{link} -Wl,--defsym=__real_malloc=malloc; ./a.out"), "0 1 1 100 100 0");
    shell.prints(&format!("{link} -Wl,--wrap=malloc; ./a.out"), "0 1 1 100 100 100");
}
