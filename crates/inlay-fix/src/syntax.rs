//! Small helpers over tree-sitter.

use std::iter::successors;
use tree_sitter::{Language, Node, Parser, Tree};

pub fn parse(language: impl Into<Language>, text: &[u8]) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&language.into()).expect("the grammar fits this version of tree-sitter");
    parser.parse(text, None).expect("nothing cancels the parser")
}

/// Innermost first, without the node itself.
pub fn ancestors(node: Node) -> impl Iterator<Item = Node> {
    successors(node.parent(), Node::parent)
}

pub fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra() || child.is_error()).collect()
}

/// The node and those inside it, in the order of the text. It looks into a node only if `enter` agrees.
pub fn descendants<'t>(node: Node<'t>, enter: impl Fn(Node<'t>) -> bool) -> impl Iterator<Item = Node<'t>> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if enter(node) {
            pending.extend(children(node).into_iter().rev());
        }
        Some(node)
    })
}

/// Counted from 1.
pub fn line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// The last part of a name such as `a::b::c`.
pub fn last_part(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}
