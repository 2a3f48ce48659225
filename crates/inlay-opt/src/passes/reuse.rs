//! Runs an invariant call or inner loop once, and reuses its results.
//! ```text
//! before: loop { .. y = f(k) .. }
//! after:  have = false; loop { .. if !have { y = f(k); have = true } .. }
//! ```
//! The first run stays in its place, so nothing faults, throws or hangs that did not before. `phases` then drops the
//! flag. Whatever may change what the work reads clears it: a rare writer always, and a frequent store if it lands in
//! the range of addresses that were read. A math function is reused while `errno` is sure to be as it left it, or else
//! only if it left `errno` alone.

pub mod division;
mod memo;
pub mod reciprocal;
pub mod statics;

use super::visit;
use crate::analysis::cells::footprint;
use crate::analysis::effects::synchronizes;
use crate::analysis::library;
use crate::analysis::loops::{Body, edge_frequency};
use crate::context::{Bargain, Context};
use crate::cost;
use crate::site::{Site, span_of};
use indexmap::IndexSet;
use inlay_llvm::{Block, Call, Inst, InstId, Module, Opcode, Type, Value};
use inlay_report::{Reason, Rewrite};
use memo::{Memo, Watch, Work};

const LARGEST_LOOP: u32 = 2000;

/// What a call is taken to cost, beyond making it.
const CALLEE_TIME: f64 = 30.0;
const TEST_TIME: f64 = 4.0;

const MOST_KEYS: usize = 6;

/// Writers may clear the flag in at most this share of the work's runs.
const RARE: f64 = 0.25;

pub fn run(module: &mut Module, cx: &mut Context) {
    for function in cx.functions_with_loops(module) {
        let mut taken = Vec::new();
        // Outer loops first, so that the work runs as seldom as it can.
        for header in visit::loops_inside_out(module, &function).into_iter().rev() {
            let Some((body, _)) = visit::warm_loop(module, cx, &header) else { continue };
            for anchor in candidates(&body) {
                let Some((body, _)) = visit::warm_loop(module, cx, &header).filter(|_| !taken.contains(&anchor)) else {
                    continue;
                };
                let Some(candidate) = Candidate::at(cx, &body, module.get(&anchor)) else { continue };
                let is_nearest = candidate.nearest == body.of;
                match candidate.decide(cx, &body) {
                    Ok((memo, bargain)) => {
                        let site = candidate.site;
                        let slots = module.edit(|edit| memo.apply(edit));
                        module.promote_slots(&slots);
                        cx.done(&function, site, bargain, Rewrite::Reused);
                        taken.push(anchor);
                    }
                    Err(reason) if is_nearest => {
                        cx.missed(candidate.site.clone(), candidate.site.count * candidate.time, reason)
                    }
                    Err(_) => {}
                }
            }
        }
    }
}

/// The loop's calls, and the terminators of its inner loops' headers.
fn candidates<'m>(body: &Body<'m>) -> Vec<InstId> {
    let is_inner_header = |block| block != body.header() && body.analysis.loop_headed_by(block).is_some();
    let is_anchor = |inst: &Inst<'m>| match inst.opcode() {
        Opcode::Call => cost::is_real_call(*inst),
        _ => inst.is_terminator() && is_inner_header(inst.block()),
    };
    if body.size() > LARGEST_LOOP || !body.may_copy() {
        Vec::new()
    } else {
        body.insts().filter(is_anchor).map(Inst::id).collect()
    }
}

/// The inputs that are not invariant, if each is computed from loads at invariant addresses. They are likely to stay
/// the same, and are compared with those of the last run.
fn keys<'m>(body: &Body<'m>, inputs: impl Iterator<Item = Value<'m>>) -> Option<Vec<Value<'m>>> {
    let keys: IndexSet<_> = inputs.filter(|&input| !body.is_invariant(input)).collect();
    let is_key = |&key: &Value<'m>| key.ty().is_scalar() && is_reloaded(body, key, 3);
    (keys.len() <= MOST_KEYS && keys.iter().all(is_key)).then(|| keys.into_iter().collect())
}

