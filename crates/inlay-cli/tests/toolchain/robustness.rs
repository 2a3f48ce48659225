//! Odd surroundings and failures corrupt nothing.

use crate::shell::Shell;

const BUILD: &str = "inlay cc -O2 main.c twice.c";

#[test]
fn identical_inputs_give_identical_binaries() {
    let shell = Shell::empty();
    let build =
        "cp -r $CHECKOUT/examples/scanner $1; cd $1; inlay build -- make CFLAGS=\"-O2 -g -ffile-prefix-map=$PWD=.\"";
    shell.script("build", build).ok("./build one; XDG_CACHE_HOME=$PWD/cache ./build other");
    shell.ok("cmp one/scanner other/scanner; cmp one/log.o other/log.o");
}

#[test]
fn paths_may_hold_spaces_commas_and_any_letter() {
    let shell = Shell::new();
    shell.write("main.rs", "fn main() {}");
    let script = "odd=\"$PWD/a b,ü=日\"; mkdir \"$odd\"; export XDG_CACHE_HOME=\"$odd\" TMPDIR=\"$odd\"
        cp main.c twice.c \"$odd\"; inlay cc -O2 -c \"$odd/twice.c\" -o \"$odd/twice.o\"
        inlay cc -O2 \"$odd/main.c\" \"$odd/twice.o\" -o \"$odd/app\"; inlay rustc -O main.rs -o \"$odd/rust\"";
    shell.ok(script).is_quiet();
    shell.expect_whole_program("a b,ü=日/app");
    assert!(shell.is_optimized("a b,ü=日/rust"));
}

#[test]
fn parallel_first_runs_share_one_plugin() {
    let shell = Shell::new();
    let compiles = "seq 6 | XDG_CACHE_HOME=$PWD/cache xargs -P6 -I@ inlay cc -O2 -c twice.c -o @.o";
    shell.prints(&format!("{compiles}; cksum ?.o | cut -d' ' -f1 | uniq | wc -l; ls -A cache/inlay | wc -l"), "1\n1");
}

#[test]
fn a_missing_home_folder_is_not_created() {
    let shell = Shell::new();
    shell.ok(&format!("unset XDG_CACHE_HOME; HOME=$PWD/gone TMPDIR=$PWD {BUILD}")).is_quiet();
    shell.expect_whole_program("a.out");
    assert!(!shell.path("gone").exists());
}

#[test]
fn a_cache_that_others_can_write_is_not_used() {
    let shell = Shell::new();
    shell.ok(&format!("mkdir -p open/inlay; chmod 777 open/inlay; XDG_CACHE_HOME=$PWD/open TMPDIR=$PWD {BUILD}"));
    shell.prints("ls -A open/inlay", "");
    let both = format!("chmod 777 inlay-cache-*; XDG_CACHE_HOME=$PWD/open TMPDIR=$PWD {BUILD}");
    shell.fails(&both).says("other users can change");
}

#[test]
fn the_cache_is_bounded_and_mends_itself() {
    let shell = Shell::new();
    let build = format!("XDG_CACHE_HOME=$PWD/cache {BUILD}");
    shell.ok("mkdir -p cache; mkdir -m700 cache/inlay; cd cache/inlay; seq 30 | xargs mkdir");
    shell.prints(&format!("{build}; ls cache/inlay | wc -l"), "12");
    shell.ok(&format!("truncate -s 100 cache/inlay/*/*.so; {build}"));
    shell.expect_whole_program("a.out");
}

#[test]
fn a_write_that_fails_leaves_no_half_plugin() {
    let shell = Shell::new();
    let surroundings = "export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD";
    shell.fails(&format!("{surroundings}; trap '' XFSZ; ulimit -f 100; {BUILD}")).says("cannot unpack the plugin");
    shell.prints("ls -A cache/inlay", "");
    shell.ok(&format!("{surroundings}; {BUILD}"));
}

/// Makes the link with the plugin end by `signal`.
fn link_that_dies(shell: &Shell, signal: &str) -> String {
    let lld =
        format!("case \"$*\" in *--reproduce*) ;; *load-pass-plugin*) kill -{signal} $$;; esac; exec ld.lld-22 \"$@\"");
    shell.script("llvm/bin/ld.lld-22", &lld).ok("ln -s \"$(command -v clang-22)\" llvm/bin; mkdir tmp");
    format!("ulimit -c 0; INLAY_LLVM=$PWD/llvm TMPDIR=$PWD/tmp {BUILD}")
}

#[test]
fn a_crash_fails_the_link_and_leaves_a_reproducer() {
    let shell = Shell::new();
    shell.fails(&link_that_dies(&shell, "SEGV")).says("internal error while optimizing a.out");
    assert!(!shell.path("a.out").exists());
    shell.ok("tar tf a.out.inlay-reproducer.tar").says("response.txt").says("/twice-");
}

#[test]
fn an_interrupted_link_leaves_nothing() {
    let shell = Shell::new();
    shell.fails(&link_that_dies(&shell, "TERM")).says("the linker was stopped");
    shell.prints("ls -A tmp; ls a.out* || true", "");
}
