//! LLVM's counters and profiles, added and read at the start of the link.
//!
//! There they cover Rust's standard library too, and a new profile needs no new compile. LLVM finds a function's
//! counts by its name and the shape of its branches, so local functions meanwhile go by names that survive edits.

use inlay_llvm::{Function, FunctionId, Module};
use inlay_report::{Name, source_symbol};
use inlay_settings::profile::{Counts, FINGERPRINT_MARK, Fit};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use xxhash_rust::xxh3::Xxh3Default;

/// A profile was made for a program that has this share of its counts, or whose functions it nearly all knows.
const LEAST_SHARE: f64 = 0.01;
const NEARLY_ALL: f64 = 0.9;

/// How many layers of new functions get counts from their callers.
const LAYERS: usize = 4;

pub fn instrument(module: &mut Module) {
    let names = stable_names(module);
    run_renamed(module, &names, "pgo-instr-gen,instrprof");
    // The runtime has a weak definition too, which would hide that the counters are in the IR.
    let version = module.globals().find(|global| global.name() == "__llvm_profile_raw_version").map(|it| it.id());
    module.edit(|edit| version.iter().for_each(|version| edit.make_strong(edit.get(version))));
}

/// The command names the profile's file among LLVM's options.
pub fn apply(module: &mut Module, counts: &Counts) -> Fit {
    let names = stable_names(module);
    let total: f64 = counts.functions.values().map(|weight| weight.sum).sum();
    let present: BTreeSet<_> = names.iter().map(|(_, name)| without_fingerprint(name)).collect();
    let own = counts.functions.iter().filter(|(name, _)| present.contains(without_fingerprint(name)));
    let own: f64 = own.map(|(_, weight)| weight.sum).sum();
    let known = names.iter().filter(|(_, name)| counts.functions.contains_key(name)).count();
    if own == 0.0 || (own <= total * LEAST_SHARE && (known as f64) < names.len() as f64 * NEARLY_ALL) {
        return Fit::Foreign;
    }

    run_renamed(module, &names, "pgo-instr-use,pgo-icall-prom,function(pgo-memop-opt)");
    let (counted, uncounted): (Vec<_>, Vec<_>) =
        names.iter().partition(|(id, _)| module.get(id).entry_count().is_some());
    let fresh: f64 = counted.iter().filter_map(|(_, name)| counts.functions.get(name)).map(|weight| weight.sum).sum();
    let uncounted: Vec<_> = uncounted.into_iter().filter(|(id, _)| can_be_counted(module.get(id))).collect();
    if fresh > 0.0 {
        for _ in 0..LAYERS {
            for (function, name) in &uncounted {
                guess_entries(module, function, counts.functions.get(name).map_or(0.0, |weight| weight.peak));
            }
        }
    }
    let stale = 1.0 - fresh / if counts.is_of_one_program { total } else { own };
    Fit::Used { stale: stale.max(0.0), uncounted: uncounted.len() as u32 }
}

fn can_be_counted(function: Function) -> bool {
    !["naked", "noprofile", "skipprofile"].iter().any(|attribute| function.has(attribute))
}

/// Keeps an edited function from passing for one that never runs. `peak` is what its busiest block once had.
fn guess_entries(module: &mut Module, id: &FunctionId, peak: f64) {
    let function = module.get(id);
    let analysis = module.analyze(function);
    let busiest = function.blocks().map(|block| analysis.frequency(block)).fold(1.0, f64::max);
    let calls = function.callers().into_iter().filter(|call| call.function() != function).map(|call| {
        let caller = call.function();
        caller.entry_count().unwrap_or(0) as f64 * module.analyze(caller).frequency(call.block())
    });
    let entries = calls.sum::<f64>().max(peak / busiest).ceil() as u64;
    if entries > 0 {
        module.edit(|edit| edit.set_entry_count(edit.get(id), entries));
    }
}

fn run_renamed(module: &mut Module, names: &[(FunctionId, String)], passes: &str) {
    let locals = || names.iter().filter(|(id, _)| module.get(id).is_local());
    let stable: Vec<_> = locals().cloned().collect();
    let symbols: Vec<_> = locals().map(|(id, _)| (id.clone(), module.get(id).name())).collect();
    let rename = |module: &mut Module, names: &[(FunctionId, String)]| {
        module.edit(|edit| {
            names.iter().for_each(|(id, _)| edit.rename(edit.get(id), ""));
            names.iter().for_each(|(id, name)| edit.rename(edit.get(id), name));
        });
    };
    rename(module, &stable);
    module.run_passes(passes);
    rename(module, &symbols);
}

fn without_fingerprint(name: &str) -> &str {
    name.split_once(FINGERPRINT_MARK).map_or(name, |(name, _)| name)
}

/// The link numbers local functions of the same name, and rustc's symbols have hashes that change with each version of
/// a package. These names have neither.
fn stable_names(module: &mut Module) -> Vec<(FunctionId, String)> {
    module.run_passes("globaldce");
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for function in module.functions() {
        groups
            .entry(if function.is_local() { base_name(function) } else { function.name() })
            .or_default()
            .push(function);
    }
    let mut names = Vec::new();
    for (name, group) in groups {
        let mut seen = BTreeMap::<_, u32>::new();
        for &function in group.iter().filter(|function| function.has_body()) {
            if group.len() == 1 || !function.is_local() {
                names.push((function.id(), name.clone()));
            } else {
                let print = fingerprint(function);
                let twins = seen.entry(print).and_modify(|twins| *twins += 1).or_default();
                names.push((function.id(), format!("{name}{FINGERPRINT_MARK}{print:08x}-{twins}")));
            }
        }
    }
    names
}

fn base_name(function: Function) -> String {
    let symbol = function.name();
    let source = source_symbol(&symbol);
    let is_rusts =
        source.starts_with("_R") || source.len().checked_sub(20).and_then(|at| source.get(at..at + 3)) == Some("17h");
    match source {
        "" => "unnamed".into(),
        _ if is_rusts => Name::new(source).plain().into(),
        _ => source.into(),
    }
}

/// Tells the instances of a generic function apart, by what they do and whom they call.
fn fingerprint(function: Function) -> u32 {
    let mut hasher = Xxh3Default::new();
    for inst in function.insts() {
        (inst.opcode() as u32).hash(&mut hasher);
        for operand in inst.operands() {
            (operand.as_integer(), operand.as_function().map(base_name)).hash(&mut hasher);
        }
    }
    hasher.finish() as u32
}
