use crate::shell::{MAKEFILE, Shell};

fn project() -> Shell {
    let shell = Shell::new();
    shell.write("Makefile", MAKEFILE);
    shell
}

#[test]
fn the_builds_take_turns_and_inlays_stays() {
    let shell = project();
    // The link is not the file that make looks at.
    shell.write("Makefile", MAKEFILE.replace("-o $@", "-o draft && mv draft $@"));
    shell.script("run", "./app; if nm app | grep -q twice; then printf P; else printf I; fi >>turns");
    let compared = shell.ok("make; inlay compare --runs 6 --run ./run -- make");
    compared.says("6 runs each").says("code size").says("build time").says("output      the same");
    shell.prints("cat turns; make -q", "PIPIIPPIIPPIIP");
    shell.expect_whole_program("app");
}

#[test]
fn only_a_steady_output_must_agree() {
    let shell = project();
    let differs = "--runs 6 --run 'echo same; nm app | grep -c twice || true' -- make";
    shell.fails(&format!("inlay compare {differs}")).says("line 2: \"1\" without Inlay, \"0\" with it");
    shell.ok(&format!("inlay compare --ignore-output {differs}")).says("not compared");
    shell.ok("inlay compare --runs 6 --run 'echo >>log; wc -l log' -- make").says("it varies from run to run");
}

#[test]
fn a_build_that_inlay_has_no_part_in_is_an_error() {
    let shell = project();
    shell.fails("inlay compare --run ./app -- make CFLAGS=-O0").says("add -O2 or -O3");
    shell.fails("inlay compare --runs 5 --run ./app -- make").says("--runs");
}
