//! `--max-frame FUNCTION=BYTES`: no instance or clone of the function takes more stack.

use super::{Checker, Verdict, Violation, unknown};
use crate::{Frame, Function, NoMatch, Target};

impl Checker<'_> {
    pub(super) fn max_frame(&self, query: &str, limit: u64) -> Result<Verdict, NoMatch> {
        let scope = self.scope(query)?;
        let functions = self.program.functions.iter().filter(|function| scope.has_function(function));
        let frames: Vec<_> = functions.map(|function| (function, self.frame_with_parts(function, &[]))).collect();
        let about = |function: &Function, what: String| {
            let start = (0..function.instructions()).find_map(|index| function.origins.span(index));
            Violation::new(format!("`{}` {what}", self.program.function_name(function)), start)
        };
        let too_large = frames.iter().filter(|(_, frame)| frame.bytes > limit);
        let violations: Vec<_> =
            too_large.map(|(function, frame)| about(function, format!("takes {} bytes", frame.bytes))).collect();
        if !violations.is_empty() {
            return Ok(Verdict::Fails(violations));
        }
        if let Some((function, _)) = frames.iter().find(|(_, frame)| frame.variable) {
            return Ok(Verdict::Unknown(about(function, "takes an amount that depends on the run".into())));
        }
        Ok(match frames.iter().map(|(_, frame)| frame.bytes).max() {
            Some(bytes) => Verdict::Holds(format!("it takes {bytes}")),
            None => unknown(format!("`{query}` has no frame in this binary: it is inlined everywhere, or imported")),
        })
    }

    /// A split part's frame lies on top of the frame of the part that calls it.
    fn frame_with_parts(&self, function: &Function, callers: &[usize]) -> Frame {
        let mut whole = function.frame;
        for call in function.calls.iter().filter(|call| self.stays_inside(function, call)) {
            let Some(Target::Function(index)) = call.target else { continue };
            if !callers.contains(&index) {
                let part = self.frame_with_parts(&self.program.functions[index], &[callers, &[index]].concat());
                whole.bytes = whole.bytes.max(part.bytes + if call.tail { 0 } else { function.frame.bytes });
                whole.variable |= part.variable;
            }
        }
        whole
    }
}
