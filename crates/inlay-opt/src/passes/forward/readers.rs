//! Which neighbouring bytes of a small object one load reads together, here or in another function.

use super::grid::{Bytes, LARGEST, Place, Transfer, is_result, shifted, span};
use crate::analysis::call_graph;
use inlay_llvm::{Function, Inst, Module, Opcode, Value, ValueId};
use rustc_hash::FxHashMap;

/// For each object, bit `n` is set if some load reads both byte `n - 1` and byte `n`. It decides only what pays.
pub struct Readers(FxHashMap<ValueId, Bytes>);

impl Readers {
    pub fn of(module: &Module) -> Self {
        let (mut joints, mut passed) = (FxHashMap::<Value, Bytes>::default(), Vec::new());
        for function in call_graph::callees_first(module) {
            let result =
                function.parameters().next().filter(|&first| is_result(first) && !function.has_only_known_callers());
            joints.extend(result.map(|result| (result, Bytes::MAX)));
            for inst in function.insts() {
                passed.extend(passed_by(inst));
                if let Some((place, size)) = read_by(module, inst).filter(|it| it.0.is_near() && it.1 <= LARGEST) {
                    *joints.entry(place.base).or_default() |= span(place.offset + 1..place.offset + size);
                }
            }
        }
        // What a callee reads concerns its callers' stores, and what they read concerns its own. Twice is for cycles.
        let upwards = passed.iter().map(|&(place, parameter)| (parameter, place.base, place.offset));
        let downwards = upwards.clone().rev().map(|(parameter, base, offset)| (base, parameter, -offset));
        for (from, to, offset) in upwards.clone().chain(upwards).chain(downwards.clone()).chain(downwards) {
            if let Some(&read) = joints.get(&from) {
                *joints.entry(to).or_default() |= shifted(read, offset);
            }
        }
        Self(joints.into_iter().filter(|it| it.1 != 0).map(|(object, joints)| (object.id(), joints)).collect())
    }

    /// From this place on.
    pub fn joints(&self, place: Place) -> Bytes {
        self.0.get(&place.base.id()).map_or(0, |&joints| shifted(joints, -place.offset))
    }
}

fn read_by<'m>(module: &Module, inst: Inst<'m>) -> Option<(Place<'m>, i64)> {
    match inst.plain_access().filter(|_| inst.opcode() == Opcode::Load) {
        Some((address, ty)) => Some((Place::of(inst.function(), address), module.size_of(ty)? as i64)),
        None => Transfer::of(inst).and_then(|transfer| Some((transfer.from?, transfer.size))),
    }
}

/// The objects that a call lends, each with the parameter that gets it.
fn passed_by<'m>(inst: Inst<'m>) -> impl Iterator<Item = (Place<'m>, Value<'m>)> {
    let callee = inst.as_call().and_then(|call| call.callee()).filter(|callee| callee.has_body());
    let pointers =
        callee.into_iter().flat_map(Function::parameters).zip(inst.operands()).filter(|it| it.0.ty().is_pointer());
    pointers
        .map(move |(parameter, argument)| (Place::of(inst.function(), argument), parameter))
        .filter(|it| it.0.is_near())
}
