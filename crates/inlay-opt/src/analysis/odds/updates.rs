//! Whether a way of a branch changes the very variable that the branch tested.
//!
//! One that gives it a new value is a refill, a first use or a new record, and so is rare. One that moves it on by a
//! step is a cursor's common path.

use indexmap::{IndexMap, IndexSet};
use inlay_llvm::{Analysis, Block, Function, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

/// A base and an offset.
type Place<'m> = (Value<'m>, i64);

/// What is remembered of a function, and what is looked at for a branch, stop here.
const MOST_PLACES: usize = 24;
const MOST_UPDATES: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Update {
    Advances,
    Resets,
}

pub struct Updates<'m>(FxHashMap<Function<'m>, IndexMap<Place<'m>, Vec<(Block<'m>, Update)>>>);

impl<'m> Updates<'m> {
    /// `functions` has callees first.
    pub fn new(functions: &[Function<'m>]) -> Self {
        let (mut all, mut summaries) = (FxHashMap::default(), FxHashMap::<_, Vec<Place>>::default());
        for &function in functions {
            let mut own = IndexMap::<_, Vec<_>>::new();
            for inst in function.insts() {
                if let Some(place) = place_of(inst).filter(|_| inst.opcode() == Opcode::Store) {
                    let is_step = places_read(inst.operand(0), 2).contains(&place);
                    own.entry(place)
                        .or_default()
                        .push((inst.block(), if is_step { Update::Advances } else { Update::Resets }));
                }
                for &(base, offset) in
                    inst.as_call().and_then(|call| summaries.get(&call.callee()?)).into_iter().flatten()
                {
                    let (base, start) =
                        base.as_argument().map_or((base, 0), |it| function.base_and_offset(inst.operand(it)));
                    own.entry((base, start.wrapping_add(offset))).or_default().push((inst.block(), Update::Resets));
                }
            }
            let resets = own.iter().filter(|(_, updates)| updates.iter().any(|&(_, it)| it == Update::Resets));
            let shared = resets.map(|(&place, _)| place).filter(|(base, _)| base.as_inst().is_none());
            summaries.insert(function, shared.take(MOST_PLACES).collect());
            all.insert(function, own);
        }
        Self(all)
    }

    /// What the code that only `way` leads to does with the variables that `branch` tests.
    pub fn down(&self, analysis: Analysis<'m>, branch: Inst<'m>, way: Block<'m>) -> impl Iterator<Item = &'static str> {
        let own = &self.0[&analysis.function];
        let tested = branch.condition().into_iter().flat_map(|condition| places_read(condition, 4));
        let updates = tested.filter_map(|place| own.get(&place)).flat_map(|updates| updates.iter().take(MOST_UPDATES));
        let found: IndexSet<_> = updates.filter(|(block, _)| analysis.dominates(way, *block)).map(|it| it.1).collect();
        found.into_iter().map(|update| if update == Update::Resets { "resets" } else { "advances" })
    }
}

fn place_of(access: Inst) -> Option<Place> {
    Some(access.function().base_and_offset(access.plain_access()?.0))
}

/// The places that the value is computed from in a few steps.
fn places_read(value: Value, steps: u32) -> Vec<Place> {
    match value.as_inst().map(|inst| (inst, inst.opcode())) {
        Some((load, Opcode::Load)) => Vec::from_iter(place_of(load)),
        Some((phi, Opcode::Phi)) if steps > 2 => phi.operands().take(4).flat_map(|it| places_read(it, 1)).collect(),
        Some((inst, opcode)) if steps > 0 && opcode != Opcode::Phi && inst.is_speculatable() => {
            inst.operands().take(2).flat_map(|operand| places_read(operand, steps - 1)).collect()
        }
        _ => Vec::new(),
    }
}
