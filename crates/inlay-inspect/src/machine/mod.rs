//! What x86-64 machine code does: where control goes, how deep the stack gets, and what is only there for a call.

mod body;
mod flow;
mod links;
mod registers;
mod roles;

pub use body::Body;
pub use flow::{Flow, Frame};
pub use links::{Destination, Links};
pub use roles::{Analysis, Role};
