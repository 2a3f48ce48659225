//! `inlay bisect`.

use crate::shell::Shell;

/// Three loops that get a guard. The test objects to the one in `second`, as it would to a miscompiled one.
fn project() -> Shell {
    let shell = Shell::empty();
    let function = |name, operator| {
        format!(
            "__attribute__((noinline)) void {name}(struct filter *f, char *data, int n) {{ \
                for (int i = 0; i < n; i++) if (f->on) data[i] {operator}= f->mask; }}\n"
        )
    };
    let loops = [("first", "^"), ("second", "+"), ("third", "|")].map(|(name, operator)| function(name, operator));
    let main = "struct filter filter = {1, 2}; char data[999];
        int main(int n, char **v) { struct filter *volatile f = &filter; char *volatile d = data;
            first(f, d, n + 900); second(f, d, n + 900); third(f, d, n + 900); }";
    shell.write("main.c", format!("struct filter {{ int on, mask; }};\n{}{main}", loops.concat()));
    shell.write("Makefile", "CFLAGS = -O2\napp: main.o\n\t$(CC) $^ -o $@\n");
    shell
}

#[test]
fn the_line_that_it_prints_turns_off_the_one_rewrite() {
    let shell = project();
    shell.script("check", "./app && ! inlay explain app --kind=done --function=second | grep -q guarded");
    let run = shell.ok("inlay bisect --test ./check -- make");
    assert_eq!(run.says("main.c:3:").stdout, "functions.\"second\".disable = [\"guard\"]\n");
    shell.ok("./check").is_quiet();

    shell.fails("rm app; inlay build -- make; ./check");
    shell.write("inlay.toml", run.stdout).ok("rm app; inlay build -- make; ./check");
    shell.ok("inlay explain app --kind=done").says("main.c:2:").says("main.c:4:");
    shell.fails("inlay bisect --test ./check -- make").says("the test passes with Inlay");
}

#[test]
fn settings_that_are_there_already_are_kept_and_pointed_out() {
    let shell = project();
    shell.write("inlay.toml", "[functions.second]\ndisable = ['split']\n");
    let run =
        shell.ok("inlay bisect --test '! inlay explain app --kind=done --function=second | grep -q guarded' -- make");
    run.says("disable = [\"split\",\"guard\"]").says("`second` has settings already");
}

#[test]
fn a_failure_that_no_rewrite_causes_is_not_blamed_on_one() {
    let shell = project();
    shell
        .fails("inlay bisect --test 'echo always wrong; false' -- make")
        .says("without Inlay too")
        .says("always wrong");
    shell.fails("inlay bisect --test '! inlay explain app' -- make").says("no rewrite is at fault");
}

#[test]
fn an_interrupt_is_not_taken_for_a_failure() {
    let shell = project();
    let run = shell.fails("inlay bisect --test 'kill -INT $PPID; false' -- make");
    assert_eq!(run.says("interrupted").stderr.lines().count(), 1);
}
