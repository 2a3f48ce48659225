//! Reads as much of a clang command line as Inlay needs. Clang itself still gets the arguments as they were typed.

use crate::link::Carried;
use crate::skip::Skip;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Options whose value is the next argument.
const TAKE_A_VALUE: &str = "-o --output -x --language -A -B -D -F -G -I -L -T -U -e -l -u -z -MF -MJ -MQ -MT -Xanalyzer \
    -Xassembler -Xclang -Xlinker -Xpreprocessor -arch -cxx-isystem -dependency-dot -dependency-file -dumpdir -idirafter \
    -iframework -imacros -imultilib -include -include-pch -iprefix -iquote -isysroot -isystem -isystem-after \
    -ivfsoverlay -iwithprefix -iwithprefixbefore -iwithsysroot -mllvm -resource-dir -rpath -serialize-diagnostics \
    -target -working-directory --config --define-macro --for-linker --include --include-directory --library-directory \
    --param --serialize-diagnostics --sysroot --undefine-macro";
/// Options under which clang makes neither an object nor a program.
const STOP_EARLY: &str = "-E -S -M -MM -### -emit-ast -emit-llvm -fsyntax-only -fdriver-only -help --analyze --assemble \
    --dependencies --emit-static-lib --precompile --preprocess --user-dependencies --version -dumpmachine -dumpversion";
const INSTRUMENT: &str = "--coverage -coverage -fcoverage-mapping -fcs-profile-generate -fmemory-profile -fprofile-arcs \
    -fprofile-generate -fprofile-instr-generate -fsanitize-coverage -ftest-coverage -fxray-instrument -pg";
const SOURCE_EXTENSIONS: &str = "c i C cc CC cp cpp CPP cxx CXX c++ C++ ii cppm ccm cxxm c++m m mm M";
const SOURCE_LANGUAGES: &str = "c c++ cpp-output c++-cpp-output c++-module objective-c objective-c++";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry == word)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Goal {
    #[default]
    Link,
    Objects,
    Other,
}

#[derive(Debug, Default)]
pub struct Invocation {
    pub goal: Goal,
    /// The inputs that clang compiles through LLVM.
    pub sources: Vec<PathBuf>,
    /// Whether there is an object, a library or anything else for the linker.
    pub has_other_inputs: bool,
    output: Option<PathBuf>,
    level: Option<String>,
    sanitizers: BTreeSet<String>,
    instrumentation: Vec<String>,
    /// The last of `-flto` and `-fno-lto`.
    pub lto: Option<bool>,
    /// Whether the last `-flto` is `-flto=thin`.
    pub is_thin: bool,
    /// `-fvirtual-function-elimination` makes clang refuse `-flto=thin`.
    pub needs_full_lto: bool,
    external_assembler: bool,
    embeds_bitcode: bool,
    /// The folder that `-save-temps` names: `obj` for that of the output.
    save_temps: Option<String>,
    working_directory: PathBuf,
    /// The flag that chose a linker.
    pub linker: Option<String>,
    target: Option<String>,
    /// The flags that decide which linker clang uses by default.
    pub linker_search: Vec<String>,
    pub carried: BTreeSet<Carried>,
}

