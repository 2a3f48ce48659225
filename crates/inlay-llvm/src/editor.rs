use crate::ffi::{self, count};
use crate::function::attribute_kind;
use crate::id::Borrowed;
use crate::{Block, Builder, Call, Convention, Function, Global, Id, Inst, Module, Opcode, Slot, Type, Value};
use llvm_sys::{LLVMInlineAsmDialect, LLVMLinkage, LLVMTailCallKind, core::*, prelude::*};
use std::{cell::RefCell, ffi::CString, marker::PhantomData};

/// An open edit of the module. It offers no analyses, and it frees nothing until it ends.
pub struct Editor<'e> {
    pub(crate) module: &'e Module,
    erased: RefCell<Vec<LLVMValueRef>>,
    /// Keeps handles from before the edit out of it.
    invariant: PhantomData<fn(&'e ()) -> &'e ()>,
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        for &inst in self.erased.get_mut().iter() {
            // SAFETY: it is unlinked and unused, and the handles that named it ended with the edit.
            unsafe { LLVMDeleteInstruction(inst) }
        }
    }
}

/// Finding things, and making types, constants and globals.
impl<'e> Editor<'e> {
    pub(crate) fn new(module: &'e Module) -> Self {
        Self { module, erased: RefCell::default(), invariant: PhantomData }
    }

