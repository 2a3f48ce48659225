//! What the Rust drivers share. Each is run as `program INPUT ROUNDS` and prints a checksum.
#![allow(dead_code)]

pub fn read_input() -> (String, u32) {
    let [_, path, rounds] = &std::env::args().collect::<Vec<_>>()[..] else { panic!("expected INPUT ROUNDS") };
    (std::fs::read_to_string(path).unwrap(), rounds.parse().unwrap())
}

#[derive(Default)]
pub struct Checksum(u64);

impl Checksum {
    pub fn add_number(&mut self, number: usize) {
        self.0 = self.0.rotate_left(5).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(number as u64);
    }

    /// Takes a word at a time, to leave the time to the program under test.
    pub fn add_bytes(&mut self, bytes: impl AsRef<[u8]>) {
        let (words, tail) = bytes.as_ref().as_chunks();
        words.iter().for_each(|word| self.add_number(usize::from_le_bytes(*word)));
        self.add_number(tail.iter().fold(words.len(), |sum, byte| sum << 8 | usize::from(*byte)));
    }

    pub fn print(&self) {
        println!("{:016x}", self.0);
    }
}
