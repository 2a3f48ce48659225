//! Safe Rust over the LLVM that loads the plugin.
//!
//! Stale IR is a compile error. Handles ([`Value`], [`Inst`], [`Block`], [`Function`]) and analyses borrow the
//! [`Module`], and every edit takes it mutably, so none of them survives an edit:
//!
//! ```compile_fail,E0502
//! fn stale(module: &mut inlay_llvm::Module) {
//!     let function = module.functions().next().unwrap();
//!     module.run_passes("globaldce");
//!     function.name();
//! }
//! ```
//!
//! ```compile_fail,E0502
//! fn stale(module: &mut inlay_llvm::Module) {
//!     let loops = module.analyze(module.functions().next().unwrap()).loops();
//!     module.edit(|_| ());
//!     loops[0].header();
//! }
//! ```
//!
//! A handle cannot leave the edit in which it was made:
//!
//! ```compile_fail
//! fn stale(module: &mut inlay_llvm::Module, id: &inlay_llvm::InstId) {
//!     let inst = module.edit(|edit| edit.get(id));
//! }
//! ```
//!
//! What must outlive an edit is an id, which knows when LLVM has deleted its value:
//!
//! ```
//! fn fresh(module: &mut inlay_llvm::Module) -> bool {
//!     let id = module.functions().next().unwrap().id();
//!     module.run_passes("globaldce");
//!     module.find(&id).is_some()
//! }
//! ```

/// Calls LLVM or the shim with the pointers inside handles.
///
/// Why this holds: a handle borrows the module or an open edit, and nothing frees IR during such a borrow, so its
/// pointer is live. Each caller passes the kind of value that the function expects, by the handle's type or after a
/// check.
macro_rules! llvm {
    ($call:expr) => {
        unsafe { $call }
    };
}

mod alias;
mod analysis;
mod backend;
mod block;
mod builder;
mod call;
mod duplicate;
mod editor;
mod evolution;
mod ffi;
mod function;
mod global;
mod id;
mod inst;
mod linkage;
mod location;
mod module;
mod plugin;
mod provenance;
mod symbol;
mod types;
mod value;

pub use alias::{Access, AliasOracle, AliasQuery, TypeTag};
pub use analysis::{Analysis, Loop};
pub use backend::BackendFiles;
pub use block::Block;
pub use builder::Builder;
pub use call::{Call, CallMemory};
pub use duplicate::Duplicate;
pub use editor::Editor;
pub use evolution::{Evolution, Expression, Recurrence};
pub use function::{Convention, Function, Slot};
pub use global::Global;
pub use id::{BlockId, FunctionId, GlobalId, Id, InstId, ValueId};
pub use inst::{Inst, Opcode, Predicate};
pub use location::{Location, Position};
pub use module::Module;
pub use plugin::{Plugin, PluginInfo, Stage};
pub use provenance::Origin;
pub use types::Type;
pub use value::Value;

/// A name that starts with this is another in the module, but the same in the object file.
pub const VERBATIM: char = '\u{1}';
