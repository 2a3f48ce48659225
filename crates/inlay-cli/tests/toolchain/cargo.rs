//! `inlay rustc` and `cargo inlay`.

use crate::shell::{Shell, TWICE};

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{rest}")
}

/// A program that prints 42 through a macro, a library that is also a cdylib, and C that a build script compiles.
pub fn workspace() -> Shell {
    let shell = Shell::empty();
    let app = "[features]\nloud = []\n[dependencies]\ntwice-sys.path = 'sys'\nanswer.path = 'answer'\n\
        [workspace]\n[profile.fast]\ninherits = 'release'\npanic = 'abort'\n";
    let main = r#"fn main() {
        println!("{}", twice_sys::double(answer::half!() + std::env::args().count() as i32 - 1));
        if cfg!(all(feature = "loud", configured, panic = "abort")) { println!("all kept") }
    }"#;
    let build = r#"fn main() {
        let script = "$CC -O$OPT_LEVEL -fPIC -c twice.c -o $OUT_DIR/t.o && ar rcs $OUT_DIR/libtwice.a $OUT_DIR/t.o";
        assert!(std::process::Command::new("sh").args(["-c", script]).status().unwrap().success());
        println!("cargo:rustc-link-search={}", std::env::var("OUT_DIR").unwrap());
        println!("cargo:rustc-link-lib=static=twice\ncargo:rerun-if-changed=twice.c");
    }"#;
    let sys = r#"extern "C" { fn twice(x: i32) -> i32; }
        #[no_mangle] pub extern "C" fn double(x: i32) -> i32 { unsafe { twice(x) } }"#;
    let answer = r#"use proc_macro::TokenStream;
        #[proc_macro] pub fn half(_: TokenStream) -> TokenStream { "21".parse().unwrap() }"#;
    shell.write("Cargo.toml", manifest("app", app)).write("src/main.rs", main);
    shell.write("sys/Cargo.toml", manifest("twice-sys", "links = 'twice'\n[lib]\ncrate-type = ['rlib', 'cdylib']"));
    shell.write("sys/build.rs", build).write("sys/twice.c", TWICE).write("sys/src/lib.rs", sys);
    shell.write("answer/Cargo.toml", manifest("answer", "[lib]\nproc-macro = true")).write("answer/src/lib.rs", answer);
    shell
}

fn package(main: &str) -> Shell {
    let shell = Shell::empty();
    shell.write("Cargo.toml", manifest("app", "")).write("src/main.rs", main);
    shell
}

#[test]
fn a_workspace_builds_as_one_program_with_the_users_choices() {
    let shell = workspace();
    shell.script("wrapper", "echo \"$@\" >> \"$0.log\"; exec \"$@\"");
    shell.write(".cargo/config.toml", "[build]\nrustflags = ['--cfg=configured']\nrustc-wrapper = './wrapper'");
    let run = shell.ok("cargo inlay run --profile fast --features loud");
    assert_eq!(run.says("inlay: optimized target/fast/deps/app-").stdout, "42\nall kept\n");
    assert!(shell.is_optimized("target/fast/app") && shell.is_optimized("target/fast/deps/libtwice_sys.so"));
    shell.ok("cat wrapper.log").says("--crate-name app");
    // The C function is inlined, and std's `_print` is no longer the exported function of a native library.
    shell.ok("nm -C target/fast/app").never_says(" twice\n").never_says("T std::io::stdio::_print");
    shell.ok("nm -D target/fast/deps/libtwice_sys.so").says("T double");
}

#[test]
fn only_what_must_be_rebuilt_is() {
    let shell = package("fn main() {}");
    shell.ok("cargo inlay build").says("not a release build").says("add --release");
    shell.ok("cargo build --release; cargo inlay build --release").says("inlay: optimized");
    shell.ok("cargo inlay build --release").says("up to date").never_says("Compiling");
    shell.write("inlay.toml", "growth = 3").ok("cargo inlay build --release").says("inlay: optimized");
    assert!(shell.is_optimized("target/release/app"));

    shell.ok("cargo build --release").never_says("Compiling");
    assert!(!shell.is_optimized("target/release/app"));

    let other_version = "mkdir new; cp $BIN/cargo-inlay $BIN/inlay-cc new; echo >> new/inlay-cc";
    shell.ok(&format!("{other_version}; new/cargo-inlay build --release")).says("inlay: optimized");
}

#[test]
fn tests_and_benches_run_optimized() {
    let shell = package("fn main() {}\n#[test] #[should_panic] fn unwinds() { panic!() }");
    shell.ok("cargo inlay test --release").says("1 passed").says("inlay: optimized");
    shell.write("src/main.rs", "fn main() { std::process::exit(3) }");
    shell.write("Cargo.toml", manifest("app", "[[bin]]\nname = 'app'\nharness = false"));
    assert_eq!(shell.run("cargo inlay bench").says("inlay: optimized").code, Some(3));
}

#[test]
fn inlay_build_takes_cargo_too() {
    let shell = package("fn main() {}");
    shell.ok("inlay build -- sh -c 'cargo build --release'").says("inlay: optimized");
    shell.ok("cargo inlay build --release").never_says("Compiling");
    assert!(shell.is_optimized("target/release/app"));
}

#[test]
fn rustc_is_rustc_where_inlay_has_no_part() {
    let shell = Shell::empty();
    shell.write("broken.rs", "fn main() { x }").write("main.rs", "fn main() {}");
    for flags in ["-vV", "--print sysroot", "-O broken.rs", "-O main.rs --emit asm=-", "main.rs"] {
        assert_eq!(shell.run(&format!("inlay rustc {flags}")), shell.run(&format!("rustc {flags}")), "{flags}");
    }
}

#[test]
fn a_rust_static_library_links_with_gcc() {
    let shell = Shell::new();
    shell.write("twice.rs", "#[no_mangle] extern \"C\" fn twice(x: i32) -> i32 { 2 * x }");
    shell.ok("inlay rustc -O --crate-type staticlib twice.rs").says("a staticlib has no link");
    shell.prints("gcc main.c libtwice.a; ./a.out", "42");
}
