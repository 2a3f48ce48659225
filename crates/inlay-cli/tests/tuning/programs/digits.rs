#[inline(never)]
pub fn sum(base: u64) -> u64 {
    (0..100_000).map(|number: u64| number % base).sum()
}
