//! The alias analysis that the shim registers with LLVM and that Rust answers.

use crate::id::Borrowed;
use crate::{Call, Function, Id, Inst, Module, Value, ffi};
use llvm_sys::{core::LLVMGetGlobalParent, prelude::*};
use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
}

impl Access {
    pub const NONE: Self = Self { reads: false, writes: false };
    pub const READ: Self = Self { reads: true, writes: false };
    pub const WRITE: Self = Self { reads: false, writes: true };
    pub const ANY: Self = Self { reads: true, writes: true };

    /// From LLVM's `ModRefInfo`.
    pub(crate) fn from_bits(bits: u8) -> Self {
        Self { reads: bits & 1 != 0, writes: bits & 2 != 0 }
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }
}

impl std::ops::BitAnd for Access {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self { reads: self.reads && other.reads, writes: self.writes && other.writes }
    }
}

impl std::ops::BitOr for Access {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
}

/// The source type and field of an access. Code built with `-fno-strict-aliasing`, and Rust, has none.
/// LLVM keeps tags for as long as it runs, so one may outlive an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeTag(pub(crate) LLVMMetadataRef);

thread_local! {
    /// Set while a question of Inlay's own is on its way through LLVM to the oracle.
    pub(crate) static IS_OWN_QUESTION: Cell<bool> = const { Cell::new(false) };
}

/// A location that LLVM asks about.
pub struct AliasQuery<'m>(ffi::Opaque, Function<'m>);

impl<'m> AliasQuery<'m> {
    pub fn pointer(&self) -> Option<Value<'m>> {
        ffi::non_null(llvm!(ffi::inlay_query_pointer(self.0))).map(Value::new)
    }

    /// Whether the answer may let a store move ahead of the call. Inlay's own passes only put stores off.
    pub fn may_hoist_store(&self) -> bool {
        !IS_OWN_QUESTION.get()
    }

    /// At most this many bytes, from the pointer on.
    pub fn size(&self) -> Option<u64> {
        let mut size = 0;
        llvm!(ffi::inlay_query_size(self.0, &mut size)).then_some(size)
    }

    /// Whether an access with this tag may touch the location.
    pub fn may_have_tag(&self, tag: TypeTag) -> bool {
        llvm!(ffi::inlay_query_may_have_tag(self.0, tag.0))
    }

    pub fn may_be_errno(&self) -> bool {
        llvm!(ffi::inlay_query_may_be_errno(self.0, LLVMGetGlobalParent(self.1.raw())))
    }

    pub fn find<I: Id>(&self, id: &I) -> Option<I::Handle<'m>> {
        id.resolve(Borrowed(PhantomData))
    }

    /// Whether an access at any offset from `base` may touch the location.
    pub fn may_alias(&self, base: Value<'m>) -> bool {
        llvm!(ffi::inlay_query_may_alias(self.0, base.raw()))
    }
}

pub trait AliasOracle {
    /// What `call` may do to the location. LLVM narrows this further by what it knows itself.
    fn call_access<'m>(&self, call: Call<'m>, location: &AliasQuery<'m>) -> Access;
}

impl Module {
    /// Makes LLVM's function passes, and every alias question, consult `oracle`. Running module passes removes it,
    /// because they may change which arguments a function uses.
    pub fn set_alias_oracle(&mut self, oracle: Option<Rc<dyn AliasOracle>>) {
        self.oracle = oracle.map(Box::new);
        let oracle = match &self.oracle {
            Some(boxed) => ffi::Oracle { state: std::ptr::from_ref(&**boxed).cast(), answer: Some(answer) },
            None => ffi::Oracle { state: std::ptr::null(), answer: None },
        };
        llvm!(ffi::inlay_set_oracle(self.host, oracle));
        self.forget_analyses();
    }
}

extern "C" fn answer(state: ffi::Opaque, call: LLVMValueRef, query: ffi::Opaque) -> u8 {
    // SAFETY: the module owns this box for as long as the shim holds its address.
    let oracle = unsafe { &*state.cast::<Rc<dyn AliasOracle>>() };
    let ask = || Inst::new(call).as_call().map(|call| oracle.call_access(call, &AliasQuery(query, call.function())));
    let access = catch_unwind(AssertUnwindSafe(ask)).ok().flatten().unwrap_or(Access::ANY);
    u8::from(access.reads) | u8::from(access.writes) << 1
}
