//! Names the cause and the cure of a build in which nothing was optimized.

use super::{count, links};
use crate::journal::Event;
use crate::launchers::{CC, CXX};
use crate::skip::Skip;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

fn nothing(cause: impl std::fmt::Display, cure: impl std::fmt::Display) -> String {
    format!("nothing was optimized: {cause}\ninlay: to mend it, {cure}")
}

/// How many files went to bitcode, and the reason that says most about the rest.
fn tally(events: &[Event]) -> (usize, Option<&Skip>) {
    let compiled = events.iter().filter(|event| matches!(event, Event::Compiled(None))).count();
    let of_compiles = events.iter().filter_map(|event| match event {
        Event::Compiled(skip) => skip.as_ref(),
        _ => None,
    });
    let of_links = links(events).filter_map(|link| link.result.as_ref().err());
    let (vague, clear): (Vec<_>, Vec<_>) = of_links.partition(|skip| **skip == Skip::NoBitcode);
    (compiled, clear.into_iter().max().or(of_compiles.max().filter(|_| compiled == 0)).or(vague.first().copied()))
}

fn only_libraries(compiled: usize) -> String {
    format!("compiled {} and linked nothing; Inlay optimizes them when it links a program", count(compiled, "file"))
}

pub fn diagnose_cargo(events: &[Event], options: &[String]) -> String {
    let is_release =
        |arg: &String| ["--release", "-r", "bench", "install"].contains(&arg.as_str()) || arg.starts_with("--profile");
    let is_release = options.iter().any(is_release);
    match tally(events) {
        (_, Some(Skip::NoLevel | Skip::Level(_))) | (0, None) if !is_release => {
            nothing("this is not a release build", "add --release")
        }
        (_, Some(skip @ (Skip::NoLevel | Skip::Level(_)))) => nothing(skip, "set opt-level to 2 or 3 in the profile"),
        (_, Some(skip)) => nothing(skip, skip.cure()),
        (0, None) => "everything is up to date with this version of Inlay and these settings".into(),
        (compiled, None) => only_libraries(compiled),
    }
}

pub fn diagnose_build(events: &[Event], command: &[OsString]) -> String {
    let folders = build_folders(command);
    let unoptimized = || folders.iter().find_map(|folder| missing_build_type(folder));
    let probed = events.iter().any(|event| matches!(event, Event::Probed));
    match tally(events) {
        (_, Some(skip @ (Skip::NoLevel | Skip::Level(_)))) => {
            unoptimized().unwrap_or_else(|| nothing(skip, "add -O2 or -O3 to CFLAGS and CXXFLAGS"))
        }
        (0, Some(skip @ (Skip::NoBitcode | Skip::Foreign(_)))) => {
            other_compiler(&folders, command).unwrap_or_else(|| {
                nothing(
                    format!("the objects were up to date, and {skip}"),
                    "clean the build, as with `make clean`, and run it again",
                )
            })
        }
        (_, Some(skip)) => nothing(skip, skip.cure()),
        (0, None) if probed => unoptimized()
            .unwrap_or_else(|| "the build is configured to use Inlay; now run it through `inlay build` too".into()),
        (0, None) => other_compiler(&folders, command).unwrap_or_else(|| {
            nothing(
                "the build never ran Inlay's compiler: everything is up to date, or it ignores CC and CXX",
                "clean the build, as with `make clean`, and run it again",
            )
        }),
        (compiled, None) => other_compiler(&folders, command).unwrap_or_else(|| only_libraries(compiled)),
    }
}

/// The paths that the command mentions, also inside a shell script or attached to an option.
fn mentioned_paths(command: &[OsString]) -> impl Iterator<Item = PathBuf> {
    command.iter().flat_map(|arg| {
        let text = arg.to_string_lossy();
        let words = text.split([' ', '=', ';']).map(|word| word.trim_start_matches("-C").trim_start_matches("-B"));
        [PathBuf::from(arg)].into_iter().chain(words.map(PathBuf::from)).collect::<Vec<_>>()
    })
}

fn build_folders(command: &[OsString]) -> Vec<PathBuf> {
    mentioned_paths(command).filter(|path| path.is_dir()).chain([PathBuf::from(".")]).collect()
}

fn cmake_variable(folder: &Path, name: &str) -> Option<String> {
    let cache = fs::read_to_string(folder.join("CMakeCache.txt")).ok()?;
    cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1.to_owned()))
}

