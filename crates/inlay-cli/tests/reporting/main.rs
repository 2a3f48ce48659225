//! The commands that read a finished binary, run as a user runs them.

mod explain;
mod project;
