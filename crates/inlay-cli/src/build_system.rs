//! What make, CMake and Meson have written down about a project.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// The paths that the command mentions, also inside a shell script or attached to an option.
fn mentioned_paths(command: &[OsString]) -> impl Iterator<Item = PathBuf> {
    command.iter().flat_map(|arg| {
        let text = arg.to_string_lossy();
        let words = text.split([' ', '=', ';']).map(|word| word.trim_start_matches("-C").trim_start_matches("-B"));
        [PathBuf::from(arg)].into_iter().chain(words.map(PathBuf::from)).collect::<Vec<_>>()
    })
}

pub fn build_folders(command: &[OsString]) -> Vec<PathBuf> {
    mentioned_paths(command).filter(|path| path.is_dir()).chain([PathBuf::from(".")]).collect()
}

pub fn cmake_variable(folder: &Path, name: &str) -> Option<String> {
    let cache = fs::read_to_string(folder.join("CMakeCache.txt")).ok()?;
    cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1.to_owned()))
}

pub fn meson_info(folder: &Path, topic: &str) -> Option<serde_json::Value> {
    serde_json::from_slice(&fs::read(folder.join(format!("meson-info/intro-{topic}.json"))).ok()?).ok()
}

fn is_other(compiler: &str) -> bool {
    !compiler.is_empty()
        && !compiler.contains('$')
        && !compiler.rsplit('/').next().is_some_and(|name| name.contains("inlay"))
}

/// A compiler that is not Inlay's, in the cache of a build folder.
pub fn other_cmake_compiler(folder: &Path) -> Option<String> {
    let names = ["CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER"];
    names.iter().filter_map(|name| cmake_variable(folder, name)).find(|compiler| is_other(compiler))
}

pub fn other_meson_compiler(folder: &Path) -> Option<String> {
    let targets = meson_info(folder, "targets")?;
    let sources = targets.as_array()?.iter().filter_map(|target| target["target_sources"].as_array()).flatten();
    let commands =
        sources.filter(|it| it["language"] == "c" || it["language"] == "cpp").map(|it| it["compiler"].as_array());
    let is_ours = |word: &serde_json::Value| !is_other(word.as_str().unwrap_or_default());
    let compiler = commands.flatten().find(|words| !words.iter().any(is_ours))?.last()?;
    compiler.as_str().map(str::to_owned)
}

/// A line of a makefile that sets `CC` or `CXX`.
pub struct Assignment {
    pub makefile: PathBuf,
    pub name: &'static str,
    pub value: String,
}

/// The lines that name a compiler other than Inlay's, where the command does not override them.
pub fn other_make_compilers(folders: &[PathBuf], command: &[OsString]) -> Vec<Assignment> {
    let subfolders = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let mut subfolders: Vec<_> = subfolders.filter(|path| path.is_dir()).collect();
    subfolders.sort();
    let names = ["GNUmakefile", "makefile", "Makefile", "config.mk", "config.mak"];
    let named = command.windows(2).filter(|pair| pair[0] == "-f").map(|pair| PathBuf::from(&pair[1]));
    let usual = folders.iter().chain(&subfolders).flat_map(|folder| names.map(|name| folder.join(name)));
    let is_overridden = |name: &str| command.iter().any(|arg| arg.to_string_lossy().contains(&format!("{name}=")));

    let assignments = |makefile: PathBuf| {
        let text = String::from_utf8_lossy(&fs::read(&makefile).unwrap_or_default()).into_owned();
        let assignment = |line: &str| {
            let (name, value) = line.split('#').next()?.split_once('=')?;
            let name = name
                .trim_start_matches(['\u{feff}', ' '])
                .trim_start_matches("export ")
                .trim_end_matches([':', ' ', '\t']);
            let name = ["CC", "CXX"].into_iter().find(|known| *known == name)?;
            (!is_overridden(name) && is_other(value.trim())).then(|| Assignment {
                makefile: makefile.clone(),
                name,
                value: value.trim().to_owned(),
            })
        };
        text.lines().filter_map(assignment).collect::<Vec<_>>()
    };
    named.chain(usual).flat_map(assignments).collect()
}
