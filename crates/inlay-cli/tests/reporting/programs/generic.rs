// rustc calls through the global offset table, and keeps a loop's callee in a register. Built, never run.
use std::hint::black_box;

trait Shape {
    fn area(&self) -> u32;
}

struct Square<T>(T);

impl<T: Copy + Into<u32>> Shape for Square<T> {
    #[inline(never)]
    fn area(&self) -> u32 {
        black_box(self.0.into())
    }
}

#[inline(never)]
fn waiting() {
    while black_box(true) {
        std::thread::yield_now();
    }
}

fn main() {
    black_box(Square(black_box(1_u8)).area() + Square(black_box(2_u16)).area());
    waiting();
}
