//! Tests only once that a static variable has been made: that of a C++ function, or Rust's `LazyLock` or `OnceLock`.
//! ```text
//! before: loop { if !acquire(made) { make() }; use() }
//! after:  seen = false; loop { if !seen { seen = acquire(made) }; if !seen { make() }; use() }
//! ```
//! The flag never clears, and one acquiring load is enough to see the variable. The load is then on a rare path, so it
//! no longer ends what the loop knows of memory. Rust may reset the flag of a `static mut`, though never while another
//! thread looks at it, so there a plain load stays.

use crate::context::{Bargain, Context};
use crate::rewrite::{LIKELY, new_slot};
use indexmap::IndexMap;
use inlay_llvm::{Editor, Inst, InstId, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;

const SIZE: u32 = 3;
const SAVING: f64 = 4.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        let (analysis, mut by_flag) = (module.analyze(module.get(&function)), IndexMap::<_, Vec<_>>::new());
        for load in
            analysis.function.insts().filter(|&it| when_made(it).is_some() && analysis.loop_of(it.block()).is_some())
        {
            let Some(site) = cx.site(analysis, load) else { continue };
            if let Ok(bargain) = cx.weigh(Bargain { added: SIZE, gain: site.count * SAVING }) {
                by_flag.entry(load.operand(0).id()).or_default().push(load.id());
                cx.done(&function, site, bargain, Rewrite::Reused);
            }
        }
        if !by_flag.is_empty() {
            let slots = module.edit(|edit| by_flag.values().map(|loads| remember(edit, &edit.get(loads))).collect());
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

fn remember<'e>(edit: &Editor<'e>, loads: &[Inst<'e>]) -> InstId {
    let seen = new_slot(edit, loads[0].function(), edit.integer_type(1));
    edit.before(seen.next().expect("a terminator")).store(edit.boolean(false), seen.value());
    let flags: Vec<_> = loads.iter().map(|&load| when_made(load).expect("a flag")).collect();
    for (&load, (made, may_reset)) in loads.iter().zip(flags) {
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
        let now = if may_reset { builder.load(load.ty(), load.operand(0)) } else { made };
        edit.set_weights(builder.branch(builder.compare(Predicate::Eq, now, made), after, asking), &LIKELY);
    }
    seen.id()
}