fn meson_info(folder: &Path, topic: &str) -> Option<serde_json::Value> {
    serde_json::from_slice(&fs::read(folder.join(format!("meson-info/intro-{topic}.json"))).ok()?).ok()
}

fn missing_build_type(folder: &Path) -> Option<String> {
    if let Some(kind) = cmake_variable(folder, "CMAKE_BUILD_TYPE") {
        let flags = ["CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"].map(|name| cmake_variable(folder, name).unwrap_or_default());
        let cause = match kind.as_str() {
            _ if flags.iter().any(|flags| flags.contains("-O2") || flags.contains("-O3")) => return None,
            "" => "CMake was given no build type".to_owned(),
            "Debug" | "MinSizeRel" => format!("CMake's build type is {kind}"),
            _ => return None,
        };
        return Some(nothing(cause, "configure with -DCMAKE_BUILD_TYPE=Release"));
    }
    let options = meson_info(folder, "buildoptions")?;
    let level = options.as_array()?.iter().find(|option| option["name"] == "optimization")?["value"].as_str()?;
    let cure = format!("run `meson configure --buildtype=release {}`", folder.display());
    (!["2", "3"].contains(&level)).then(|| nothing(format!("Meson's build type sets optimization to {level}"), cure))
}

fn is_other(compiler: &str) -> bool {
    !compiler.is_empty()
        && !compiler.contains('$')
        && !compiler.rsplit('/').next().is_some_and(|name| name.contains("inlay"))
}

/// A compiler that the build system remembers or insists on.
fn other_compiler(folders: &[PathBuf], command: &[OsString]) -> Option<String> {
    let cached = folders.iter().find_map(|folder| {
        let names = ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"];
        if let Some(compiler) = names.iter().filter_map(|name| cmake_variable(folder, name)).find(|it| is_other(it)) {
            let cache = folder.join("CMakeCache.txt");
            let cure = format!("delete {} and configure again through `inlay build`", cache.display());
            return Some(nothing(format!("CMake has cached the compiler {compiler}"), cure));
        }
        let compilers = meson_info(folder, "compilers")?;
        let commands = ["c", "cpp"].map(|language| compilers["host"][language]["exelist"].as_array().cloned());
        let is_ours = |word: &serde_json::Value| !is_other(word.as_str().unwrap_or_default());
        let compiler = commands.into_iter().flatten().find(|words| !words.iter().any(is_ours))?.pop()?;
        let cure = format!("run `inlay build -- meson setup --wipe {}`", folder.display());
        Some(nothing(format!("Meson has cached the compiler {}", compiler.as_str()?), cure))
    });
    cached.or_else(|| compiler_in_makefile(folders, command))
}

fn compiler_in_makefile(folders: &[PathBuf], command: &[OsString]) -> Option<String> {
    let subfolders = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let mut subfolders: Vec<_> = subfolders.filter(|path| path.is_dir()).collect();
    subfolders.sort();
    let names = ["GNUmakefile", "makefile", "Makefile", "config.mk", "config.mak"];
    let named = command.windows(2).filter(|pair| pair[0] == "-f").map(|pair| PathBuf::from(&pair[1]));
    let usual = folders.iter().chain(&subfolders).flat_map(|folder| names.map(|name| folder.join(name)));
    let is_overridden = |name: &str| command.iter().any(|arg| arg.to_string_lossy().contains(&format!("{name}=")));

    named.chain(usual).find_map(|makefile| {
        let text = String::from_utf8_lossy(&fs::read(&makefile).ok()?).into_owned();
        let (name, compiler) = text.lines().find_map(|line| {
            let (name, value) = line.split('#').next()?.split_once('=')?;
            let name = name
                .trim_start_matches(['\u{feff}', ' '])
                .trim_start_matches("export ")
                .trim_end_matches([':', ' ', '\t']);
            (["CC", "CXX"].contains(&name) && !is_overridden(name) && is_other(value.trim()))
                .then_some((name, value.trim()))
        })?;
        let cure = match folders.iter().any(|folder| folder.join("config.status").exists()) {
            true => "run configure again through `inlay build`, then `make clean`".to_owned(),
            false => format!("run `make clean`, then add `CC={CC} CXX={CXX}` to the arguments of make"),
        };
        let file = makefile.strip_prefix(".").unwrap_or(&makefile).display();
        Some(nothing(format!("{file} sets {name} = {compiler}"), cure))
    })
}
