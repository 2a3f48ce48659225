//! The shim's functions. LLVM's C handles are plain casts of its C++ pointers, so the shim takes those directly.

use llvm_sys::prelude::*;
use std::ffi::c_void;

pub type Host = *mut c_void;
pub type Opaque = *const c_void;
type ValueRef = LLVMValueRef;
type BlockRef = LLVMBasicBlockRef;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text {
    data: *const u8,
    size: usize,
}

impl Text {
    pub fn new(data: *const std::ffi::c_char, size: usize) -> Self {
        Self { data: data.cast(), size }
    }

    /// # Safety
    /// The text must stay in place for `'a`.
    pub unsafe fn bytes<'a>(self) -> &'a [u8] {
        // SAFETY: LLVM gives a pointer to `size` bytes, or any pointer for none.
        if self.size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data, self.size) } }
    }

    /// # Safety
    /// The text must still be in place.
    pub unsafe fn read(self) -> String {
        // SAFETY: the bytes are copied at once.
        String::from_utf8_lossy(unsafe { self.bytes() }).into_owned()
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { data: text.as_ptr(), size: text.len() }
    }
}

#[repr(C)]
pub struct Oracle {
    pub state: Opaque,
    pub answer: Option<extern "C" fn(Opaque, ValueRef, Opaque) -> u8>,
}

pub fn non_null<T>(pointer: *mut T) -> Option<*mut T> {
    (!pointer.is_null()).then_some(pointer)
}

pub fn count(items: usize) -> u32 {
    items.try_into().expect("LLVM counts in 32 bits")
}