    pub fn get<I: Id>(&self, id: &I) -> I::Handle<'e> {
        id.resolve(Borrowed(PhantomData)).expect("the value was deleted")
    }

    pub fn integer_type(&self, bits: u32) -> Type<'e> {
        self.module.integer_type(bits)
    }

    pub fn pointer_type(&self) -> Type<'e> {
        Type::new(llvm!(LLVMPointerTypeInContext(self.module.context(), 0)))
    }

    pub fn size_of(&self, ty: Type<'e>) -> Option<u64> {
        self.module.size_of(ty)
    }

    pub fn vector_type(&self, element: Type<'e>, length: u32) -> Type<'e> {
        assert!(element.is_scalar() && length > 0);
        Type::new(llvm!(LLVMVectorType(element.0, length)))
    }

    pub fn array_type(&self, element: Type<'e>, length: u64) -> Type<'e> {
        assert!(element.is_scalar());
        Type::new(llvm!(LLVMArrayType2(element.0, length)))
    }

    pub fn void_type(&self) -> Type<'e> {
        Type::new(llvm!(LLVMVoidTypeInContext(self.module.context())))
    }

    pub fn struct_type(&self, fields: &[Type<'e>]) -> Type<'e> {
        let list = fields.as_ptr().cast_mut().cast();
        Type::new(llvm!(LLVMStructTypeInContext(self.module.context(), list, count(fields.len()), 0)))
    }

    pub fn boolean(&self, value: bool) -> Value<'e> {
        self.integer_type(1).integer(value.into())
    }

    pub fn word(&self, value: i64) -> Value<'e> {
        self.integer_type(64).integer(value)
    }

    /// Assembly text in AT&T syntax, to be called like a function. `is_volatile` keeps it from moving.
    pub fn assembly(&self, signature: Type<'e>, text: &str, constraints: &str, is_volatile: bool) -> Value<'e> {
        let (text_data, constraint_data) = (text.as_ptr().cast(), constraints.as_ptr().cast());
        let (dialect, volatile) = (LLVMInlineAsmDialect::LLVMInlineAsmDialectATT, is_volatile.into());
        Value::new(llvm!(LLVMGetInlineAsm(
            signature.0,
            text_data,
            text.len(),
            constraint_data,
            constraints.len(),
            volatile,
            0,
            dialect,
            0
        )))
    }

    pub fn new_global(&self, name: &str, initializer: Value<'e>) -> Global<'e> {
        assert!(initializer.is_constant());
        let raw = llvm!(LLVMAddGlobal(self.module.raw, initializer.ty().0, c_name(name).as_ptr()));
        llvm!(LLVMSetInitializer(raw, initializer.raw()));
        llvm!(LLVMSetLinkage(raw, LLVMLinkage::LLVMInternalLinkage));
        Global(Value::new(raw))
    }

    /// The variable of this name. If the module has none, its address is null unless a library has it.
    pub fn declare_weak_global(&self, name: &str, ty: Type<'e>) -> Global<'e> {
        let declare = || {
            let raw = llvm!(LLVMAddGlobal(self.module.raw, ty.0, c_name(name).as_ptr()));
            llvm!(LLVMSetLinkage(raw, LLVMLinkage::LLVMExternalWeakLinkage));
            raw
        };
        let known = ffi::non_null(llvm!(LLVMGetNamedGlobal(self.module.raw, c_name(name).as_ptr())));
        Global(Value::new(known.unwrap_or_else(declare)))
    }

    /// Leaves only the name of a variable that another module defines.
    pub fn drop_definition(&self, global: Global<'e>) {
        assert!(global.is_copy());
        llvm!(LLVMSetInitializer(global.raw(), std::ptr::null_mut()));
        llvm!(LLVMSetLinkage(global.raw(), LLVMLinkage::LLVMExternalLinkage));
    }

    /// A local function that has no blocks yet.
    pub fn new_function(&self, name: &str, signature: Type<'e>) -> Function<'e> {
        signature.result();
        let name = c_name(name.trim_start_matches(crate::VERBATIM));
        let raw = llvm!(LLVMAddFunction(self.module.raw, name.as_ptr(), signature.0));
        llvm!(LLVMSetLinkage(raw, LLVMLinkage::LLVMInternalLinkage));
        Function(Value::new(raw))
    }

    /// The function of this name, declared with `signature` if the module has none.
    pub fn declare_function(&self, name: &str, signature: Type<'e>) -> Function<'e> {
        signature.result();
        let declare = || llvm!(LLVMAddFunction(self.module.raw, c_name(name).as_ptr(), signature.0));
        self.module.function(name).unwrap_or_else(|| Function(Value::new(declare())))
    }

    pub fn set_entry_count(&self, function: Function<'e>, count: u64) {
        llvm!(ffi::inlay_set_entry_count(function.raw(), count));
    }

    /// A local copy, with the same blocks and instructions in the same order, and no variadic part.
    pub fn clone_function(&self, original: Function<'e>, name: &str, more_parameters: &[Type<'e>]) -> Function<'e> {
        let parameters: Vec<_> = original.parameters().map(Value::ty).chain(more_parameters.iter().copied()).collect();
        self.clone_as(original, name, original.signature().result().function_of(&parameters))
    }

    /// A local copy of a function without a result. It is invalid until each of its returns has a value.
    pub fn clone_with_result(&self, original: Function<'e>, name: &str, result: Type<'e>) -> Function<'e> {
        assert!(original.signature().result().is_void());
        self.clone_as(original, name, result.function_of(&original.parameters().map(Value::ty).collect::<Vec<_>>()))
    }

    fn clone_as(&self, original: Function<'e>, name: &str, signature: Type<'e>) -> Function<'e> {
        assert!(original.has_body());
        Function(Value::new(llvm!(ffi::inlay_clone_function(original.raw(), signature.0, name.into()))))
    }

    /// Has the function run at start-up, ahead of those with a higher number.
    pub fn add_constructor(&self, function: Function<'e>, priority: i32) {
        llvm!(ffi::inlay_add_constructor(function.raw(), priority));
    }
}

/// Attributes.
impl<'e> Editor<'e> {
    fn attribute(&self, name: &str, value: u64) -> LLVMAttributeRef {
        llvm!(LLVMCreateEnumAttribute(self.module.context(), attribute_kind(name), value))
    }

    /// `noinline` takes the place of `alwaysinline`.
    pub fn add_attribute(&self, function: Function<'e>, name: &str) {
        if name == "noinline" {
            self.remove_attribute(function, Slot::Function, "alwaysinline");
        }
        llvm!(LLVMAddAttributeAtIndex(function.raw(), Slot::Function.index(), self.attribute(name, 0)));
    }

    /// Where the function's attribute `memory` lets it write hidden state, lets it write `errno` too.
    pub fn count_errno_as_hidden_state(&self, function: Function<'e>) {
        const WRITES_HIDDEN: u64 = 2 << 2;
        const WRITES_ERRNO: u64 = 2 << 4;
        let (function, slot) = (function.raw(), Slot::Function.index());
        let old = ffi::non_null(llvm!(LLVMGetEnumAttributeAtIndex(function, slot, attribute_kind("memory"))));
        if let Some(bits) = old.map(|it| llvm!(LLVMGetEnumAttributeValue(it))).filter(|it| it & WRITES_HIDDEN != 0) {
            llvm!(LLVMAddAttributeAtIndex(function, slot, self.attribute("memory", bits | WRITES_ERRNO)));
        }
    }

    /// Says that it writes nothing, and reads only what unknown functions alone can change.
    pub fn set_reads_hidden_state(&self, function: Function<'e>) {
        // `memory(inaccessiblemem: read)`: each kind of memory has two bits, and this is the second kind.
        llvm!(LLVMAddAttributeAtIndex(function.raw(), Slot::Function.index(), self.attribute("memory", 1 << 2)));
    }

    pub fn remove_attribute(&self, function: Function<'e>, slot: Slot, name: &str) {
        llvm!(LLVMRemoveEnumAttributeAtIndex(function.raw(), slot.index(), attribute_kind(name)));
    }

    /// `memory` means `memory(none)` here.
    pub fn add_call_attribute(&self, call: Call<'e>, name: &str) {
        llvm!(LLVMAddCallSiteAttribute(call.raw(), Slot::Function.index(), self.attribute(name, 0)));
    }

    pub fn remove_call_attribute(&self, call: Call<'e>, slot: Slot, name: &str) {
        llvm!(LLVMRemoveCallSiteEnumAttribute(call.raw(), slot.index(), attribute_kind(name)));
    }

    pub fn set_property(&self, function: Function<'e>, key: &str, value: &str) {
        llvm!(LLVMAddAttributeAtIndex(function.raw(), Slot::Function.index(), self.property(key, value)));
    }

    pub fn set_call_property(&self, call: Call<'e>, key: &str, value: &str) {
        llvm!(LLVMAddCallSiteAttribute(call.raw(), Slot::Function.index(), self.property(key, value)));
    }

    fn property(&self, key: &str, value: &str) -> LLVMAttributeRef {
        let (key_data, value_data) = (key.as_ptr().cast(), value.as_ptr().cast());
        let context = self.module.context();
        llvm!(LLVMCreateStringAttribute(context, key_data, count(key.len()), value_data, count(value.len())))
    }

    /// Makes a new function compile as `model` does: for its processor, with its unwind tables, and as well protected.
    pub fn copy_build_attributes(&self, function: Function<'e>, model: Function<'e>) {
        const PROPERTIES: &str = "target-cpu target-features tune-cpu use-soft-float frame-pointer stackrealign \
            split-stack probe-stack stack-probe-size stack-protector-buffer-size zero-call-used-regs branch-target-enforcement \
            sign-return-address sign-return-address-key branch-protection-pauth-lr guarded-control-stack";
        const ATTRIBUTES: &str = "uwtable noredzone noimplicitfloat null_pointer_is_valid ssp sspstrong sspreq \
            shadowcallstack speculative_load_hardening fn_ret_thunk_extern";
        for key in PROPERTIES.split_whitespace() {
            model.property(key).into_iter().for_each(|value| self.set_property(function, key, &value));
        }
        let index = Slot::Function.index();
        for kind in ATTRIBUTES.split_whitespace().map(attribute_kind) {
            if let Some(attribute) = ffi::non_null(llvm!(LLVMGetEnumAttributeAtIndex(model.raw(), index, kind))) {
                llvm!(LLVMAddAttributeAtIndex(function.raw(), index, attribute));
            }
        }
    }

    pub fn set_section(&self, function: Function<'e>, name: &str) {
        llvm!(LLVMSetSection(function.raw(), c_name(name).as_ptr()));
    }

    /// Keeps a larger alignment.
    pub fn align(&self, function: Function<'e>, bytes: u32) {
        assert!(bytes.is_power_of_two());
        let known = llvm!(LLVMGetAlignment(function.raw()));
        llvm!(LLVMSetAlignment(function.raw(), bytes.max(known)));
    }

    pub fn align_slot(&self, slot: Inst<'e>, bytes: u32) {
        assert!(bytes.is_power_of_two() && slot.opcode() == Opcode::Alloca);
        llvm!(LLVMSetAlignment(slot.raw(), bytes));
    }

    pub fn set_convention(&self, function: Function<'e>, convention: Convention) {
        llvm!(LLVMSetFunctionCallConv(function.raw(), convention.0));
    }

    pub fn set_call_convention(&self, call: Call<'e>, convention: Convention) {
        llvm!(LLVMSetInstructionCallConv(call.raw(), convention.0));
    }

    pub fn remove_property(&self, function: Function<'e>, key: &str) {
        let index = Slot::Function.index();
        llvm!(LLVMRemoveStringAttributeAtIndex(function.raw(), index, key.as_ptr().cast(), count(key.len())));
    }

    /// Says that the callee does not touch the caller's stack slots, or takes that back.
    pub fn set_tail(&self, call: Call<'e>, is_tail: bool) {
        assert!(call.opcode() == Opcode::Call && !call.is_must_tail());
        let kind =
            if is_tail { LLVMTailCallKind::LLVMTailCallKindTail } else { LLVMTailCallKind::LLVMTailCallKindNone };
        llvm!(LLVMSetTailCallKind(call.raw(), kind));
    }

    pub fn remove_weights(&self, inst: Inst<'e>) {
        self.remove_metadata(inst, "prof");
    }

    /// Forgets what `restrict` said of the access.
    pub fn remove_scopes(&self, inst: Inst<'e>) {
        ["alias.scope", "noalias"].into_iter().for_each(|name| self.remove_metadata(inst, name));
    }

    /// The access may then touch memory of any type.
    pub fn remove_type_tags(&self, inst: Inst<'e>) {
        ["tbaa", "tbaa.struct"].into_iter().for_each(|name| self.remove_metadata(inst, name));
    }

    fn remove_metadata(&self, inst: Inst<'e>, name: &str) {
        let kind = llvm!(LLVMGetMDKindIDInContext(self.module.context(), name.as_ptr().cast(), count(name.len())));
        llvm!(LLVMSetMetadata(inst.raw(), kind, std::ptr::null_mut()));
    }

    /// One weight for each successor of a terminator, or two for a select.
    pub fn set_weights(&self, inst: Inst<'e>, weights: &[u32]) {
        let ways = if inst.opcode() == Opcode::Select { 2 } else { inst.block().successors().len() };
        assert!(weights.len() == ways && ways > 1);
        llvm!(ffi::inlay_set_weights(inst.raw(), weights.as_ptr(), weights.len()));
    }
}

/// Instructions.
impl<'e> Editor<'e> {
    pub fn before(&self, inst: Inst<'e>) -> Builder<'_, 'e> {
        Builder::new(self, inst.block(), Some(inst))
    }

    pub fn at_end(&self, block: Block<'e>) -> Builder<'_, 'e> {
        Builder::new(self, block, None)
    }

    /// Any uses that remain become poison. Erasing a terminator leaves its successors' phis as they are.
    pub fn erase(&self, inst: Inst<'e>) {
        inst.block();
        if !inst.ty().is_void() {
            self.replace_uses(inst.value(), inst.ty().poison());
        }
        llvm!(ffi::inlay_unlink(inst.raw()));
        self.erased.borrow_mut().push(inst.raw());
    }

    pub fn replace(&self, inst: Inst<'e>, by: Value<'e>) {
        self.replace_uses(inst.value(), by);
        self.erase(inst);
    }

    pub fn replace_uses(&self, of: Value<'e>, by: Value<'e>) {
        assert!(!of.is_constant() && of.ty() == by.ty());
        if of != by {
            llvm!(LLVMReplaceAllUsesWith(of.raw(), by.raw()));
        }
    }

    pub fn set_operand(&self, inst: Inst<'e>, index: usize, value: Value<'e>) {
        assert!(inst.operand(index).ty() == value.ty());
        llvm!(LLVMSetOperand(inst.raw(), count(index), value.raw()));
    }

    /// Changes each operand for which `new` gives a value.
    pub fn map_operands(&self, inst: Inst<'e>, mut new: impl FnMut(Value<'e>) -> Option<Value<'e>>) {
        for (index, old) in inst.operands().enumerate() {
            if let Some(value) = new(old) {
                self.set_operand(inst, index, value);
            }
        }
    }

    pub fn set_target(&self, call: Call<'e>, target: Value<'e>) {
        self.set_operand(call.inst(), call.operands().len() - 1, target);
    }

    /// Replaces a call by one with the same arguments, to a function of another type that fits them.
    pub fn replace_callee(&self, call: Inst<'e>, callee: Function<'e>) -> Call<'e> {
        let old = call.as_call().expect("a call");
        let new = self.before(call).call_like(old, callee, &old.arguments().collect::<Vec<_>>());
        if call.ty().is_void() {
            self.erase(call)
        } else {
            self.replace(call, new.value())
        }
        new
    }

    pub fn move_before(&self, inst: Inst<'e>, place: Inst<'e>) {
        assert!(inst.function() == place.function());
        llvm!(ffi::inlay_move_before(inst.raw(), place.raw()));
    }

    /// Removes the promises that held only where the instruction stood, such as `noundef`.
    pub fn drop_assumptions(&self, inst: Inst<'e>) {
        llvm!(ffi::inlay_drop_assumptions(inst.raw()));
    }

    /// Removes `nsw`, `inbounds` and their like.
    pub fn drop_poison_flags(&self, inst: Inst<'e>) {
        llvm!(ffi::inlay_drop_poison_flags(inst.raw()));
    }

    /// LLVM then keeps the load or store as it is.
    pub fn make_volatile(&self, access: Inst<'e>) {
        assert!(access.access().is_some());
        llvm!(LLVMSetVolatile(access.raw(), 1));
    }

    /// Makes one load as atomic as another, which is at the same address and no narrower.
    pub fn copy_ordering(&self, to: Inst<'e>, from: Inst<'e>) {
        assert!(to.opcode() == Opcode::Load && from.opcode() == Opcode::Load);
        llvm!(LLVMSetAlignment(to.raw(), LLVMGetAlignment(from.raw())));
        llvm!(LLVMSetOrdering(to.raw(), LLVMGetOrdering(from.raw())));
    }

    /// Gives `to` the wrapping and fast-math flags of `from`.
    pub fn copy_flags(&self, to: Inst<'e>, from: Inst<'e>) {
        llvm!(ffi::inlay_copy_flags(to.raw(), from.raw()));
    }

    /// Puts `if target == guess { guess(..) } else` ahead of an indirect call, and gives the direct call.
    pub fn guess_target(&self, call: Call<'e>, guess: Function<'e>) -> Call<'e> {
        assert!(call.is_indirect() && call.could_call(guess));
        Call(Inst::new(llvm!(ffi::inlay_promote_call(call.raw(), guess.raw()))))
    }
}

