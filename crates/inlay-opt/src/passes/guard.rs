//! Guarded loops: keep flags, bounds, pointers and cursors in registers, though something in the loop may touch them.
//! ```text
//! before: loop { if s.flag { .. }; out[s.n] = x; s.n += 1; if full { grow(s) } }
//! after:  load s.flag, s.n;  if out[s.n..] is apart from both { fast loop } else { the old loop }
//! ```
//! Three things stand between a value and a register, and each has its answer:
//! - a store whose range is known on entry is tested once, ahead of the loop;
//! - any other store is tested each time, and a hit goes on in the old loop, just before that store;
//! - a rare path with a call is left to the old loop, which comes back after that iteration.
//!
//! The ranges are worked out as if the registers were right. By induction they are: until the first overlap the fast
//! loop does what the old one does, so its next address is in the tested range, and is no overlap either.
//!
//! A cell that may not exist, because the loop might leave before it is read, is loaded once the old loop has read it.
//!
//! A cell's stores stay in the loop, unless everything that could see them is ruled out the same way. Then they are
//! made on the way out, and only if the old loop would have made one.

pub mod isolate;
mod tests_needed;

use super::{values, visit};
use crate::analysis::cells::{Presence, Survey};
use crate::analysis::loops::Body;
use crate::analysis::{effects, loops, reach};
use crate::context::{Bargain, Context};
use crate::cost;
use crate::rewrite::registers::{self, CellRequest, Request};
use crate::site::{Site, span_of};
use indexmap::IndexSet;
use inlay_llvm::{Block, BlockId, FunctionId, Inst, InstId, Module, Opcode};
use inlay_report::{Reason, Rewrite};

/// A larger loop has no registers to spare.
const LARGEST_LOOP: u32 = 500;

/// A block with a call that runs in at most this share of iterations is left to the old loop.
const RARE: f64 = 0.2;

/// So is a block with a store that runs in at most this share, if that spares tests or frees cells.
const VERY_RARE: f64 = 0.05;

/// The fast copy must run at least this share of iterations to their end.
const COMMON: f64 = 0.6;

/// A rewrite that is estimated to save a smaller share of each iteration is lost in the noise of the estimate.
const LEAST_SAVING: f64 = 0.04;

/// A plan is drafted at most so often, each time without the cells whose tests cost too much.
const MOST_DRAFTS: usize = 3;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        for mut header in visit::loops_inside_out(module, &function) {
            let mut unwanted = Vec::new();
            for _ in 0..MOST_DRAFTS {
                let Some(plan) = find(module, cx, &header, &unwanted) else { break };
                let costly = try_plan(module, cx, &function, plan);
                // A draft that was given up may have left new blocks ahead of the header.
                let around = module.find(&header).and_then(|it| module.analyze(it.function()).loop_of(it));
                let Some(around) = around.filter(|_| !costly.is_empty()) else { break };
                header = around.header().id();
                unwanted.extend(costly);
            }
        }
    }
}

/// Costs and savings are for one iteration.
struct Plan {
    site: Site,
    request: Request,
    cells: Vec<CellPlan>,
    /// How often each of the request's writers and readers runs.
    shares: Vec<f64>,
    /// How often the dispatch runs.
    entries: f64,
    time: f64,
    size: u32,
    /// The size of the common blocks that follow a rare one, which need their copy even without a guard.
    size_after_rare: u32,
    could_vectorize: bool,
    is_stressed: bool,
}

struct CellPlan {
    size: i64,
    first_load: InstId,
    load_saving: f64,
    store_saving: f64,
    /// Indices into the request's lists.
    writers: Vec<usize>,
    readers: Vec<usize>,
}

fn find(module: &Module, cx: &mut Context, header: &BlockId, unwanted: &Vec<InstId>) -> Option<Plan> {
    let (body, site) = visit::warm_loop(module, cx, header)?;
    // The loop around a drain has the same cells, and needs its tests less often.
    let unwanted = module.find(unwanted).filter(|_| !loops::is_drain(body.of) || cx.settings.stress)?;
    let whole = (body.size() <= LARGEST_LOOP).then(|| body.blocks.clone());
    let rare_calls = rare_paths_to_calls(&body);
    let without_calls = common_blocks(&body, |block| rare_calls.contains(&block));
    let without_rare =
        common_blocks(&body, |block| body.share(block) <= VERY_RARE && block.insts().any(Inst::may_write));
    let choices: IndexSet<_> = [without_rare, without_calls, whole].into_iter().flatten().collect();
    let plans = choices.iter().map(|common| {
        let survey = Survey::new(&body, common, &unwanted);
        (plan(cx, &body, site.clone(), common, &survey), survey)
    });
    let (plan, survey) = plans.max_by(|a, b| a.0.promise().total_cmp(&b.0.promise()))?;
    if unwanted.is_empty() {
        report_refusals(cx, &body, &survey);
    }
    if survey.cells.is_empty() {
        return None;
    }
    let best =
        Bargain { added: plan.size_after_rare, gain: plan.site.count * plan.net_saving(plan.best_saving(), 0.0, true) };
    match if body.may_copy() { cx.weigh(best) } else { Err(Reason::CannotCopy) } {
        Ok(_) => return Some(plan),
        Err(reason) => cx.missed(plan.site, best.gain, reason),
    }
    None
}