unsafe extern "C" {
    // plugin.cpp
    pub fn inlay_register(builder: *mut c_void, hook: extern "C" fn(Host, u32));
    pub fn inlay_module(host: Host) -> LLVMModuleRef;
    pub fn inlay_fail(host: Host, message: Text);
    pub fn inlay_forget_analyses(host: Host);
    pub fn inlay_set_oracle(host: Host, oracle: Oracle);
    pub fn inlay_run_module_passes(host: Host, pipeline: Text) -> Text;
    pub fn inlay_run_function_passes(host: Host, function: ValueRef, pipeline: Text) -> Text;
    pub fn inlay_verify(host: Host, function: ValueRef) -> Text;
    pub fn inlay_query_pointer(query: Opaque) -> ValueRef;
    pub fn inlay_query_may_have_tag(query: Opaque, tag: LLVMMetadataRef) -> bool;
    pub fn inlay_query_may_alias(query: Opaque, base: ValueRef) -> bool;
    pub fn inlay_query_may_be_errno(query: Opaque, module: LLVMModuleRef) -> bool;
    pub fn inlay_query_size(query: Opaque, size: &mut u64) -> bool;

    // analysis.cpp
    pub fn inlay_dominates(host: Host, a: BlockRef, b: BlockRef) -> bool;
    pub fn inlay_dominator(host: Host, block: BlockRef) -> BlockRef;
    pub fn inlay_loop_of(host: Host, block: BlockRef) -> Opaque;
    pub fn inlay_loop_header(of: Opaque) -> BlockRef;
    pub fn inlay_loop_preheader(of: Opaque) -> BlockRef;
    pub fn inlay_loop_latch(of: Opaque) -> BlockRef;
    pub fn inlay_loop_parent(of: Opaque) -> Opaque;
    pub fn inlay_loop_is_innermost(of: Opaque) -> bool;
    pub fn inlay_loop_asks_for_vectors(of: Opaque) -> bool;
    pub fn inlay_loop_contains(of: Opaque, block: BlockRef) -> bool;
    pub fn inlay_loop_location(of: Opaque) -> LLVMMetadataRef;
    pub fn inlay_block_frequency(host: Host, block: BlockRef) -> f64;
    pub fn inlay_edge_probability(host: Host, block: BlockRef, successor: u32) -> f64;
    pub fn inlay_mod_ref(host: Host, inst: ValueRef, place: ValueRef, is_access: bool, use_types: bool) -> u8;
    pub fn inlay_is_dereferenceable(host: Host, pointer: ValueRef, size: u64, at: ValueRef) -> bool;
    pub fn inlay_is_library_call(host: Host, call: ValueRef) -> bool;
    pub fn inlay_inline_obstacle(host: Host, call: ValueRef) -> Text;
    pub fn inlay_evolution(host: Host, function: ValueRef) -> Opaque;
    pub fn inlay_scev_of(evolution: Opaque, value: ValueRef) -> Opaque;
    pub fn inlay_scev_most_backedges(evolution: Opaque, of: Opaque) -> Opaque;
    pub fn inlay_scev_is_invariant(evolution: Opaque, expression: Opaque, within: Opaque) -> bool;
    pub fn inlay_scev_recurrence(expression: Opaque, start: &mut Opaque, step: &mut Opaque) -> Opaque;
    pub fn inlay_scev_base(evolution: Opaque, pointer: Opaque, offset: &mut Opaque) -> Opaque;
    pub fn inlay_scev_range(evolution: Opaque, expression: Opaque, least: &mut i64, most: &mut i64) -> bool;
    pub fn inlay_scev_monotonic(evolution: Opaque, left: Opaque, predicate: u32) -> i32;
    pub fn inlay_scev_can_expand(evolution: Opaque, expression: Opaque, at: ValueRef) -> bool;
    pub fn inlay_scev_expand(evolution: Opaque, expression: Opaque, at: ValueRef) -> ValueRef;

    // ir.cpp
    pub fn inlay_handle_new(value: ValueRef) -> Opaque;
    pub fn inlay_handle_get(handle: Opaque) -> ValueRef;
    pub fn inlay_handle_delete(handle: Opaque);
    pub fn inlay_underlying_object(pointer: ValueRef) -> ValueRef;
    pub fn inlay_text_size(pointer: ValueRef) -> u64;
    pub fn inlay_constant_text(pointer: ValueRef, text: &mut Text) -> bool;
    pub fn inlay_argument_index(argument: ValueRef) -> u32;
    pub fn inlay_strip_offsets(module: LLVMModuleRef, pointer: ValueRef, in_bounds: bool, offset: &mut i64)
    -> ValueRef;
    pub fn inlay_known_alignment(module: LLVMModuleRef, pointer: ValueRef) -> u64;
    pub fn inlay_known_size(module: LLVMModuleRef, pointer: ValueRef) -> u64;
    pub fn inlay_call_may_keep(call: ValueRef, index: u32) -> bool;
    pub fn inlay_call_may_keep_to_write(call: ValueRef, index: u32) -> bool;
    pub fn inlay_call_argument_alignment(call: ValueRef, index: u32) -> u64;
    pub fn inlay_fold(inst: ValueRef, operands: *const ValueRef, count: usize) -> ValueRef;
    pub fn inlay_fold_load(load: ValueRef, pointer: ValueRef) -> ValueRef;
    pub fn inlay_may_read(inst: ValueRef) -> bool;
    pub fn inlay_may_write(inst: ValueRef) -> bool;
    pub fn inlay_may_unwind(inst: ValueRef) -> bool;
    pub fn inlay_is_atomic(inst: ValueRef) -> bool;
    pub fn inlay_is_volatile(inst: ValueRef) -> bool;
    pub fn inlay_is_speculatable(inst: ValueRef) -> bool;
    pub fn inlay_always_continues(inst: ValueRef) -> bool;
    pub fn inlay_comes_before(a: ValueRef, b: ValueRef) -> bool;
    pub fn inlay_is_static_alloca(alloca: ValueRef) -> bool;
    pub fn inlay_type_tag(inst: ValueRef) -> LLVMMetadataRef;
    pub fn inlay_has_branch_weights(inst: ValueRef) -> bool;
    pub fn inlay_is_marker(inst: ValueRef) -> bool;
    pub fn inlay_alloca_size(alloca: ValueRef) -> u64;
    pub fn inlay_call_memory(call: ValueRef, bits: &mut [u8; 4]);
    pub fn inlay_call_only_reads(call: ValueRef, index: u32) -> bool;
    pub fn inlay_call_has(call: ValueRef, name: Text) -> bool;
    pub fn inlay_call_argument_has(call: ValueRef, index: u32, name: Text) -> bool;
    pub fn inlay_is_interposable(global: ValueRef) -> bool;
    pub fn inlay_is_exact(global: ValueRef) -> bool;
    pub fn inlay_is_local(global: ValueRef) -> bool;
    pub fn inlay_is_dso_local(global: ValueRef) -> bool;
    pub fn inlay_is_runtime_call(function: ValueRef) -> bool;
    pub fn inlay_is_address_taken(function: ValueRef) -> bool;
    pub fn inlay_block_is_address_taken(block: BlockRef) -> bool;
    pub fn inlay_entry_count(function: ValueRef, count: &mut u64) -> bool;
    pub fn inlay_set_entry_count(function: ValueRef, count: u64);
    pub fn inlay_copy_flags(to: ValueRef, from: ValueRef);
    pub fn inlay_function_location(function: ValueRef) -> LLVMMetadataRef;
    pub fn inlay_location_names(location: LLVMMetadataRef, names: &mut [Text; 3]);
    pub fn inlay_position_builder(builder: LLVMBuilderRef, block: BlockRef, before: ValueRef);
    pub fn inlay_unlink(inst: ValueRef);
    pub fn inlay_move_before(inst: ValueRef, before: ValueRef);
    pub fn inlay_drop_assumptions(inst: ValueRef);
    pub fn inlay_drop_poison_flags(inst: ValueRef);
    pub fn inlay_phi_remove(phi: ValueRef, from: BlockRef);
    pub fn inlay_set_weights(inst: ValueRef, weights: *const u32, count: usize);
    pub fn inlay_copy_call_attributes(to: ValueRef, from: ValueRef);
    pub fn inlay_match_callee(call: ValueRef);

    // transform.cpp
    pub fn inlay_split_block(at: ValueRef) -> BlockRef;
    pub fn inlay_remove_unreachable(function: ValueRef);
    pub fn inlay_add_constructor(function: ValueRef, priority: i32);
    pub fn inlay_clone_blocks(blocks: *const BlockRef, count: usize, copies: *mut BlockRef);
    pub fn inlay_renew_scopes(blocks: *const BlockRef, count: usize);
    pub fn inlay_clone_function(original: ValueRef, signature: LLVMTypeRef, name: Text) -> ValueRef;
    pub fn inlay_merge_definitions(values: *const ValueRef, blocks: *const BlockRef, count: usize);
    pub fn inlay_promote_allocas(allocas: *const ValueRef, count: usize);
    pub fn inlay_inline(host: Host, call: ValueRef) -> bool;
    pub fn inlay_can_promote_call(call: ValueRef, target: ValueRef) -> bool;
    pub fn inlay_promote_call(call: ValueRef, target: ValueRef) -> ValueRef;
}
