//! The entry point that LLVM loads: settings in, findings out.

mod assembly;
mod counts;
mod findings;
mod proofs;
mod survey;

use inlay_llvm::{BackendFiles, Module, Plugin, Stage};
use inlay_opt::probes;
use inlay_report::Report;
use inlay_settings::Allocator;
use inlay_settings::profile::Record;
use inlay_settings::request::{self, ASSEMBLY_SECTION, Backend, COMPILED_SECTION, Reply, Request, THIN_SECTION};
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;

struct Inlay;

impl Plugin for Inlay {
    fn run(stage: Stage, module: &mut Module) -> Result<(), String> {
        match stage {
            Stage::CompileStart => prepare(module),
            // With a sampled profile, a compile makes its native code with the pipeline of a ThinLTO link.
            Stage::ThinStart | Stage::ThinEnd if std::env::var_os(request::VARIABLE).is_none() => {}
            Stage::LinkStart if let Some(folder) = std::env::var_os(inlay_settings::survey::VARIABLE) => {
                survey::instrument(module, folder.as_ref())?;
                findings::keep(module, &Report::default(), &read_request()?);
            }
            Stage::LinkStart | Stage::ThinStart => optimize(module, stage, &read_request()?)?,
            Stage::LinkEnd | Stage::ThinEnd => {
                let request = read_request()?;
                if request.settings.allocator == Allocator::Mimalloc && stage == Stage::LinkEnd {
                    inlay_opt::allocator::fold(module, &request.settings);
                }
                let report = inlay_opt::finish(module, &request.settings);
                if !report.findings.is_empty() {
                    findings::keep(module, &report, &request);
                }
                probes::answer(module);
                findings::write(module, &request)?;
            }
            Stage::Backend => {
                let Backend { input, index, output, plugin } = &read_request()?.backend.ok_or("there is no job")?;
                module.run_backend(BackendFiles { input, index, output, plugin });
            }
        }
        Ok(())
    }
}

inlay_llvm::export_plugin!(Inlay);

/// Readies one source file, compiled as for ThinLTO, to merge with all others and with rustc's bitcode, unless ThinLTO
/// is what the user asked for.
fn prepare(module: &mut Module) {
    probes::lighten(module);
    mark(module, if assembly::can_merge(module) { COMPILED_SECTION } else { ASSEMBLY_SECTION });
    keep_placed_variables(module);
    if std::env::var_os(request::THIN_VARIABLE).is_some() {
        return mark(module, THIN_SECTION);
    }
    module.set_flag("ThinLTO", 0);
    module.remove_flag("EnableSplitLTOUnit");
    proofs::note_facts(module);
}

/// An exported variable in a section of its own, such as `.init_array`, may be there for its place and never be named.
fn keep_placed_variables(module: &mut Module) {
    let placed = module.globals().filter(|it| it.initializer().is_some() && it.has_section() && !it.is_local());
    let names: Vec<_> = placed.map(|global| global.name()).filter(|name| !name.starts_with("llvm.")).collect();
    names.iter().for_each(|name| module.keep_symbol(name));
}

fn mark(module: &mut Module, section: &str) {
    module.append_assembly(&format!(".pushsection {section},\"e\",%progbits\n.byte 0\n.popsection\n"));
}

fn optimize(module: &mut Module, stage: Stage, request: &Request) -> Result<(), String> {
    reply(request, &Reply::Started)?;
    // rustc's bitcode has this flag already when there is a profile, and lld aborts as it adds its own.
    module.remove_flag("CG Profile");
    if request.makes_shared_library {
        module.set_flag(inlay_opt::SHARED_FLAG, 1);
    }
    assembly::keep_named_symbols(module);
    let absent_functions = inlay_opt::absent_functions(module, &request.settings);

    probes::lighten(module);
    let proofs = match stage {
        Stage::LinkStart => proofs::prove(module),
        _ => {
            module.set_flag(inlay_opt::PART_FLAG, 1);
            Default::default()
        }
    };
    if let Some(counts) = request.counts.as_ref().filter(|_| stage == Stage::LinkStart) {
        let fit = serde_json::to_vec(&counts::apply(module, counts)).expect("a fit is plain data");
        std::fs::write(&counts.fit, fit).map_err(|error| format!("cannot write {}: {error}", counts.fit.display()))?;
    }
    let report = if request.settings.record == Record::Counts {
        counts::instrument(module);
        Report::default()
    } else {
        Report { proofs, ..inlay_opt::optimize(module, &request.settings) }
    };
    probes::answer(module);

    findings::keep(module, &report, request);
    reply(request, &Reply::Finished { rewrites: report.count_rewrites(), absent_functions })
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
    let line = serde_json::to_string(reply).expect("a reply is plain data") + "\n";
    let file = std::fs::File::options().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(line.as_bytes()))
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