/// The rare blocks that call or synchronize, and those that the way to them starts with.
fn rare_paths_to_calls<'m>(body: &Body<'m>) -> IndexSet<Block<'m>> {
    let is_obstacle = |inst| cost::is_real_call(inst) || effects::synchronizes(inst);
    let mut rare = IndexSet::new();
    for &call in body.blocks.iter().filter(|block| block.insts().any(is_obstacle)) {
        let mut above = Some(call);
        while let Some(block) = above.filter(|&it| body.share(it) <= RARE && rare.insert(it)) {
            above = body.analysis.immediate_dominator(block);
        }
    }
    rare
}

/// The blocks of an iteration that takes no rare path, if there are such paths.
fn common_blocks<'m>(body: &Body<'m>, is_rare: impl Fn(Block<'m>) -> bool) -> Option<Vec<Block<'m>>> {
    let common = body.avoiding(is_rare)?;
    (cost::total_size(common.iter().copied()) <= LARGEST_LOOP && body.share_leaving(&common) <= 1.0 - COMMON)
        .then_some(common)
}

/// Users can do something about a value that the loop keeps reading only to test it.
fn report_refusals<'m>(cx: &mut Context, body: &Body<'m>, survey: &Survey<'_, 'm>) {
    for (load, reason) in &survey.refused {
        let is_innermost_around = body.analysis.loop_of(load.block()) == Some(body.of);
        let steers = |inst: Inst<'m>| {
            let is_computed_from =
                |condition, given: &dyn Fn(Inst<'m>) -> bool| body.is_computed_from(condition, given);
            inst.condition().is_some_and(|it| is_computed_from(it, &|given| given == *load) && !body.is_invariant(it))
        };
        if let Some(site) =
            cx.site(body.analysis, *load).filter(|_| is_innermost_around && load.block().insts().any(steers))
        {
            let lost = site.count * 3.0;
            cx.missed(site, lost, reason.clone());
        }
    }
}

fn plan<'m>(cx: &Context, body: &Body<'m>, site: Site, common: &[Block<'m>], survey: &Survey<'_, 'm>) -> Plan {
    let insts = || common.iter().flat_map(|block| block.insts());
    let could_vectorize = common.len() == body.blocks.len() && body.could_vectorize(common);
    // Across a call a value needs one of the few saved registers, or a stack slot that is no better than the cell.
    let has_calls = insts().any(|inst| cost::is_real_call(inst) && body.share(inst.block()) > RARE);
    let register_worth = if has_calls { 0.4 } else { 1.0 };
    let steady: Vec<_> = survey.cells.iter().filter(|cell| !cell.is_written()).collect();
    let steady_loads = steady.iter().flat_map(|cell| cell.loads().chain(survey.carriers(cell))).map(Inst::value);
    let steady_saving = body.time_computed_from(common, steady_loads) / steady.len().max(1) as f64;
    let (mut writers, mut readers, mut cells, mut requests) =
        (IndexSet::new(), IndexSet::new(), Vec::new(), Vec::new());
    for cell in &survey.cells {
        let runs =
            |accesses: &mut dyn Iterator<Item = Inst<'m>>| accesses.map(|it| body.share(it.block())).sum::<f64>();
        let (loads, stores) = (runs(&mut cell.loads()), runs(&mut cell.stores()));
        // A store that seldom runs costs less than the flag that would say whether it ran.
        let may_defer =
            cell.is_written() && cell.readers.is_some() && (stores > 0.8 || could_vectorize || cx.settings.stress);
        // A base that is loaded may change ahead of the store, which then goes elsewhere.
        let is_sure = || {
            body.is_invariant(cell.base) && reach::surely_meets(body, &|inst| cell.stores().any(|store| store == inst))
        };
        let deferred_readers = cell.readers.iter().flatten().filter(|_| may_defer);
        cells.push(CellPlan {
            size: cell.size,
            first_load: cell.loads().find(|load| body.share(load.block()) >= 0.1).expect("a cell has a load").id(),
            // A load of what the last iteration stored also waits for that store.
            load_saving: if cell.is_written() { loads * 2.5 } else { loads * 0.8 + steady_saving } * register_worth,
            store_saving: if may_defer { stores } else { 0.0 },
            writers: cell.writers.iter().map(|&writer| writers.insert_full(writer).0).collect(),
            readers: deferred_readers.map(|&reader| readers.insert_full(reader).0).collect(),
        });
        requests.push(CellRequest {
            base: cell.base.id(),
            offset: cell.offset,
            accesses: cell.accesses.iter().map(|access| access.id()).collect(),
            presence: match &cell.presence {
                Presence::Given(given, span) => {
                    Presence::Given(given.iter().map(|&(it, holds)| (it.id(), holds)).collect(), span.clone())
                }
                Presence::Awaited => Presence::Awaited,
            },
            carriers: survey.carriers(cell).into_iter().map(Inst::id).collect(),
            deferral: may_defer.then(is_sure),
        });
    }

    let ids = |blocks: &[Block]| blocks.iter().map(|block| block.id()).collect();
    let is_cell_load =
        |it: Inst| it.opcode() == Opcode::Load && requests.iter().any(|cell| cell.accesses.contains(&it.id()));
    let doubtful_readers = readers.iter().map(|&it| (!is_cell_load(it)).then(|| it.id())).collect();
    Plan {
        site,
        cells,
        shares: writers.iter().chain(&readers).map(|access| body.share(access.block())).collect(),
        entries: 1.0 / cx.trips(body.analysis, body.of) + body.share_leaving(common),
        time: body.time(),
        size: cost::total_size(common.iter().copied()),
        size_after_rare: body.size_after_detours(common),
        could_vectorize,
        is_stressed: cx.settings.stress,
        request: Request {
            blocks: ids(&body.blocks),
            common: ids(common),
            cells: requests,
            writers: writers.into_iter().map(Inst::id).collect(),
            readers: doubtful_readers,
        },
    }
}

