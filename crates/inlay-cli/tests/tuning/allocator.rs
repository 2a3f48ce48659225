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
