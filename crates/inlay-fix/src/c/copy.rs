//! A local copy of a condition that its loop cannot change.
//! ```text
//! before: for (...) { if (mode == FAST && x[i]) ... }
//! after:  const int mode_test = mode == FAST;
//!         for (...) { if (mode_test && x[i]) ... }
//! ```

use super::directives::Directives;
use super::outline::{Function, Kind, Language};
use super::settled;
use super::tokens::{Token, bracketed};
use super::unit::{Unit, Units, is_source};
use crate::syntax::{children, descendants, last_part};
use crate::{Edit, Obstacle};
use inlay_report::proof::{Proof, Read};
use inlay_report::{Name, Span};
use tree_sitter::Node;

const LOOPS: [&str; 4] = ["for_statement", "for_range_loop", "while_statement", "do_statement"];
/// These give 0 or 1.
const TESTS: [&str; 9] = ["==", "!=", "<", ">", "<=", ">=", "&&", "||", "!"];
const BIT_OPERATORS: [&str; 4] = ["&", "|", "^", "~"];

pub fn copies(units: &Units, proof: &Proof, start: &Span, reads: &[Read]) -> Result<Vec<Edit>, Obstacle> {
    let unit = units.recorded(&proof.subject.unit)?;
    let function = unit.definition(units.project, &proof.subject)?;
    let file = &function.outline.source.file;
    let is_statement = |node: &Node| LOOPS.contains(&node.kind()) && node.start_byte() == file.offset(start);
    let statement = descendants(function.node, |_| true).find(is_statement).ok_or(Obstacle::NoPlace)?;
    settled::require(&unit, function, statement.byte_range())?;
    settled::require_functions(units, &proof.rests_on)?;
    reads.iter().try_for_each(|read| require_no_other_use(units, &unit, read))?;

    let site = Site { unit: &unit, function, statement, reads };
    let gap = file.line_break_at(statement.start_byte()).filter(|_| site.has_room()).ok_or(Obstacle::NoPlace)?;
    let (mut edits, mut declared, mut declarations) = (Vec::new(), Vec::<(&[u8], String)>::new(), Vec::new());
    for (condition, variable) in site.conditions() {
        let text = &file.text[condition.byte_range()];
        let known = declared.iter().find(|(other, _)| *other == text).map(|(_, name)| name.clone());
        let name = known.unwrap_or_else(|| {
            let name = units.new_name(&unit, function, &format!("{variable}_test"));
            declarations.extend([site.declaration(&name, condition), gap.clone()].concat());
            declared.push((text, name.clone()));
            name
        });
        edits.push(Edit { file: file.clone(), range: condition.byte_range(), text: name.into() });
    }
    if edits.is_empty() {
        return Err(Obstacle::NoPlace);
    }
    edits.push(Edit::insert(file, statement.start_byte(), declarations));
    Ok(edits)
}

/// The proof needs that no pointer leads to the variable, and it saw only the code that this build compiled.
fn require_no_other_use(units: &Units, unit: &Unit, read: &Read) -> Result<(), Obstacle> {
    let name = variable_name(read);
    let is_name = |token: &Token| token.text == name;
    let in_doubt = |source: &Directives, is_certain: bool| {
        source.macros.iter().any(|it| it.body.iter().any(is_name))
            || source.code.iter().any(|token| is_name(token) && (!is_certain || source.is_conditional(&token.range)))
    };
    let own = unit.parts.iter().map(|part| (part.outline.source.clone(), part.is_certain));
    let others = if read.is_shared { units.mentioning(&name) } else { Vec::new() };
    let shares_header = |source: &Directives| {
        let declaring = |path| {
            unit.parts
                .iter()
                .any(|it| it.outline.source.file.path == path && !it.outline.declarations(&name).is_empty())
        };
        units.of(source.file.clone()).parts.iter().any(|part| declaring(part.outline.source.file.path.clone()))
    };
    let others = others.into_iter().map(|source| {
        let is_left_out =
            is_source(&source.file.path) && !units.project.has_checksum(&source.file) && shares_header(&source);
        (source, !is_left_out)
    });
    match own.chain(others).find(|(source, is_certain)| in_doubt(source, *is_certain)) {
        Some((source, _)) => Err(Obstacle::OtherUse(source.file.name())),
        None => Ok(()),
    }
}

fn variable_name(read: &Read) -> String {
    last_part(&Name::new(&read.variable).general()).into()
}

struct Site<'a> {
    unit: &'a Unit,
    function: Function<'a>,
    statement: Node<'a>,
    reads: &'a [Read],
}

impl<'a> Site<'a> {
    /// Whether a declaration can stand ahead of the loop: it is a statement of its own in a block, no jump passes it,
    /// and no pragma or macro ahead of it belongs to it.
    fn has_room(&self) -> bool {
        let source = &self.function.outline.source;
        let Some(block) = self.statement.parent().filter(|block| block.kind() == "compound_statement") else {
            return false;
        };
        let start = self.statement.start_byte();
        let follows_statement = source.tokens_in(&(block.start_byte()..start)).last().is_some_and(|last| {
            [";", "{", "}"].contains(&last.text.as_str()) && source.directive_in(&(last.range.end..start)).is_none()
        });
        let has_labels = descendants(block, |node| node.kind() != "switch_statement")
            .any(|node| node.kind() == "case_statement")
            || descendants(block, |_| true).any(|node| node.kind() == "labeled_statement");
        let is_macro =
            |token: &Token| self.unit.macros(&token.text).any(|(_, it)| it.body.iter().any(|it| it.text == "case"));
        let hides_names = |token: &Token| token.text == "using" || is_macro(token);
        follows_statement && !has_labels && !source.tokens_in(&block.byte_range()).iter().any(hides_names)
    }

