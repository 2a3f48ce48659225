//! `pure`, `const` and `cold`: on each prototype of the function, or on its definition if it has none.

use super::outline::{Function, Language, declarators};
use super::settled;
use super::tokens::{Token, without_attributes};
use super::unit::{Unit, Units, is_source};
use crate::syntax::{ancestors, children, last_part};
use crate::{Edit, Obstacle};
use inlay_report::Name;
use inlay_report::proof::{Claim, Proof};

pub fn attribute(units: &Units, proof: &Proof) -> Result<Vec<Edit>, Obstacle> {
    let word = match proof.claim {
        Claim::Pure => "pure",
        Claim::Const => "const",
        _ => "cold",
    };
    let home = units.recorded(&proof.subject.unit)?;
    let subject = Subject {
        path: Name::new(&proof.subject.symbol).general(),
        definition: home.definition(units.project, &proof.subject)?,
    };
    if proof.claim != Claim::Cold {
        settled::require_functions(units, [&proof.subject].into_iter().chain(&proof.rests_on))?;
    }

    let mut declaring = vec![home.clone()];
    // A caller in another language, or in a file that is gone, has no prototype to edit.
    declaring.extend(proof.calling_units.iter().filter(|it| is_source(it.as_ref())).flat_map(|it| units.recorded(it)));
    let mut edits = Vec::new();
    for unit in &declaring {
        for (part, function) in unit.functions(subject.name()).filter(|&(_, function)| subject.is(function)) {
            if ["virtual", "override"].iter().any(|word| function.has_word(word)) {
                return Err(Obstacle::Overridable(subject.path.clone()));
            }
            if is_marked(function, if proof.claim == Claim::Cold { ["cold", "hot"] } else { ["pure", "const"] }) {
                return Ok(Vec::new());
            }
            if part.is_certain && !function.is_definition() {
                edits.extend(insertion(unit, function, word));
            }
        }
    }
    if edits.is_empty() {
        edits.push(insertion(&home, subject.definition, word).ok_or(Obstacle::NoPlace)?);
    } else if proof.claim != Claim::Cold {
        subject.require_only_definition(units, &edits)?;
    }
    Ok(edits)
}

struct Subject<'a> {
    path: String,
    definition: Function<'a>,
}

impl Subject<'_> {
    fn name(&self) -> &str {
        last_part(&self.path)
    }

    fn is(&self, function: Function) -> bool {
        let is_c = [function, self.definition].iter().all(|it| it.outline.language == Language::C);
        function.path() == self.path && (is_c || function.signature() == self.definition.signature())
    }

    /// A build may choose among several files for the one that defines what a header declares.
    fn require_only_definition(&self, units: &Units, edits: &[Edit]) -> Result<(), Obstacle> {
        let own = &self.definition.outline.source.file.path;
        for source in units.mentioning(self.name()).iter().filter(|it| is_source(&it.file.path) && it.file.path != *own)
        {
            let unit = units.of(source.file.clone());
            let sees_edit =
                unit.parts.iter().any(|part| edits.iter().any(|it| it.file.path == part.outline.source.file.path));
            let is_other = |function: Function| {
                function.is_definition() && self.is(function) && function.outline.source.file.path != *own
            };
            if sees_edit && unit.functions(self.name()).any(|(_, function)| is_other(function)) {
                return Err(Obstacle::OtherDefinition(source.file.name()));
            }
        }
        Ok(())
    }
}

/// Whether the declaration has one of these attributes already, perhaps through a macro with that word in its name.
fn is_marked(function: Function, attributes: [&str; 2]) -> bool {
    let before = function.outline.source.tokens_in(&(0..function.name.start_byte()));
    let start = before.iter().rposition(|token| [";", "{", "}"].contains(&token.text.as_str())).map_or(0, |at| at + 1);
    let start = before.get(start).map_or(function.head().start, |token| token.range.start);
    let own = function.outline.source.tokens_in(&(start..function.head().end));
    let plain = without_attributes(own);
    let is_macro = |token: &Token| token.range != function.name.byte_range() && token.text == token.text.to_uppercase();
    let marks = own.iter().filter(|&token| is_macro(token) || plain.iter().all(|it| it.range != token.range));
    marks.flat_map(|token| token.text.split('_')).any(|word| attributes.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// Ahead of the result type is the one place that suits prototypes and definitions, `extern "C"` and `[[...]]` alike.
fn insertion(unit: &Unit, function: Function, word: &str) -> Option<Edit> {
    let (source, parts) = (&function.outline.source, children(function.node));
    let ty = function.node.child_by_field_name("type")?;
    let hides_linkage =
        unit.macros(&function.outline.text(ty)).any(|(_, it)| it.body.iter().any(|it| it.text == "extern"));
    let is_plain = declarators(function.node).len() == 1
        && !source.is_conditional(&function.head())
        && !parts.iter().any(|part| part.kind() != "compound_statement" && part.has_error())
        && !ancestors(function.node).any(|node| node.kind() == "template_declaration")
        && ty.kind() != "macro_type_specifier"
        && !hides_linkage;
    let first = parts.iter().find(|&&part| part == ty || part.kind() == "type_qualifier")?;
    is_plain.then(|| Edit::insert(&source.file, first.start_byte(), format!("__attribute__(({word})) ")))
}
