// As in `power.c` and `narrow_math.c`: a constant that a rewrite exposes must not change how a function is rounded.
use std::hint::black_box;

fn mix(sum: u64, value: f64, other: u64) -> u64 {
    sum.wrapping_mul(1000003).wrapping_add(value.to_bits() ^ other)
}

#[inline(never)]
fn powers(exponent: f64, count: u32, divisor: u64) -> u64 {
    let divisor = divisor + (exponent * exponent) as u64;
    (1..count).fold(0, |sum, i| mix(sum, (f64::from(i) * 0.37).powf(exponent), u64::from(i) / divisor))
}

#[inline(never)]
fn table(x: f32, n: i32, count: i32) -> u64 {
    let mut sum = 0;
    for i in 0..count {
        for at in [x, x * 2.0, x * 3.0, x * 4.0, x * 5.0, x * 6.0] {
            for value in [at.tan().into(), at.sinh().into(), at.log10().into(), (f64::from(at) * 1.1).powi(n)] {
                sum = mix(sum, value, (i / n) as u64);
            }
        }
    }
    sum
}

fn main() {
    println!("{:x} {:x}", powers(2.0, black_box(60000), 3), powers(-1.0, black_box(60000), 5));
    println!("{:x} {:x}", table(0.37, 13, black_box(100)), table(1.23, 7, black_box(100)));
}
