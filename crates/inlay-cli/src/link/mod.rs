//! Inlay as the linker that clang or rustc runs. It sees the final command line, with every object and library.
//!
//! A link succeeds or fails as it would without Inlay:
//! 1. lld links the native code, to find the errors that optimizing would hide, as in a configure probe.
//! 2. lld links the bitcode, with the plugin.
//! 3. If either fails, or there is no bitcode, the usual linker links the native code and has the last word.

mod allocator;
mod bolt;
mod failure;
mod inputs;
mod job;
mod object;
mod templates;
mod thin;
mod tuning;

pub use inputs::Inputs;
pub use job::Job;
pub use object::{Carried, seal};

use crate::journal::{Link, Optimized};
use crate::profile::Profile;
use crate::response::{self, joined};
use crate::skip::Skip;
use crate::toolchain::Toolchain;
use crate::{cache, process};
use anyhow::{Context, Result, bail, ensure};
use inlay_settings::Pass;
use inlay_settings::request::{self, Reply, Request};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};

/// LLVM keeps its better order of blocks for code with a profile. It is too slow for the largest functions.
/// It may also copy a block of up to eight instructions, not four, to spare a jump.
const BLOCK_PLACEMENT: [&str; 4] = [
    "--plugin-opt=-tail-dup-placement-aggressive-threshold=8",
    "--plugin-opt=-enable-ext-tsp-block-placement",
    "--plugin-opt=-ext-tsp-apply-without-profile",
    "--plugin-opt=-ext-tsp-block-placement-max-blocks=3000",
];

/// On x86-64, up to three comparisons are no slower than a jump through a table, and are predicted better.
const SMALLEST_JUMP_TABLE: &str = "--plugin-opt=-min-jump-table-entries=8";

/// GNU ld takes a common symbol's value from an archive, and keeps each section whose `__start_` symbol is named.
const AS_GNU_LD: [&str; 2] = ["--fortran-common", "-znostart-stop-gc"];

pub fn run(args: Vec<OsString>) -> Result<ExitCode> {
    let toolchain = Toolchain::find()?;
    // CMake runs the linker that it saw clang use, to ask for its version.
    let Some((job, scratch)) = Job::receive()? else {
        return process::exec(Command::new(toolchain.tool("ld.lld")?).args(args));
    };
    let args = response::expand(&args);
    for object in &job.saved_objects {
        seal(object, &job.carried).with_context(|| format!("cannot finish {}", object.display()))?;
    }
    let inputs = Inputs::scan(&args, Some(&scratch));
    let linker = Linker { toolchain, job, scratch, args, inputs };

    let result = match linker.optimize()? {
        Attempt::Linked(result) => result,
        Attempt::GaveUp(skip) => {
            let status = process::run(&mut linker.usual()?)?;
            if !status.success() {
                return Ok(process::exit_code(status));
            }
            Err(skip)
        }
    };
    if result.is_ok() || linker.inputs.has_objects {
        Job::answer(&linker.scratch, &Link { output: linker.output().display().to_string(), result })?;
    }
    Ok(ExitCode::SUCCESS)
}

enum Attempt {
    Linked(Result<Optimized, Skip>),
    GaveUp(Skip),
}

impl Attempt {
    fn refused(link: &Output) -> Self {
        Self::GaveUp(Skip::LinkFailed(failure::first_error(link)))
    }
}

struct Linker {
    toolchain: Toolchain,
    job: Job,
    scratch: PathBuf,
    args: Vec<OsString>,
    inputs: Inputs,
}

impl Linker {
    fn optimize(&self) -> Result<Attempt> {
        if self.has_any(&["-r", "--relocatable", "-i", "-Ur"]) {
            return Ok(Attempt::GaveUp(Skip::Flag("-r".into())));
        }
        if thin::stops_at_index(&self.args) {
            bail!(
                "--thinlto-index-only leaves the backends to clang, which runs no pass of Inlay; use -fthinlto-distributor"
            );
        }
        if !self.inputs.has_fat_bitcode && !self.inputs.has_bare_bitcode {
            return Ok(Attempt::GaveUp(self.why_no_bitcode()));
        }
        if let Some(object) = &self.inputs.with_old_constructors
            && self.job.linker_search.is_some()
            && !self.inputs.has_bare_bitcode
        {
            return Ok(Attempt::GaveUp(Skip::OldConstructors(object.clone())));
        }
        if !self.inputs.has_bare_bitcode && !self.job.user_asked_for_lto {
            let mut trial = self.lld(self.native_args())?;
            let trial = process::capture(trial.arg("--strip-debug").arg("-o").arg(self.scratch.join("native")))?;
            failure::blame_machine(&trial, &[&self.scratch])?;
            if !trial.status.success() {
                return Ok(Attempt::refused(&trial));
            }
        }

        let reply_file = self.scratch.join("replies");
        let profile = self.read_profile()?;
        let (command, link) = self.link_bitcode(&reply_file, profile.as_ref())?;
        let folder = self.output().parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        failure::blame_machine(&link, &[folder, &self.scratch])?;
        let replies = std::fs::read_to_string(&reply_file).unwrap_or_default();
        let replies: Vec<Reply> = replies.lines().flat_map(serde_json::from_str).collect();
        let is_unfinished = replies.iter().filter(|reply| **reply == Reply::Started).count() * 2 > replies.len();
        let is_refused = link.status.code().is_some_and(|code| code != 0) && !is_unfinished;
        // A distributor that does not work must not pass for a program that does not link.
        if is_refused && !thin::is_distributed(&self.args) {
            return Ok(Attempt::refused(&link));
        }
        io::stdout().write_all(&link.stdout)?;
        io::stderr().write_all(&link.stderr)?;
        ensure!(!is_refused, "the distributed link of {} failed", self.output().display());
        if !link.status.success() {
            return self.fail_with_reproducer(command);
        }
        let about_profile = self.finish_tuning(profile.as_ref())?;
        Ok(Attempt::Linked(self.outcome(replies, about_profile)))
    }

