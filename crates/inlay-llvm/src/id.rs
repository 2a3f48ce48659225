//! Ids outlive edits. Each is one of LLVM's value handles, which LLVM clears when it deletes the value.

use crate::ffi::{self, non_null};
use crate::{Block, Function, Global, Inst, Value};
use llvm_sys::{core::LLVMValueAsBasicBlock, prelude::LLVMValueRef};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

struct Tracker {
    handle: ffi::Opaque,
    /// Never followed. It keeps the hash steady once the value is gone.
    address: usize,
}

impl Drop for Tracker {
    fn drop(&mut self) {
        // SAFETY: this is the handle's only owner, and a handle may outlive its value.
        unsafe { ffi::inlay_handle_delete(self.handle) }
    }
}

#[derive(Clone)]
struct Tracked(Rc<Tracker>);

impl Tracked {
    fn new(value: Value) -> Self {
        Self(Rc::new(Tracker { handle: llvm!(ffi::inlay_handle_new(value.raw())), address: value.raw() as usize }))
    }

    fn get(&self) -> Option<LLVMValueRef> {
        non_null(llvm!(ffi::inlay_handle_get(self.0.handle)))
    }
}

/// The id of a deleted value differs from that of a new value at the same address.
impl PartialEq for Tracked {
    fn eq(&self, other: &Self) -> bool {
        self.0.address == other.0.address && self.get() == other.get()
    }
}

impl Eq for Tracked {}

impl Hash for Tracked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.address.hash(state);
    }
}

/// Proves to [`Id::resolve`] that the module is borrowed for `'m`. Only this crate can make one.
pub struct Borrowed<'m>(pub(crate) std::marker::PhantomData<&'m ()>);

pub trait Id {
    type Handle<'m>;

    #[doc(hidden)]
    fn resolve<'m>(&self, proof: Borrowed<'m>) -> Option<Self::Handle<'m>>;
}

macro_rules! id {
    ($id:ident for $handle:ident, $to_value:expr, $from_value:expr) => {
        #[derive(Clone, PartialEq, Eq, Hash)]
        pub struct $id(Tracked);

        impl $handle<'_> {
            pub fn id(self) -> $id {
                $id(Tracked::new($to_value(self)))
            }
        }

        impl Id for $id {
            type Handle<'m> = $handle<'m>;

            fn resolve<'m>(&self, _: Borrowed<'m>) -> Option<$handle<'m>> {
                self.0.get().map(Value::new).map($from_value)
            }
        }
    };
}

id!(ValueId for Value, Value::from, Value::from);
id!(InstId for Inst, Value::from, Inst);
id!(FunctionId for Function, Value::from, Function);
id!(GlobalId for Global, Value::from, Global);
id!(BlockId for Block, Block::value, |value: Value| Block::new(llvm!(LLVMValueAsBasicBlock(value.raw()))));

impl<A: Id, B: Id> Id for (A, B) {
    type Handle<'m> = (A::Handle<'m>, B::Handle<'m>);

    fn resolve<'m>(&self, proof: Borrowed<'m>) -> Option<Self::Handle<'m>> {
        self.0.resolve(Borrowed(proof.0)).zip(self.1.resolve(proof))
    }
}

impl<T: Id> Id for Vec<T> {
    type Handle<'m> = Vec<T::Handle<'m>>;

    fn resolve<'m>(&self, proof: Borrowed<'m>) -> Option<Self::Handle<'m>> {
        self.iter().map(|id| id.resolve(Borrowed(proof.0))).collect()
    }
}
