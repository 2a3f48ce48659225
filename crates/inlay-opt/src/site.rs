//! From a place in the IR to a place in the source.

use inlay_llvm::{Function, Inst, Location, Loop, Position, VERBATIM};
use inlay_report::{Span, source_symbol};
use std::iter::successors;
use std::path::Path;

/// What a finding needs to know of its place. It outlives edits.
#[derive(Clone)]
pub struct Site {
    /// The source function that `span` lies in.
    pub function: String,
    pub span: Option<Span>,
    /// For a call that is left: where its callee starts.
    pub definition: Option<Span>,
    /// The functions that this code was inlined through, and the one that holds it now.
    pub within: Vec<String>,
    /// How often it runs.
    pub count: f64,
}

impl Site {
    pub fn new(holder: Function, location: Option<Location>, count: f64) -> Self {
        let frames = frames(location);
        let shown = user_frame(&frames);
        let holder = symbol(holder);
        // Without debug information a frame has only a plain name, so the holder's symbol says more.
        let inlined = shown.filter(|&index| index + 1 < frames.len()).map(|index| frames[index].function.clone());
        Self {
            function: inlined.unwrap_or_else(|| holder.clone()),
            span: shown.map(|index| span(&frames[index])),
            definition: None,
            within: frames.into_iter().map(|frame| frame.function).chain([holder]).collect(),
            count,
        }
    }
}

/// The symbol that the source gave to this function, or to the one it was cloned from.
pub fn symbol(function: Function) -> String {
    source_symbol(function.name().trim_start_matches(VERBATIM)).to_owned()
}

pub fn span_of(inst: Inst) -> Option<Span> {
    let frames = frames(location_of(inst));
    user_frame(&frames).map(|index| span(&frames[index]))
}

/// An instruction that was merged or moved has no line, and borrows that of a neighbour.
pub fn location_of(inst: Inst) -> Option<Location> {
    let operands = inst.operands().filter_map(|operand| operand.as_inst());
    let nearby = [inst].into_iter().chain(operands).chain(successors(inst.next(), |inst| inst.next()));
    nearby.filter_map(Inst::location).find(|location| location.position().line != 0).or(inst.location())
}

pub fn location_of_loop(of: Loop) -> Option<Location> {
    of.location().filter(|location| location.position().line != 0).or_else(|| location_of(of.header().start()))
}

/// Innermost first.
pub fn frames(location: Option<Location>) -> Vec<Position> {
    successors(location, |location| location.inlined_at()).map(Location::position).collect()
}

/// The innermost frame in code that the user can edit, or else the innermost.
fn user_frame(frames: &[Position]) -> Option<usize> {
    frames.iter().position(|frame| !span(frame).is_in_library()).or((!frames.is_empty()).then_some(0))
}

pub fn span(position: &Position) -> Span {
    let file = Path::new(&position.directory).join(&position.file).display().to_string();
    Span { file, line: position.line, column: position.column }
}
