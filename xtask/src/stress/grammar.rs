//! Reads the rules in `xtask/stress/grammar`. `docs/stress.md` describes their notation.

use std::collections::HashMap;
use std::sync::LazyLock;

const FILES: [&str; 8] = [
    include_str!("../../stress/grammar/syntax.txt"),
    include_str!("../../stress/grammar/values.txt"),
    include_str!("../../stress/grammar/statements.txt"),
    include_str!("../../stress/grammar/loops.txt"),
    include_str!("../../stress/grammar/functions.txt"),
    include_str!("../../stress/grammar/idioms.txt"),
    include_str!("../../stress/grammar/library.txt"),
    include_str!("../../stress/grammar/aimed.txt"),
];

pub static RULES: LazyLock<HashMap<&str, Vec<Choice>>> =
    LazyLock::new(|| parse(FILES.iter().flat_map(|file| file.lines())));

/// One of the things that a rule may become.
pub struct Choice {
    pub weight: u32,
    /// `flag`, `!flag`, or `<N`: the rule is inside itself fewer than N times.
    pub conditions: Vec<&'static str>,
    pub text: String,
}

fn parse(lines: impl Iterator<Item = &'static str>) -> HashMap<&'static str, Vec<Choice>> {
    let mut rules = HashMap::<_, Vec<Choice>>::new();
    let mut name = "";
    for line in lines.filter(|line| !line.is_empty() && !line.trim_start().starts_with("//")) {
        if let Some(more) = line.strip_prefix("      ") {
            let choice = rules.get_mut(name).and_then(|choices| choices.last_mut()).expect("a line to continue");
            choice.text.extend(["\n", more]);
        } else if let Some(choice) = line.strip_prefix("  ") {
            let (weight, rest) = choice.split_once(' ').unwrap_or((choice, ""));
            let conditions = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            let (conditions, text) = conditions.filter(|(list, _)| !list.contains(',')).unwrap_or(("", rest));
            rules.entry(name).or_default().push(Choice {
                weight: weight.parse().unwrap_or_else(|_| panic!("no weight in `{line}`")),
                conditions: conditions.split_whitespace().collect(),
                text: text.trim().into(),
            });
        } else {
            let text;
            (name, text) = line.split_once(':').unwrap_or_else(|| panic!("no rule in `{line}`"));
            let only = (!text.is_empty()).then(|| Choice { weight: 1, conditions: vec![], text: text.trim().into() });
            assert!(rules.insert(name, only.into_iter().collect()).is_none(), "two rules are called `{name}`");
        }
    }
    rules
}

/// Splits `name{one}{two} rest` into those three.
pub fn split_use(text: &str) -> (&str, Vec<&str>, &str) {
    let name_ends = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    let (name, mut rest) = text.split_at(name_ends);
    let mut arguments = Vec::new();
    while rest.starts_with('{') {
        let mut depth = 0;
        let closes = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        };
        let end = rest.find(closes).unwrap_or_else(|| panic!("an argument of `{name}` is not closed"));
        arguments.push(&rest[1..end]);
        rest = &rest[end + 1..];
    }
    (name, arguments, rest)
}
