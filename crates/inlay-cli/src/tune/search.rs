//! Tries one change of the settings after another, and keeps those that win beyond the noise.

use super::Tuner;
use crate::config::Config;
use crate::measure::Contender;
use crate::profile::Profile;
use crate::progress::step;
use anyhow::Result;
use inlay_settings::Pass;
use std::time::{Duration, Instant};

/// The passes that can cost more than they bring, the likeliest first.
const DOUBTFUL: [Pass; 7] =
    [Pass::Multiversion, Pass::Split, Pass::Convention, Pass::Library, Pass::Values, Pass::Guard, Pass::Recursion];

#[derive(clap::Args)]
pub struct Search {
    /// How long to try other settings after training, such as 30s or 10m; 0 tries none
    #[arg(long, default_value = "2m", value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Duration,
    /// Also try mimalloc in place of the system's allocator
    #[arg(long)]
    allow_allocator: bool,
}

pub struct Best {
    pub profile: Profile,
    pub contender: Contender,
    pub tried: usize,
}

impl Search {
    /// What the user has set is not up for choice. BOLT is last, as its profile fits only the code that it saw.
    fn candidates(&self, config: &Config, first: &Contender) -> Vec<(&'static str, String)> {
        let links = first.built.links.iter().filter_map(|link| link.result.as_ref().ok());
        let has_fired = |pass: &Pass| links.clone().any(|link| link.rewrites.contains_key(pass));
        let mut candidates = Vec::from_iter(self.allow_allocator.then(|| ("allocator", "mimalloc".into())));
        candidates.extend([("growth", "60".into()), ("layout", "plain".into()), ("growth", "4".into())]);
        candidates.extend(DOUBTFUL.into_iter().filter(has_fired).map(|pass| ("disable", pass.to_string())));
        candidates.retain(|(key, _)| !config.given.contains(*key));
        candidates
    }

    pub fn run(&self, tuner: &mut Tuner, config: &Config, best: &mut Best) -> Result<()> {
        let start = Instant::now();
        // BOLT takes two builds and a training run.
        let tries_bolt = !config.given.contains("layout") && tuner.toolchain.tool("llvm-bolt").is_ok();
        let mut cost = best.contender.built.time;
        let mut reserve = Duration::ZERO;
        for (key, value) in self.candidates(config, &best.contender) {
            if start.elapsed() + cost + reserve > self.budget {
                break;
            }
            let (begun, mut profile) = (Instant::now(), best.profile.clone());
            let before = profile.choices.get(key).filter(|_| key == "disable").map(|passes| format!("{passes},"));
            profile.choices.insert(key.into(), before.unwrap_or_default() + &value);
            challenge(tuner, best, &format!("{key} = {value}"), |_| Ok(profile))?;
            cost = begun.elapsed();
            reserve = if tries_bolt && best.tried >= 2 { cost * 2 } else { Duration::ZERO };
        }
        if tries_bolt && start.elapsed() + cost < self.budget {
            let mut profile = best.profile.clone();
            profile.choices.insert("layout".into(), "bolt".into());
            challenge(tuner, best, "layout = bolt", |tuner| tuner.record_jumps(&mut profile).map(|()| profile))?;
        }
        Ok(())
    }
}

/// A candidate that cannot be built or run is left out. One that prints something else is a bug, and ends the search.
fn challenge(
    tuner: &mut Tuner,
    best: &mut Best,
    name: &str,
    make: impl FnOnce(&mut Tuner) -> Result<Profile>,
) -> Result<()> {
    best.tried += 1;
    let made =
        make(tuner).and_then(|profile| Ok((step(&format!("trying {name}"), || tuner.contender(&profile))?, profile)));
    let (contender, profile) = match made {
        Ok(made) => made,
        Err(error) if crate::process::was_interrupted() => return Err(error),
        Err(error) => {
            eprintln!("inlay: {name} is left out: {error:#}");
            return Ok(());
        }
    };
    let Tuner { project, workload, .. } = tuner;
    workload.check_outputs(project, &best.contender, &contender)?;
    let mut speed = workload.race(project, &best.contender, &contender)?;
    // Among many candidates, one wins once by chance.
    if speed.wins() {
        speed = workload.race(project, &best.contender, &contender)?;
    }
    eprintln!("inlay: {name} is {}: {speed}", if speed.wins() { "kept" } else { "dropped" });
    if speed.wins() {
        (best.profile, best.contender) = (profile, contender);
    }
    Ok(())
}
