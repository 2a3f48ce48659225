//! Expands the grammar into one kernel: a few functions and globals that share nothing with other kernels.

use super::grammar::{self, Choice, RULES};
use std::collections::{BTreeSet, HashMap};

/// Each kernel does without the rest of the choices, so that some are simple enough for every rewrite.
const PERCENT_OF_CHOICES: u32 = 65;
/// Of each kind.
const MOST_FUNCTIONS: usize = 3;

/// Text for one slot of the program.
pub struct Piece {
    pub slot: String,
    pub text: String,
    /// The definition that it is part of.
    owner: Option<String>,
}

pub struct Kernel {
    pub pieces: Vec<Piece>,
    /// The numbers of the items of `@repeat` that it has, outer ones first.
    pub items: Vec<u32>,
}

impl Kernel {
    /// In bytes of source.
    pub fn size(&self) -> usize {
        self.pieces.iter().map(|piece| piece.text.len()).sum()
    }
}

/// The shapes that `generate` can be aimed at.
pub fn shapes() -> BTreeSet<&'static str> {
    RULES["aimed_body"].iter().map(|choice| choice.conditions[0]).collect()
}

/// Leaving out items changes no other choice, and keeps the kernel well defined. With `aims`, it has only those shapes.
pub fn generate(seed: u64, index: u32, language: &str, aims: &[String], omitted: &BTreeSet<u32>) -> Kernel {
    let mut expander = Expander {
        random: fastrand::Rng::with_seed(seed << 8 | u64::from(index)),
        prefix: format!("k{index}_"),
        language,
        aims,
        omitted,
        scope: Scope::default(),
        enabled: HashMap::new(),
        defined: HashMap::new(),
        expanded_once: HashMap::new(),
        pieces: Vec::new(),
        items: Vec::new(),
        counter: 0,
    };
    let inputs = (seed << 8 | u64::from(index)) % (1 << 31);
    expander.rule(if aims.is_empty() { "kernel" } else { "aimed_kernel" }, &[inputs.to_string()]);
    let pieces = used(expander.pieces);
    let is_left = |owner: &Option<String>| pieces.iter().any(|piece| &piece.owner == owner);
    let items = expander.items.into_iter().filter(|(_, owner)| is_left(owner)).map(|(item, _)| item).collect();
    Kernel { pieces, items }
}

/// Drops the definitions that only omitted items referred to.
fn used(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut kept: Vec<_> = pieces.iter().map(|piece| piece.owner.is_none()).collect();
    let mut unread: Vec<_> = pieces.iter().filter(|piece| piece.owner.is_none()).collect();
    while let Some(user) = unread.pop() {
        for (piece, kept) in pieces.iter().zip(&mut kept) {
            if !*kept && piece.owner.as_ref().is_some_and(|name| user.text.contains(name)) {
                *kept = true;
                unread.push(piece);
            }
        }
    }
    pieces.into_iter().zip(kept).filter_map(|(piece, kept)| kept.then_some(piece)).collect()
}

/// What starts afresh in each definition.
#[derive(Default)]
struct Scope {
    owner: Option<String>,
    flags: BTreeSet<String>,
    open_rules: Vec<String>,
    is_omitted: bool,
}

struct Expander<'a> {
    random: fastrand::Rng,
    prefix: String,
    language: &'a str,
    aims: &'a [String],
    omitted: &'a BTreeSet<u32>,
    scope: Scope,
    enabled: HashMap<(String, usize), bool>,
    /// The names of finished definitions, by their rule.
    defined: HashMap<String, Vec<String>>,
    expanded_once: HashMap<String, String>,
    pieces: Vec<Piece>,
    items: Vec<(u32, Option<String>)>,
    counter: u32,
}

