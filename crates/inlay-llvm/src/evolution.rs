//! Scalar evolution: values as functions of their loops' iteration numbers.

use crate::ffi::{self, Opaque};
use crate::{Analysis, Inst, InstId, Loop, Module, Predicate, Value, ValueId};
use std::{marker::PhantomData, ops::RangeInclusive, ptr::null};

#[derive(Clone, Copy)]
pub struct Evolution<'m>(Opaque, PhantomData<&'m ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expression<'m>(Opaque, PhantomData<&'m ()>);

/// `start + step * n` in iteration `n` of the loop, in wrapping arithmetic.
pub struct Recurrence<'m> {
    pub of: Loop<'m>,
    pub start: Expression<'m>,
    pub step: Expression<'m>,
}

impl<'m> Analysis<'m> {
    pub fn evolution(self) -> Evolution<'m> {
        Evolution(llvm!(ffi::inlay_evolution(self.host(), self.function.raw())), PhantomData)
    }
}

impl<'m> Expression<'m> {
    fn new(raw: Opaque) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw, PhantomData))
    }

    pub fn recurrence(self) -> Option<Recurrence<'m>> {
        let (mut start, mut step) = (null(), null());
        let of = Loop::new(llvm!(ffi::inlay_scev_recurrence(self.0, &mut start, &mut step)))?;
        Some(Recurrence { of, start: Self::new(start)?, step: Self::new(step)? })
    }
}

impl<'m> Evolution<'m> {
    pub fn of(self, value: Value<'m>) -> Option<Expression<'m>> {
        Expression::new(llvm!(ffi::inlay_scev_of(self.0, value.raw())))
    }

    /// An unsigned bound on how often the loop goes back to its header.
    pub fn most_backedges(self, of: Loop<'m>) -> Option<Expression<'m>> {
        Expression::new(llvm!(ffi::inlay_scev_most_backedges(self.0, of.0)))
    }

    pub fn is_invariant(self, expression: Expression<'m>, within: Loop<'m>) -> bool {
        llvm!(ffi::inlay_scev_is_invariant(self.0, expression.0, within.0))
    }

    /// A pointer as a base and an offset in bytes.
    pub fn base_and_offset(self, pointer: Value<'m>) -> Option<(Expression<'m>, Expression<'m>)> {
        assert!(pointer.ty().is_pointer());
        let mut offset = null();
        let base = llvm!(ffi::inlay_scev_base(self.0, self.of(pointer)?.0, &mut offset));
        Expression::new(base).zip(Expression::new(offset))
    }

    pub fn signed_range(self, expression: Expression<'m>) -> Option<RangeInclusive<i64>> {
        let (mut least, mut most) = (0, 0);
        llvm!(ffi::inlay_scev_range(self.0, expression.0, &mut least, &mut most)).then_some(least..=most)
    }

    pub fn constant(self, expression: Expression<'m>) -> Option<i64> {
        self.signed_range(expression).filter(|range| range.start() == range.end()).map(|range| *range.start())
    }

    /// The result that comparing a recurrence with an invariant keeps, once it has it.
    pub fn lasting_result(self, left: Expression<'m>, predicate: Predicate) -> Option<bool> {
        let direction = llvm!(ffi::inlay_scev_monotonic(self.0, left.0, predicate.to_llvm() as u32));
        (direction != 0).then_some(direction > 0)
    }

    pub fn can_compute_at(self, expression: Expression<'m>, at: Inst<'m>) -> bool {
        llvm!(ffi::inlay_scev_can_expand(self.0, expression.0, at.raw()))
    }
}

impl Module {
    /// Puts code ahead of `at` for the expressions that `choose` returns, and gives their values.
    pub fn compute_at<T, E>(
        &mut self,
        at: &InstId,
        choose: impl for<'m> FnOnce(Analysis<'m>) -> Result<(T, Vec<Expression<'m>>), E>,
    ) -> Result<(T, Vec<ValueId>), E> {
        let at = self.get(at);
        let analysis = self.analyze(at.function());
        let (result, expressions) = choose(analysis)?;
        let evolution = analysis.evolution();
        let compute = |expression| {
            assert!(evolution.can_compute_at(expression, at));
            Value::new(llvm!(ffi::inlay_scev_expand(evolution.0, expression.0, at.raw()))).id()
        };
        let values = expressions.into_iter().map(compute).collect();
        self.forget_analyses();
        Ok((result, values))
    }
}
