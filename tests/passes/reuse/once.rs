// A loop asks whether a static has been made only until it has been, or until it is reset.
#![allow(static_mut_refs)]
use std::hint::black_box;
use std::sync::{LazyLock, OnceLock};

static TABLE: LazyLock<[u8; 4]> = LazyLock::new(|| black_box([3, 1, 4, 1]));
static mut CACHE: OnceLock<u32> = OnceLock::new();

#[inline(never)]
fn look_up(bytes: &mut [u8]) {
    for byte in bytes {
        *byte += TABLE[*byte as usize % 4]; //@ expect: reused
    }
}

#[inline(never)]
fn reset_now_and_then(count: u32) -> u32 {
    let mut sum = 0;
    for step in 0..count {
        sum = sum * 3 + unsafe { CACHE.get_or_init(|| black_box(step)) }; //@ expect: reused
        if step % 5 == 4 {
            unsafe { CACHE.take() };
        }
    }
    sum
}

fn main() {
    let mut bytes = [0, 1, 2, 3, 4, 5];
    look_up(black_box(&mut bytes));
    println!("{bytes:?} {}", reset_now_and_then(black_box(17)));
}
