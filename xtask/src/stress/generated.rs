//! Our own programs: independent kernels that are aimed at the rewrites, spread over several files.

use super::kernel::{self, Piece};
use super::subject::Subject;
use crate::language::Language;
use std::collections::{BTreeMap, BTreeSet};

pub const RUNTIME_HEADER: &str = include_str!("../../stress/runtime/runtime.h");
pub const DRIVER: &str = include_str!("../../stress/runtime/driver.c");
const RUNTIME_MODULE: &str = include_str!("../../stress/runtime/runtime.rs");

/// Of every 199 programs, how many have so many kernels of at most so many bytes. The time that a kernel takes to build
/// grows faster than its size.
const SIZES: [(usize, usize, usize); 5] =
    [(154, 1, 4_500), (30, 1, 8_000), (10, 2, 6_000), (4, 3, 12_000), (1, LARGE, usize::MAX)];

/// Enough kernels to use up the budget for growth.
pub const LARGE: usize = 10;

/// A file with less in it would have no function, and is not worth a start of the compiler.
const SMALLEST_FILE: usize = 200;

/// Everything that decides a program.
#[derive(Clone)]
pub struct Plan {
    pub language: Language,
    seed: u64,
    /// Each kernel's index, with the items that it leaves out.
    kernels: BTreeMap<u32, BTreeSet<u32>>,
    /// Whether it may have four files, and not only two.
    is_spread: bool,
    aims: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Size {
    BySeed,
    Smallest,
    Kernels(usize),
}

impl Plan {
    pub fn new(language: Language, seed: u64, size: Size) -> Self {
        Self::aimed(language, seed, size, Vec::new())
    }

    pub fn aimed(language: Language, seed: u64, size: Size, aims: Vec<String>) -> Self {
        let (count, largest) = match size {
            Size::BySeed => size_of(language, seed),
            Size::Smallest => size_of(language, 0),
            Size::Kernels(count) => (count, usize::MAX),
        };
        let empty = Self { language, seed, kernels: BTreeMap::new(), is_spread: count > 2, aims };
        let fits = |&index: &u32| empty.generate(index, &BTreeSet::new()).size() <= largest;
        Self { kernels: (0..256).filter(fits).take(count).map(|index| (index, BTreeSet::new())).collect(), ..empty }
    }

    /// Takes away kernels and then statements, for as long as `fails` holds.
    pub fn reduce(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        while self.kernels.len() > 1 {
            let (mut front, mut back) = (self.clone(), self.clone());
            let middle = *self.kernels.keys().nth(self.kernels.len() / 2).expect("there are two kernels");
            back.kernels = front.kernels.split_off(&middle);
            let Some(half) = [front, back].into_iter().find(&mut fails) else { return self };
            self = half;
        }
        let index = *self.kernels.keys().next().expect("there is one kernel");
        let mut last = 0;
        while let Some(item) = self.kernel(index).items.into_iter().find(|&item| item > last) {
            let mut smaller = self.clone();
            smaller.kernels.entry(index).or_default().insert(item);
            if fails(&smaller) {
                self = smaller;
            }
            last = item;
        }
        self
    }

    fn kernel(&self, index: u32) -> kernel::Kernel {
        self.generate(index, &self.kernels[&index])
    }

    fn generate(&self, index: u32, omitted: &BTreeSet<u32>) -> kernel::Kernel {
        kernel::generate(3 * self.seed + self.language as u64, index, self.language.short_name(), &self.aims, omitted)
    }

