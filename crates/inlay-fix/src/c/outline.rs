//! A file's syntax tree, and the names that it declares.

use super::directives::Directives;
use crate::project::BYTE_ORDER_MARK;
use crate::syntax::{self, ancestors, children};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use tree_sitter::{Node, Tree};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Language {
    C,
    Cxx,
}

pub struct Outline {
    pub source: Rc<Directives>,
    pub language: Language,
    tree: Tree,
    declarations: HashMap<String, Vec<Declaration>>,
}

pub struct Declaration {
    pub kind: Kind,
    pub range: Range<usize>,
    /// The part whose names decide what this one means.
    pub meaning: Range<usize>,
    /// Whether it is a parameter, or inside a function's body.
    pub is_local: bool,
    pub is_template: bool,
    name: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Function,
    Enumerator,
    Other,
}

/// A function's prototype or definition.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub outline: &'a Outline,
    pub node: Node<'a>,
    /// Without its qualifiers.
    pub name: Node<'a>,
}

impl Outline {
    /// The parser does not see directives, nor the text in `hidden`. Offsets stay those of the file.
    pub fn new(source: Rc<Directives>, language: Language, hidden: &[Range<usize>]) -> Self {
        let mut text = source.file.text.clone();
        let mark = text.starts_with(BYTE_ORDER_MARK).then_some(0..BYTE_ORDER_MARK.len());
        for range in source.lines.iter().chain(&source.other_branches).chain(hidden).chain(&mark) {
            text[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        let grammar = if language == Language::C { tree_sitter_c::LANGUAGE } else { tree_sitter_cpp::LANGUAGE };
        let tree = syntax::parse(grammar, &text);
        let mut outline = Self { source, language, tree: tree.clone(), declarations: HashMap::new() };
        let mut pending = vec![(tree.root_node(), false, false)];
        while let Some((node, is_local, is_template)) = pending.pop() {
            for (name, kind, range, meaning) in outline.declared_by(node) {
                let declaration = Declaration { kind, range, meaning, is_local, is_template, name: name.byte_range() };
                outline.declarations.entry(outline.text(name)).or_default().push(declaration);
            }
            let is_local = is_local || matches!(node.kind(), "compound_statement" | "parameter_list");
            let is_template = is_template || node.kind() == "template_declaration";
            pending.extend(children(node).into_iter().map(|child| (child, is_local, is_template)));
        }
        outline
    }

    fn declared_by<'t>(&self, node: Node<'t>) -> Vec<(Node<'t>, Kind, Range<usize>, Range<usize>)> {
        let (whole, body) = (node.byte_range(), node.child_by_field_name("body"));
        let named = |range: Range<usize>, meaning: Range<usize>| {
            Vec::from_iter(node.child_by_field_name("name").map(|name| (name, Kind::Other, range, meaning)))
        };
        let nothing = whole.start..whole.start;
        let head = whole.start..body.map_or(whole.end, |body| body.start_byte());
        match node.kind() {
            "enum_specifier" if body.is_some() => {
                let names = body.into_iter().flat_map(children).filter_map(|it| it.child_by_field_name("name"));
                let enumerators = names.map(|name| (name, Kind::Enumerator, whole.clone(), whole.clone()));
                enumerators.chain(named(head.clone(), head)).collect()
            }
            // C++ calls a class's members without naming them, so none may come and go. In C each is named where used.
            "struct_specifier" | "union_specifier" | "class_specifier" if body.is_some() => {
                named(if self.language == Language::Cxx { whole } else { head.clone() }, head)
            }
            "struct_specifier" | "union_specifier" | "class_specifier" if !self.source.is_conditional(&whole) => {
                named(whole, nothing)
            }
            "namespace_definition" => named(nothing.clone(), nothing),
            "alias_declaration" => named(whole.clone(), whole),
            "labeled_statement" => {
                Vec::from_iter(node.child_by_field_name("label").map(|name| (name, Kind::Other, whole, nothing)))
            }
            "declaration"
            | "field_declaration"
            | "for_range_loop"
            | "function_definition"
            | "optional_parameter_declaration"
            | "parameter_declaration"
            | "type_definition" => {
                let is_c_struct = |ty: &Node| self.language == Language::C && ty.kind() != "enum_specifier";
                let defined =
                    node.child_by_field_name("type").filter(is_c_struct).and_then(|ty| ty.child_by_field_name("body"));
                let range = defined.map_or(whole.start, |fields| fields.end_byte())..whole.end;
                let declare = |name| {
                    let is_function = node.kind() != "type_definition" && function_declarator(name).is_some();
                    (name, if is_function { Kind::Function } else { Kind::Other }, range.clone(), range.clone())
                };
                declarators(node).into_iter().filter_map(name_in).map(declare).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn text(&self, node: Node) -> String {
        String::from_utf8_lossy(&self.source.file.text[node.byte_range()]).into_owned()
    }

    pub fn declarations(&self, name: &str) -> &[Declaration] {
        self.declarations.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn functions(&self, name: &str) -> impl Iterator<Item = Function<'_>> {
        let wanted = self.declarations(name).iter().filter(|it| it.kind == Kind::Function && !it.is_local);
        wanted.filter_map(|declaration| {
            let name =
                self.tree.root_node().named_descendant_for_byte_range(declaration.name.start, declaration.name.end)?;
            let is_whole =
                |node: &Node| matches!(node.kind(), "declaration" | "field_declaration" | "function_definition");
            Some(Function { outline: self, node: ancestors(name).find(is_whole)?, name })
        })
    }
}

impl Function<'_> {
    pub fn is_definition(self) -> bool {
        self.node.kind() == "function_definition"
    }

    /// Up to the body.
    pub fn head(self) -> Range<usize> {
        self.node.start_byte()..self.node.child_by_field_name("body").map_or(self.node.end_byte(), |it| it.start_byte())
    }

    pub fn has_word(self, word: &str) -> bool {
        self.outline.source.tokens_in(&self.head()).iter().any(|token| token.text == word)
    }

    /// With the namespaces and classes that it is declared in.
    pub fn path(self) -> String {
        let scope = |node: Node| match (node.kind(), node.child_by_field_name("name")) {
            ("qualified_identifier", _) => node.child_by_field_name("scope").map(|scope| self.outline.text(scope)),
            ("namespace_definition", None) => Some("(anonymous namespace)".into()),
            ("namespace_definition" | "class_specifier" | "struct_specifier" | "union_specifier", name) => {
                Some(name.map(|name| self.outline.text(name)).unwrap_or_default())
            }
            ("friend_declaration", _) => Some("friend".into()),
            _ => None,
        };
        ancestors(self.name)
            .filter_map(scope)
            .fold(self.outline.text(self.name), |path, scope| format!("{scope}::{path}"))
    }

    /// What tells overloads apart: the types of the parameters as they are spelled, and the qualifiers after them.
    pub fn signature(self) -> Vec<String> {
        let mut words = Vec::new();
        for part in function_declarator(self.name).into_iter().flat_map(children) {
            let parts = match part.kind() {
                "parameter_list" => children(part),
                "type_qualifier" | "ref_qualifier" => vec![part],
                _ => continue,
            };
            for part in parts {
                let name = part.child_by_field_name("declarator").and_then(name_in).map(|name| name.byte_range());
                let range = part.byte_range();
                let tokens = self.outline.source.tokens_in(&range).iter().take_while(|token| token.text != "=");
                words.push(
                    tokens.filter(|it| Some(&it.range) != name.as_ref()).map(|it| format!("{} ", it.text)).collect(),
                );
            }
        }
        words.retain(|parameter| parameter != "void ");
        words
    }
}

pub fn declarators(node: Node) -> Vec<Node> {
    node.children_by_field_name("declarator", &mut node.walk()).collect()
}

fn name_in(declarator: Node) -> Option<Node> {
    match declarator.kind() {
        "identifier" | "field_identifier" | "type_identifier" | "primitive_type" | "operator_name"
        | "destructor_name" => Some(declarator),
        "qualified_identifier" => name_in(declarator.child_by_field_name("name")?),
        "parenthesized_declarator" | "reference_declarator" | "attributed_declarator" => {
            children(declarator).into_iter().find_map(name_in)
        }
        _ => name_in(declarator.child_by_field_name("declarator")?),
    }
}

/// None for a variable, also one that points to a function.
fn function_declarator(name: Node) -> Option<Node> {
    let is_wrapper =
        |kind| matches!(kind, "parenthesized_declarator" | "qualified_identifier" | "attributed_declarator");
    ancestors(name).find(|node| !is_wrapper(node.kind())).filter(|node| node.kind() == "function_declarator")
}
