//! Walks over loops that survive the edits made on the way.

use crate::analysis::loops::Body;
use crate::context::Context;
use crate::site::Site;
use inlay_llvm::{BlockId, FunctionId, Module};

/// The headers of the function's loops, each ahead of those around it.
pub fn loops_inside_out(module: &Module, function: &FunctionId) -> Vec<BlockId> {
    let loops = module.analyze(module.get(function)).loops();
    loops.into_iter().rev().map(|found| found.header().id()).collect()
}

/// The loop at this header, unless an edit has removed it, or it is cold or out of bounds for the running pass.
pub fn warm_loop<'m>(module: &'m Module, cx: &Context, header: &BlockId) -> Option<(Body<'m>, Site)> {
    let header = module.find(header)?;
    let analysis = module.analyze(header.function());
    let found = analysis.loop_headed_by(header)?;
    cx.loop_site(analysis, found).map(|site| (Body::new(analysis, found), site))
}
