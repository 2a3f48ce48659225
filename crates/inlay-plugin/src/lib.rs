//! The entry point that LLVM loads: settings in, findings out.

use inlay_llvm::{Module, Plugin, Stage};
use inlay_settings::Settings;

struct Inlay;

impl Plugin for Inlay {
    fn run(stage: Stage, module: &mut Module) -> Result<(), String> {
        if stage == Stage::LinkStart {
            inlay_opt::optimize(module, &Settings::default());
        }
        Ok(())
    }
}

inlay_llvm::export_plugin!(Inlay);
