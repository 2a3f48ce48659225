//! runtime.h, in Rust.

pub use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
pub use std::{cell::Cell, ptr::null_mut};

pub type Bytes = *mut u8;
pub type Words = *mut u32;
pub type NodePtr = *mut Node;
pub type Link = *mut NodePtr;
pub type StatePtr = *mut State;
pub type TrialPtr = *mut Trial;
pub type Hook = unsafe extern "C-unwind" fn(StatePtr, u32, u32) -> u32;

#[repr(C)]
pub struct Node {
    pub next: NodePtr,
    pub left: NodePtr,
    pub right: NodePtr,
    pub value: u32,
    pub weight: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct State {
    pub data: Bytes,
    pub other: Bytes,
    pub cur: Bytes,
    pub end: Bytes,
    pub buf: Bytes,
    pub used: usize,
    pub cap: usize,
    pub text: Bytes,
    pub name: Bytes,
    pub spare: NodePtr,
    pub list: NodePtr,
    pub tree: NodePtr,
    pub hook: Hook,
    pub gain: f64,
    pub spare_count: u32,
    pub on: bool,
    pub off: bool,
    pub raw: bool,
    pub done: bool,
    pub before: [u8; 48],
    pub bits: u64,
    pub count: u32,
    pub pos: u32,
    pub flag: u8,
    pub quiet: u8,
    pub mode: u8,
    pub len: u8,
    pub column: u16,
    pub line: u16,
    pub limit: u32,
    pub size: u32,
    pub level: i32,
    pub total: u32,
    pub cells: [u32; 288],
}

#[repr(C)]
pub struct Trial {
    pub s: StatePtr,
    pub t: StatePtr,
    pub out: Bytes,
    pub src: Bytes,
    pub tail: Bytes,
    pub stops: Bytes,
    pub w: Words,
    pub q: Words,
    pub maybe: Words,
    pub huge: usize,
    pub rights: u32,
    pub n: u32,
    pub a: u32,
    pub b: u32,
}

extern "C-unwind" {
    pub fn next_trial(kernel: u32) -> TrialPtr;
    pub fn below(limit: u32) -> u32;
    pub fn note(value: u32);
    pub fn peek(s: StatePtr);
    pub fn poke(s: StatePtr, value: u32);
    pub fn idle(s: StatePtr, a: u32, b: u32) -> u32;
    pub fn call_back(hook: Hook, s: StatePtr, a: u32) -> u32;
    pub fn in_thread(hook: Hook, s: StatePtr, a: u32) -> u32;
}

extern "C" {
    pub fn narrow(a: i8, b: u8, c: bool, d: f64, e: u16, f: u32, g: u32, h: i8) -> i8;
    pub fn memcpy(to: Bytes, from: Bytes, size: usize) -> Bytes;
    pub fn memmove(to: Bytes, from: Bytes, size: usize) -> Bytes;
    pub fn memset(to: Bytes, byte: i32, size: usize) -> Bytes;
    pub fn memcmp(left: Bytes, right: Bytes, size: usize) -> i32;
    pub fn strlen(text: Bytes) -> usize;
    pub fn strcmp(left: Bytes, right: Bytes) -> i32;
    pub fn strncmp(left: Bytes, right: Bytes, size: usize) -> i32;
    pub fn realloc(memory: Bytes, size: usize) -> Bytes;
}

#[inline]
pub fn bits_of(number: f64) -> u32 {
    if number.is_nan() { 7 } else { (number.to_bits() ^ number.to_bits() >> 32) as u32 }
}