    /// The largest invariant parts of the loop's conditions, each with its first variable.
    fn conditions(&self) -> Vec<(Node<'a>, String)> {
        let is_macro = |node: Node| self.unit.macros(&self.function.outline.text(node)).next().is_some();
        let inside = descendants(self.statement, |node| !node.child_by_field_name("function").is_some_and(is_macro));
        let choices = inside.filter(|node| matches!(node.kind(), "if_statement" | "conditional_expression"));
        // GNU's `a ?: b` uses the condition's value.
        let mut pending: Vec<_> = choices
            .filter(|choice| choice.child_by_field_name("consequence").is_some())
            .filter_map(|choice| choice.child_by_field_name("condition"))
            .collect();
        let mut found = Vec::new();
        while let Some(node) = pending.pop() {
            match (node.kind(), self.variables(node)) {
                ("condition_clause", _) => pending.extend(node.child_by_field_name("value")),
                ("parenthesized_expression", _) => pending.extend(children(node)),
                (_, Some(variables)) => found.extend(variables.into_iter().next().map(|variable| (node, variable))),
                _ if matches!(operator(node), "&&" | "||" | "!") => pending.extend(children(node)),
                _ => {}
            }
        }
        found.sort_by_key(|(node, _)| node.start_byte());
        found
    }

    /// The variables of an expression that is made of proved reads and constants alone.
    fn variables(&self, node: Node) -> Option<Vec<String>> {
        match node.kind() {
            "number_literal" | "char_literal" | "true" | "false" | "null" | "nullptr" => Some(Vec::new()),
            "identifier" | "qualified_identifier" if self.is_constant(last_part(&self.function.outline.text(node))) => {
                Some(Vec::new())
            }
            "identifier" | "qualified_identifier" | "field_expression" => Some(vec![self.proved_variable(node)?]),
            "binary_expression" | "unary_expression"
                if !TESTS.contains(&operator(node)) && !BIT_OPERATORS.contains(&operator(node)) =>
            {
                None
            }
            "binary_expression" | "unary_expression" | "parenthesized_expression" => Some(
                children(node).into_iter().map(|child| self.variables(child)).collect::<Option<Vec<_>>>()?.concat(),
            ),
            _ => None,
        }
    }

    /// For `variable`, `scope::variable` or `variable.field`.
    fn proved_variable(&self, node: Node) -> Option<String> {
        let outline = self.function.outline;
        let mut root = node;
        while root.kind() == "field_expression" && operator(root) == "." {
            root = root.child_by_field_name("argument")?;
        }
        let (text, range) = (outline.text(root), node.byte_range());
        let name = last_part(&text);
        let is_read =
            |read: &Read| variable_name(read) == name && range.contains(&outline.source.file.offset(&read.span));
        let is_plain = matches!(root.kind(), "identifier" | "qualified_identifier")
            && outline.source.tokens_in(&range).iter().all(|token| self.unit.macros(&token.text).next().is_none())
            && !self.is_declared_in_loop(name);
        (is_plain && self.reads.iter().any(is_read)).then(|| name.into())
    }

    /// An enumerator, or a macro that stands for one number.
    fn is_constant(&self, name: &str) -> bool {
        let mut macros = self.unit.macros(name).map(|(_, it)| it).peekable();
        if macros.peek().is_some() {
            return macros.all(|it| {
                let is_whole = bracketed(&it.body) == it.body.len() && !it.body.is_empty();
                it.parameters.is_none() && is_whole && !it.body.iter().any(Token::is_word)
            });
        }
        let all = self.unit.parts.iter().flat_map(|part| part.outline.declarations(name));
        all.map(|it| it.kind == Kind::Enumerator).reduce(|a, b| a && b) == Some(true) && !self.is_declared_in_loop(name)
    }

    fn is_declared_in_loop(&self, name: &str) -> bool {
        self.function.outline.declarations(name).iter().any(|it| self.statement.byte_range().contains(&it.range.start))
    }

    fn declaration(&self, name: &str, condition: Node) -> Vec<u8> {
        let (ty, open, close) = match self.function.outline.language {
            Language::Cxx => ("bool", "", ""),
            Language::C if TESTS.contains(&operator(condition)) => ("int", "", ""),
            Language::C if BIT_OPERATORS.contains(&operator(condition)) => ("int", "(", ") != 0"),
            Language::C => ("int", "", " != 0"),
        };
        let text = &self.function.outline.source.file.text[condition.byte_range()];
        [format!("const {ty} {name} = {open}").as_bytes(), text, close.as_bytes(), b";"].concat()
    }
}

fn operator(node: Node<'_>) -> &str {
    node.child_by_field_name("operator").map_or("", |operator| operator.kind())
}