impl Invocation {
    /// `args` must have their response files expanded.
    pub fn parse(args: &[OsString]) -> Self {
        let mut this = Self::default();
        let (mut language, mut only_inputs) = (None, false);
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let text = &*arg.to_string_lossy();
            if only_inputs || text == "-" || !text.starts_with('-') {
                this.add_input(Path::new(arg), language.as_deref());
            } else if text == "--" {
                only_inputs = true;
            } else if is_in(TAKE_A_VALUE, text) {
                match args.next() {
                    Some(value) => this.add_option(text, value, &mut language),
                    None => this.goal = Goal::Other,
                }
            } else if let Some(option) = joined_option(text) {
                let value = OsStr::from_bytes(&arg.as_bytes()[option.len()..]);
                this.add_option(option.trim_end_matches('='), value, &mut language);
            } else {
                this.add_flag(text);
            }
        }
        this
    }

    fn add_input(&mut self, path: &Path, language: Option<&str>) {
        let is_source = match language {
            Some(language) => is_in(SOURCE_LANGUAGES, language),
            None => path.extension().is_some_and(|extension| is_in(SOURCE_EXTENSIONS, &extension.to_string_lossy())),
        };
        match is_source {
            true => self.sources.push(path.to_owned()),
            false => self.has_other_inputs = true,
        }
    }

    fn add_option(&mut self, option: &str, value: &OsStr, language: &mut Option<String>) {
        let text = value.to_string_lossy().into_owned();
        match option {
            "-o" | "--output" => self.output = Some(value.into()),
            "-x" | "--language" => *language = Some(text).filter(|language| language != "none"),
            "-working-directory" => self.working_directory = value.into(),
            "-l" | "-Wl," | "-Xlinker" => self.has_other_inputs = true,
            "-B" | "--sysroot" | "--gcc-toolchain" => {
                self.linker_search.push(format!("{option}{}{text}", if option == "-B" { "" } else { "=" }));
            }
            "-target" | "--target" => {
                self.linker_search.push(format!("--target={text}"));
                self.target = Some(text);
            }
            _ => {}
        }
    }

    fn add_flag(&mut self, flag: &str) {
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        match name {
            "-c" | "--compile" if self.goal == Goal::Link => self.goal = Goal::Objects,
            // A partial link keeps native code only.
            "-r" => self.goal = Goal::Other,
            "-flto" | "-fno-lto" => (self.lto, self.is_thin) = (Some(name == "-flto"), value == "thin"),
            "-fvirtual-function-elimination" => self.needs_full_lto = true,
            "-fno-integrated-as" | "-no-integrated-as" => self.external_assembler = true,
            "-fintegrated-as" | "-integrated-as" => self.external_assembler = false,
            "-fembed-bitcode" | "-fembed-bitcode-marker" => self.embeds_bitcode = value != "off",
            "-save-temps" | "--save-temps" => self.save_temps = Some(value.to_owned()),
            "-working-directory" => self.working_directory = value.into(),
            "-fuse-ld" | "--ld-path" => self.linker = Some(flag.to_owned()),
            "-fsanitize" => self.sanitizers.extend(value.split(',').map(str::to_owned)),
            "-fno-sanitize" => self.sanitizers.retain(|on| !value.split(',').any(|off| off == on || off == "all")),
            "--optimize" => self.level = Some(format!("-O{value}")),
            _ if name.starts_with("-O") && !name.starts_with("-Obj") => self.level = Some(flag.to_owned()),
            _ if is_in(INSTRUMENT, name) => self.instrumentation.push(name.to_owned()),
            _ if is_in(STOP_EARLY, name) || ["-print-", "--print-", "--help"].iter().any(|it| name.starts_with(it)) => {
                self.goal = Goal::Other;
            }
            _ => {
                if let Some(feature) = name.strip_prefix("-fno-") {
                    self.instrumentation.retain(|on| on.strip_prefix("-f") != Some(feature));
                }
                Carried::update(&mut self.carried, flag);
            }
        }
    }

    /// Whether the level is one that Inlay optimizes: clang takes everything above 3 for 3.
    pub fn optimizes(&self) -> bool {
        let level = self.level.as_ref().map_or("", |flag| &flag[2..]);
        level == "fast" || level.parse().is_ok_and(|level: u32| level >= 2)
    }

    /// Why this command is left to clang, if it is. A link needs no level: its objects have theirs.
    pub fn skip(&self) -> Option<Skip> {
        let sanitizer = self.sanitizers.first().map(|name| format!("-fsanitize={name}"));
        let other_linker = self.linker.as_ref().filter(|flag| self.goal == Goal::Link && !names_lld(flag));
        if let Some(off) = Skip::if_turned_off() {
            Some(off)
        } else if let Some(flag) = sanitizer.or(self.instrumentation.first().cloned()) {
            Some(Skip::Instrumented(flag))
        } else if let Some(level) = self.level.as_ref().filter(|_| !self.optimizes()) {
            Some(Skip::Level(level.clone()))
        } else if self.level.is_none() && (self.goal == Goal::Objects || !self.has_other_inputs) {
            Some(Skip::NoLevel)
        } else if let Some(target) = self.target.as_ref().filter(|target| !target.contains("linux")) {
            Some(Skip::Target(target.clone()))
        } else if self.lto == Some(false) {
            Some(Skip::Flag("-fno-lto".into()))
        } else if self.external_assembler && !self.sources.is_empty() {
            Some(Skip::Flag("-fno-integrated-as".into()))
        } else if self.embeds_bitcode && !self.sources.is_empty() {
            Some(Skip::Flag("-fembed-bitcode".into()))
        } else {
            other_linker.cloned().map(Skip::Linker)
        }
    }

    /// The objects that `-c` writes for the sources.
    pub fn objects(&self) -> Vec<PathBuf> {
        let names = self.output.clone().map_or_else(|| self.default_objects().collect(), |output| vec![output]);
        names.iter().map(|name| self.working_directory.join(name)).collect()
    }

    /// The objects that a link compiles outside its temporary folder.
    pub fn saved_objects(&self) -> Vec<PathBuf> {
        match self.save_temps.as_deref() {
            None => Vec::new(),
            Some("obj") => self.default_objects().map(|name| self.program().with_file_name(name)).collect(),
            Some(_) => self.default_objects().collect(),
        }
    }

    fn default_objects(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.iter().filter_map(|source| Some(Path::new(source.file_name()?).with_extension("o")))
    }

    pub fn program(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// Whether autoconf, CMake or Meson is only trying the compiler out.
    pub fn is_probe(&self) -> bool {
        let folder = std::env::current_dir().unwrap_or_default();
        let is_scratch = |part: &OsStr| {
            let part = part.to_string_lossy();
            ["conftest", "libconftest", "conftstm", "CompilerIdC"].iter().any(|start| part.starts_with(start))
                || is_in("CMakeScratch CMakeTmp meson-private", &part)
        };
        self.sources.iter().chain(&self.output).chain([&folder]).any(|path| path.iter().any(is_scratch))
    }
}

