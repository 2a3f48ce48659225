// Rust's own shapes: `dyn`, `chain`, a `Cell` that the output overlaps, and a recursion over `Option`.
//@ flags: -Cpanic=abort
#![no_std]
#![no_main]

use core::cell::Cell;
use core::hint::black_box;

#[link(name = "c")]
unsafe extern "C" {
    fn printf(format: *const core::ffi::c_char, ...) -> i32;
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[inline(never)]
fn show(value: u64) {
    unsafe { printf(c"%lu\n".as_ptr(), value) };
}

#[inline(never)]
fn add_key(key: &Cell<u8>, bytes: &[Cell<u8>]) {
    for byte in bytes { //@ expect: guarded
        byte.set(byte.get().wrapping_add(key.get()));
    }
}

#[inline(never)]
fn add_private_key(key: &u8, bytes: &[Cell<u8>]) {
    for byte in bytes { //@ never: guarded
        byte.set(byte.get().wrapping_add(*key));
    }
}

trait Rule {
    fn apply(&self, x: u64) -> u64;
}

struct Add(u64);
struct Double;

impl Rule for Add {
    fn apply(&self, x: u64) -> u64 {
        x + self.0
    }
}

impl Rule for Double {
    fn apply(&self, x: u64) -> u64 {
        x * 2
    }
}

#[inline(never)]
fn apply_all(rules: &[&dyn Rule], mut x: u64) -> u64 {
    for rule in rules {
        x = rule.apply(x); //@ expect: devirtualized
    }
    x
}

#[inline(never)]
fn chained(first: &[u8], second: &[u8]) -> u64 {
    let mut sum = 0;
    for &byte in first.iter().chain(second) { //@ expect: phased
        sum = sum * 3 + u64::from(byte);
    }
    sum
}

struct Link<'a>(u64, Option<&'a Link<'a>>);

#[inline(never)]
fn weigh(link: Option<&Link>) -> u64 {
    link.map_or(1, |link| link.0 + 3 * weigh(link.1))
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut bytes = black_box([1, 2, 3, 4, 5, 6, 7, 8]);
    for at in 0..black_box(8) {
        let cells = Cell::from_mut(&mut bytes[..]).as_slice_of_cells();
        add_key(black_box(&cells[at]), black_box(&cells[2..6]));
        add_private_key(black_box(&3), black_box(cells));
        show(chained(&bytes[..at], &bytes[at..]));
    }
    show(apply_all(black_box(&[&Add(3), &Double, &Add(5)]), 1));
    show(weigh(black_box(Some(&Link(4, Some(&Link(5, None)))))));
    0
}