    fn outcome(&self, mut replies: Vec<Reply>, about_profile: Option<String>) -> Result<Optimized, Skip> {
        // Bitcode from plain clang can be for ThinLTO too.
        let is_thin = self.inputs.has_thin_bitcode || replies.len() > 2;
        let (rewrites, absent_functions) = match replies.pop() {
            // Modules from the cache or from other machines do not reply, but their findings are in the output.
            _ if is_thin => {
                (inlay_inspect::read_report(self.output()).unwrap_or_default().count_rewrites(), Vec::new())
            }
            Some(Reply::Finished { rewrites, absent_functions }) => (rewrites, absent_functions),
            _ => return Err(self.why_no_bitcode()),
        };
        Ok(Optimized { rewrites, absent_functions, is_thin, about_profile, left_out: self.inputs.left_out.clone() })
    }

    fn link_bitcode(&self, reply: &Path, profile: Option<&Profile>) -> Result<(Command, Output)> {
        let unpacked = cache::unpack()?;
        let run = |args: &[OsString]| {
            let mut command = self.with_plugin(args, &unpacked.plugin(), reply, profile)?;
            process::capture(&mut command).map(|link| (command, link))
        };
        if self.inputs.has_thin_bitcode
            && let Some(folder) = thin::cache(&self.args, &unpacked)
        {
            let (command, link) = run(&[self.args.clone(), thin::cache_options(&self.args, &folder)].concat())?;
            if link.status.success() || failure::was_stopped(&link) {
                return Ok((command, link));
            }
            // The cache may be damaged, or its disk full. If so, the link works without it.
            let _ = std::fs::remove_file(reply);
            return run(&self.args).inspect(|(_, link)| {
                if link.status.success() {
                    let _ = std::fs::remove_dir_all(&folder);
                }
            });
        }
        if !self.job.settings.disable.contains(&Pass::Library)
            && !self.inputs.has_thin_bitcode
            && let Some(args) = templates::add(&self.args, &self.toolchain, &unpacked, &self.scratch)
        {
            let (command, link) = run(&args)?;
            // If lld gave up before the passes, the bodies may not merge with the program, as under `-fshort-wchar`.
            if link.status.code().is_none_or(|code| code == 0) || reply.exists() {
                return Ok((command, link));
            }
        }
        run(&self.args)
    }

    fn with_plugin(
        &self,
        args: &[OsString],
        plugin: &Path,
        reply: &Path,
        profile: Option<&Profile>,
    ) -> Result<Command> {
        let mut args: Vec<_> = args.iter().filter(|arg| !thin::names_remote_compiler(arg)).cloned().collect();
        if !self.job.settings.disable.contains(&Pass::Estimate) {
            args.extend(BLOCK_PLACEMENT.map(OsString::from));
            args.extend(self.has_any(&["elf_x86_64"]).then(|| SMALLEST_JUMP_TABLE.into()));
        }
        args.extend(self.inputs.hide_stale_bitcode(&self.toolchain, &self.scratch)?);
        args.extend(self.job.carried.union(&self.inputs.carried).map(|carried| match carried {
            Carried::NoVectorize => "--plugin-opt=-vectorize-loops=false".into(),
            Carried::NoSlpVectorize => "--plugin-opt=-vectorize-slp=false".into(),
            Carried::EmulatedTls => "--plugin-opt=-emulated-tls".into(),
            Carried::ZerosInData => "--plugin-opt=-nozero-initialized-in-bss".into(),
            Carried::StackSizes => "--plugin-opt=-stack-size-section".into(),
            Carried::SplitDwarf => joined("--plugin-opt=dwo_dir=", self.beside_output("_dwo")),
        }));
        let mut request = Request {
            settings: self.job.settings.clone(),
            makes_shared_library: self.makes_shared_library(),
            omit_findings: self.has_any(&["-s", "--strip-all", "-strip-all"]),
            drop_debug_info: self.job.drop_debug_info,
            reply: Some(reply.to_owned()),
            backend: None,
            counts: None,
        };
        // A wrapper of a library's function must see every call.
        request.settings.disable.extend(has_option(&args, "wrap").then_some(Pass::Library));
        self.add_tuning(profile, &mut args, &mut request)?;
        if self.inputs.has_thin_bitcode || self.inputs.has_bare_bitcode {
            args.extend(thin::options(&args, &request)?);
        }
        let mut command = match &self.job.optimizing_lld {
            Some(lld) => self.lld_at(lld, &args)?,
            None => self.lld(&args)?,
        };
        process::ask_for_huge_pages(&mut command);
        command.arg(joined("--load-pass-plugin=", plugin));
        command.args(["--fat-lto-objects", "--lto-O3", "--lto-CGO3"]);
        // Settings for many functions would not fit in a variable.
        let file = self.scratch.join("request.json");
        std::fs::write(&file, serde_json::to_vec(&request)?).context("cannot write a temporary file")?;
        command.env(request::VARIABLE, joined("@", file));
        Ok(command)
    }

