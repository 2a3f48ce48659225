//! A folder to build small programs in and to run `inlay` on them.

use inlay_report::{Report, section};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

pub struct Project(TempDir);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Writes `findings.s`, which gives a program the section that a link through Inlay would.
    pub fn write_findings(&self, report: &Report) -> &Self {
        self.write("findings.s", section::assembly(report) + ".section .note.GNU-stack,\"\",%progbits\n")
    }

    /// Runs a command line whose words are split at spaces. It may start with `NAME=value`.
    pub fn run(&self, line: &str) -> Run {
        let mut words = line.split_whitespace().peekable();
        let variable = words.next_if(|word| word.contains('=')).and_then(|word| word.split_once('='));
        let program = words.next().unwrap();
        let mut command = Command::new(if program == "inlay" { env!("CARGO_BIN_EXE_inlay") } else { program });
        command.args(words).current_dir(self.0.path()).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        let output = command.envs(variable).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn stdout(&self, line: &str) -> String {
        self.expect(line, 0, &[]).stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(line)).unwrap()
    }

    /// Runs a command that must exit with `code` and print each of `parts`.
    #[track_caller]
    pub fn expect(&self, line: &str, code: i32, parts: &[&str]) -> Run {
        let run = self.run(line);
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert_eq!(run.code, code, "`{line}` printed:\n{printed}");
        for part in parts {
            assert!(printed.contains(part), "`{line}` did not print `{part}`:\n{printed}");
        }
        run
    }
}

/// The value at `pointer` in each element of an array.
pub fn column(array: &Value, pointer: &str) -> Value {
    array.as_array().unwrap().iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Builds one of `programs/` as `app`. `compiler` is a command line that lacks only the file names.
#[cfg(target_arch = "x86_64")]
pub fn program(name: &str, compiler: &str) -> Project {
    let project = Project::new();
    let source = fs::read(format!("{}/tests/reporting/programs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    project.write(name, source).stdout(&format!("{compiler} {name} -o app"));
    project
}