/// Control flow.
impl<'e> Editor<'e> {
    /// An empty block ahead of `place`. Ahead of the entry, it becomes the entry.
    pub fn new_block_before(&self, place: Block<'e>) -> Block<'e> {
        Block::new(llvm!(LLVMInsertBasicBlockInContext(self.module.context(), place.0, c"".as_ptr())))
    }

    pub fn new_block(&self, function: Function<'e>) -> Block<'e> {
        Block::new(llvm!(LLVMAppendBasicBlockInContext(self.module.context(), function.raw(), c"".as_ptr())))
    }

    /// Moves `at` and what follows it to a new block, which the old one then branches to.
    pub fn split_block(&self, at: Inst<'e>) -> Block<'e> {
        assert!(!matches!(at.opcode(), Opcode::Phi | Opcode::LandingPad));
        at.block().terminator();
        Block::new(llvm!(ffi::inlay_split_block(at.raw())))
    }

    pub fn add_incoming(&self, phi: Inst<'e>, value: Value<'e>, from: Block<'e>) {
        assert!(phi.opcode() == Opcode::Phi && phi.ty() == value.ty());
        llvm!(LLVMAddIncoming(phi.raw(), &mut value.raw(), &mut { from.0 }, 1));
    }

    /// Takes one edge from `from` out of the phis of `to`, and gives the values that it carried.
    pub fn remove_incoming(&self, from: Block<'e>, to: Block<'e>) -> Vec<Value<'e>> {
        let remove = |phi: Inst<'e>| {
            let value = phi.incoming_from(from);
            llvm!(ffi::inlay_phi_remove(phi.raw(), from.0));
            value
        };
        to.phis().into_iter().map(remove).collect()
    }

    /// Makes the edges from `from` to `old` lead to `new`. The values that they gave to the phis of `old` go to those
    /// of `new`, in order.
    pub fn redirect(&self, from: Block<'e>, old: Block<'e>, new: Block<'e>) {
        for index in (0..from.successors().len()).filter(|&index| from.successor(index) == old) {
            llvm!(LLVMSetSuccessor(from.terminator().raw(), count(index), new.0));
            for (value, phi) in self.remove_incoming(from, old).into_iter().zip(new.phis()) {
                self.add_incoming(phi, value, from);
            }
        }
    }

    /// Leads the edges from `sources` to `target` through a new block, which has a phi for each of the target's.
    pub fn gather_edges(&self, sources: &[Block<'e>], target: Block<'e>) -> Block<'e> {
        assert!(!target.is_landing_pad());
        let between = self.new_block_before(target);
        let builder = self.at_end(between);
        for phi in target.phis() {
            self.add_incoming(phi, builder.phi(phi.ty(), &[]).value(), between);
        }
        builder.jump(target);
        for &source in sources {
            self.redirect(source, target, between);
        }
        between
    }

    /// Erases the block's terminator, with its edges' entries in phis, and builds on from there.
    pub fn reopen(&self, block: Block<'e>) -> Builder<'_, 'e> {
        let terminator = block.terminator();
        for successor in block.successors() {
            self.remove_incoming(block, successor);
        }
        let builder = self.at_end(block).located_as(terminator);
        self.erase(terminator);
        builder
    }

    /// Makes each use of these values see whichever was defined last. Each comes with the block at whose end it is
    /// available. Where none has been defined the use is poison.
    pub fn merge_definitions(&self, definitions: &[(Value<'e>, Block<'e>)]) {
        let (values, blocks): (Vec<Value>, Vec<Block>) = definitions.iter().copied().unzip();
        assert!(values.iter().all(|value| value.ty() == values[0].ty()) && !values.is_empty());
        llvm!(ffi::inlay_merge_definitions(values.as_ptr().cast(), blocks.as_ptr().cast(), values.len()));
    }
}

fn c_name(name: &str) -> CString {
    CString::new(name).expect("a symbol has no zero byte")
}
