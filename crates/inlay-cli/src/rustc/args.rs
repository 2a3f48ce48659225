//! Reads as much of a rustc command line as Inlay needs.

use crate::response;
use crate::skip::Skip;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// Options whose value is the next argument, unless it is attached.
const TAKE_A_VALUE: &str = "-A -C -D -F -L -W -Z -l -o --allow --cap-lints --cfg --check-cfg --codegen --color --crate-name \
    --crate-type --deny --diagnostic-width --edition --emit --error-format --explain --extern --forbid --force-warn \
    --json --out-dir --print --remap-path-prefix --remap-path-scope --sysroot --target --warn";

/// An option with its value, a flag or an input, and the words it was spelt with.
struct Arg {
    name: String,
    value: String,
    words: Vec<OsString>,
}

pub struct Invocation {
    args: Vec<Arg>,
}

impl Invocation {
    pub fn parse(words: &[OsString]) -> Self {
        let mut words = words.iter().flat_map(expand);
        let mut args = Vec::new();
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let mut spelling = vec![word];
            let (name, value) = if TAKE_A_VALUE.split_whitespace().any(|option| option == text) {
                spelling.extend(words.next());
                (&*text, spelling.get(1).map(|value| value.to_string_lossy().into_owned()).unwrap_or_default())
            } else if let Some((name, value)) = text.split_once('=').filter(|_| text.starts_with("--")) {
                (name, value.to_owned())
            } else if let Some((name, value)) = text.split_at_checked(2).filter(|(name, _)| ["-C", "-Z"].contains(name))
            {
                (name, value.to_owned())
            } else {
                (&*text, String::new())
            };
            let (name, value) = match name {
                "-O" => ("-C", "opt-level=3".to_owned()),
                "-g" => ("-C", "debuginfo=2".to_owned()),
                "--codegen" => ("-C", value),
                _ => (name, value),
            };
            args.push(Arg { name: name.to_owned(), value, words: spelling });
        }
        Self { args }
    }

    pub fn values(&self, name: &str) -> impl DoubleEndedIterator<Item = &str> {
        self.args.iter().filter(move |arg| arg.name == name).map(|arg| &*arg.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    fn settings(&self, group: &str, key: &str) -> impl DoubleEndedIterator<Item = &str> {
        let pairs = self.values(group).map(|setting| setting.split_once('=').unwrap_or((setting, "")));
        pairs.filter(move |(name, _)| name.replace('_', "-") == key).map(|(_, value)| value)
    }

    /// The last value of a `-C` option.
    pub fn codegen(&self, key: &str) -> Option<&str> {
        self.settings("-C", key).next_back()
    }

    fn is_on(&self, key: &str) -> bool {
        self.codegen(key).is_some_and(|value| !["n", "no", "off", "false"].contains(&value))
    }

    pub fn has_debug_info(&self) -> bool {
        self.codegen("debuginfo").is_some_and(|level| !["0", "none"].contains(&level))
    }

    pub fn names_linker_path(&self) -> bool {
        self.settings("-C", "link-arg").chain(self.settings("-C", "link-args")).any(|arg| arg.contains("--ld-path"))
    }

    fn emits(&self, kind: &str) -> bool {
        self.values("--emit").flat_map(|kinds| kinds.split(',')).any(|it| it.split('=').next() == Some(kind))
    }

    /// Whether rustc will build a program or a library, and nothing that shows the code on its way there.
    pub fn builds(&self) -> bool {
        let asks = ["-V", "-vV", "-Vv", "--version", "-h", "--help", "--explain"].iter().any(|flag| self.has(flag))
            || self.values("--print").any(|what| !["link-args", "native-static-libs"].contains(&what));
        let shows_code = ["asm", "llvm-bc", "llvm-ir", "obj"].iter().any(|kind| self.emits(kind));
        self.input().is_some() && !asks && !shows_code && (!self.has("--emit") || self.emits("link"))
    }

    fn input(&self) -> Option<&OsString> {
        self.args.iter().find(|arg| arg.name == "-" || !arg.name.starts_with('-')).map(|arg| &arg.words[0])
    }

    pub fn reads_standard_input(&self) -> bool {
        self.has("-")
    }

    /// The crate types on the command line. Without any, the source decides.
    pub fn crate_types(&self) -> Vec<&str> {
        match self.has("--test") {
            true => vec!["bin"],
            false => self.values("--crate-type").flat_map(|kinds| kinds.split(',')).collect(),
        }
    }

    pub fn name(&self) -> String {
        let input = self.input().map(|input| input.to_string_lossy());
        self.values("--crate-name").next().or(input.as_deref()).unwrap_or_default().to_owned()
    }

    pub fn skip(&self) -> Option<Skip> {
        let instrumentation = ["profile-generate", "instrument-coverage"].into_iter().find(|key| self.is_on(key));
        let sanitizer = self.settings("-Z", "sanitizer").next().map(|name| format!("-Zsanitizer={name}"));
        let is_bare_linker =
            |linker: &&str| linker.ends_with("ld") || linker.starts_with("ld.") || linker.contains("/ld.");
        let level = self.codegen("opt-level");
        if let Some(off) = Skip::if_turned_off() {
            Some(off)
        } else if let Some(flag) = instrumentation.map(|key| format!("-C{key}")).or(sanitizer) {
            Some(Skip::Instrumented(flag))
        } else if !matches!(level, Some("2" | "3")) {
            Some(level.map_or(Skip::NoLevel, |level| Skip::Level(format!("-Copt-level={level}"))))
        } else if let Some(target) = self.values("--target").find(|target| !target.contains("linux")) {
            Some(Skip::Target(target.to_owned()))
        } else if self.is_on("prefer-dynamic") {
            Some(Skip::Flag("-Cprefer-dynamic".into()))
        } else {
            self.codegen("linker").filter(is_bare_linker).map(|linker| Skip::Linker(format!("-Clinker={linker}")))
        }
    }

    /// The file in which cargo expects the crate's dependencies.
    pub fn dep_info(&self) -> Option<PathBuf> {
        let name = format!("{}{}.d", self.name(), self.codegen("extra-filename").unwrap_or_default());
        let folder = self.args.iter().find(|arg| arg.name == "--out-dir")?.words.get(1)?;
        self.emits("dep-info").then(|| PathBuf::from(folder).join(name))
    }

    /// The arguments without the named options.
    pub fn without(&self, names: &[&str]) -> Vec<OsString> {
        self.args.iter().filter(|arg| !names.contains(&&*arg.name)).flat_map(|arg| arg.words.clone()).collect()
    }
}

/// rustc's response files hold one argument a line.
fn expand(word: &OsString) -> Vec<OsString> {
    let Some(text) = response::contents(word) else { return vec![word.clone()] };
    let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
    lines.map(|line| OsString::from_vec(line.strip_suffix(b"\r").unwrap_or(line).to_vec())).collect()
}
