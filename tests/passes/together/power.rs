// `powf` is an intrinsic. A constant that a rewrite exposes must not change how it is rounded.
use std::hint::black_box;

#[inline(never)]
fn powers(exponent: f64, count: u32, divisor: u64) -> u64 {
    (1..count).fold(0, |sum: u64, i| {
        let power = (f64::from(i) * 0.37).powf(exponent);
        sum.wrapping_mul(1000003).wrapping_add(power.to_bits() ^ u64::from(i) / (divisor + (exponent * exponent) as u64))
    })
}

fn main() {
    println!("{:x}", powers(2.0, black_box(60000), 3));
    println!("{:x}", powers(-1.0, black_box(60000), 5));
}