fn is_reloaded<'m>(body: &Body<'m>, value: Value<'m>, depth: u32) -> bool {
    let is_field = |load: Inst<'m>| {
        let Some((address, _)) = load.plain_access().filter(|_| load.opcode() == Opcode::Load && depth > 0) else {
            return false;
        };
        let place = |address| load.function().base_and_offset(address);
        let overwrites = |store: Inst<'m>| store.opcode() == Opcode::Store && place(store.operand(1)) == place(address);
        // Any call could move a cursor on.
        let may_advance = |inst: Inst<'m>| {
            inst.as_call().is_some() && body.share(inst.block()) > RARE && body.analysis.access_to(inst, load).writes
        };
        is_reloaded(body, address, depth - 1) && !body.insts().any(|inst| overwrites(inst) || may_advance(inst))
    };
    body.is_computed_from(value, &is_field)
}

/// Work whose inputs in registers are invariant or keys, and that writes nothing but `errno`.
struct Candidate<'m> {
    site: Site,
    /// The innermost loop around it.
    nearest: inlay_llvm::Loop<'m>,
    insts: Vec<Inst<'m>>,
    keys: Vec<Value<'m>>,
    work: Work,
    /// How often it starts in one iteration, and what it then costs.
    share: f64,
    time: f64,
}

