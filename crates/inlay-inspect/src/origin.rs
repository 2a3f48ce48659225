//! Where each instruction came from, according to the debug information.

use crate::machine::Body;
use crate::names::{NameId, Names};
use addr2line::{Loader, Location};
use inlay_report::Span;
use std::collections::HashMap;
use std::error::Error;

/// A copy of a function's body inside another function.
pub struct Inlined {
    pub callee: NameId,
    /// The call that it replaced.
    pub call: Option<Span>,
    /// The copy that it is inside of, if any. That one comes earlier in the function's list.
    pub parent: Option<usize>,
    /// How many instructions it has, with those of the copies inside it.
    pub instructions: u32,
}

#[derive(Default)]
pub struct Origins {
    pub inlined: Vec<Inlined>,
    /// For each instruction, the innermost copy that holds it.
    pub copies: Vec<Option<usize>>,
    /// For each instruction, its place in `files`, line and column.
    positions: Vec<Option<(u32, u32, u32)>>,
    files: Vec<String>,
}

impl Origins {
    pub fn read(debug: &Loader, body: &Body, names: &mut Names) -> Result<Self, Box<dyn Error>> {
        let mut origins = Self::default();
        let mut known = HashMap::new();
        let mut frames = Vec::new();
        for instruction in &body.instructions {
            let mut innermost_first = debug.find_frames(instruction.ip())?;
            frames.clear();
            while let Some(frame) = innermost_first.next()? {
                frames.push(frame);
            }
            let mut parent = None;
            for pair in frames.windows(2).rev() {
                let Some(callee) = &pair[0].function else { continue };
                let (callee, call) = (names.intern(&callee.raw_name()?), origins.position(pair[1].location.as_ref()));
                let copy = *known.entry((parent, callee, call)).or_insert_with(|| {
                    origins.inlined.push(Inlined { callee, call: origins.to_span(call), parent, instructions: 0 });
                    origins.inlined.len() - 1
                });
                origins.inlined[copy].instructions += 1;
                parent = Some(copy);
            }
            let position = origins.position(frames.first().and_then(|frame| frame.location.as_ref()));
            origins.positions.push(position);
            origins.copies.push(parent);
        }
        Ok(origins)
    }

    fn position(&mut self, location: Option<&Location>) -> Option<(u32, u32, u32)> {
        let (file, line) = (location?.file?, location?.line.filter(|&line| line > 0)?);
        let index = self.files.iter().rposition(|known| known == file).unwrap_or_else(|| {
            self.files.push(file.into());
            self.files.len() - 1
        });
        Some((index as u32, line, location?.column.unwrap_or(0)))
    }

    fn to_span(&self, position: Option<(u32, u32, u32)>) -> Option<Span> {
        position.map(|(file, line, column)| Span { file: self.files[file as usize].clone(), line, column })
    }

    pub fn span(&self, instruction: usize) -> Option<Span> {
        self.to_span(self.positions[instruction])
    }

    pub fn is_known(&self) -> bool {
        !self.files.is_empty()
    }
}
