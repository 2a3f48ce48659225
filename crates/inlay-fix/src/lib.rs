//! `inlay fix`: from the proofs in a binary to edits of its source. Knows neither LLVM nor the optimizer.
//!
//! A proof covers the code that one build compiled. An edit is there for every later build, so it is made only if the
//! source shows that no other configuration would have compiled something else. Whatever is in doubt stays advice.

mod c;
mod obstacle;
mod patch;
mod project;
mod rust;
mod syntax;

pub use patch::Patch;

use anyhow::{Result, ensure};
use inlay_report::Name;
use inlay_report::proof::{Claim, Proof, Proofs};
use obstacle::Obstacle;
use patch::Edit;
use project::Project;
use std::collections::BTreeSet;
use std::path::Path;

pub struct Plan {
    pub patch: Patch,
    /// One line for each proof that the patch acts on.
    pub edits: Vec<String>,
    /// One line for each other proof, with what stands in the way.
    pub advice: Vec<String>,
}

impl Plan {
    /// Edits only files under `root`. Fails if a file that it read has changed since `binary` was built.
    pub fn new(proofs: &Proofs, binary: &Path, root: &Path) -> Result<Self> {
        let project = Project::new(root, binary, &proofs.checksums)?;
        let units = c::Units::new(&project);
        let mut plan = Self { patch: Patch::default(), edits: Vec::new(), advice: Vec::new() };
        let mut list: Vec<_> = proofs.list.iter().collect();
        list.sort_by_key(|proof| (&proof.subject.span, place(proof)));
        list.dedup_by_key(|proof| (place(proof), proof.claim.clone()));
        for proof in list {
            let edits = match proof.claim {
                _ if proof.subject.span.file.ends_with(".rs") => rust::attribute(&project, proof),
                Claim::Invariant { ref start, ref reads } => c::copies(&units, proof, start, reads),
                _ => c::attribute(&units, proof),
            };
            let line = format!("{}:{}: {}", project.shown(&place(proof).file), place(proof).line, describe(proof));
            match edits.and_then(all_editable) {
                Ok(edits) if edits.is_empty() => {}
                Ok(edits) => {
                    plan.patch.add(edits);
                    plan.edits.push(line);
                }
                Err(obstacle) => plan.advice.push(format!("{line}; left to you, as {obstacle}")),
            }
        }
        let changed = project.changed_files();
        ensure!(
            changed.is_empty(),
            "{} changed since {} was built; build it again",
            changed.join(", "),
            binary.display()
        );
        Ok(plan)
    }
}

fn all_editable(edits: Vec<Edit>) -> Result<Vec<Edit>, Obstacle> {
    edits.iter().try_for_each(|edit| edit.file.require_editable())?;
    Ok(edits)
}

fn place(proof: &Proof) -> &inlay_report::Span {
    match &proof.claim {
        Claim::Invariant { start, .. } => start,
        _ => &proof.subject.span,
    }
}

fn describe(proof: &Proof) -> String {
    let function = Name::new(&proof.subject.symbol);
    match &proof.claim {
        Claim::Pure => format!("mark `{function}` pure"),
        Claim::Const => format!("mark `{function}` const"),
        Claim::Cold => format!("mark `{function}` cold"),
        Claim::Inline => format!("mark `{function}` inline"),
        Claim::Invariant { reads, .. } => {
            let variables: BTreeSet<_> = reads.iter().map(|read| format!("`{}`", Name::new(&read.variable))).collect();
            format!("test {} once, ahead of this loop", Vec::from_iter(variables).join(" and "))
        }
    }
}
