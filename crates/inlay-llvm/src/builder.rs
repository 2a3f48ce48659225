use crate::ffi::{self, count};
use crate::{Block, Call, Editor, Function, Inst, Opcode, Predicate, Type, Value};
use llvm_sys::{core::*, debuginfo::LLVMInstructionSetDebugLoc, prelude::*};
use std::ffi::c_char;

const NO_NAME: *const c_char = c"".as_ptr();

/// Adds instructions at one place. Arithmetic wraps, and operations on constants fold.
pub struct Builder<'a, 'e> {
    editor: &'a Editor<'e>,
    raw: LLVMBuilderRef,
}

impl Drop for Builder<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: this is the builder's only owner.
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}

impl<'a, 'e> Builder<'a, 'e> {
    pub(crate) fn new(editor: &'a Editor<'e>, block: Block<'e>, before: Option<Inst<'e>>) -> Self {
        let raw = llvm!(LLVMCreateBuilderInContext(editor.module.context()));
        llvm!(ffi::inlay_position_builder(raw, block.0, before.map_or(std::ptr::null_mut(), |inst| inst.raw())));
        Self { editor, raw }
    }

    /// Gives what is built from here on the source position of `inst`, which is in the same function.
    pub fn located_as(self, inst: Inst<'e>) -> Self {
        if let Some(location) = inst.location() {
            llvm!(LLVMSetCurrentDebugLocation2(self.raw, location.0));
        }
        self
    }

