//! A folder in which shell scripts run with Inlay on the path.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};
use tempfile::TempDir;

/// Prints 42. `twice` disappears from a program that was optimized as a whole.
pub const MAIN: &str =
    "#include <stdio.h>\nint twice(int);\nint main(int n, char **v) { printf(\"%d\\n\", twice(20 + n)); }\n";
pub const TWICE: &str = "int twice(int x) { return 2 * x; }\n";
pub const MAKEFILE: &str = "CFLAGS = -O2\napp: main.o twice.o\n\t$(CC) $^ -o $@\n";

pub struct Shell(TempDir);

#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `main.c` and `twice.c`.
    pub fn new() -> Self {
        let shell = Self::empty();
        shell.write("main.c", MAIN).write("twice.c", TWICE);
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes an executable shell script.
    pub fn script(&self, name: &str, text: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{text}\n")).ok(&format!("chmod +x {name}"));
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `$CHECKOUT` is the top of Inlay's sources and `$BIN` holds its executables.
    pub fn run(&self, script: &str) -> Run {
        let bin = Path::new(env!("CARGO_BIN_EXE_inlay")).parent().unwrap();
        let is_inherited = |name: &str| {
            ["HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "XDG_DATA_HOME", "INLAY_LLVM"].contains(&name)
        };
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.0).env_clear();
        shell.envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_inherited)));
        shell.env("PATH", format!("{}:{}", bin.display(), env::var("PATH").unwrap())).env("BIN", bin);
        shell.env("CHECKOUT", concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
        shell.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("CCACHE_DIR", self.path(".ccache"));
        let output = shell.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(&self, script: &str) -> Run {
        let run = self.run(script);
        assert_eq!(run.code, Some(0), "`{script}` failed:\n{}{}", run.stdout, run.stderr);
        run
    }

    #[track_caller]
    pub fn fails(&self, script: &str) -> Run {
        let run = self.run(script);
        assert_ne!(run.code, Some(0), "`{script}` succeeded:\n{}{}", run.stdout, run.stderr);
        run
    }

    #[track_caller]
    pub fn prints(&self, script: &str, expected: &str) {
        assert_eq!(self.ok(script).stdout.trim_end(), expected, "from `{script}`");
    }

    /// Whether Inlay's passes ran when this file was linked.
    #[track_caller]
    pub fn is_optimized(&self, binary: &str) -> bool {
        assert!(self.path(binary).is_file(), "{binary} was not built");
        inlay_inspect::read_report(&self.path(binary)).is_ok()
    }

    /// Checks a build of `main.c` and `twice.c`.
    #[track_caller]
    pub fn expect_whole_program(&self, binary: &str) {
        self.prints(&format!("'./{binary}'"), "42");
        assert!(self.is_optimized(binary), "the passes did not run on {binary}");
        self.ok(&format!("nm '{binary}'")).never_says(" twice\n");
    }
}

impl Run {
    #[track_caller]
    pub fn says(&self, part: &str) -> &Self {
        assert!(self.has(part), "`{part}` is missing from:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(&self, part: &str) -> &Self {
        assert!(!self.has(part), "`{part}` should not be in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn is_quiet(&self) {
        assert_eq!(self.stderr, "");
    }

    fn has(&self, part: &str) -> bool {
        self.stdout.contains(part) || self.stderr.contains(part)
    }
}
