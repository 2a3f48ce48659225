//! Tests only once that a static variable has been made: that of a C++ function, or Rust's `LazyLock` or `OnceLock`.
//! ```text
//! before: loop { if !acquire(made) { make() }; use() }
//! after:  seen = false; loop { if !seen { seen = acquire(made) }; if !seen { make() }; use() }
//! ```
//! One acquiring load is enough to see the variable. It is then on a rare path, and no longer ends what the loop knows of
//! memory. C++ never clears the flag. Rust may in a `static mut`, so there a plain load stays, and whatever may talk to
//! another thread makes the loop ask again.

use crate::analysis::loops::Body;
use crate::analysis::reach::may_remap;
use crate::context::{Bargain, Context};
use crate::rewrite::{LIKELY, new_slot};
use indexmap::IndexMap;
use inlay_llvm::{Editor, Inst, InstId, Module, Opcode, Predicate, Value, ValueId};
use inlay_report::Rewrite;

const SIZE: u32 = 3;
const SAVING: f64 = 4.0;

struct Flag {
    loads: Vec<InstId>,
    made: ValueId,
    /// What may talk to another thread, if the flag can be cleared.
    doubts: Option<Vec<InstId>>,
}

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        let (analysis, mut flags) = (module.analyze(module.get(&function)), IndexMap::new());
        let is_doubt = |inst: &Inst| may_remap(*inst) && when_made(*inst).is_none();
        for (load, (made, may_reset)) in analysis.function.insts().filter_map(|it| Some((it, when_made(it)?))) {
            let Some((around, site)) = analysis.loop_of(load.block()).zip(cx.site(analysis, load)) else { continue };
            let body = Body::new(analysis, around);
            let asking: f64 =
                body.insts().filter(|it| may_reset && is_doubt(it)).map(|it| body.share(it.block())).sum();
            if let Ok(bargain) = cx.weigh(Bargain { added: SIZE, gain: site.count * SAVING * (1.0 - 2.0 * asking) }) {
                let doubts = || may_reset.then(|| analysis.function.insts().filter(is_doubt).map(Inst::id).collect());
                let flag = || Flag { loads: Vec::new(), made: made.id(), doubts: doubts() };
                flags.entry(load.operand(0).id()).or_insert_with(flag).loads.push(load.id());
                cx.done(&function, site, bargain, Rewrite::Reused);
            }
        }
        if !flags.is_empty() {
            let slots = module.edit(|edit| flags.values().map(|flag| remember(edit, flag)).collect());
            module.promote_slots(&slots);
        }
    }
}

/// For a load of such a flag: its value once the variable is made, and whether that may be undone.
fn when_made(load: Inst) -> Option<(Value, bool)> {
    let is_atomic = load.opcode() == Opcode::Load && load.is_atomic() && !load.is_volatile();
    let flag = is_atomic.then(|| load.operand(0)).filter(|it| it.is_constant())?.underlying_object().as_global()?;
    match load.ty().integer_bits() {
        _ if flag.is_thread_local() => None,
        Some(8) if flag.name().starts_with("_ZGV") && flag.value() == load.operand(0) => {
            Some((load.ty().integer(1), false))
        }
        Some(32) => {
            let branch = Some(load.block().terminator()).filter(|it| it.opcode() == Opcode::Branch)?;
            let test = branch.condition()?.as_inst().filter(|it| it.predicate() == Some(Predicate::Eq))?;
            let mut callees = load.block().successor(1).insts().filter_map(|it| it.as_call()?.callee());
            let is_once = test.operand(0) == load.value() && callees.any(|it| makes_once(&it.name()));
            test.operand(1).as_integer().filter(|_| is_once).map(|_| (test.operand(1), true))
        }
        _ => None,
    }
}

fn makes_once(symbol: &str) -> bool {
    let is_lock = symbol.contains("3std4sync9once_lock") && symbol.contains("10initialize");
    is_lock || symbol.contains("3std3sys4sync4once") && symbol.contains("4Once4call")
}

fn remember(edit: &Editor, flag: &Flag) -> InstId {
    let (loads, made) = (edit.get(&flag.loads), edit.get(&flag.made));
    let seen = new_slot(edit, loads[0].function(), edit.integer_type(1));
    for inst in flag.doubts.iter().flatten().map(|doubt| edit.get(doubt)).chain(seen.next()) {
        edit.before(inst).store(edit.boolean(false), seen.value());
    }
    for load in loads {
        let ahead = load.block();
        let asking = edit.split_block(load);
        let after = edit.split_block(load.next().expect("a load is no terminator"));
        let known = edit.new_block_before(asking);
        let answer = edit.before(after.start()).phi(load.ty(), &[(made, known)]);
        edit.replace_uses(load.value(), answer.value());
        edit.add_incoming(answer, load.value(), asking);
        let builder = edit.before(asking.terminator());
        builder.store(builder.compare(Predicate::Eq, load.value(), made), seen.value());
        let builder = edit.reopen(ahead).located_as(load);
        edit.set_weights(builder.branch(builder.load(edit.integer_type(1), seen.value()), known, asking), &LIKELY);
        let builder = edit.at_end(known).located_as(load);
        let now = if flag.doubts.is_some() { builder.load(load.ty(), load.operand(0)) } else { made };
        edit.set_weights(builder.branch(builder.compare(Predicate::Eq, now, made), after, asking), &LIKELY);
    }
    seen.id()
}
