//! `inlay check`.

use super::output::Output;
use crate::config::{Config, Flags};
use anyhow::{Result, bail, ensure};
use clap::{ArgAction, ArgMatches};
use inlay_inspect::check::{Checker, InlinedRule, NoCallsRule, Rule, Verdict};
use inlay_inspect::{Binary, Error, Problem, Program};
use std::path::PathBuf;
use std::process::ExitCode;

const FAILED: u8 = 1;
const CANNOT_TELL: u8 = 2;

#[derive(clap::Args)]
#[command(after_help = "\
Without a rule among the flags, the rules come from the [check] table of inlay.toml.
Exits with 0 if all rules hold, 1 if one fails, and 2 if it cannot tell.

Examples:
  inlay check ./app --inlined next_token --in parse
  inlay check ./app --no-calls mix --loops-only --allow memcpy --max-frame descend=128")]
pub struct Args {
    /// An x86-64 executable or shared library with symbols, from any compiler
    binary: PathBuf,
    #[command(flatten)]
    flags: RuleFlags,
    #[command(flatten)]
    output: Output,
}

/// Declares the flags for clap. [`RuleFlags`] reads them.
#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
struct Declaration {
    /// No call of this function is left
    #[arg(long, value_name = "CALLEE")]
    inlined: Vec<String>,
    /// After --inlined: only calls in this function count
    #[arg(long = "in", value_name = "CALLER")]
    caller: Vec<String>,
    /// This function calls nothing
    #[arg(long, value_name = "FUNCTION")]
    no_calls: Vec<String>,
    /// After --no-calls: it may call this function; may be repeated
    #[arg(long, value_name = "CALLEE")]
    allow: Vec<String>,
    /// After --no-calls: only calls in its loops count
    #[arg(long, action = ArgAction::Append, num_args = 0, default_missing_value = "")]
    loops_only: Vec<String>,
    /// This function takes at most so many bytes of stack, with its return address
    #[arg(long, value_name = "FUNCTION=BYTES")]
    max_frame: Vec<String>,
}

/// Each flag's id and value in the order given, because `--in`, `--allow` and `--loops-only` refine the rule before.
struct RuleFlags(Vec<(&'static str, String)>);

impl clap::Args for RuleFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        Declaration::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Declaration::augment_args_for_update(command)
    }
}

impl clap::FromArgMatches for RuleFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = std::collections::BTreeMap::new();
        for id in ["inlined", "caller", "no_calls", "allow", "loops_only", "max_frame"] {
            let values = matches.get_many::<String>(id).into_iter().flatten().map(|value| (id, value.clone()));
            flags.extend(matches.indices_of(id).into_iter().flatten().zip(values));
        }
        Ok(Self(flags.into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl RuleFlags {
    fn rules(self) -> Result<Vec<Rule>> {
        let mut rules = Vec::new();
        for (id, value) in self.0 {
            match (id, rules.last_mut()) {
                ("inlined", _) => rules.push(Rule::Inlined(InlinedRule { callee: value, caller: None })),
                ("caller", Some(Rule::Inlined(rule))) if rule.caller.is_none() => rule.caller = Some(value),
                ("caller", Some(Rule::Inlined(InlinedRule { callee, .. }))) => {
                    let again = InlinedRule { callee: callee.clone(), caller: Some(value) };
                    rules.push(Rule::Inlined(again));
                }
                ("caller", _) => bail!("--in must follow the --inlined that it refines"),
                ("no_calls", _) => {
                    rules.push(Rule::NoCalls(NoCallsRule { function: value, allow: Vec::new(), loops_only: false }))
                }
                ("allow", Some(Rule::NoCalls(rule))) => rule.allow.push(value),
                ("loops_only", Some(Rule::NoCalls(rule))) => rule.loops_only = true,
                ("max_frame", _) => match value.rsplit_once('=').map(|(function, bytes)| (function, bytes.parse())) {
                    Some((function, Ok(bytes))) => rules.push(Rule::MaxFrame { function: function.into(), bytes }),
                    _ => bail!("--max-frame takes FUNCTION=BYTES, such as parse=256, not `{value}`"),
                },
                _ => bail!("--{} must follow the --no-calls that it refines", id.replace('_', "-")),
            }
        }
        Ok(rules)
    }
}

/// An error must not look like a failed rule, so it has the code for "cannot tell".
pub fn run(args: Args) -> Result<ExitCode> {
    check(args).or_else(|error| {
        eprintln!("inlay: error: {error:#}");
        Ok(CANNOT_TELL.into())
    })
}

fn check(Args { binary, flags, output }: Args) -> Result<ExitCode> {
    let mut rules = flags.rules()?;
    if rules.is_empty() {
        rules = Config::load(Flags::default())?.rules.into();
    }
    ensure!(!rules.is_empty(), "no rules: give --inlined, --no-calls or --max-frame, or a [check] table in inlay.toml");

    let file = Binary::open(&binary)?;
    let program = Program::read(&file)?;
    let report = match file.report() {
        Err(Error { problem: Problem::NoFindings, .. }) => Default::default(),
        report => report?,
    };
    let checker = Checker::new(&program, &report);
    let verdicts: Vec<_> = rules.iter().map(|rule| (rule, checker.check(rule))).collect();
    output.print_styled(&inlay_render::check::text(&verdicts, &output.sources(&binary)))?;

    let codes = verdicts.iter().filter_map(|(_, verdict)| match verdict {
        Verdict::Holds(_) => None,
        Verdict::Fails(_) => Some(FAILED),
        Verdict::Unknown(_) => Some(CANNOT_TELL),
    });
    Ok(codes.min().unwrap_or(0).into())
}