    pub fn subject(&self) -> Subject {
        let pieces: Vec<_> = self.kernels.keys().flat_map(|&index| self.kernel(index).pieces).collect();
        let slot = |name: &str| {
            let texts = pieces.iter().filter(|piece| piece.slot == name).map(|Piece { text, .. }| indent(text));
            texts.collect::<Vec<_>>().join("\n")
        };
        let calls: String = self.kernels.keys().map(|index| format!("    k{index}_kernel();\n")).collect();
        let mut files = BTreeMap::new();
        if self.language == Language::Rust {
            let start =
                "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\nmod runtime;\nuse runtime::*;\n";
            let main = format!("fn main() {{\nstd::panic::set_hook(Box::new(|_| ()));\nunsafe {{\n{calls}}}\n}}");
            let main = [start.into(), slot("a"), slot("b"), slot("c"), slot("library"), indent(&main)].join("\n");
            files.extend([("main.rs".into(), main), ("runtime.rs".into(), RUNTIME_MODULE.into())]);
        } else {
            let extension = if self.language == Language::C { "c" } else { "cpp" };
            let main = format!("{}\nint main(void) {{\n{calls}}}\n", slot("c"));
            let library = slot("includes") + &slot("library");
            let parts = match self.is_spread {
                true => vec![("library", library), ("a", slot("a")), ("b", slot("b")), ("main", main)],
                false => vec![("a", library + &slot("a") + &slot("b")), ("main", main)],
            };
            for (name, text) in parts {
                let name = if text.len() < SMALLEST_FILE { "main" } else { name };
                let file = files.entry(format!("{name}.{extension}"));
                *file.or_insert_with(|| "#include \"program.h\"\n\n".to_owned()) += &text;
            }
            files.insert(
                "program.h".into(),
                format!("#include \"runtime.h\"\n\n{}", slot("header").replace("\n\n", "\n")),
            );
        }
        let name = format!("generated-{}-{}", self.language.short_name(), self.seed);
        Subject { name, language: self.language, files, flags: self.flags(), has_driver: true, cross: None }
    }

    /// Most programs get the usual flags.
    fn flags(&self) -> &'static str {
        match (self.language, self.seed % 8) {
            (Language::Rust, 3) => "-g",
            (Language::Rust, _) => "",
            (_, 3) => "-g",
            (_, 5) => "-fno-strict-aliasing -fwrapv",
            (_, 6) => "-fPIC -rdynamic",
            (_, 7) => "-g -fstack-protector-strong -fno-omit-frame-pointer -fexceptions",
            _ => "",
        }
    }
}

/// How many kernels, and the bytes that each may have.
fn size_of(language: Language, seed: u64) -> (usize, usize) {
    let sizes: Vec<_> = SIZES.iter().flat_map(|&(share, count, largest)| vec![(count, largest); share]).collect();
    // The stride mixes the sizes, and their number is prime so that each meets all flags.
    let (count, largest) = sizes[seed as usize * 76 % sizes.len()];
    // Much of the time of a Rust build goes to std, whatever the program.
    (if language == Language::Rust { count + 3 } else { count }, largest)
}

fn indent(text: &str) -> String {
    let (mut result, mut depth) = (String::new(), 0usize);
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let own = depth.saturating_sub(line.starts_with('}').into());
        result.extend([&"    ".repeat(own), line, "\n"]);
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use strum::IntoEnumIterator;

    #[test]
    fn a_seed_decides_the_program() {
        for language in Language::iter() {
            let files = |seed| Plan::new(language, seed, Size::BySeed).subject().files;
            assert_eq!(files(1), files(1));
            assert_ne!(files(1), files(2));
        }
    }

    #[test]
    fn an_aimed_program_has_that_shape_alone() {
        let text = |aim: &str| {
            let plan = Plan::aimed(Language::C, 1, Size::Kernels(1), vec![aim.into()]);
            plan.subject().files.into_values().collect::<String>()
        };
        assert!(text("sorted").contains("qsort(") && !text("formatted").contains("qsort("));
    }

    #[test]
    fn reduction_keeps_what_fails_and_little_else() {
        let text = |plan: &Plan| plan.subject().files.into_values().collect::<String>();
        let fails = |plan: &Plan| text(plan).contains("(*s).line += 1");
        let plan = (1..).map(|seed| Plan::new(Language::C, seed, Size::Kernels(LARGE))).find(fails).unwrap();
        let reduced = plan.clone().reduce(fails);
        assert!(fails(&reduced));
        assert_eq!(reduced.kernels.len(), 1);
        assert!(text(&reduced).len() * 8 < text(&plan).len());
    }
}
