//! Puts small blocks that never leave their function on the stack.
//! ```text
//! before: p = malloc(n); ..; free(p)
//! after:  p = if n <= ROOM && !taken { taken = true; room } else { malloc(n) }; ..;
//!         if p == room { taken = false } else { free(p) }
//! ```
//! Every use of the pointer is known, so no other code frees it or keeps it. A vector that grows needs two rooms.
//! This runs last, when LLVM has inlined all that it will.

use crate::analysis::call_graph::Cycles;
use crate::context::{Bargain, Context};
use crate::passes::inline;
use crate::rewrite::{new_slot, weights};
use indexmap::IndexSet;
use inlay_llvm::{Block, Builder, Call, Editor, Function, Inst, InstId, Module, Opcode, Predicate, Value};
use inlay_report::Rewrite;

const MOST_VALUES: usize = 400;

/// What this and inlining together may add to a frame, and the least room that is worth having.
const FRAME_GROWTH: u64 = 208;
const LEAST_ROOM: i64 = 32;

/// As the allocators align.
const ALIGNMENT: u32 = 16;

/// What a pair of calls costs, and how often a size that is not known fits.
const SAVING: f64 = 50.0;
const FITS: f64 = 0.6;
const SIZE_EACH: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Allocates,
    Frees,
}

/// Pointers that may be copies of one another, with the calls that concern them.
#[derive(Default)]
struct Family<'m> {
    pointers: IndexSet<Value<'m>>,
    allocations: Vec<Call<'m>>,
    frees: IndexSet<Call<'m>>,
    borrowers: IndexSet<Call<'m>>,
}

struct Plan {
    allocations: Vec<InstId>,
    frees: Vec<InstId>,
    borrowers: Vec<InstId>,
    rooms: i64,
    bytes: i64,
}

pub fn run(module: &mut Module, cx: &mut Context) {
    let mut cycles = None;
    for function in cx.functions(module) {
        let Some((plan, bargain)) = find(module, cx, module.get(&function)) else { continue };
        let (analysis, first) = (module.analyze(module.get(&function)), module.get(&plan.allocations[0]));
        let is_recursive = cycles.get_or_insert_with(|| Cycles::of(module)).contains(analysis.function)
            || calls_unknown_code(module, analysis.function) && may_be_called_back(analysis.function);
        if let Some(site) = cx.site(analysis, first).filter(|_| !is_recursive && cx.weigh(bargain).is_ok()) {
            let slots = module.edit(|edit| apply(edit, &plan));
            module.promote_slots(&slots);
            cx.done(&function, site, bargain, Rewrite::Stacked { bytes: plan.bytes as u32 });
        }
    }
}

/// Whether code outside the module can lead here, other than by starting the program.
fn may_be_called_back(function: Function) -> bool {
    let (mut reached, mut next) = (IndexSet::from([function]), 0);
    while let Some(&function) = reached.get_index(next) {
        if next > MOST_VALUES || !(function.has_only_known_callers() || function.name() == "main") {
            return true;
        }
        reached.extend(function.callers().into_iter().map(|call| call.function()));
        next += 1;
    }
    false
}

fn calls_unknown_code<'m>(module: &'m Module, function: Function<'m>) -> bool {
    let (mut reached, mut next) = (IndexSet::from([function]), 0);
    while let Some(&function) = reached.get_index(next).filter(|_| next < MOST_VALUES) {
        next += 1;
        let is_plain = |call: Call| module.is_library_call(call) && call.target().name() != "qsort";
        let is_known = |call: &Call| call.has("noreturn") || call.has("nocallback") || is_plain(*call);
        for call in function.calls().filter(|call| !is_known(call)) {
            let Some(callee) = call.callee().filter(|it| it.has_body()) else { return true };
            reached.insert(callee);
        }
    }
    next < reached.len()
}

/// The family that gains most.
fn find<'m>(module: &'m Module, cx: &Context, function: Function<'m>) -> Option<(Plan, Bargain)> {
    let mut seen = IndexSet::new();
    let starts = function.calls().filter(|&call| role(module, call) == Some(Role::Allocates));
    let families = starts.filter_map(|start| {
        let mut family = Family::default();
        let stays = !seen.contains(&start.value()) && family.gather(module, start.value()).is_some();
        seen.extend(family.pointers.iter().copied());
        (stays && !family.frees.is_empty()).then_some(family)
    });
    let all = FRAME_GROWTH.saturating_sub(inline::frame_growth(function)) as i64;
    let best = families.filter_map(|it| it.plan(module, cx, all)).max_by(|a, b| a.1.gain.total_cmp(&b.1.gain))?;
    (!module.analyze(function).calls_setjmp()).then_some(best)
}