impl<'m> Candidate<'m> {
    fn at(cx: &Context, body: &Body<'m>, anchor: Inst<'m>) -> Option<Self> {
        let analysis = body.analysis;
        if anchor.opcode() == Opcode::Call {
            let call = anchor.as_call()?;
            let keys = keys(body, call.operands());
            let is_pure =
                (!call.may_write() || is_math(analysis.module, call)) && !call.has_bundles() && !call.has("strictfp");
            return keys.filter(|_| is_pure && call.is_used()).and_then(|keys| {
                let (site, nearest) = (cx.site(analysis, anchor)?, analysis.loop_of(anchor.block())?);
                let (share, time) = (body.share(anchor.block()), cost::time(anchor) + CALLEE_TIME);
                Some(Self { site, nearest, insts: vec![anchor], keys, work: Work::Call(anchor.id()), share, time })
            });
        }
        let inner = Body::new(analysis, analysis.loop_headed_by(anchor.block())?);
        let entry = inner.of.preheader()?;
        let starts_a_life_outside = |inst: Inst<'m>| {
            let is_outside = |user: Value<'m>| !inner.of.defines(user);
            inst.as_call().and_then(Call::intrinsic) == Some("lifetime.start")
                && inst.operand(0).users().into_iter().any(is_outside)
        };
        let is_pure = |inst: Inst<'m>| {
            (!inst.may_write() || inst.is_marker())
                && !starts_a_life_outside(inst)
                && !synchronizes(inst)
                && !matches!(inst.opcode(), Opcode::Invoke | Opcode::Alloca)
        };
        let exits = inner.blocks.iter().flat_map(|block| block.successors()).filter(|&it| !inner.of.contains(it));
        let results = exits.flat_map(Block::phis).flat_map(Inst::incoming).filter(|it| inner.of.contains(it.1));
        let used = inner.insts().flat_map(|inst| inst.operands()).chain(results.map(|(result, _)| result));
        let keys = inner.insts().all(is_pure).then(|| keys(body, used.filter(|&it| !inner.of.defines(it))))??;
        Some(Self {
            site: Site { count: cx.count(analysis, entry), ..cx.loop_site(analysis, inner.of)? },
            nearest: inner.of.parent()?,
            insts: inner.insts().collect(),
            keys,
            work: Work::Loop(inner.blocks.iter().map(|block| block.id()).collect()),
            share: edge_frequency(analysis, entry, inner.header()) / analysis.frequency(body.header()),
            time: inner.time() * cx.trips(analysis, inner.of),
        })
    }

    fn decide(&self, cx: &Context, body: &Body<'m>) -> Result<(Memo, Bargain), Reason> {
        let module = body.analysis.module;
        let readers: Vec<_> = self.insts.iter().copied().filter(|inst| inst.may_read() && !inst.is_marker()).collect();
        let others = || body.insts().filter(|inst| !self.insts.contains(inst) && !inst.is_marker());
        let math = self.insts[0].as_call().filter(|&call| is_math(module, call) && call.may_write());
        let disturbs = |inst: Inst<'m>| match math {
            Some(_) => false,
            None => {
                readers.iter().any(|&reader| synchronizes(inst) || (inst.may_write() && may_change(body, inst, reader)))
            }
        };
        let may_set_errno = |call: Call<'m>, inst: Inst<'m>| {
            inst.may_write() && (inst.plain_access().is_none() || body.analysis.access_to(call.inst(), inst).writes)
        };
        let is_comparison = |call| is_library(module, call, &["memcmp", "bcmp"]);
        let can_watch = match self.work {
            Work::Call(_) => self.insts[0].as_call().is_some_and(|call| is_library(module, call, &["strlen"])),
            Work::Loop(_) => readers.iter().all(|it| {
                it.plain_access().is_some_and(|(_, ty)| module.size_of(ty).is_some())
                    || it.as_call().is_some_and(is_comparison)
            }),
        };
        // A store into the very object that a loop reads would fail its test each time.
        let is_worth_testing = |inst: Inst<'m>| {
            let Some((address, _)) = footprint(inst, |ty| module.size_of(ty)) else { return false };
            let reads_there = |reader: &Inst<'m>| {
                reader.access().is_some_and(|(at, _)| at.underlying_object() == address.underlying_object())
            };
            can_watch && !readers.iter().any(reads_there)
        };
        let (tested, clearing): (Vec<_>, Vec<_>) =
            others().filter(|&inst| disturbs(inst)).partition(|&inst| is_worth_testing(inst));

        let runs = |insts: &[Inst<'m>]| insts.iter().map(|inst| body.share(inst.block())).sum::<f64>();
        if runs(&clearing) > self.share * RARE && !cx.settings.stress {
            let at = span_of(clearing[0]);
            return Err(match clearing[0].opcode() {
                _ if synchronizes(clearing[0]) => Reason::Synchronizes { at },
                Opcode::Store => Reason::StoreMayAlias { store: at },
                _ => Reason::CallMayChange { call: at },
            });
        }
        // Noting the addresses that it reads makes the work slower.
        let slowdown = if tested.is_empty() { 1.0 } else { 2.0 };
        let first_runs = (runs(&clearing) + 1.0 / cx.trips(body.analysis, body.of)) * slowdown;
        let saving = (self.share - first_runs) * self.time
            - self.share * (2.0 + 2.0 * self.keys.len() as f64)
            - runs(&tested) * TEST_TIME * 2.0;
        let added = 4 + 2 * self.keys.len() as u32 + tested.len() as u32 * TEST_TIME as u32;
        let bargain = cx.weigh(Bargain { added, gain: saving * cx.count(body.analysis, body.header()) })?;
        let watch = match math {
            Some(call) if others().any(|inst| may_set_errno(call, inst)) => Watch::Errno,
            _ if tested.is_empty() => Watch::Nothing,
            _ => Watch::Addresses(tested.into_iter().map(Inst::id).collect()),
        };
        let (around, clearing) =
            (body.blocks.iter().map(|it| it.id()).collect(), clearing.into_iter().map(Inst::id).collect());
        Ok((
            Memo {
                around,
                work: self.work.clone(),
                keys: self.keys.iter().map(|key| key.id()).collect(),
                clearing,
                watch,
            },
            bargain,
        ))
    }
}

fn may_change<'m>(body: &Body<'m>, writer: Inst<'m>, reader: Inst<'m>) -> bool {
    match (reader.access(), writer.access()) {
        (Some(_), _) => body.analysis.access_to(writer, reader).writes,
        (_, Some(_)) => body.analysis.access_to(reader, writer).reads,
        _ => reader.as_call().is_none_or(|call| {
            let (memory, is_number) = (call.memory(), |ty: Type| ty.is_float() || ty.integer_bits().is_some());
            let is_changed = |it: Value<'m>| !it.ty().is_pointer() || body.analysis.access_to_object(writer, it).writes;
            !(memory.other | memory.errno | memory.hidden).is_none()
                || call.arguments().filter(|it| !is_number(it.ty())).any(is_changed)
        }),
    }
}

fn is_math(module: &Module, call: Call) -> bool {
    call.callee().is_some_and(library::is_math) && library::is_known(module, call) && !library::uses_float_modes(module)
}

fn is_library(module: &Module, call: Call, names: &[&str]) -> bool {
    module.is_library_call(call)
        && call.callee().is_some_and(|it| !it.has_body() && names.contains(&it.name().as_str()))
}
