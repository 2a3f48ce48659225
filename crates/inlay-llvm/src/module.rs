use crate::ffi::{self, Text, non_null};
use crate::id::Borrowed;
use crate::{AliasOracle, Editor, Function, FunctionId, Global, Id, Inst, InstId, Type, Value};
use llvm_sys::{core::*, prelude::*, target::*};
use std::{cell::Cell, ffi::CStr, iter::successors, marker::PhantomData, rc::Rc};

/// The program or source file that LLVM hands to the plugin.
pub struct Module {
    pub(crate) host: ffi::Host,
    pub(crate) raw: LLVMModuleRef,
    pub(crate) oracle: Option<Box<Rc<dyn AliasOracle>>>,
    version: u64,
    /// The last answer of [`crate::Analysis::calls_setjmp`], which is asked for each loop.
    pub(crate) calls_setjmp: Cell<Option<(LLVMValueRef, bool)>>,
}

impl Module {
    pub(crate) fn new(host: ffi::Host) -> Self {
        Self { host, raw: llvm!(ffi::inlay_module(host)), oracle: None, version: 0, calls_setjmp: Cell::new(None) }
    }

    pub(crate) fn context(&self) -> LLVMContextRef {
        llvm!(LLVMGetModuleContext(self.raw))
    }

    fn layout(&self) -> LLVMTargetDataRef {
        llvm!(LLVMGetModuleDataLayout(self.raw))
    }

    /// Changes with each edit.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub(crate) fn forget_analyses(&mut self) {
        self.version += 1;
        self.calls_setjmp.take();
        llvm!(ffi::inlay_forget_analyses(self.host));
    }

    pub fn target_triple(&self) -> String {
        llvm!(CStr::from_ptr(LLVMGetTarget(self.raw))).to_string_lossy().into_owned()
    }

    /// Declarations too.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        let first = non_null(llvm!(LLVMGetFirstFunction(self.raw)));
        successors(first, |&at| non_null(llvm!(LLVMGetNextFunction(at)))).map(|raw| Function(Value::new(raw)))
    }

    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        let raw = llvm!(LLVMGetNamedFunctionWithLength(self.raw, name.as_ptr().cast(), name.len()));
        non_null(raw).map(|raw| Function(Value::new(raw)))
    }

    pub fn integer_type(&self, bits: u32) -> Type<'_> {
        Type::new(llvm!(LLVMIntTypeInContext(self.context(), bits)))
    }

    pub fn boolean(&self, value: bool) -> Value<'_> {
        self.integer_type(1).integer(value.into())
    }

    pub fn definitions(&self) -> impl Iterator<Item = Function<'_>> {
        self.functions().filter(|function| function.has_body())
    }

    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        let first = non_null(llvm!(LLVMGetFirstGlobal(self.raw)));
        successors(first, |&at| non_null(llvm!(LLVMGetNextGlobal(at)))).map(|raw| Global(Value::new(raw)))
    }

    /// The value behind an id, unless it has been deleted.
    pub fn find<I: Id>(&self, id: &I) -> Option<I::Handle<'_>> {
        id.resolve(Borrowed(PhantomData))
    }

    pub fn get<I: Id>(&self, id: &I) -> I::Handle<'_> {
        self.find(id).expect("the value was deleted")
    }

    pub fn pointer_size(&self) -> u32 {
        llvm!(LLVMPointerSize(self.layout()))
    }

    /// The bytes that a store of this type writes. None for a type whose size is only known at run time.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        let is_scalable = llvm!(LLVMGetTypeKind(ty.0)) == llvm_sys::LLVMTypeKind::LLVMScalableVectorTypeKind;
        (llvm!(LLVMTypeIsSized(ty.0)) != 0 && !is_scalable).then(|| llvm!(LLVMStoreSizeOfType(self.layout(), ty.0)))
    }

    /// The parts of a constant struct or array that are not plain numbers, with their offsets.
    pub fn parts_of<'m>(&self, constant: Value<'m>) -> Vec<(u64, Value<'m>)> {
        let offset = |index: usize, part: Value| match constant.ty().is_struct() {
            true => llvm!(LLVMOffsetOfElement(self.layout(), constant.ty().0, ffi::count(index))),
            false => index as u64 * llvm!(LLVMABISizeOfType(self.layout(), part.ty().0)),
        };
        let parts = constant.operands().filter(|_| constant.is_constant() && constant.ty().is_aggregate());
        parts.enumerate().map(|(index, part)| (offset(index, part), part)).collect()
    }

    /// Opens an edit. Nothing is freed until it ends, so the handles made in it stay valid throughout.
    pub fn edit<R>(&mut self, change: impl for<'e> FnOnce(&Editor<'e>) -> R) -> R {
        self.forget_analyses();
        change(&Editor::new(self))
    }

    /// Runs a pipeline in the syntax of `opt -passes` over the whole module.
    pub fn run_passes(&mut self, pipeline: &str) {
        self.set_alias_oracle(None);
        let error = llvm!(ffi::inlay_run_module_passes(self.host, pipeline.into()));
        expect_no(error, "LLVM does not know the pipeline");
    }

    pub fn run_function_passes(&mut self, function: &FunctionId, pipeline: &str) {
        self.version += 1;
        let function = self.get(function);
        assert!(function.has_body());
        let error = llvm!(ffi::inlay_run_function_passes(self.host, function.raw(), pipeline.into()));
        expect_no(error, "LLVM does not know the pipeline");
    }

    /// Panics if the IR of this function, or of the whole module, is invalid.
    pub fn verify(&self, function: Option<Function>, after: &str) {
        let raw = function.map_or(std::ptr::null_mut(), |function| function.raw());
        expect_no(llvm!(ffi::inlay_verify(self.host, raw)), &format!("invalid IR after {after}"));
    }

    /// Replaces a direct call by its callee's body. False if LLVM cannot.
    pub fn inline(&mut self, call: &InstId) -> bool {
        let call = self.get(call).as_call().expect("a call");
        assert!(call.callee().is_some_and(|callee| callee.has_body() && callee != call.function()));
        let inlined = llvm!(ffi::inlay_inline(self.host, call.raw()));
        self.forget_analyses();
        inlined
    }

    /// Turns stack slots that are only loaded and stored whole into SSA values.
    pub fn promote_slots(&mut self, slots: &Vec<InstId>) {
        self.forget_analyses();
        let slots = self.get(slots);
        assert!(slots.iter().all(|slot| slot.static_alloca_size().is_some()));
        if !slots.is_empty() {
            llvm!(ffi::inlay_promote_allocas(slots.as_ptr().cast(), slots.len()));
        }
    }

    pub fn remove_unreachable_blocks(&mut self, function: &FunctionId) {
        self.forget_analyses();
        llvm!(ffi::inlay_remove_unreachable(self.get(function).raw()));
    }

    /// Deletes a function that only its own body still names.
    pub fn delete_function(&mut self, function: &FunctionId) {
        self.forget_analyses();
        let function = self.get(function);
        assert!(function.users().into_iter().all(|user| user.as_inst().map(Inst::function) == Some(function)));
        llvm!(LLVMDeleteFunction(function.raw()));
    }
}

fn expect_no(error: Text, context: &str) {
    // SAFETY: the shim keeps its message until it is called again.
    let error = unsafe { error.read() };
    assert!(error.is_empty(), "{context}: {error}");
}