/// The options that matter here and may have their value attached.
fn joined_option(arg: &str) -> Option<&'static str> {
    let options =
        ["--output=", "--language=", "--target=", "--sysroot=", "--gcc-toolchain=", "-Wl,", "-o", "-x", "-l", "-B"];
    options.into_iter().find(|option| arg.starts_with(option) && !arg.starts_with("-obj"))
}

fn names_lld(flag: &str) -> bool {
    let name = flag.rsplit(['=', '/']).next().unwrap_or(flag);
    matches!(name.trim_start_matches("ld."), "lld" | "lld-22")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(&line.split(' ').map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_last_word_counts() {
        assert_eq!(parse("-O0 -O2 -c a.c").skip(), None);
        assert_eq!(parse("-O2 -Os -c a.c").skip(), Some(Skip::Level("-Os".into())));
        assert_eq!(parse("-O2 -fsanitize=address,undefined -fno-sanitize=all a.c").skip(), None);
        assert_eq!(parse("-O2 -fprofile-arcs -fno-profile-arcs -fno-lto -flto a.c").skip(), None);
        assert_eq!(parse("-O2 -fuse-ld=gold -fuse-ld=lld a.c").skip(), None);
    }

    #[test]
    fn values_are_neither_flags_nor_inputs() {
        let invocation = parse("-O2 -Xlinker -O1 -MT x.c -include y.c -Xclang -S -c z.c");
        assert_eq!((invocation.skip(), invocation.goal), (None, Goal::Objects));
        assert_eq!(invocation.objects(), [Path::new("z.o")]);
    }

    #[test]
    fn a_language_overrides_extensions_until_it_is_reset() {
        let invocation = parse("-xc - a.txt -x assembler b.c -x none d/e.tab.cc f.o -c");
        assert_eq!(invocation.objects(), ["-.o", "a.o", "e.tab.o"].map(Path::new));
    }

    #[test]
    fn an_option_without_its_value_is_left_to_clang() {
        assert_eq!(parse("-O2 a.c -o").goal, Goal::Other);
    }
}
