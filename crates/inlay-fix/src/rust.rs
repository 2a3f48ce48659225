//! `#[cold]` and `#[inline]`.

use crate::syntax::{self, ancestors, children, descendants, last_part};
use crate::{Edit, Obstacle, Project};
use inlay_report::Name;
use inlay_report::proof::{Claim, Proof};
use std::iter::successors;
use tree_sitter::Node;

/// Attributes that leave an item's code, name and presence as they are.
const INERT: [&str; 12] = [
    "allow",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "must_use",
    "rustfmt::skip",
    "track_caller",
    "warn",
];

pub fn attribute(project: &Project, proof: &Proof) -> Result<Vec<Edit>, Obstacle> {
    let word = if proof.claim == Claim::Inline { "inline" } else { "cold" };
    let file = project.recorded(&proof.subject.span.file)?;
    let tree = syntax::parse(tree_sitter_rust::LANGUAGE, &file.text);
    let text = |node: Node| String::from_utf8_lossy(&file.text[node.byte_range()]).into_owned();

    let name = Name::new(&proof.subject.symbol).general();
    let is_subject = |node: &Node| {
        let Some(own) = node.child_by_field_name("name").filter(|_| node.kind() == "function_item") else {
            return false;
        };
        text(own).trim_start_matches("r#") == last_part(&name)
            && (syntax::line(*node)..=syntax::line(own)).contains(&proof.subject.span.line)
    };
    let function = match descendants(tree.root_node(), |_| true).filter(is_subject).collect::<Vec<_>>()[..] {
        [function] => function,
        // A closure has no place for an attribute.
        _ if name.ends_with('}') => return Ok(Vec::new()),
        _ => return Err(Obstacle::NotInSource(name)),
    };
    if attributes(function).any(|attribute| text(attribute) == word) {
        return Ok(Vec::new());
    }
    for item in [function].into_iter().chain(ancestors(function)) {
        if item.kind() == "trait_item" {
            return Err(Obstacle::Overridable(name));
        }
        if is_generic(item) {
            // Every crate can inline a generic function already.
            return if word == "inline" { Ok(Vec::new()) } else { Err(Obstacle::Template(name)) };
        }
        match attributes(item).map(text).find(|attribute| !INERT.contains(&attribute.as_str())) {
            Some(attribute) if attribute.starts_with("cfg") => return Err(Obstacle::Conditional(name)),
            Some(attribute) => return Err(Obstacle::Attribute(attribute)),
            None if item.is_error() => return Err(Obstacle::NoPlace),
            None => {}
        }
    }
    let gap = file.line_break_at(function.start_byte()).unwrap_or(b" ".into());
    Ok(vec![Edit::insert(&file, function.start_byte(), [format!("#[{word}]").into_bytes(), gap].concat())])
}

/// The paths of the attributes ahead of an item.
fn attributes(item: Node) -> impl Iterator<Item = Node> {
    let ahead = successors(item.prev_named_sibling(), Node::prev_named_sibling).filter(|node| !node.is_extra());
    ahead.take_while(|node| node.kind() == "attribute_item").filter_map(|node| node.named_child(0)?.named_child(0))
}

fn is_generic(item: Node) -> bool {
    let declared = item.child_by_field_name("type_parameters").map(children).unwrap_or_default();
    let mut types = item.child_by_field_name("parameters").into_iter().flat_map(|list| descendants(list, |_| true));
    declared.iter().any(|it| !it.kind().starts_with("lifetime")) || types.any(|it| it.kind() == "abstract_type")
}
