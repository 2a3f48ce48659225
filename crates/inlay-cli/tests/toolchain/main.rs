//! Inlay in place of clang, rustc and cargo, in real builds.

mod bisect;
mod build_systems;
mod cargo;
mod clang;
mod diagnoses;
mod objects;
mod robustness;
mod settings;
mod shell;
mod stack;
mod thin;
