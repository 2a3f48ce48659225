//! How many of a run's costliest calls are at the top of `inlay explain`.

use crate::{files, process};
use anyhow::{Context, Result, ensure};
use inlay_inspect::{Binary, Call, Function, Program};
use inlay_render::explain::{Explanation, Filter};
use inlay_report::Span;
use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::process::Command;

const TOP: usize = 10;

/// Where valgrind loads a position-independent program on x86-64, and how an ELF header says that it is one.
const VALGRIND_BASE: u64 = 0x10_8000;
const ELF_TYPE: usize = 16;
const SHARED_OBJECT: u8 = 3;

/// How often a call went to an address, or to another file.
type Target = (Option<u64>, u64);

#[derive(clap::Args)]
pub struct Options {
    /// A program that was built through Inlay with -g
    binary: PathBuf,
    /// Its arguments
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// The calls that come from one place in the source.
#[derive(Default)]
struct Site {
    instructions: u64,
    callee: String,
    /// Among the entries for calls that are left, counted from 1.
    rank: Option<usize>,
}

pub fn run(options: &Options) -> Result<()> {
    let binary = Binary::open(&options.binary)?;
    let (program, report) = (Program::read(&binary)?, binary.report()?);
    ensure!(program.functions.iter().any(Function::has_debug_information), "build the program with -g");
    let calls_left = Filter { kinds: vec!["missed".into(), "inline".into()], ..Filter::default() };
    let explanation = Explanation::new("", &report, &calls_left, usize::MAX);
    let ranks: HashMap<_, _> =
        explanation.missed_spans().zip(1..).filter_map(|(span, rank)| Some((span?, rank))).collect();

    let counts = count_calls(&options.binary, &options.arguments)?;
    let frames: HashMap<_, _> = program.functions.iter().map(|it| (it.address(), it.entry_and_exit)).collect();
    let mut sites = BTreeMap::<Option<Span>, Site>::new();
    for (function, call) in program.functions.iter().flat_map(|it| it.calls.iter().map(move |call| (it, call))) {
        let Some(targets) = counts.get(&call.address) else { continue };
        // An entry for a call in a library's code is at the user's line that it was inlined into.
        let places = places(function, call);
        let place = places.iter().find(|span| !span.is_in_library()).or(places.first());
        let callee = program.callee(call).map_or("a pointer".into(), |name| name.general());
        let rank = place.and_then(|span| ranks.get(span)).copied();
        let site = sites.entry(place.cloned()).or_insert(Site { instructions: 0, callee, rank });
        for (target, count) in targets {
            let unseen = target.and_then(|it| frames.get(&it)).filter(|_| call.target.is_none()).copied().unwrap_or(0);
            site.instructions += count * u64::from(program.cost(call).instructions + unseen);
        }
    }
    print(sites.into_iter().collect());
    Ok(())
}

/// The call's own, and those of the calls that it was inlined through.
fn places(function: &Function, call: &Call) -> Vec<Span> {
    let copies = successors(function.copy_around(call), |copy| Some(&function.inlined()[copy.parent?]));
    function.span(call).into_iter().chain(copies.filter_map(|copy| copy.call.clone())).collect()
}

/// For the address of each call that ran: its targets.
fn count_calls(binary: &Path, arguments: &[String]) -> Result<HashMap<u64, Vec<Target>>> {
    let dir = tempfile::tempdir()?;
    let (copy, counts) = (dir.path().join("program"), dir.path().join("counts"));
    // Older versions of valgrind stop at DWARF 5.
    process::output(Command::new("llvm-objcopy-22").arg("--strip-debug").arg(binary).arg(&copy))?;
    let mut valgrind = Command::new("valgrind");
    valgrind.args([
        "--tool=callgrind",
        "--dump-instr=yes",
        "--dump-line=no",
        "--compress-pos=no",
        "--compress-strings=no",
    ]);
    process::output(valgrind.arg(format!("--callgrind-out-file={}", counts.display())).arg(&copy).args(arguments))?;

    let text = files::read_text(&counts)?;
    // Callgrind takes only `.text` for the program's own. Code in `.text.hot` and the like has its address in the run.
    let is_position_independent = std::fs::read(&copy)?.get(ELF_TYPE) == Some(&SHARED_OBJECT);
    let load_address = |object: &str| match object {
        "???" => Some(if is_position_independent { VALGRIND_BASE } else { 0 }),
        _ => (Path::new(object) == copy).then_some(0),
    };
    let address = |line: &str| u64::from_str_radix(line.split(' ').next()?.strip_prefix("0x")?, 16).ok();
    let (mut found, mut lines) = (HashMap::<_, Vec<_>>::new(), text.lines());
    let (mut object, mut called_object) = ("", None);
    while let Some(line) = lines.next() {
        object = line.strip_prefix("ob=").unwrap_or(object);
        called_object = line.strip_prefix("cob=").or(called_object);
        let Some((count, rest)) = line.strip_prefix("calls=").and_then(|call| call.split_once(' ')) else { continue };
        let addresses = address(rest).zip(lines.next().and_then(address));
        let (target, site) = addresses.with_context(|| format!("cannot read callgrind's `{line}`"))?;
        let target = load_address(called_object.take().unwrap_or(object)).and_then(|base| target.checked_sub(base));
        if let Some(site) = load_address(object).and_then(|base| site.checked_sub(base)) {
            found.entry(site).or_default().push((target, count.parse()?));
        }
    }
    Ok(found)
}

fn print(mut sites: Vec<(Option<Span>, Site)>) {
    let total: u64 = sites.iter().map(|(_, site)| site.instructions).sum();
    let share = |instructions: u64| 100.0 * instructions as f64 / total.max(1) as f64;
    let is_top = |site: &Site| site.rank.is_some_and(|rank| rank <= TOP);
    sites.retain(|(place, _)| place.is_some());
    sites.sort_by_key(|(_, site)| std::cmp::Reverse(site.instructions));
    let costliest = &sites[..TOP.min(sites.len())];
    println!("{:>6}{:>7}  call", "share", "entry");
    for (place, site) in costliest {
        let rank = site.rank.map_or("none".into(), |rank| rank.to_string());
        let place = place.as_ref().map(|span| format!("{}:{}", files::name(span.file.as_ref()), span.line));
        println!("{:>5.1}%{rank:>7}  {} at {}", share(site.instructions), site.callee, place.unwrap_or_default());
    }
    let sum = |sites: &mut dyn Iterator<Item = &(_, Site)>| share(sites.map(|(_, site)| site.instructions).sum());
    println!(
        "The top {TOP} entries hold {} of these {} sites, and {:.0}% of the cost of all calls; these sites have {:.0}%.",
        costliest.iter().filter(|(_, site)| is_top(site)).count(),
        costliest.len(),
        sum(&mut sites.iter().filter(|(_, site)| is_top(site))),
        sum(&mut costliest.iter()),
    );
}