impl Expander<'_> {
    fn expand(&mut self, mut text: &str, arguments: &[String]) -> String {
        let mut result = String::new();
        while let Some(at) = text.find(['@', '#', '$']) {
            result += &text[..at];
            let (mark, rest) = text[at..].split_at(1);
            text = rest;
            match (mark, rest.bytes().next()) {
                ("$", _) => result += &self.prefix,
                ("#", Some(digit @ b'1'..=b'9')) => {
                    result += &arguments[usize::from(digit - b'1')];
                    text = &rest[1..];
                }
                ("#", _) => result += mark,
                _ => {
                    let (name, given, rest) = grammar::split_use(rest);
                    result += &self.apply(name, &given, arguments);
                    text = rest;
                }
            }
        }
        result + text
    }

    fn apply(&mut self, name: &str, given: &[&str], arguments: &[String]) -> String {
        match (name, given) {
            ("with", [flags, body]) => {
                let outer = self.scope.flags.clone();
                for flag in self.expand(flags, arguments).split_whitespace() {
                    match flag.strip_prefix('-') {
                        Some(flag) => self.scope.flags.remove(flag),
                        None => self.scope.flags.insert(flag.into()),
                    };
                }
                let text = self.expand(body, arguments);
                self.scope.flags = outer;
                text
            }
            ("repeat", [least, most, body]) => {
                let most = self.expand(most, arguments);
                let items = (0..self.range(least, &most)).filter_map(|_| self.item(body, arguments));
                items.collect::<Vec<_>>().join("\n")
            }
            _ => {
                let given: Vec<_> = given.iter().map(|text| self.expand(text, arguments)).collect();
                self.apply_expanded(name, &given)
            }
        }
    }

    fn apply_expanded(&mut self, name: &str, given: &[String]) -> String {
        match (name, given) {
            ("pick", [words]) => {
                let words: Vec<_> = words.split_whitespace().collect();
                words[self.random.usize(..words.len())].into()
            }
            ("aim", [usual]) => self.random.choice(self.aims).unwrap_or(usual).clone(),
            ("range", [least, most]) => self.range(least, most).to_string(),
            ("fresh", []) => self.fresh().to_string(),
            ("define", [rule]) => self.define(rule),
            ("once", [rule]) => {
                if !self.expanded_once.contains_key(rule) {
                    let text = self.apart(None, rule, &[]);
                    self.expanded_once.insert(rule.clone(), text);
                }
                self.expanded_once[rule].clone()
            }
            ("put", [slot, text]) => {
                self.put(slot, text);
                String::new()
            }
            ("take", [slot]) => {
                let taken = self.pieces.extract_if(.., |piece| &piece.slot == slot);
                taken.map(|piece| piece.text).collect::<Vec<_>>().join("\n")
            }
            _ => self.rule(name, given),
        }
    }

    fn rule(&mut self, name: &str, arguments: &[String]) -> String {
        let choices = RULES.get(name).unwrap_or_else(|| panic!("no rule is called `{name}`"));
        let mut possible: Vec<_> = choices.iter().enumerate().filter(|(_, choice)| self.allows(name, choice)).collect();
        let mut is_enabled = |&(index, _): &(usize, &Choice)| {
            *self.enabled.entry((name.into(), index)).or_insert_with(|| self.random.u32(..100) < PERCENT_OF_CHOICES)
        };
        if possible.iter().any(&mut is_enabled) {
            possible.retain(is_enabled);
        }
        let tickets: Vec<_> = possible.iter().flat_map(|(_, choice)| (0..choice.weight).map(move |_| choice)).collect();
        let choice = self.random.choice(tickets);
        let choice = choice.unwrap_or_else(|| panic!("`{name}` has no choice under {:?}", self.scope.flags));
        self.scope.open_rules.push(name.into());
        let text = self.expand(&choice.text, arguments);
        self.scope.open_rules.pop();
        text
    }

    fn allows(&self, rule: &str, choice: &Choice) -> bool {
        let is_set = |flag| flag == self.language || self.scope.flags.contains(flag);
        choice.conditions.iter().all(|condition| match condition.split_at(1) {
            ("!", flag) => !is_set(flag),
            ("<", limit) => self.scope.open_rules.iter().filter(|open| *open == rule).count() < number(limit) as usize,
            _ => is_set(condition),
        })
    }

    fn item(&mut self, body: &str, arguments: &[String]) -> Option<String> {
        let (item, outer) = (self.fresh(), self.scope.is_omitted);
        let is_omitted = outer || self.omitted.contains(&item);
        if !is_omitted {
            self.items.push((item, self.scope.owner.clone()));
        }
        self.scope.is_omitted = is_omitted;
        let text = self.expand(body, arguments);
        self.scope.is_omitted = outer;
        (!is_omitted).then_some(text)
    }

    /// The name of a definition by this rule, new or old.
    fn define(&mut self, rule: &str) -> String {
        let known = self.defined.get(rule).cloned().unwrap_or_default();
        let index = self.random.usize(..=known.len()).min(MOST_FUNCTIONS - 1);
        if let Some(name) = known.get(index) {
            return name.clone();
        }
        let name = format!("{}{rule}{}", self.prefix.clone(), self.fresh());
        self.apart(Some(name.clone()), rule, std::slice::from_ref(&name));
        self.defined.entry(rule.into()).or_default().push(name.clone());
        name
    }

    fn apart(&mut self, owner: Option<String>, rule: &str, arguments: &[String]) -> String {
        let outer = std::mem::replace(&mut self.scope, Scope { owner, ..Scope::default() });
        let text = self.rule(rule, arguments);
        self.scope = outer;
        text
    }

    /// The same text is put only once. It is part of the current definition if it has that name in it.
    fn put(&mut self, slot: &str, text: &str) {
        let owner = self.scope.owner.clone().filter(|owner| text.contains(owner));
        if !self.pieces.iter().any(|piece| piece.slot == slot && piece.text == text) {
            self.pieces.push(Piece { slot: slot.into(), text: text.into(), owner });
        }
    }

    fn range(&mut self, least: &str, most: &str) -> u32 {
        self.random.u32(number(least)..=number(most))
    }

    fn fresh(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }
}

fn number(text: &str) -> u32 {
    text.parse().unwrap_or_else(|_| panic!("`{text}` is not a number"))
}
