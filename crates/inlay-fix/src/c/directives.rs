//! A file as the preprocessor sees it: its macros, its includes, and what is conditional.

use super::tokens::{Token, bracketed, tokens};
use crate::project::File;
use std::ops::Range;
use std::rc::Rc;

pub struct Directives {
    pub file: Rc<File>,
    /// The tokens outside directives, in all branches.
    pub code: Vec<Token>,
    pub macros: Vec<Macro>,
    pub includes: Vec<Include>,
    /// Each directive's text.
    pub lines: Vec<Range<usize>>,
    /// From each `#if` to its `#endif`, but for an include guard.
    conditionals: Vec<Range<usize>>,
    /// All branches but the first, and those under `#if 0`. The parser must see only one, or brackets may not match.
    pub other_branches: Vec<Range<usize>>,
}

pub struct Macro {
    pub name: String,
    pub parameters: Option<Vec<String>>,
    pub body: Vec<Token>,
    /// An `#undef` and an include guard count as conditional definitions.
    pub is_conditional: bool,
}

pub struct Include {
    pub name: String,
    pub is_conditional: bool,
}

struct Open {
    start: usize,
    hidden_from: Option<usize>,
    is_guard: bool,
}

impl Directives {
    pub fn new(file: Rc<File>) -> Self {
        let all = tokens(&file.text);
        let lines: Vec<_> = all.chunk_by(|_, next| !next.starts_line).collect();
        let guard = include_guard(&lines);
        let mut this = Self {
            file,
            code: Vec::new(),
            macros: Vec::new(),
            includes: Vec::new(),
            lines: Vec::new(),
            conditionals: Vec::new(),
            other_branches: Vec::new(),
        };
        let mut open = Vec::new();
        for (index, line) in lines.into_iter().enumerate() {
            match directive(line) {
                Some(_) => this.add(line, guard.map(|guard| index as isize - guard as isize), &mut open),
                None => this.code.extend_from_slice(line),
            }
        }
        this.conditionals.extend(open.into_iter().map(|unclosed| unclosed.start..usize::MAX));
        this
    }

    fn add(&mut self, line: &[Token], lines_after_guard: Option<isize>, open: &mut Vec<Open>) {
        let range = line[0].range.start..line[line.len() - 1].range.end;
        let (name, operands) = directive(line).expect("a directive");
        let is_conditional = open.iter().any(|it| !it.is_guard) || lines_after_guard == Some(1);
        match (name, operands) {
            ("if" | "ifdef" | "ifndef", _) => {
                let hidden_from = matches!(operands, [only] if only.text == "0").then_some(range.start);
                open.push(Open { start: range.start, hidden_from, is_guard: lines_after_guard == Some(0) });
            }
            ("else" | "elif" | "elifdef" | "elifndef", _) => {
                open.last_mut().into_iter().for_each(|it| it.hidden_from = it.hidden_from.or(Some(range.start)));
            }
            ("endif", _) => {
                if let Some(closed) = open.pop() {
                    self.conditionals.extend((!closed.is_guard).then_some(closed.start..range.end));
                    self.other_branches.extend(closed.hidden_from.map(|start| start..range.end));
                }
            }
            ("define" | "undef", [defined, rest @ ..]) => {
                let has_parameters =
                    rest.first().is_some_and(|it| it.text == "(" && it.range.start == defined.range.end);
                let (parameters, body) = rest.split_at(if has_parameters { bracketed(rest) } else { 0 });
                self.macros.push(Macro {
                    name: defined.text.clone(),
                    parameters: has_parameters.then(|| parameters.iter().map(|it| it.text.clone()).collect()),
                    body: body.to_vec(),
                    is_conditional: is_conditional || name == "undef",
                });
            }
            ("include", _) => {
                let name: String = operands.iter().map(|it| it.text.as_str()).collect();
                self.includes.push(Include { name: name.trim_matches(['"', '<', '>']).into(), is_conditional });
            }
            _ => {}
        }
        self.lines.push(range);
    }

    /// Whether any of this text is under an `#if`.
    pub fn is_conditional(&self, range: &Range<usize>) -> bool {
        self.conditionals.iter().any(|it| it.start < range.end && range.start < it.end)
    }

    /// The first directive that starts in this text.
    pub fn directive_in(&self, range: &Range<usize>) -> Option<&[u8]> {
        self.lines.iter().find(|line| range.contains(&line.start)).map(|line| &self.file.text[line.clone()])
    }

    pub fn tokens_in(&self, range: &Range<usize>) -> &[Token] {
        let index = |offset| self.code.partition_point(|token| token.range.start < offset);
        &self.code[index(range.start)..index(range.end)]
    }
}

fn directive(line: &[Token]) -> Option<(&str, &[Token])> {
    match line {
        [hash, name, operands @ ..] if hash.text == "#" => Some((&name.text, operands)),
        [hash] if hash.text == "#" => Some(("", &[])),
        _ => None,
    }
}

/// The line of an `#ifndef NAME` that `#define NAME` follows, and whose only branch holds the rest of the file.
fn include_guard(lines: &[&[Token]]) -> Option<usize> {
    let name_of = |line: &[Token]| directive(line).map(|(name, _)| name.to_owned());
    let start = lines.iter().position(|line| !matches!(name_of(line).as_deref(), Some("pragma" | "include")))?;
    let words = |line: &[Token]| -> Vec<_> {
        line.iter().map(|it| it.text.clone()).filter(|text| text != "(" && text != ")").collect()
    };
    let [_, define, name, ..] = &words(lines.get(start + 1)?)[..] else { return None };
    let test = words(lines[start]);
    if define != "define" || (test != ["#", "ifndef", name] && test != ["#", "if", "!", "defined", name]) {
        return None;
    }
    let mut depth = 0;
    let ends_branch = |line: &&[Token]| {
        let name = name_of(line).unwrap_or_default();
        depth += i32::from(name.starts_with("if")) - i32::from(name == "endif");
        depth == 0 || (depth == 1 && name.starts_with("el"))
    };
    (start + lines[start..].iter().position(ends_branch)? == lines.len() - 1).then_some(start)
}
