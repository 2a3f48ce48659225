//! C and C++: one compiler call for each source, then a link.

use super::{BINARY, OBJECTS, Recipe, keep_machine_code};
use crate::files;
use crate::language::Language;
use crate::process::{self, Log};
use crate::toolchain::Toolchain;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn build(recipe: &Recipe, dir: &Path, log: &mut Log) -> Result<()> {
    let program = recipe.program;
    let mut sources = files::matching(&program.dir, &["*.c", "*.cpp"])?;
    let (mut flags, mut from) = (&[][..], &program.dir);
    if let (Some(package), Some(unpacked)) = (&program.debian, recipe.package) {
        (flags, from) = (&package.flags, &unpacked.dir);
        let (theirs, excluded) = (files::matching(from, &package.sources)?, files::matching(from, &package.exclude)?);
        ensure!(!theirs.is_empty(), "no {:?} in {}", package.sources, from.display());
        sources.extend(theirs.into_iter().filter(|source| !excluded.contains(source)));
    }
    let mut objects = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        let object = dir.join(OBJECTS).join(format!("{index:03}-{}.o", files::name(source)));
        let mut compile = recipe.toolchain.driver(Language::of(source));
        add_flags(recipe, &mut compile).args(flags).current_dir(from);
        log.run(compile.arg("-c").arg(source.strip_prefix(from).unwrap_or(source)).arg("-o").arg(&object))?;
        objects.push(object);
    }
    optimize(recipe, &objects, dir, log)
}

/// The link in which whole-program optimization happens.
pub fn optimize(recipe: &Recipe, objects: &[PathBuf], dir: &Path, log: &mut Log) -> Result<()> {
    let mut link = link(recipe.toolchain, recipe.program.language, objects, dir)?;
    match recipe.toolchain {
        Toolchain::Stock if recipe.whole_program => link.arg("-fuse-ld=lld").arg(keep_machine_code(dir)),
        Toolchain::Stock => &mut link,
        Toolchain::Gcc(prefix) => link.arg(format!("-Wl,-rpath,{}", prefix.join("lib").display())),
        Toolchain::Inlay(_) => link.arg(keep_machine_code(dir)),
    };
    recipe.finish(add_flags(recipe, &mut link).current_dir(&recipe.program.dir), &dir.join(BINARY), dir, log)
}

pub fn link(toolchain: &Toolchain, language: Language, objects: &[PathBuf], dir: &Path) -> Result<Command> {
    let mut link = toolchain.driver(language);
    link.args(objects).args(["-lm", "-pthread", "-o"]).arg(dir.join(BINARY));
    if language == Language::Rust {
        // What rustc adds when it links.
        let libraries = process::output(Command::new("rustc").args(["--print", "target-libdir"]))?;
        link.arg(files::first_matching(libraries.as_ref(), "libcompiler_builtins-*.rlib")?);
        link.arg("-Wl,--gc-sections,-z,relro,-z,now,--strip-debug");
    }
    Ok(link)
}

fn add_flags<'a>(recipe: &Recipe, command: &'a mut Command) -> &'a mut Command {
    match recipe.toolchain {
        Toolchain::Inlay(_) => command.arg("-O3"),
        _ if recipe.whole_program => command.args(["-O3", "-flto"]),
        _ => command.arg("-O2"),
    };
    command.args(&recipe.additions.c_flags).envs(&recipe.additions.env)
}
