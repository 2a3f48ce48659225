//! Writes a new function from top to bottom, with variables, conditions and loops.

use super::{new_slot, weights};
use inlay_llvm::{Block, Builder, Editor, Function, Opcode, Predicate, Type, Value};
use std::cell::Cell;

pub struct Routine<'a, 'e> {
    pub edit: &'a Editor<'e>,
    pub function: Function<'e>,
    /// None after a return.
    at: Cell<Option<Block<'e>>>,
}

/// A stack slot, which LLVM turns into a register.
#[derive(Clone, Copy)]
pub struct Variable<'e>(Value<'e>, Type<'e>);

impl<'a, 'e> Routine<'a, 'e> {
    /// It is compiled as `model` is.
    pub fn new(edit: &'a Editor<'e>, name: &str, signature: Type<'e>, model: Function<'e>) -> Self {
        let function = edit.new_function(name, signature);
        edit.copy_build_attributes(function, model);
        let (entry, start) = (edit.new_block(function), edit.new_block(function));
        edit.at_end(entry).jump(start);
        Self { edit, function, at: Cell::new(Some(start)) }
    }

    pub fn here(&self) -> Builder<'a, 'e> {
        self.edit.at_end(self.at.get().expect("no code follows a return"))
    }

    /// Whether some path has not yet returned.
    pub fn goes_on(&self) -> bool {
        self.at.get().is_some()
    }

    pub fn slot(&self, ty: Type<'e>) -> Value<'e> {
        new_slot(self.edit, self.function, ty).value()
    }

    pub fn variable(&self, initial: Value<'e>) -> Variable<'e> {
        let variable = Variable(self.slot(initial.ty()), initial.ty());
        self.set(variable, initial);
        variable
    }

    pub fn get(&self, Variable(slot, ty): Variable<'e>) -> Value<'e> {
        self.here().load(ty, slot)
    }

    pub fn set(&self, Variable(slot, ty): Variable<'e>, value: Value<'e>) {
        assert!(value.ty() == ty);
        self.here().store(value, slot);
    }

    /// An operation with a constant on its right.
    pub fn with(&self, left: Value<'e>, opcode: Opcode, right: i64) -> Value<'e> {
        self.here().binary(opcode, left, left.ty().integer(right))
    }

    pub fn is(&self, left: Value<'e>, predicate: Predicate, right: Value<'e>) -> Value<'e> {
        self.here().compare(predicate, left, right)
    }

    pub fn after(&self, pointer: Value<'e>, bytes: i64) -> Value<'e> {
        self.here().offset(pointer, self.edit.word(bytes))
    }

    pub fn pointer_at(&self, base: Value<'e>, offset: i64) -> Value<'e> {
        self.here().load(self.edit.pointer_type(), self.after(base, offset))
    }

    /// Calls a function of the C library.
    pub fn library(&self, name: &str, result: Type<'e>, arguments: &[Value<'e>]) -> Value<'e> {
        let signature = result.function_of(&arguments.iter().map(|it| it.ty()).collect::<Vec<_>>());
        self.here().call_value(signature, self.edit.declare_function(name, signature).value(), arguments).value()
    }

    pub fn copy(&self, to: Value<'e>, from: Value<'e>, bytes: Value<'e>) {
        self.here().intrinsic(
            "llvm.memcpy",
            &[to.ty(), from.ty(), bytes.ty()],
            &[to, from, bytes, self.edit.boolean(false)],
        );
    }

    pub fn when(&self, condition: Value<'e>, probability: f64, body: impl FnOnce()) {
        let (then, after) = (self.edit.new_block(self.function), self.edit.new_block(self.function));
        self.edit.set_weights(self.here().branch(condition, then, after), &weights(&[probability, 1.0 - probability]));
        self.at.set(Some(then));
        body();
        if let Some(end) = self.at.replace(Some(after)) {
            self.edit.at_end(end).jump(after);
        }
    }

    /// Runs `body`, and again while it gives true.
    pub fn repeat(&self, body: impl FnOnce() -> Value<'e>) {
        let start = self.edit.new_block(self.function);
        self.here().jump(start);
        self.at.set(Some(start));
        let (goes_on, after) = (body(), self.edit.new_block(self.function));
        self.here().branch(goes_on, start, after);
        self.at.set(Some(after));
    }

    pub fn give(&self, result: Value<'e>) {
        self.here().ret(result);
        self.at.set(None);
    }

    pub fn end(&self) {
        self.here().ret_void();
        self.at.set(None);
    }
}
