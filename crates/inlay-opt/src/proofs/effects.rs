//! What a stretch of unoptimized code does by itself, on every path.

use crate::analysis::effects::synchronizes;
use inlay_llvm::{Call, Inst, Opcode, Value};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A function or a global variable, as one source file names it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symbol(pub String, pub Scope);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scope {
    File,
    Program,
}

impl Symbol {
    pub fn of(value: Value) -> Self {
        Self(value.name(), if value.is_local_symbol() { Scope::File } else { Scope::Program })
    }
}

/// Each level allows all that those before it do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    #[default]
    Const,
    /// Reads memory, or the floating-point environment.
    Pure,
    /// Writes the variables that it names, or may not return.
    Impure,
    /// Writes through pointers too.
    Writing,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Effects {
    pub level: Level,
    pub writes: BTreeSet<Symbol>,
    pub calls: BTreeSet<Symbol>,
}

impl Effects {
    /// None if the code may do anything: it synchronizes, or calls through a pointer.
    pub fn of<'m>(insts: impl IntoIterator<Item = Inst<'m>>) -> Option<Self> {
        let mut effects = Self::default();
        insts.into_iter().try_for_each(|inst| effects.add(inst))?;
        Some(effects)
    }

    pub fn raise(&mut self, level: Level) {
        self.level = self.level.max(level);
    }

    fn add(&mut self, inst: Inst) -> Option<()> {
        if synchronizes(inst) {
            return None;
        }
        if inst.is_marker() {
            return Some(());
        }
        if inst.operands().chain([inst.value()]).any(|value| value.ty().holds_floats()) {
            self.raise(Level::Pure);
        }
        match inst.opcode() {
            Opcode::Load => self.read(inst.plain_access()?.0),
            Opcode::Store => self.write(inst.plain_access()?.0),
            Opcode::Call | Opcode::Invoke => self.call(inst.as_call()?)?,
            Opcode::Resume | Opcode::LandingPad => self.raise(Level::Impure),
            Opcode::IndirectBranch | Opcode::AssemblyGoto => return None,
            _ if inst.may_read() || inst.may_write() => return None,
            _ => {}
        }
        // The address of a local differs from call to call.
        let shows_address = matches!(inst.opcode(), Opcode::Store | Opcode::PtrToInt | Opcode::Return);
        if shows_address && inst.operands().next().is_some_and(is_local) {
            self.raise(Level::Impure);
        }
        Some(())
    }

    fn read(&mut self, address: Value) {
        // C++ may compute a constant that another file defines at start-up.
        let global = address.underlying_object().as_global();
        if !is_local(address) && !global.is_some_and(|it| it.is_read_only() && it.initializer().is_some()) {
            self.raise(Level::Pure);
        }
    }

    fn write(&mut self, address: Value) {
        if let Some(global) = address.underlying_object().as_global() {
            self.writes.insert(Symbol::of(global.value()));
            self.raise(Level::Impure);
        } else if !is_local(address) {
            self.raise(Level::Writing);
        }
    }

    fn call(&mut self, call: Call) -> Option<()> {
        let callee = call.callee().filter(|_| !call.has_bundles() && !call.returns_twice())?;
        match call.intrinsic() {
            Some("memset") => self.write(call.operand(0)),
            Some("memcpy" | "memmove") => {
                self.write(call.operand(0));
                self.read(call.operand(1));
            }
            Some("expect" | "expect.with.probability") => {}
            Some("threadlocal.address") => self.raise(Level::Pure),
            Some(_) => call.has("speculatable").then_some(())?,
            // The word of whoever declared it `pure` or `const`.
            None if !callee.has_body() && !call.may_write() && call.has("willreturn") && call.has("nounwind") => {
                self.raise(if call.may_read() { Level::Pure } else { Level::Const });
            }
            None => drop(self.calls.insert(Symbol::of(callee.value()))),
        }
        // An argument passed by value is copied from memory at the call.
        let copied = call.arguments().enumerate().filter(|&(index, _)| call.argument_has(index, "byval"));
        copied.for_each(|(_, address)| self.read(address));
        Some(())
    }
}

fn is_local(address: Value) -> bool {
    address.ty().is_pointer() && address.underlying_object().as_inst().is_some_and(|it| it.opcode() == Opcode::Alloca)
}