/// C++ lets a compiler leave out only the calls of `new` and `delete` that it marks as built in.
fn role(module: &Module, call: Call) -> Option<Role> {
    // An allocator that is linked into the program itself may count its calls.
    let callee = call.callee().filter(|it| !it.has_body() && !it.is_dso_local() && call.intrinsic().is_none())?;
    let role = match callee.name().as_str() {
        "malloc" | "_Znwm" | "_Znam" => Role::Allocates,
        "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" if call.opcode() == Opcode::Call => Role::Frees,
        _ => return None,
    };
    (module.is_library_call(call) && !call.is_must_tail() && !call.has_bundles()).then_some(role)
}

impl<'m> Family<'m> {
    /// None if a pointer may get out of sight.
    fn gather(&mut self, module: &'m Module, start: Value<'m>) -> Option<()> {
        let (mut next, mut differences) = (0, Vec::new());
        self.pointers.insert(start);
        while let Some(&pointer) = self.pointers.get_index(next) {
            next += 1;
            let source = pointer.as_inst().filter(|_| next < MOST_VALUES)?;
            self.allocations.extend(source.as_call());
            // Other allocations that flow in join the family. Any other pointer is on the heap, and stays there.
            let is_joined = matches!(source.opcode(), Opcode::Phi | Opcode::Select);
            let inflows = source.operands().filter(|it| is_joined && it.ty().is_pointer());
            self.pointers.extend(inflows.filter(|&it| comes_from_allocation(module, it, 6)));
            for user in pointer.users().into_iter().filter_map(Value::as_inst) {
                match (user.opcode(), user.as_call()) {
                    (Opcode::Load | Opcode::ICmp, _) => {}
                    (Opcode::Store, _) if user.operand(0) != pointer => {}
                    (Opcode::Sub, _) if !user.operand(1).is_constant() => differences.push(user),
                    (Opcode::Offset, _) if user.operand(0) != pointer => return None,
                    (
                        Opcode::Phi | Opcode::Select | Opcode::Offset | Opcode::Freeze | Opcode::PtrToInt | Opcode::Add,
                        _,
                    ) => {
                        self.pointers.insert(user.value());
                    }
                    (_, Some(call)) if role(module, call) == Some(Role::Frees) && call.operand(0) == pointer => {
                        self.frees.insert(call);
                    }
                    (_, Some(call)) if only_borrows(call, pointer) => _ = self.borrowers.insert(call),
                    _ => return None,
                }
            }
        }
        // A distance from some other object could be added to that object again.
        let joins = self
            .pointers
            .iter()
            .filter_map(|it| it.as_inst())
            .filter(|it| it.opcode() == Opcode::Phi || it.opcode() == Opcode::Select);
        let is_ours = |it: Value<'m>| it.is_constant() || it.ty().is_boolean() || self.pointers.contains(&it);
        let is_closed = joins.flat_map(|it| it.operands()).all(is_ours);
        let is_harmless = |difference: Inst<'m>| {
            is_closed && difference.operands().all(|it| self.pointers.contains(&it))
                || difference.users().iter().all(|it| it.as_inst().is_some_and(|it| it.opcode() == Opcode::ICmp))
        };
        differences.into_iter().all(is_harmless).then_some(())
    }

    fn plan(&self, module: &'m Module, cx: &Context, all: i64) -> Option<(Plan, Bargain)> {
        let rooms = self.allocations.len().min(2) as i64;
        let sizes = self.allocations.iter().map(|call| call.operand(0).as_integer().filter(|&size| size >= 0));
        let most = all / rooms / i64::from(ALIGNMENT) * i64::from(ALIGNMENT);
        let wanted = sizes.map(|size| size.unwrap_or(most)).filter(|&size| size <= most && most >= LEAST_ROOM).max()?;
        let bytes = (wanted.max(1) as u64).next_multiple_of(ALIGNMENT.into()) as i64;
        let fits = |call: &&Call<'m>| call.operand(0).as_integer().is_none_or(|size| (0..=bytes).contains(&size));
        let is_allowed = |call: &&Call<'m>| {
            cx.allows_at(call.inst()) && call.function().known_alignment(call.value()) <= ALIGNMENT.into()
        };
        let chosen: Vec<_> = self.allocations.iter().filter(fits).filter(is_allowed).collect();
        let analysis = module.analyze(chosen.first()?.function());
        let gain = chosen.iter().map(|call| cx.count(analysis, call.block()) * SAVING * FITS).sum();
        let bargain = Bargain { added: SIZE_EACH * rooms as u32 * (chosen.len() + self.frees.len()) as u32, gain };
        let mut allocations: Vec<_> = chosen.into_iter().map(|call| call.inst()).collect();
        allocations.sort_by(|a, b| cx.count(analysis, b.block()).total_cmp(&cx.count(analysis, a.block())));
        let ids = |calls: &IndexSet<Call>| calls.iter().map(|call| call.inst().id()).collect();
        let allocations = allocations.into_iter().map(Inst::id).collect();
        Some((Plan { allocations, frees: ids(&self.frees), borrowers: ids(&self.borrowers), rooms, bytes }, bargain))
    }
}

