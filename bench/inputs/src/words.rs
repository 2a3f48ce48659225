//! Random choices, and text with the statistics of a language.

use crate::Purpose;

/// Appends formatted text. The arguments may use the writer too.
macro_rules! put {
    ($writer:expr, $($format:tt)*) => {{
        let piece = format!($($format)*);
        $writer.text.push_str(&piece);
    }};
}
pub(crate) use put;

const SYLLABLES: &[&str] = &[
    "an", "ber", "co", "de", "el", "fa", "ge", "hi", "in", "jo", "ka", "lo", "ment", "no", "or", "pre", "qui", "ra",
    "ste", "ti", "un", "ver", "wa", "xe", "y", "zo", "th", "ing", "s", "ed",
];
const VOCABULARY: usize = 4000;

pub struct Writer {
    pub text: String,
    state: u64,
    /// In percent: how much of everything optional there is.
    richness: usize,
    vocabulary: Vec<String>,
}

impl Writer {
    pub fn new(purpose: Purpose) -> Self {
        let (state, richness) = match purpose {
            Purpose::Measure => (0x243f_6a88_85a3_08d3, 100),
            Purpose::Train => (0x1319_8a2e_0370_7344, 150),
        };
        let mut writer = Self { text: String::new(), state, richness, vocabulary: Vec::new() };
        for rank in 0..VOCABULARY {
            let syllables = if rank < 40 { 1 } else { 2 + writer.below(3) };
            let word = (0..syllables).map(|_| writer.pick(SYLLABLES)).collect();
            writer.vocabulary.push(word);
        }
        writer
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100 * 100) < percent * self.richness
    }

    /// At least one, and up to about `most`.
    pub fn count(&mut self, most: usize) -> usize {
        1 + self.below(most * self.richness / 100)
    }

    /// A few words are common and most are rare.
    pub fn word(&mut self) -> String {
        let commonest = VOCABULARY >> self.below(10);
        let rank = self.below(commonest);
        self.vocabulary[rank].clone()
    }

    pub fn name(&mut self) -> String {
        let rank = 40 + self.below(600);
        let word = &self.vocabulary[rank];
        word[..1].to_uppercase() + &word[1..]
    }

    pub fn words(&mut self, most: usize) -> String {
        let words = self.several(most, " ", Self::word);
        if self.chance(6) {
            format!("{words} {}", self.pick(&["café", "Größe", "naïve", "東京", "—"]))
        } else {
            words
        }
    }

    pub fn several(&mut self, most: usize, separator: &str, mut one: impl FnMut(&mut Self) -> String) -> String {
        (0..self.count(most)).map(|_| one(self)).collect::<Vec<_>>().join(separator)
    }

    pub fn decimal(&mut self) -> String {
        format!("{}.{:02}", self.below(900), self.below(100))
    }

    pub fn time(&mut self) -> String {
        let date = format!("20{}-{:02}-{:02}", 18 + self.below(8), 1 + self.below(12), 1 + self.below(28));
        format!("{date}T{:02}:{:02}:{:02}Z", self.below(24), self.below(60), self.below(60))
    }

    pub fn url(&mut self) -> String {
        format!("https://{}.example/{}", self.word(), self.several(3, "/", Self::word))
    }
}
