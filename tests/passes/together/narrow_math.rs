// As in `narrow_math.c`.
use std::hint::black_box;

#[inline(never)]
fn table(x: f32, n: i32, count: i32) -> u64 {
    let mut sum = 0u64;
    for i in 0..count {
        for at in [x, x * 2.0, x * 3.0, x * 4.0, x * 5.0, x * 6.0] {
            for value in [at.tan().into(), at.sinh().into(), at.log10().into(), (f64::from(at) * 1.1).powi(n)] {
                sum = sum.wrapping_mul(1000003).wrapping_add(f64::to_bits(value) ^ (i / n) as u64);
            }
        }
    }
    sum
}

fn main() {
    println!("{:x}", table(0.37, 13, black_box(100)));
    println!("{:x}", table(1.23, 7, black_box(100)));
}
