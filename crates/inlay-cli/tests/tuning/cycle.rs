//! Each build system, from a project that was built without Inlay to a later build that uses the profile.

use crate::project;
use crate::shell::Shell;

#[test]
fn make() {
    let shell = project();
    shell.write("Makefile", format!("CC = gcc -DWANTED\n{}", crate::MAKEFILE));
    shell.write("inlay.toml", "# Ours.\n[functions.main]\ndisable = ['split']\n");
    shell.ok("printf '#if __OPTIMIZE__ && !WANTED\\n#error\\n#endif\\n' >>main.c; make; cp app kept; cp main.o kept.o");
    let dates = "stat -c %y kept kept.o main.c";
    let before = shell.ok(dates).stdout;
    let tuned = shell.ok("inlay tune --budget 0 --runs 6 --train './app 3 10' --train 'env -i ./app 3 10' -- make");
    tuned.says("95% interval").says("code size").says("output      the same").says("none tried");
    assert_eq!(shell.ok(dates).stdout, before);
    shell.prints("head -2 inlay.toml", "profile = \"inlay.profile\"\n# Ours.");
    shell.ok("grep -F '\\n512000\"' inlay.profile; make -q");
    shell.expect_right_results("./app");

    // Another checkout gets the same machine code.
    let build = "inlay build -- make 'CC=inlay-cc -DWANTED'";
    shell.ok(&format!("mkdir ci; cp *.c Makefile inlay.* ci; cd ci; {build}")).never_says("warning");
    shell.ok("for app in app ci/app; do objcopy -O binary -j '.text*' $app $app.code; done; cmp app.code ci/app.code");

    // An edit spoils the counts of one function, and those of the others still serve.
    let edit =
        "sed -i -e '1i // A new line.' -e 's|  return number %|  if (!base)\\n    __builtin_trap();\\n&|' filter.c";
    shell.ok(&format!("{edit}; {build}")).says("the profile does not fit app: 17% of it is stale, and 1 changed");
    assert!(shell.tailored("app").contains(&("loop".into(), 6)));
    shell.expect_right_results("./app");
}

#[test]
fn cmake_with_a_shared_library_threads_and_a_child() {
    let shell = project();
    let lists = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_compile_definitions(THREADS=${THREADS})\n\
        add_library(filter SHARED filter.c)\nadd_executable(app workers.c)\ntarget_link_libraries(app filter)\n";
    shell.write("CMakeLists.txt", lists).write("workers.c", include_str!("programs/workers.c"));
    shell.ok("cmake -B out -G Ninja -DCMAKE_BUILD_TYPE=Release -DTHREADS=3; cmake --build out; echo mine >out/notes");
    let expected = shell.ok("out/app").stdout;
    shell.ok("inlay tune --no-measure --train out/app -- cmake --build out").says("out now builds with Inlay");
    assert!(!shell.tailored("out/libfilter.so").is_empty());
    assert_eq!(shell.ok("out/app").stdout, expected);

    shell.ok("rm out/app; cmake --build out").never_says("warning");
    assert!(shell.report("out/app").measured);
    shell.prints("cat out/notes", "mine");
}

#[test]
fn meson() {
    let shell = project();
    shell.write("meson.build", "project('app', 'c')\nexecutable('app', 'main.c', 'filter.c')\n");
    shell.ok("meson setup --buildtype=release out; echo mine >out/notes");
    shell.ok("inlay tune --no-measure --train 'out/app 3 10' -- meson compile -C out");
    assert!(!shell.tailored("out/app").is_empty());
    shell.prints("cat out/notes", "mine");
}

#[test]
fn cargo_workspace() {
    let shell = Shell::empty();
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\n");
    shell.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['app', 'digits']\n");
    shell.write("digits/Cargo.toml", package("digits")).write("digits/src/lib.rs", include_str!("programs/digits.rs"));
    shell.write("app/Cargo.toml", package("app") + "[dependencies]\ndigits.path = '../digits'\n");
    shell.write("app/src/main.rs", "fn main() { println!(\"{}\", digits::sum(std::env::args().count() as u64 + 8)) }");
    shell.ok("cargo inlay tune --no-measure --train 'target/release/app x' -- -p app");
    assert!(shell.tailored("target/release/app").contains(&("loop".into(), 1)));
    shell.prints("target/release/app x; target/release/app", "450000\n399996");
    shell.ok("cd app; cargo inlay build --release").says("up to date");

    // A new version changes every symbol's hash, and no function.
    shell.ok("sed -i s/1.0.0/1.1.0/ */Cargo.toml; cargo inlay build --release").never_says("warning");
    assert!(shell.tailored("target/release/app").contains(&("loop".into(), 1)));
}

#[test]
fn the_search_and_its_choices_yield_to_the_users_settings() {
    let shell = project();
    shell.write("inlay.toml", "growth = 15\ndisable = []\n");
    let tuned = shell.ok("inlay tune --budget 1h --runs 6 --train './app 3 10' -- make");
    tuned.says("inlay: layout = plain is ").says("inlay: layout = bolt is ").never_says("left out").says("2 tried");
    shell.expect_right_results("./app");

    shell.ok(r#"sed -i '2s/.*/{"layout":"plain","disable":"values"}/' inlay.profile"#);
    shell.ok("rm app; inlay build -- make; objdump -h app").never_says(" .text.hot");
    assert!(!shell.tailored("app").is_empty());
    shell.ok("rm app; inlay build --layout split -- make; objdump -h app").says(" .text.hot");
}

#[test]
fn bolt_rewrites_only_the_code_that_it_measured() {
    let shell = project();
    shell.write("inlay.toml", "layout = 'bolt'\n");
    shell.ok("inlay tune --no-measure --train './app 3 10' -- make; rm app; inlay build -- make").never_says("warning");
    shell.ok("objdump -h app").says(".bolt.org.text");
    shell.expect_right_results("./app");
    shell.ok("inlay explain app").says("tailored");
    shell.ok("strip app -o stripped");
    shell.expect_right_results("./stripped");

    shell.ok("sed -i s/2654435761/2654435763/ main.c; inlay build -- make").says("its layout for BOLT is stale");
    shell.ok("objdump -h app").never_says("bolt");
    shell.expect_right_results("./app");
}

#[test]
fn a_program_may_subtract_labels_and_have_its_own_write() {
    let shell = Shell::empty();
    shell.write("main.c", include_str!("programs/labels.c"));
    shell.ok("inlay tune --no-measure --train ./app -- inlay cc -O2 -w main.c -o app");
    shell.prints("./app; ./app rare", "5000050000\nrare\n5000050000");
}
