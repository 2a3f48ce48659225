//! The entry point that LLVM loads: settings in, findings out.

mod assembly;
mod findings;
mod proofs;

use inlay_llvm::{Module, Plugin, Stage};
use inlay_opt::probes;
use inlay_report::{Outcome, Report};
use inlay_settings::Pass;
use inlay_settings::request::{self, ASSEMBLY_SECTION, COMPILED_SECTION, Reply, Request};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

struct Inlay;

impl Plugin for Inlay {
    fn run(stage: Stage, module: &mut Module) -> Result<(), String> {
        match stage {
            Stage::CompileStart => prepare(module),
            Stage::LinkStart => optimize(module, &read_request()?)?,
            Stage::LinkEnd => {
                probes::answer(module);
                findings::write(module, &read_request()?)?;
            }
        }
        Ok(())
    }
}

inlay_llvm::export_plugin!(Inlay);

/// Readies one source file, compiled as for ThinLTO, to merge with all others and with rustc's bitcode.
fn prepare(module: &mut Module) {
    module.set_flag("ThinLTO", 0);
    module.remove_flag("EnableSplitLTOUnit");
    probes::lighten(module);
    proofs::note_facts(module);
    let mark = if assembly::can_merge(module) { COMPILED_SECTION } else { ASSEMBLY_SECTION };
    module.append_assembly(&format!(".pushsection {mark},\"e\",%progbits\n.byte 0\n.popsection\n"));
}

fn optimize(module: &mut Module, request: &Request) -> Result<(), String> {
    reply(request, &Reply::Started)?;
    // rustc's bitcode has this flag already when there is a profile, and lld aborts as it adds its own.
    module.remove_flag("CG Profile");
    assembly::keep_named_symbols(module);

    probes::lighten(module);
    let proofs = proofs::prove(module);
    let report = Report { proofs, ..inlay_opt::optimize(module, &request.settings) };
    probes::answer(module);

    findings::keep(module, &report, request);
    reply(request, &Reply::Finished(count_rewrites(&report)))
}

fn count_rewrites(report: &Report) -> BTreeMap<Pass, u32> {
    let mut counts = BTreeMap::new();
    for finding in report.findings.iter().filter(|finding| matches!(finding.outcome, Outcome::Done(_))) {
        *counts.entry(finding.pass).or_default() += 1;
    }
    counts
}

fn read_request() -> Result<Request, String> {
    let Some(value) = std::env::var_os(request::VARIABLE) else { return Ok(Request::default()) };
    let json = match value.as_bytes().strip_prefix(b"@") {
        Some(path) => std::fs::read(OsStr::from_bytes(path)),
        None => Ok(value.as_bytes().to_vec()),
    };
    json.and_then(|json| Ok(serde_json::from_slice(&json)?))
        .map_err(|error| format!("cannot use {}: {error}", request::VARIABLE))
}

fn reply(request: &Request, reply: &Reply) -> Result<(), String> {
    let Some(path) = &request.reply else { return Ok(()) };
    let json = serde_json::to_vec(reply).expect("a reply is plain data");
    std::fs::write(path, json).map_err(|error| format!("cannot write {}: {error}", path.display()))
}
