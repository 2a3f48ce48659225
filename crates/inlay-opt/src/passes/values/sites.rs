//! The loops and calls whose values are worth recording, and the keys under which a profile has them.

use crate::analysis::copying::{may_clone, may_copy};
use crate::analysis::loops::Body;
use crate::context::Context;
use crate::cost;
use crate::site::{Site, location_of, location_of_loop};
use indexmap::IndexMap;
use inlay_llvm::{Analysis, Call, Function, Inst, Location, Module, Opcode, Value};
use inlay_report::Name;
use inlay_settings::profile::VALUES_PER_SITE;
use std::hash::{BuildHasher, Hash};
use std::iter::successors;

const LARGEST_COPY: u32 = 2000;

pub struct Steered<'m> {
    pub place: Place<'m>,
    pub site: Site,
    pub key: u32,
    /// Integers that are known on entry.
    pub variables: Vec<Value<'m>>,
}

pub enum Place<'m> {
    Loop(Body<'m>),
    /// With the analysis of the callee.
    Call(Call<'m>, Analysis<'m>),
}

impl<'m> Place<'m> {
    pub fn function(&self) -> Function<'m> {
        match self {
            Self::Loop(body) => body.analysis.function,
            Self::Call(call, _) => call.function(),
        }
    }
}

/// How a value is used. A site with too many values keeps those of the first kinds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Divisor,
    Length,
    Condition,
    Compared,
    Factor,
    Other,
}

pub fn role<'m>(user: Inst<'m>, value: Value<'m>) -> Role {
    use Opcode::*;
    let is_sized = |call: inlay_llvm::Call<'m>| {
        let name = call.intrinsic().map_or_else(|| call.target().name(), str::to_owned);
        ["memcpy", "memmove", "memset", "memcmp", "bcmp"].contains(&name.as_str())
            && call.arguments().nth(2) == Some(value)
    };
    match user.opcode() {
        UDiv | SDiv | URem | SRem if user.operand(1) == value => Role::Divisor,
        Call | Invoke if user.as_call().is_some_and(is_sized) => Role::Length,
        _ if value.ty().is_boolean() || user.condition() == Some(value) => Role::Condition,
        _ if user.predicate().is_some() => Role::Compared,
        Mul => Role::Factor,
        _ => Role::Other,
    }
}

pub fn is_phi(inst: Inst) -> bool {
    inst.opcode() == Opcode::Phi
}

fn is_variable(value: Value) -> bool {
    !value.is_constant() && value.ty().integer_bits().is_some_and(|bits| bits <= 64)
}

pub fn find<'m>(module: &'m Module, cx: &Context, function: Function<'m>) -> Vec<Steered<'m>> {
    let analysis = module.analyze(function);
    let loops = analysis.loops().into_iter().filter_map(|of| {
        let site = cx.loop_site(analysis, of)?;
        let body = Some(Body::new(analysis, of)).filter(|body| body.size() <= LARGEST_COPY && body.may_copy())?;
        let users = body.insts().filter(|&inst| !is_phi(inst) && cx.is_warm(cx.count(analysis, inst.block())));
        let uses = users.flat_map(|user| user.operands().map(move |operand| (user, operand)));
        let uses = uses.filter(|&(_, operand)| is_variable(operand) && !of.defines(operand));
        let uses = uses.map(|(user, operand)| (operand, role(user, operand))).collect();
        steered(Place::Loop(body), site, location_of_loop(of), uses)
    });
    let calls = function.calls().filter(|_| !analysis.calls_setjmp()).filter_map(|call| {
        let callee = call.callee().filter(|&callee| cx.may_edit(callee) && !callee.is_interposable())?;
        let site = cx.site(analysis, call.inst())?;
        let may_tailor = may_copy(call.inst())
            && !callee.signature().is_variadic()
            && cost::function_size(callee) <= LARGEST_COPY
            && may_clone(callee);
        let pairs =
            call.arguments().zip(callee.parameters()).filter(|&(argument, _)| may_tailor && is_variable(argument));
        let uses = pairs.flat_map(|(argument, parameter)| {
            parameter.users().into_iter().filter_map(Value::as_inst).map(move |user| (argument, role(user, parameter)))
        });
        steered(Place::Call(call, module.analyze(callee)), site, location_of(call.inst()), uses.collect())
    });
    loops.chain(calls).collect()
}

fn steered<'m>(
    place: Place<'m>,
    site: Site,
    at: Option<Location>,
    uses: Vec<(Value<'m>, Role)>,
) -> Option<Steered<'m>> {
    let mut roles = IndexMap::new();
    for (value, role) in uses {
        roles.entry(value).and_modify(|best: &mut Role| *best = role.min(*best)).or_insert(role);
    }
    roles.sort_by(|_, a, _, b| a.cmp(b));
    roles.truncate(VALUES_PER_SITE);
    let shape: Vec<_> = roles.iter().map(|(value, role)| (value.ty().integer_bits(), role)).collect();
    let key = key(place.function(), at, (matches!(place, Place::Loop(_)), shape));
    (!roles.is_empty()).then(|| Steered { place, site, key, variables: roles.into_keys().collect() })
}

/// Lines count from the start of their function, so that edits elsewhere leave the key as it is.
pub fn key(holder: Function, at: Option<Location>, shape: impl Hash) -> u32 {
    let plain = |symbol: &str| Name::new(symbol).plain().to_owned();
    let frames = successors(at, |location| location.inlined_at()).map(|location| {
        let position = location.position();
        (plain(&position.function), position.line.saturating_sub(location.origin().function_line), position.column)
    });
    rustc_hash::FxBuildHasher.hash_one((plain(&holder.name()), frames.collect::<Vec<_>>(), shape)) as u32
}