    pub fn block(&self) -> Block<'e> {
        Block::new(llvm!(LLVMGetInsertBlock(self.raw)))
    }

    pub fn copy_of(&self, inst: Inst<'e>) -> Inst<'e> {
        let copy = llvm!(LLVMInstructionClone(inst.raw()));
        llvm!(LLVMInsertIntoBuilder(self.raw, copy));
        if let Some(location) = inst.location() {
            llvm!(LLVMInstructionSetDebugLoc(copy, location.0));
        }
        Inst::new(copy)
    }

    pub fn binary(&self, opcode: Opcode, left: Value<'e>, right: Value<'e>) -> Value<'e> {
        assert!(left.ty() == right.ty());
        Value::new(llvm!(LLVMBuildBinOp(self.raw, opcode.to_llvm(), left.raw(), right.raw(), NO_NAME)))
    }

    pub fn compare(&self, predicate: Predicate, left: Value<'e>, right: Value<'e>) -> Value<'e> {
        assert!(left.ty() == right.ty());
        Value::new(llvm!(LLVMBuildICmp(self.raw, predicate.to_llvm(), left.raw(), right.raw(), NO_NAME)))
    }

    pub fn not(&self, value: Value<'e>) -> Value<'e> {
        Value::new(llvm!(LLVMBuildNot(self.raw, value.raw(), NO_NAME)))
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Value<'e>>) -> Value<'e> {
        let both = conditions.into_iter().reduce(|left, right| self.binary(Opcode::And, left, right));
        both.unwrap_or(self.editor.boolean(true))
    }

    /// Gives the value itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value<'e>, to: Type<'e>) -> Value<'e> {
        Value::new(llvm!(LLVMBuildCast(self.raw, opcode.to_llvm(), value.raw(), to.0, NO_NAME)))
    }

    pub fn select(&self, condition: Value<'e>, if_true: Value<'e>, if_false: Value<'e>) -> Value<'e> {
        assert!(if_true.ty() == if_false.ty());
        Value::new(llvm!(LLVMBuildSelect(self.raw, condition.raw(), if_true.raw(), if_false.raw(), NO_NAME)))
    }

    pub fn freeze(&self, value: Value<'e>) -> Value<'e> {
        Value::new(llvm!(LLVMBuildFreeze(self.raw, value.raw(), NO_NAME)))
    }

    pub fn field(&self, aggregate: Value<'e>, index: usize) -> Value<'e> {
        assert!(aggregate.ty().is_struct() && count(index) < llvm!(LLVMCountStructElementTypes(aggregate.ty().0)));
        Value::new(llvm!(LLVMBuildExtractValue(self.raw, aggregate.raw(), count(index), NO_NAME)))
    }

    pub fn aggregate(&self, fields: &[Value<'e>]) -> Value<'e> {
        let ty = self.editor.struct_type(&fields.iter().map(|field| field.ty()).collect::<Vec<_>>());
        fields.iter().enumerate().fold(ty.poison(), |whole, (index, field)| {
            Value::new(llvm!(LLVMBuildInsertValue(self.raw, whole.raw(), field.raw(), count(index), NO_NAME)))
        })
    }

    pub fn vector(&self, lanes: &[Value<'e>]) -> Value<'e> {
        let ty = self.editor.vector_type(lanes[0].ty(), count(lanes.len()));
        lanes.iter().zip(0..).fold(ty.poison(), |whole, (lane, index)| {
            assert!(lane.ty() == ty.element());
            let index = self.editor.word(index).raw();
            Value::new(llvm!(LLVMBuildInsertElement(self.raw, whole.raw(), lane.raw(), index, NO_NAME)))
        })
    }

    /// The pointer moved by a number of bytes, with no promise that it stays in bounds.
    pub fn offset(&self, pointer: Value<'e>, bytes: Value<'e>) -> Value<'e> {
        let byte = self.editor.integer_type(8);
        Value::new(llvm!(LLVMBuildGEP2(self.raw, byte.0, pointer.raw(), &mut bytes.raw(), 1, NO_NAME)))
    }

    pub fn stack_slot(&self, ty: Type<'e>) -> Inst<'e> {
        Inst::new(llvm!(LLVMBuildAlloca(self.raw, ty.0, NO_NAME)))
    }

    /// Promises no alignment.
    pub fn load(&self, ty: Type<'e>, address: Value<'e>) -> Value<'e> {
        let load = llvm!(LLVMBuildLoad2(self.raw, ty.0, address.raw(), NO_NAME));
        llvm!(LLVMSetAlignment(load, 1));
        Value::new(load)
    }

    /// Promises no alignment.
    pub fn store(&self, value: Value<'e>, address: Value<'e>) -> Inst<'e> {
        let store = llvm!(LLVMBuildStore(self.raw, value.raw(), address.raw()));
        llvm!(LLVMSetAlignment(store, 1));
        Inst::new(store)
    }

    pub fn phi(&self, ty: Type<'e>, incoming: &[(Value<'e>, Block<'e>)]) -> Inst<'e> {
        let phi = Inst::new(llvm!(LLVMBuildPhi(self.raw, ty.0, NO_NAME)));
        for &(value, from) in incoming {
            self.editor.add_incoming(phi, value, from);
        }
        phi
    }

    pub fn call_value(&self, signature: Type<'e>, target: Value<'e>, arguments: &[Value<'e>]) -> Call<'e> {
        let (list, length) = (arguments.as_ptr().cast_mut().cast(), count(arguments.len()));
        Call(Inst::new(llvm!(LLVMBuildCall2(self.raw, signature.0, target.raw(), list, length, NO_NAME))))
    }

    /// The call takes the callee's convention and its attributes for arguments and result.
    pub fn call(&self, callee: Function<'e>, arguments: &[Value<'e>]) -> Call<'e> {
        let call = self.call_value(callee.signature(), callee.value(), arguments);
        llvm!(ffi::inlay_match_callee(call.raw()));
        call
    }

    /// A call or invoke like `model`, with its arguments and attributes, to a callee of a type that fits them.
    pub fn call_like(&self, model: Call<'e>, callee: Function<'e>, arguments: &[Value<'e>]) -> Call<'e> {
        assert!(!model.has_bundles() && arguments.len() == model.arguments().len());
        let call = match model.opcode() {
            Opcode::Invoke if self.block() == model.block() => {
                let (list, length) = (arguments.as_ptr().cast_mut().cast(), count(arguments.len()));
                let (signature, normal, unwind) =
                    (callee.signature(), model.block().successor(0), model.block().successor(1));
                let raw = llvm!(LLVMBuildInvoke2(
                    self.raw,
                    signature.0,
                    callee.raw(),
                    list,
                    length,
                    normal.0,
                    unwind.0,
                    NO_NAME
                ));
                Call(Inst::new(raw))
            }
            _ => self.call_value(callee.signature(), callee.value(), arguments),
        };
        llvm!(ffi::inlay_copy_call_attributes(call.raw(), model.raw()));
        call
    }

    /// Calls an intrinsic such as `llvm.umin`, in the version for the types `overloads`.
    pub fn intrinsic(&self, name: &str, overloads: &[Type<'e>], arguments: &[Value<'e>]) -> Value<'e> {
        let id = llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert!(id != 0, "LLVM has no intrinsic `{name}`");
        let (module, types) = (self.editor.module.raw, overloads.as_ptr().cast_mut().cast());
        let callee = Function(Value::new(llvm!(LLVMGetIntrinsicDeclaration(module, id, types, overloads.len()))));
        self.call_value(callee.signature(), callee.value(), arguments).value()
    }

    pub fn jump(&self, to: Block<'e>) {
        llvm!(LLVMBuildBr(self.raw, to.0));
    }

    pub fn branch(&self, condition: Value<'e>, if_true: Block<'e>, if_false: Block<'e>) -> Inst<'e> {
        Inst::new(llvm!(LLVMBuildCondBr(self.raw, condition.raw(), if_true.0, if_false.0)))
    }

    pub fn switch(&self, value: Value<'e>, default: Block<'e>, cases: &[(Value<'e>, Block<'e>)]) -> Inst<'e> {
        let switch = llvm!(LLVMBuildSwitch(self.raw, value.raw(), default.0, count(cases.len())));
        for &(case, to) in cases {
            assert!(case.ty() == value.ty() && case.is(LLVMIsAConstantInt));
            llvm!(LLVMAddCase(switch, case.raw(), to.0));
        }
        Inst::new(switch)
    }

    /// Returns the value, or nothing if its type is void.
    pub fn ret(&self, value: Value<'e>) {
        if value.ty().is_void() {
            self.ret_void();
        } else {
            llvm!(LLVMBuildRet(self.raw, value.raw()));
        }
    }

    pub fn ret_void(&self) {
        llvm!(LLVMBuildRetVoid(self.raw));
    }
}