    /// lld packs its inputs before it optimizes them, so a second failing run leaves them in an archive.
    fn fail_with_reproducer(&self, mut command: Command) -> Result<Attempt> {
        let archive = self.beside_output(".inlay-reproducer.tar");
        process::capture(command.arg(joined("--reproduce=", &archive)).arg("-o").arg(self.scratch.join("again")))?;
        bail!(
            "internal error while optimizing {}. This is a bug in Inlay: please report it with {} and these settings: {}\n\
             Until it is fixed, turn off the pass at fault with `disable` in inlay.toml.",
            self.output().display(),
            archive.display(),
            serde_json::to_string(&self.job.settings)?,
        )
    }

    /// The link that the compiler would have run without Inlay.
    fn usual(&self) -> Result<Command> {
        match &self.job.linker_search {
            _ if self.inputs.has_bare_bitcode => self.lld(self.args.iter().filter(|arg| *arg != "--fat-lto-objects")),
            None => self.lld(self.native_args()),
            Some(flags) => {
                let linker = process::read(Command::new(&self.toolchain.clang).args(flags).arg("-print-prog-name=ld"))?;
                let mut command = Command::new(linker);
                command.arg(response::write(&self.scratch.join("arguments"), self.native_args())?);
                Ok(command)
            }
        }
    }

    fn lld<'a>(&self, args: impl IntoIterator<Item = &'a OsString>) -> Result<Command> {
        self.lld_at(&self.toolchain.tool("ld.lld")?, args)
    }

    fn lld_at<'a>(&self, program: &Path, args: impl IntoIterator<Item = &'a OsString>) -> Result<Command> {
        let mut command = Command::new(program);
        // GNU ld lets a version script name missing symbols. A choice of the user's comes later, and wins.
        command.arg("--undefined-version");
        command.args(if self.job.linker_search.is_some() { &AS_GNU_LD[..] } else { &[] });
        command.arg(response::write(&self.scratch.join("arguments"), args)?);
        Ok(command)
    }

    fn native_args(&self) -> impl Iterator<Item = &OsString> {
        let is_for_bitcode = |arg: &str| {
            arg == "--fat-lto-objects"
                || arg.starts_with("-plugin-opt=")
                || arg.starts_with("--thinlto-") && arg.contains('=')
        };
        self.args.iter().filter(move |arg| !is_for_bitcode(&arg.to_string_lossy()))
    }

    fn has_any(&self, flags: &[&str]) -> bool {
        self.args.iter().any(|arg| is_any(arg, flags))
    }

    fn makes_shared_library(&self) -> bool {
        self.has_any(&["-shared", "--shared", "-Bshareable"])
    }

    fn why_no_bitcode(&self) -> Skip {
        self.inputs.left_out.iter().max().cloned().unwrap_or(Skip::NoBitcode)
    }

    fn output(&self) -> &Path {
        let named = self.args.windows(2).rfind(|pair| pair[0] == "-o");
        named.map_or(Path::new("a.out"), |pair| Path::new(&pair[1]))
    }

    fn beside_output(&self, ending: &str) -> OsString {
        OsString::from_iter([self.output().as_os_str(), ending.as_ref()])
    }
}

fn is_any(arg: &OsString, flags: &[&str]) -> bool {
    flags.iter().any(|flag| arg == flag)
}

/// Whether a linker's command line has this long option, with one dash or two.
fn has_option(args: &[OsString], name: &str) -> bool {
    args.iter().any(|arg| arg.to_string_lossy().trim_start_matches('-').split('=').next() == Some(name))
}
