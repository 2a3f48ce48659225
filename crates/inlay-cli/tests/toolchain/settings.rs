//! `inlay.toml`, variables and flags.

use crate::shell::Shell;
use inlay_settings::request::Request;
use inlay_settings::{Pass, Settings};

/// The settings that reach the plugin in a link that `script` runs.
fn received(shell: &Shell, script: &str) -> Settings {
    let spy = format!(
        "case $INLAY_REQUEST in @*) cp \"${{INLAY_REQUEST#@}}\" '{}';; esac; exec ld.lld-22 \"$@\"",
        shell.path("request").display()
    );
    shell.script("spy/bin/ld.lld-22", &spy).ok("ln -sf \"$(command -v clang-22)\" spy/bin");
    shell.ok(&format!("export INLAY_LLVM=$PWD/spy; {script}"));
    serde_json::from_slice::<Request>(&shell.read("request")).unwrap().settings
}

#[test]
fn flags_override_variables_which_override_the_file() {
    let shell = Shell::new();
    shell.write("inlay.toml", "\u{feff}growth = 1\r\nstress = true\r\ndisable = ['split']\r\n");
    let link = "inlay cc -O2 ../main.c ../twice.c";
    let settings =
        received(&shell, &format!("mkdir sub; cd sub; INLAY_GROWTH=2 INLAY_STRESS=0 {link} --inlay-growth=3"));
    assert_eq!((settings.growth, settings.stress, settings.disable), (3, false, [Pass::Split].into()));
}

#[test]
fn a_build_in_another_folder_gets_the_settings_of_the_command() {
    let shell = Shell::new();
    shell.write("project/inlay.toml", "growth = 7\ndisable = ['split']");
    let build = "cd project; inlay build --disable= -- sh -c 'cd .. && $CC -O2 main.c twice.c'";
    let settings = received(&shell, build);
    assert_eq!((settings.growth, settings.disable), (7, [].into()));
}

#[test]
fn mistakes_are_named() {
    let shell = Shell::new();
    for (text, complaint) in [
        ("growth = ", "line 1"),
        ("\ngrwth = 3", "unknown field `grwth`"),
        ("growth\u{a0}= 3", "no-break space"),
        ("growth = -3", "expected u32"),
        ("disable = ['splt']", "unknown variant `splt`"),
        ("[functions.f]\ndisabled = []", "unknown field `disabled`"),
    ] {
        shell.write("inlay.toml", text).fails("inlay cc -O2 -c main.c").says("inlay.toml").says(complaint);
    }
    shell.fails("inlay build -- echo ran").never_says("ran\n");
    shell.write("inlay.toml", "");
    shell.fails("INLAY_GROWTH=much inlay cc -O2 -c main.c").says("INLAY_GROWTH=much: expected a number");
    shell.fails("INLAY_GROWHT=1 inlay cc -O2 -c main.c").says("did you mean INLAY_GROWTH?");
    shell.fails("inlay cc -O2 -c main.c --inlay-grow=1").says("unknown field `grow`");
    shell.fails("INLAY_CONFIG=elsewhere.toml inlay cc -O2 -c main.c").says("elsewhere.toml: No such file");
}

#[test]
fn a_function_that_no_link_has_is_named() {
    let shell = Shell::new();
    shell.write("inner.c", "static int inner(int x) { return 2 * x; }\nint twice(int x) { return inner(x); }\n");
    shell.write(
        "inlay.toml",
        ["twice", "inner", "twise"].map(|it| format!("functions.{it}.disable = ['split']\n")).concat(),
    );
    let run = shell.ok("inlay build -- inlay-cc -O2 main.c inner.c");
    run.says("the function `twise`, which no link had").never_says("`twice`").never_says("`inner`");
}
