//! Tests only once that a C++ function's static variable has been made.
//! ```text
//! before: loop { if !acquire(made) { make() }; use() }
//! after:  seen = false; loop { if !seen { seen = acquire(made) }; if !seen { make() }; use() }
//! ```
//! The flag never clears, and one acquiring load is enough to see the variable. The load is then on a rare path, so it
//! no longer ends what the loop knows of memory.

use crate::context::{Bargain, Context};
use crate::rewrite::{LIKELY, new_slot};
use indexmap::IndexMap;
use inlay_llvm::{Editor, Inst, InstId, Module, Opcode, Predicate};
use inlay_report::Rewrite;

const SIZE: u32 = 3;
const SAVING: f64 = 4.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        let (analysis, mut by_flag) = (module.analyze(module.get(&function)), IndexMap::<_, Vec<_>>::new());
        for load in analysis.function.insts().filter(|&it| reads_flag(it) && analysis.loop_of(it.block()).is_some()) {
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

fn reads_flag(inst: Inst) -> bool {
    inst.opcode() == Opcode::Load
        && inst.is_atomic()
        && !inst.is_volatile()
        && inst.ty().integer_bits() == Some(8)
        && inst.operand(0).as_global().is_some_and(|flag| flag.name().starts_with("_ZGV") && !flag.is_thread_local())
}

/// Once the variable is made, the flag's first byte is one.
fn remember<'e>(edit: &Editor<'e>, loads: &[Inst<'e>]) -> InstId {
    let seen = new_slot(edit, loads[0].function(), edit.integer_type(1));
    edit.before(seen.next().expect("a terminator")).store(edit.boolean(false), seen.value());
    for &load in loads {
        let (ahead, made) = (load.block(), load.ty().integer(1));
        let asking = edit.split_block(load);
        let after = edit.split_block(load.next().expect("a load is no terminator"));
        let answer = edit.before(after.start()).phi(load.ty(), &[(made, ahead)]);
        edit.replace_uses(load.value(), answer.value());
        edit.add_incoming(answer, load.value(), asking);
        let builder = edit.before(asking.terminator());
        builder.store(builder.compare(Predicate::Eq, load.value(), made), seen.value());
        let builder = edit.reopen(ahead).located_as(load);
        edit.set_weights(builder.branch(builder.load(edit.integer_type(1), seen.value()), after, asking), &LIKELY);
    }
    seen.id()
}
