//! The commands that read a finished binary, run as a user runs them.

#[cfg(target_arch = "x86_64")]
mod calls;
#[cfg(target_arch = "x86_64")]
mod check;
mod explain;
mod fix;
mod manuals;
mod probes;
mod project;
mod reasons;
