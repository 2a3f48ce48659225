//! Variables that only a rare path changes: the iterations between two such paths become an inner loop.
//! ```text
//! before: loop { if rare { k = new() }; use(f(k)) }
//! after:  loop { y = f(k); while !rare { use(y) }; k = new(); use(f(k)) }
//! ```
//! Every iteration runs the instructions that it ran before, so this needs no proof. LLVM then hoists what is computed
//! from those variables, and `unswitch` takes out the tests of them.

use crate::analysis::loops::Body;
use crate::context::{Bargain, Context};
use crate::cost;
use crate::passes::visit;
use crate::rewrite::registers::{self, Request};
use inlay_llvm::{Block, Inst, Module, Opcode};
use inlay_report::Rewrite;
use rustc_hash::FxHashSet;

const LARGEST_LOOP: u32 = 400;
const MOST_VARIABLES: usize = 24;

/// The paths that are left out may take this share of iterations.
const RARE: f64 = 0.35;

/// The share of each iteration that must be saved.
const LEAST_SAVING: f64 = 0.1;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        for header in visit::loops_inside_out(module, &function) {
            let Some((body, site)) = visit::warm_loop(module, cx, &header) else { continue };
            let Some(plan) = find(cx, &body) else { continue };
            let bargain = Bargain { added: body.size_after_detours(&plan.common), gain: site.count * plan.saving };
            if cx.weigh(bargain).is_err() {
                continue;
            }
            let request = Request::without_cells(&body.blocks, &plan.common);
            let rewrite = Rewrite::Isolated { values: plan.variables };
            registers::draft(module, &request);
            module.remove_unreachable_blocks(&function);
            cx.done(&function, site, bargain, rewrite);
        }
    }
}

struct Plan<'m> {
    common: Vec<Block<'m>>,
    variables: u32,
    /// For one iteration.
    saving: f64,
}

fn find<'m>(cx: &Context, body: &Body<'m>) -> Option<Plan<'m>> {
    if body.size() > LARGEST_LOOP || !body.may_copy() {
        return None;
    }
    let phis = body.header().phis().into_iter().take(MOST_VARIABLES);
    let variables: Vec<_> = phis.filter_map(|phi| Variable::of(body, phi)).collect();
    let plan = |variable: &Variable<'m>| {
        let common = body.avoiding(|block| variable.changed_in.contains(&block))?;
        let rare = body.share_leaving(&common);
        let steady: Vec<_> =
            variables.iter().filter(|it| !it.changed_in.iter().any(|it| common.contains(it))).collect();
        let hoisted = body.time_computed_from(&common, steady.iter().flat_map(|it| &it.copies).map(|it| it.value()));
        let has_calls = common.iter().flat_map(|block| block.insts()).any(cost::is_real_call);
        let entries = rare + 1.0 / cx.trips(body.analysis, body.of);
        let saving = hoisted * if has_calls { 0.5 } else { 1.0 } - entries * (hoisted + 2.0);
        let pays = rare <= RARE && saving >= body.time() * LEAST_SAVING;
        (pays || cx.settings.stress).then_some(Plan { common, variables: steady.len() as u32, saving })
    };
    variables.iter().filter_map(plan).max_by(|a, b| a.saving.total_cmp(&b.saving))
}

/// A phi of the header that some iterations leave as it is.
struct Variable<'m> {
    /// The phis that carry it round the loop.
    copies: Vec<Inst<'m>>,
    /// The blocks that its new values arrive from.
    changed_in: FxHashSet<Block<'m>>,
}

impl<'m> Variable<'m> {
    fn of(body: &Body<'m>, phi: Inst<'m>) -> Option<Self> {
        let (mut copies, mut changed_in, mut is_kept) = (vec![phi], FxHashSet::default(), false);
        let mut next = 0;
        while let Some(&copy) = copies.get(next).filter(|_| next < MOST_VARIABLES) {
            next += 1;
            for (value, from) in copy.incoming().into_iter().filter(|&(_, from)| body.of.contains(from)) {
                let is_join = |inst: &Inst<'m>| {
                    inst.opcode() == Opcode::Phi && inst.block() != body.header() && body.of.contains(inst.block())
                };
                match value.as_inst().filter(is_join) {
                    _ if value == phi.value() => is_kept = true,
                    Some(join) if copies.contains(&join) => {}
                    Some(join) => copies.push(join),
                    None => drop(changed_in.insert(from)),
                }
            }
        }
        (is_kept && next == copies.len() && !changed_in.is_empty()).then_some(Self { copies, changed_in })
    }
}
