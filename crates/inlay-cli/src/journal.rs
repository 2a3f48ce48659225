//! What the wrappers did during one `inlay build` or `cargo inlay`: a file to which each appends a line.

use crate::{process, skip::Skip};
use anyhow::Result;
use inlay_settings::Pass;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::process::{Command, ExitStatus};

const VARIABLE: &str = "INLAY_JOURNAL";

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// A build system tried the compiler out.
    Probed,
    Compiled(Option<Skip>),
    Linked(Link),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Link {
    pub output: String,
    pub result: Result<Optimized, Skip>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Optimized {
    pub rewrites: BTreeMap<Pass, u32>,
    pub absent_functions: Vec<String>,
    pub is_thin: bool,
    /// What is amiss with the profile.
    pub about_profile: Option<String>,
    /// The objects that went in as native code.
    pub left_out: Vec<Skip>,
}

impl Link {
    pub fn tell_about_profile(&self) {
        if let Ok(Optimized { about_profile: Some(note), .. }) = &self.result {
            eprintln!("inlay: warning: the profile does not fit {}: {note}", self.output);
        }
    }

    /// The one line with which a link says that it ran no pass.
    pub fn tell_if_skipped(&self) {
        if let Err(skip) = &self.result {
            eprintln!("inlay: {} was not optimized: {skip}; {}", self.output, skip.cure());
        }
    }
}

pub fn record(event: &Event) {
    let Some(path) = std::env::var_os(VARIABLE) else { return };
    let line = serde_json::to_string(event).expect("events are plain data") + "\n";
    // A build server can outlive the command that keeps the journal, and must go on working.
    let _ = OpenOptions::new().append(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()));
}

/// Runs a build, and returns what the wrappers under it recorded.
pub fn watch(build: &mut Command) -> Result<(ExitStatus, Vec<Event>)> {
    let scratch = process::scratch()?;
    let path = std::path::absolute(scratch.path().join("journal"))?;
    fs::write(&path, "")?;
    let status = process::run(build.env(VARIABLE, &path))?;
    let events: Vec<_> = fs::read_to_string(&path)?.lines().flat_map(serde_json::from_str).collect();
    // A build that runs `inlay build` or `cargo inlay` itself is part of the outer one.
    events.iter().for_each(record);
    Ok((status, events))
}