fn comes_from_allocation(module: &Module, value: Value, depth: u32) -> bool {
    value.as_inst().is_some_and(|inst| match (inst.opcode(), inst.as_call()) {
        (_, Some(call)) => role(module, call) == Some(Role::Allocates),
        (Opcode::Phi | Opcode::Select | Opcode::Offset, _) if depth > 0 && inst.operands().len() <= 4 => {
            inst.operands().any(|it| it.ty().is_pointer() && comes_from_allocation(module, it, depth - 1))
        }
        _ => false,
    })
}

fn only_borrows<'m>(call: Call<'m>, pointer: Value<'m>) -> bool {
    let places: Vec<_> = call.operands().enumerate().filter(|&(_, it)| it == pointer).map(|(index, _)| index).collect();
    let is_lent = |&index: &usize| index < call.arguments().len() && !call.may_keep(index);
    call.intrinsic() == Some("assume")
        || pointer.ty().is_pointer()
            && places.iter().all(is_lent)
            && (call.intrinsic().is_some() || !call.may_write() || call.has("nofree") && call.has("nosync"))
            && !call.is_must_tail()
}

/// Gives the stack slots that hold the flags.
fn apply(edit: &Editor, plan: &Plan) -> Vec<InstId> {
    let (function, flag) = (edit.get(&plan.frees[0]).function(), edit.integer_type(1));
    let new_room = |_| {
        let room = new_slot(edit, function, edit.array_type(edit.integer_type(8), plan.bytes as u64));
        edit.align_slot(room, ALIGNMENT);
        let is_free = new_slot(edit, function, flag);
        edit.before(is_free.next().expect("a terminator")).store(edit.boolean(true), is_free.value());
        (room.value(), is_free)
    };
    let rooms: Vec<_> = (0..plan.rooms).map(new_room).collect();
    let barrier = edit.void_type().function_of(&[]);

    for call in edit.get(&plan.allocations) {
        let (mut at, after) = set_apart(edit, call);
        let result = edit.before(after.start()).phi(call.ty(), &[]);
        edit.replace_uses(call.value(), result.value());
        edit.add_incoming(result, call.value(), after.only_predecessor().expect("the call's way"));
        for &(room, is_free) in &rooms {
            at = detour(edit, at, call, after, |ahead, taken| {
                taken.store(edit.boolean(false), is_free.value());
                // What LLVM knew of the last block's types and scopes does not hold for this one.
                taken.call_value(barrier, edit.assembly(barrier, "", "~{memory}", true), &[]);
                edit.add_incoming(result, room, taken.block());
                let fits = ahead.compare(Predicate::Ule, call.operand(0), call.operand(0).ty().integer(plan.bytes));
                ahead.all([fits, ahead.load(flag, is_free.value())])
            });
        }
        edit.at_end(at).jump(call.block());
    }
    for call in edit.get(&plan.frees) {
        let (mut at, after) = set_apart(edit, call);
        for &(room, is_free) in &rooms {
            at = detour(edit, at, call, after, |ahead, taken| {
                taken.store(edit.boolean(true), is_free.value());
                ahead.compare(Predicate::Eq, call.operand(0), room)
            });
        }
        edit.at_end(at).jump(call.block());
    }
    let borrowers = edit.get(&plan.borrowers).into_iter().filter(|it| it.opcode() == Opcode::Call);
    borrowers.filter_map(Inst::as_call).for_each(|call| edit.set_tail(call, false));
    rooms.into_iter().map(|(_, is_free)| is_free.id()).collect()
}

/// Gives the call a block of its own, an open block ahead of it, and a block after it that has no phis.
fn set_apart<'e>(edit: &Editor<'e>, call: Inst<'e>) -> (Block<'e>, Block<'e>) {
    let ahead = call.block();
    let own = edit.split_block(call);
    let next = call.next().unwrap_or_else(|| edit.gather_edges(&[own], own.successor(0)).terminator());
    next.block().phis().into_iter().filter(|_| call.is_terminator()).for_each(|phi| edit.replace(phi, phi.operand(0)));
    edit.reopen(ahead);
    (ahead, edit.split_block(next))
}

/// Goes from `at` past the call if the condition that `build` gives holds. Gives the open block for when it does not.
fn detour<'e>(
    edit: &Editor<'e>,
    at: Block<'e>,
    call: Inst<'e>,
    after: Block<'e>,
    build: impl FnOnce(&Builder<'_, 'e>, &Builder<'_, 'e>) -> Value<'e>,
) -> Block<'e> {
    let (way, next) = (edit.new_block_before(call.block()), edit.new_block_before(call.block()));
    let (ahead, taken) = (edit.at_end(at).located_as(call), edit.at_end(way).located_as(call));
    let condition = build(&ahead, &taken);
    taken.jump(after);
    edit.set_weights(ahead.branch(condition, way, next), &weights(&[FITS, 1.0 - FITS]));
    next
}
