//! What goes wrong is named, and nothing is lost.

use crate::project;
use crate::shell::Shell;

#[test]
fn a_bad_training_command_leaves_a_working_build_and_no_profile() {
    let shell = project();
    let failed = shell.fails("inlay tune --no-measure --train './app 3 10' --train 'echo why; exit 3' -- make");
    failed.says("`echo why; exit 3` failed (exit status: 3)\n  why");
    // The program with the counters does not pass for up to date.
    shell.fails("make -q");
    shell.fails("inlay tune --train './app 3 10' --train true -- make").says("`true` ran none of the code");
    shell.ok("nm app; ./app 3 10").never_says("llvm_profile");
    shell.fails("inlay tune --train true -- make nothing").says("the build failed").says("No rule to make target");
    shell.prints("ls", "Makefile\napp\nfilter.c\nfilter.o\nmain.c\nmain.o");
}

#[test]
fn a_bad_profile_is_named() {
    let shell = project();
    shell.ok("inlay tune --no-measure --train './app 3 10' -- make; mv inlay.profile good; rm app");
    for (damage, message) in [
        ("true", "there is no such file"),
        (": >inlay.profile", "it is cut short"),
        ("head -c 200 good >inlay.profile", "it is cut short"),
        ("sed '1s/1/9/' good >inlay.profile", "it has version \"9\""),
        ("sed '2s/.*/{\"record\":\"counts\"}/' good >inlay.profile", "a setting that tuning does not choose"),
        ("sed 's/256000/many/' good >inlay.profile", "llvm-profdata"),
        ("cp main.o inlay.profile", "it was not written by `inlay tune`"),
    ] {
        shell.ok(damage);
        shell.fails("inlay cc main.o filter.o -o app").says("cannot use the profile").says(message);
    }
    shell.fails("inlay build -- true").says("cannot use the profile");
    shell.fails("inlay tune --train true -- make").says("would be overwritten");
    shell.ok("cmp main.o inlay.profile; head -c 200 good >inlay.profile");
    shell.ok("inlay tune --no-measure --train './app 3 10' -- make; cmp good inlay.profile");

    let other = Shell::empty();
    other.write("a.c", "int puts(const char *);\nint other(void) { return puts(\"hi\"); }\n");
    let link = format!("INLAY_PROFILE={} inlay cc -O2 -shared -fPIC a.c -o a.so", shell.path("good").display());
    other.ok(&link).says("it is another program's");
    assert!(!other.report("a.so").measured);
}
