//! Takes the scale out of the sum that multiply-then-add recursion leaves, once LLVM has unrolled its loop.
//! ```text
//! before: loop { sum += scale * t0; scale *= b;  sum += scale * t1; scale *= b;  sum += scale * t2; scale *= b }
//! after:  loop { sum += scale * (t0 + b * t1 + b² * t2);  scale *= b³ }
//! ```
//! The powers are invariant. That halves the multiplications, and each iteration waits for one.

use crate::context::{Bargain, Context};
use crate::site::{self, Site};
use inlay_llvm::{Block, Editor, Inst, Module, Opcode, Value};
use inlay_report::Rewrite;
use std::iter::successors;

const FEWEST_TERMS: usize = 3;
const MOST_TERMS: usize = 32;

/// What a multiplication costs that the next one waits for.
const WAIT: f64 = 3.0;

pub fn run(module: &mut Module, cx: &mut Context) {
    let blocks = module.definitions().flat_map(|function| function.blocks());
    let found: Vec<_> = blocks.filter(|&block| find(block).is_some()).map(Block::id).collect();
    for id in found {
        let block = module.get(&id);
        let (series, function) = (find(block).expect("other loops do not change this one"), block.function());
        // It adds no code, so it pays wherever it runs.
        let site = Site::new(function, site::location_of(series.sums[0]), cx.count(module.analyze(function), block));
        if !cx.may_edit(function) || !cx.allows(&site) {
            continue;
        }
        let (function, terms) = (function.id(), series.terms.len() as u32);
        module.edit(|edit| apply(edit, &find(edit.get(&id)).expect("it was just found")));
        let gain = site.count * f64::from(terms - 1) * WAIT;
        cx.done(&function, site, Bargain { added: 0, gain }, Rewrite::Factored { terms });
    }
}

struct Series<'m> {
    entry: Block<'m>,
    base: Value<'m>,
    /// From the phi to its next value. Each is the one before times the base.
    scales: Vec<Inst<'m>>,
    /// From the next value back to the phi.
    sums: Vec<Inst<'m>>,
    terms: Terms<'m>,
}

/// Each product that is added, the index of its scale, and its other factor.
type Terms<'m> = Vec<(Inst<'m>, usize, Value<'m>)>;

/// In a loop of one block.
fn find<'m>(block: Block<'m>) -> Option<Series<'m>> {
    let sources = block.successors().any(|next| next == block).then(|| block.predecessors())?;
    let [entry] = sources.into_iter().filter(|&from| from != block).collect::<Vec<_>>()[..] else { return None };
    let phis: Vec<_> = block.phis().into_iter().filter(|phi| phi.ty().integer_bits().is_some()).collect();
    phis.iter().filter(|_| entry.terminator().opcode() == Opcode::Branch).find_map(|&scale| {
        let (base, scales) = scales_from(scale)?;
        let (sums, terms) = phis.iter().find_map(|&sum| terms_from(sum, &scales[..scales.len() - 1]))?;
        Some(Series { entry, base, scales, sums, terms })
    })
}

/// The operands in both orders, if the value is such an instruction in this block.
fn sides<'m>(value: Value<'m>, opcode: Opcode, block: Block<'m>) -> impl Iterator<Item = (Value<'m>, Value<'m>)> {
    let inst = value.as_inst().filter(|inst| inst.opcode() == opcode && inst.block() == block);
    inst.into_iter().flat_map(|inst| [(inst.operand(0), inst.operand(1)), (inst.operand(1), inst.operand(0))])
}

fn scales_from<'m>(phi: Inst<'m>) -> Option<(Value<'m>, Vec<Inst<'m>>)> {
    let (block, next) = (phi.block(), phi.incoming_from(phi.block()));
    let is_invariant = |value: Value<'m>| value.as_inst().is_none_or(|inst| inst.block() != block);
    let (_, base) = sides(next, Opcode::Mul, block).find(|&(_, base)| is_invariant(base))?;
    let before = |&scale: &Value<'m>| sides(scale, Opcode::Mul, block).find(|it| it.1 == base).map(|it| it.0);
    let mut scales: Vec<_> = successors(Some(next), before).take(MOST_TERMS + 1).map_while(Value::as_inst).collect();
    scales.reverse();
    (scales[0] == phi).then_some((base, scales))
}

fn terms_from<'m>(phi: Inst<'m>, scales: &[Inst<'m>]) -> Option<(Vec<Inst<'m>>, Terms<'m>)> {
    let block = phi.block();
    let as_term = |product: Value<'m>| {
        sides(product, Opcode::Mul, block).filter(|_| product.users().len() == 1).find_map(|(scale, factor)| {
            Some((product.as_inst()?, scales.iter().position(|it| it.value() == scale)?, factor))
        })
    };
    let (mut sums, mut terms) = (vec![phi.incoming_from(block).as_inst()?], Vec::new());
    while let Some(&sum) = sums.last().filter(|&&sum| sum != phi) {
        let (before, term) = sides(sum.value(), Opcode::Add, block).find_map(|it| Some((it.0, as_term(it.1)?)))?;
        sums.push(before.as_inst().filter(|&it| it == phi || it.users().len() == 1)?);
        terms.push(term);
    }
    (terms.len() >= FEWEST_TERMS).then_some((sums, terms))
}

fn apply<'e>(edit: &Editor<'e>, Series { entry, base, scales, sums, terms }: &Series<'e>) {
    let ahead = edit.before(entry.terminator());
    let mut powers = vec![base.ty().integer(1), *base];
    while powers.len() < scales.len() {
        powers.push(ahead.binary(Opcode::Mul, powers[powers.len() - 1], *base));
    }
    let (scale, builder) = (scales[0].value(), edit.before(sums[0]));
    let scaled = terms.iter().rev().map(|&(_, power, factor)| builder.binary(Opcode::Mul, factor, powers[power]));
    let inner = scaled.reduce(|sum, term| builder.binary(Opcode::Add, sum, term)).expect("there are terms");
    let sum = builder.binary(Opcode::Add, sums[terms.len()].value(), builder.binary(Opcode::Mul, scale, inner));
    edit.replace(sums[0], sum);
    let last = scales.len() - 1;
    edit.replace(scales[last], edit.before(scales[last]).binary(Opcode::Mul, scale, powers[last]));

    sums[1..terms.len()].iter().chain(terms.iter().map(|term| &term.0)).for_each(|&inst| edit.erase(inst));
    scales[1..last].iter().rev().filter(|scale| !scale.is_used()).for_each(|&scale| edit.erase(scale));
}