impl Plan {
    fn best_saving(&self) -> f64 {
        self.cells.iter().map(|cell| cell.load_saving + cell.store_saving).sum()
    }

    /// A rough worth, to choose among plans before their tests are known. Each doubt may need one.
    fn promise(&self) -> f64 {
        let tests: f64 = self.shares.iter().map(|share| 0.05 + share * 0.3).sum();
        let vectors = if self.could_vectorize { self.time * 0.3 } else { 0.0 };
        if self.cells.is_empty() { f64::MIN } else { self.best_saving() + vectors - tests - self.entries }
    }

    /// What an iteration saves in all. `ahead` is the cost of the tests in the dispatch.
    fn net_saving(&self, saving: f64, ahead: f64, may_vectorize: bool) -> f64 {
        let vectors = if self.could_vectorize && may_vectorize { self.time * 0.3 } else { 0.0 };
        let fast_share = if self.request.awaits() { 1.0 - self.entries } else { 1.0 };
        let net = (saving + vectors) * fast_share - self.entries * (ahead + self.cells.len() as f64);
        if net < self.time * LEAST_SAVING { 0.0 } else { net }
    }
}

/// Drafts the plan, and keeps it if it pays. If it might pay without some cells, gives their loads.
fn try_plan(module: &mut Module, cx: &mut Context, function: &FunctionId, plan: Plan) -> Vec<InstId> {
    let draft = registers::draft(module, &plan.request);
    let tests = tests_needed::choose(module, &plan, &draft);
    let costly = if cx.settings.stress { Vec::new() } else { tests.costly_cells(&plan) };
    let bargain = Bargain {
        added: if tests.is_empty() && !plan.request.awaits() { plan.size_after_rare } else { plan.size + tests.size() },
        gain: plan.site.count
            * tests.net_saving(&plan)
            * values::guards::share(module, cx, &draft.guard).unwrap_or(1.0),
    };
    let verdict = match costly.first() {
        Some(&cell) => {
            let writer = plan.cells[cell].writers.iter().max_by(|&&a, &&b| plan.shares[a].total_cmp(&plan.shares[b]));
            Err(Reason::StoreMayAlias { store: writer.and_then(|&it| span_of(module.get(&plan.request.writers[it]))) })
        }
        None => cx.weigh(bargain),
    };
    let values = plan.cells.len() as u32;
    match verdict {
        Ok(bargain) => {
            let rewrite = match (tests.is_empty(), plan.request.common.len() < plan.request.blocks.len()) {
                (false, _) => Rewrite::Guarded { values },
                (true, true) => Rewrite::Isolated { values },
                (true, false) => Rewrite::Promoted { values },
            };
            module.edit(|edit| tests.insert(edit, &draft));
            values::guards::finish(module, cx, &draft.guard);
            cx.done(function, plan.site, bargain, rewrite);
        }
        Err(reason) => {
            module.edit(|edit| edit.set_operand(edit.get(&draft.gate), 0, edit.boolean(true)));
            cx.touch(function);
            if costly.is_empty() || costly.len() == plan.cells.len() {
                let lost = plan.site.count * plan.cells.iter().map(|cell| cell.load_saving).sum::<f64>();
                cx.missed(plan.site, lost, reason);
            }
        }
    }
    module.edit(|edit| {
        let bases = draft.cells.iter().map(|cell| edit.get(&cell.base));
        bases.for_each(|base| edit.replace(base, base.operand(0)));
    });
    module.remove_unreachable_blocks(function);
    let may_retry = costly.len() < plan.cells.len();
    costly.into_iter().filter(|_| may_retry).map(|cell| plan.cells[cell].first_load.clone()).collect()
}
