//! Inlay's optimizer.

use inlay_llvm::Module;
use inlay_report::Report;
use inlay_settings::Settings;

/// Optimizes a whole program whose functions are simplified but not yet vectorized.
pub fn optimize(module: &mut Module, settings: &Settings) -> Report {
    module.run_passes("globaldce,ipsccp");
    if settings.verify {
        module.verify(None, "preparation");
    }
    Report::default()
}
