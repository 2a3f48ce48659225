//! The plugin's part in `./x estimate`.

use inlay_llvm::Module;
use inlay_settings::survey::{SITES, WEIGHTS};
use std::fs;
use std::path::Path;

pub fn instrument(module: &mut Module, folder: &Path) -> Result<(), String> {
    let survey = inlay_opt::survey(module, fs::read_to_string(folder.join(WEIGHTS)).ok().as_deref());
    let (path, json) = (folder.join(SITES), serde_json::to_vec(&survey).expect("a survey is plain data"));
    fs::write(&path, json).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
