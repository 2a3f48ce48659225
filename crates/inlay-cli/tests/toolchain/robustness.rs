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
fn rust_and_thin_builds_are_reproducible_too() {
    let shell = Shell::empty();
    shell.ok("cp $CHECKOUT/tests/cases/speed/chained_iterator/main.rs $CHECKOUT/examples/scanner/*.[ch] .");
    for build in ["inlay rustc -O --edition=2021 main.rs", "inlay cc -O2 -flto=thin -flto-jobs=$n *.c"] {
        shell.ok(&format!("for n in 1 4; do XDG_CACHE_HOME=$PWD/cache$n {build} -o app; mv app $n; done; cmp 1 4"));
    }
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
fn a_home_folder_that_takes_no_cache_is_passed_over() {
    let shell = Shell::new();
    // Permissions alone would not stop root.
    shell.ok("mkdir home; touch home/.cache; chmod 555 home");
    shell
        .ok(&format!("unset XDG_CACHE_HOME; HOME=$PWD/home TMPDIR=$PWD {BUILD} -flto=thin; chmod 755 home"))
        .is_quiet();
    shell.prints("./a.out; ls -A home", "42\n.cache");
    assert!(shell.is_optimized("a.out"));
}

#[test]
fn a_cache_that_others_can_move_is_not_used() {
    let shell = Shell::new();
    let build = format!("XDG_CACHE_HOME=$PWD/open/cache TMPDIR=$PWD/open {BUILD}");
    shell.fails(&format!("mkdir -m777 open; {build}")).says("other users can change");
    shell.ok(&format!("chmod +t open; {build}"));
    // Only root can make files of another user.
    if shell.run("chown -R 4711 open/cache/inlay").code == Some(0) {
        shell.ok(
            "mkdir -m700 mine; rm -rf open/inlay-cache-0; ln -s ../mine open/inlay-cache-0; chown -h 4711 open/inlay-*",
        );
        shell.fails(&build).says("belongs to another user");
        shell.prints("ls -A mine", "");
    }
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
    shell.ok("mkdir -p cache; mkdir -m700 cache/inlay; cd cache/inlay; seq -f %032g-0 30 | xargs mkdir mine");
    shell.prints(&format!("{build}; rmdir cache/inlay/mine; ls cache/inlay | wc -l"), "12");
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

#[test]
fn a_full_disk_leaves_no_object_that_looks_finished() {
    let shell = Shell::new();
    shell.ok("inlay cc -O2 -c main.c twice.c");
    // There is room for all that clang writes, but not for Inlay's last line.
    let room = shell.read("twice.o").len() - 1;
    shell.fails(&format!("trap '' XFSZ; prlimit --fsize={room} inlay cc -O2 -c twice.c")).says("cannot finish twice.o");
    shell.prints("ls -A", "main.c\nmain.o\ntwice.c");
    shell.fails("inlay cc -O2 main.o twice.c -o /dev/full").says("No space left on device");
}

#[test]
fn a_build_that_is_stopped_stops_its_command_and_leaves_nothing() {
    let shell = Shell::new();
    shell.script("work", "trap 'kill $!; echo stopped; exit 9' TERM; $CC -O2 -c main.c; sleep 60 & kill $PPID; wait");
    let run = shell.run("mkdir tmp; TMPDIR=$PWD/tmp inlay build -- ./work");
    assert_eq!(run.says("stopped").code, Some(9));
    shell.prints("ls -A tmp; inlay cc -O2 main.o twice.c", "");
    shell.expect_whole_program("a.out");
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

#[test]
fn a_disk_that_fills_during_the_link_is_not_taken_for_a_bug() {
    let shell = Shell::new();
    shell.fails(&link_that_dies(&shell, "BUS")).says("No space left on device").never_says("bug in Inlay");
    shell.prints("ls -A tmp; ls a.out* || true", "");
}

#[test]
fn a_temporary_folder_that_is_not_utf8_is_named() {
    let script = format!("export TMPDIR=$PWD/$(printf 'caf\\351'); mkdir $TMPDIR; {BUILD}");
    Shell::new().fails(&script).says("TMPDIR is").says("not UTF-8");
}

#[test]
fn entries_of_the_cache_are_private_whatever_the_umask() {
    let shell = Shell::new();
    let build = format!("umask 0; XDG_CACHE_HOME=$PWD/cache {BUILD} -flto=thin");
    let open = "find cache/inlay -maxdepth 2 ! -type l ! -path '*/thinlto/*' -perm /022";
    shell.prints(&format!("mkdir -m755 cache cache/inlay; {build}; {open}"), "");
    // What another user could have changed is not loaded.
    let spoil = "plugin=$(echo cache/inlay/*/*.so); chmod 666 $plugin; printf spoilt | dd of=$plugin conv=notrunc";
    shell.prints(&format!("{spoil}; {build}; {open}"), "");
    assert!(shell.is_optimized("a.out"));
}

#[test]
fn a_hang_up_leaves_nothing() {
    let shell = Shell::new();
    shell.fails("mkdir tmp; TMPDIR=$PWD/tmp inlay build -- sh -c 'kill -HUP $PPID $$'");
    shell.prints("ls -A tmp", "");
}
