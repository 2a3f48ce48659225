//! Rust: one cargo build from an empty target folder, so that build times compare.

use super::{BINARY, OBJECTS, OPTIMIZED, Recipe, keep_machine_code};
use crate::files;
use crate::process::Log;
use crate::toolchain::Toolchain;
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn build(recipe: &Recipe, dir: &Path, log: &mut Log) -> Result<()> {
    let target = dir.join("target");
    let mut flags = recipe.additions.rust_flags.clone();
    let mut cargo = Command::new("cargo");
    let mut last_crate_flags = vec![];
    match recipe.toolchain {
        Toolchain::Inlay(tools) => {
            // `inlay tune` takes the plain command.
            if recipe.tuning.is_none() {
                cargo = Command::new(tools.join("cargo-inlay"));
                cargo.arg("inlay");
            }
            cargo.arg("build");
            flags.push(format!("-Clink-arg={},--save-temps=preopt", keep_machine_code(dir)));
        }
        _ if recipe.whole_program => {
            cargo
                .arg("rustc")
                .envs([("CARGO_PROFILE_RELEASE_LTO", "fat"), ("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1")]);
            last_crate_flags = vec!["--".to_owned(), format!("--emit=obj={}", dir.join(OPTIMIZED).display())];
        }
        _ => _ = cargo.arg("build"),
    }
    cargo.args(["--release", "--jobs=1"]);
    let manifest = recipe.program.dir.join("Cargo.toml");
    if manifest.exists() {
        cargo.arg("--locked").arg("--manifest-path").arg(manifest);
    } else {
        cargo.arg("--manifest-path").arg(write_manifest(&recipe.program.dir.join("main.rs"), dir)?);
    }
    cargo.args(last_crate_flags).current_dir(&recipe.program.dir).envs(&recipe.additions.env);
    cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
    // The crate const-random would otherwise put other constants in each build.
    cargo.env("CONST_RANDOM_SEED", "1");
    // A compiler cache would hide the build time.
    recipe.finish(cargo.env_remove("RUSTC_WRAPPER"), &target.join("release").join(BINARY), dir, log)?;

    fs::copy(files::first_matching(&target, &format!("**/release/{BINARY}"))?, dir.join(BINARY))?;
    if let Toolchain::Inlay(_) = recipe.toolchain {
        let merged = files::first_matching(&target, &format!("**/deps/{BINARY}-*.0.0.preopt.bc"))?;
        fs::rename(merged, dir.join(OBJECTS).join("program.o"))?;
    }
    Ok(fs::remove_dir_all(target)?)
}

/// A case is a bare `main.rs`.
fn write_manifest(main: &Path, dir: &Path) -> Result<PathBuf> {
    let main = serde_json::to_string(main)?;
    let text =
        format!("[workspace]\n[package]\nname = 'case'\nedition = '2021'\n[[bin]]\nname = '{BINARY}'\npath = {main}\n");
    let manifest = dir.join("Cargo.toml");
    files::write(&manifest, text, 0o644)?;
    Ok(manifest)
}
