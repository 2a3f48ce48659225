//! Names the cause and the cure of a build in which nothing was optimized.

use super::{count, links};
use crate::build_system::{
    Assignment, build_folders, cmake_variable, meson_info, other_cmake_compiler, other_make_compilers,
    other_meson_compiler,
};
use crate::journal::Event;
use crate::launchers::{CC, CXX};
use crate::skip::Skip;
use std::ffi::OsString;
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
                    "clean the build, as with `make clean`, and run it again; with ccache, set CCACHE_RECACHE=1 for that run",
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

/// A compiler that the build system remembers or insists on.
fn other_compiler(folders: &[PathBuf], command: &[OsString]) -> Option<String> {
    let cached = folders.iter().find_map(|folder| {
        if let Some(compiler) = other_cmake_compiler(folder) {
            let cache = folder.join("CMakeCache.txt");
            let cure = format!("delete {} and configure again through `inlay build`", cache.display());
            return Some(nothing(format!("CMake has cached the compiler {compiler}"), cure));
        }
        let cure = format!("run `inlay build -- meson setup --wipe {}`", folder.display());
        Some(nothing(format!("Meson has cached the compiler {}", other_meson_compiler(folder)?), cure))
    });
    cached.or_else(|| {
        let Assignment { makefile, name, value } = other_make_compilers(folders, command).into_iter().next()?;
        let cure = match folders.iter().any(|folder| folder.join("config.status").exists()) {
            true => "run configure again through `inlay build`, then `make clean`".to_owned(),
            false => format!("run `make clean`, then add `CC={CC} CXX={CXX}` to the arguments of make"),
        };
        let file = makefile.strip_prefix(".").unwrap_or(&makefile).display();
        Some(nothing(format!("{file} sets {name} = {value}"), cure))
    })
}
