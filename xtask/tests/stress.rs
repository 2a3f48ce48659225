//! A quick slice of `./x stress` and `./x scale`, and proof that they can fail.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

const XTASK: &str = env!("CARGO_BIN_EXE_xtask");

fn built_inlay() -> PathBuf {
    let inlay = Path::new(XTASK).with_file_name("inlay");
    assert!(inlay.exists(), "these tests need Inlay: run them with --workspace");
    inlay
}

fn xtask(arguments: &str, inlay: &Path, dir: &Path) -> Output {
    let mut xtask = Command::new(XTASK);
    xtask
        .args(arguments.split(' '))
        .arg("--inlay")
        .arg(inlay)
        .arg("--cache")
        .arg(dir)
        .current_dir(dir)
        .output()
        .unwrap()
}

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The numbers in the row that has this name.
fn row(table: &str, name: &str) -> Vec<u32> {
    let cells = table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    cells.unwrap_or_else(|| panic!("no {name} in {table}")).split_whitespace().flat_map(str::parse).collect()
}

#[test]
fn generated_programs_behave_as_with_the_baseline() {
    let dir = tempfile::tempdir().unwrap();
    // Some seeds take twice as long as others.
    for (suite, seed, count, kernels) in [("c", 1, 2, 10), ("cxx", 7, 1, 10), ("rust", 1, 1, 8)] {
        let arguments = format!("stress --no-reduce --suite={suite} --seed={seed} --count={count} --kernels={kernels}");
        assert_eq!(row(&printed(xtask(&arguments, &built_inlay(), dir.path())), suite), [count, 0, 0]);
    }
}

#[test]
fn the_traps_pass_on_aarch64() {
    let dir = tempfile::tempdir().unwrap();
    let table = printed(xtask("stress --no-reduce --suite=aarch64 --count=9", &built_inlay(), dir.path()));
    assert_eq!(row(&table, "aarch64"), [9, 0, 0]);
}

#[test]
fn generated_programs_are_well_defined() {
    let dir = tempfile::tempdir().unwrap();
    printed(xtask("stress --suite=c --count=3 --kernels=10 --write=.", &built_inlay(), dir.path()));
    for seed in 1..=3 {
        let line = "clang-22 -w -fsanitize=address,undefined -fno-sanitize-recover=all *.c -lm && ./a.out";
        let program = dir.path().join(format!("generated-c-{seed}"));
        let output = Command::new("sh").args(["-c", line]).current_dir(program).output().unwrap();
        assert!(printed(output).contains("kernel 9, trial 150"));
    }
}

#[test]
fn a_miscompile_is_found_and_kept_with_a_script_that_shows_it() {
    let dir = tempfile::tempdir().unwrap();
    for name in ["inlay", "inlay-cc", "cargo-inlay"] {
        fs::write(dir.path().join(name), "#!/bin/sh\nshift\nexec clang-22 \"$@\" -O0 -Delse=\n").unwrap();
        fs::set_permissions(dir.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let output = xtask("stress --no-reduce --suite=c --count=1 --kernels=10", &dir.path().join("inlay"), dir.path());
    assert!(!output.status.success());
    assert_eq!(row(&String::from_utf8_lossy(&output.stdout), "c"), [0, 0, 1]);

    let mut script = Command::new(dir.path().join("faults/generated-c-1/run.sh"));
    let again = script.env("PATH", format!("{}:{}", dir.path().display(), env!("PATH"))).output().unwrap();
    assert!(String::from_utf8_lossy(&again.stdout).contains("> kernel"), "{again:?}");
    assert!(!again.status.success());
}

#[test]
fn small_programs_of_the_large_shapes_link_and_agree() {
    let dir = tempfile::tempdir().unwrap();
    let table = printed(xtask("scale 100-functions 200-blocks", &built_inlay(), dir.path()));
    assert_eq!(table.matches("baseline").count(), 2, "{table}");
}
