//! The findings wait in the module while LLVM's own passes run, so that they end up describing the finished code.

use inlay_llvm::Module;
use inlay_report::{Report, section};
use inlay_settings::request::Request;

const NOTE: &str = "inlay.findings";

pub fn keep(module: &mut Module, report: &Report, request: &Request) {
    if !request.omit_findings {
        module.add_note(NOTE, &section::json(report));
    }
}

pub fn write(module: &mut Module, request: &Request) -> Result<(), String> {
    for note in module.take_notes(NOTE) {
        let mut report = serde_json::from_str(&note).map_err(|error| format!("cannot read the findings: {error}"))?;
        inlay_opt::recount(module, &mut report);
        module.append_assembly(&section::assembly(&report));
    }
    // Source positions slow the code generator down.
    if request.drop_debug_info || !module.emits_debug_info() {
        module.strip_debug_info();
    }
    Ok(())
}
