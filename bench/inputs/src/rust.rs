//! Rust that parses, though it would not compile.

use crate::words::{Writer, put};

pub fn module(w: &mut Writer, bytes: usize) {
    while w.text.len() < bytes {
        let name = w.name();
        put!(w, "use crate::{}::{{{}}};\n\n/// {}.\n", variable(w), w.several(4, ", ", Writer::name), w.words(12));
        if w.chance(40) {
            let variant = |w: &mut Writer| format!("    {}({}),", w.name(), ty(w));
            put!(w, "#[derive(Debug, Clone)]\npub enum {name}<'a, T> {{\n{}\n}}\n", w.several(6, "\n", variant));
        } else {
            let field = |w: &mut Writer| format!("    pub {}: {},", variable(w), ty(w));
            put!(w, "#[derive(Default)]\npub struct {name}<'a, T> {{\n{}\n}}\n", w.several(6, "\n", field));
        }
        put!(w, "\nimpl<'a, T: {} + Clone> {name}<'a, T> {{\n", w.name());
        for _ in 0..w.count(4) {
            let parameters = w.several(3, ", ", |w| format!("{}: {}", variable(w), ty(w)));
            put!(w, "    pub fn {}(&mut self, {parameters}) -> {} {}\n\n", variable(w), ty(w), block(w, 2));
        }
        put!(w, "}}\n\n");
    }
}

/// The suffix keeps it from being a keyword.
fn variable(w: &mut Writer) -> String {
    format!("{}_{}", w.word(), w.pick(&["id", "len", "at", "list"]))
}

fn ty(w: &mut Writer) -> String {
    match w.below(10) {
        0 => format!("Vec<{}>", ty(w)),
        1 => format!("Result<{}, {}>", ty(w), w.name()),
        2 => format!("&'a [{}]", ty(w)),
        3 | 4 => w.name(),
        _ => w.pick(&["usize", "u8", "bool", "String", "&str", "T"]).into(),
    }
}

fn block(w: &mut Writer, depth: usize) -> String {
    let indent = "    ".repeat(4 - depth);
    let statements = w.several(2 + depth, "\n", |w| format!("{indent}{}", statement(w, depth)));
    format!("{{\n{statements}\n{}}}", &indent[4..])
}

fn statement(w: &mut Writer, depth: usize) -> String {
    match w.below(if depth == 0 { 6 } else { 9 }) {
        0..=2 => format!("let {} = {};", variable(w), expression(w, 2)),
        3 => format!("self.{} += {};", variable(w), expression(w, 1)),
        4 => format!("{};", expression(w, 2)),
        5 => format!("debug_assert!({}, \"{}\");", expression(w, 1), w.words(5)),
        6 => format!("if {} > {} {} else {}", variable(w), expression(w, 1), block(w, depth - 1), block(w, 0)),
        7 => format!("for (i, {}) in {}.iter().enumerate() {}", variable(w), variable(w), block(w, depth - 1)),
        _ => {
            let arm = |w: &mut Writer| format!("{}::{}({}) => {},", w.name(), w.name(), variable(w), expression(w, 1));
            format!("match {} {{ {} _ => return None }}", variable(w), w.several(4, " ", arm))
        }
    }
}

fn expression(w: &mut Writer, depth: usize) -> String {
    let inner = |w: &mut Writer| expression(w, depth - 1);
    match w.below(if depth == 0 { 4 } else { 10 }) {
        0 | 1 => variable(w),
        2 => w.below(300).to_string(),
        3 => format!("self.{}", variable(w)),
        4 | 5 => format!("{} {} {}", inner(w), w.pick(&["+", "-", "*", "&"]), inner(w)),
        6 => format!("{}::{}({})?", w.name(), variable(w), w.several(3, ", ", inner)),
        7 => format!("{}.map(|{}| {}).collect::<Vec<_>>()", variable(w), variable(w), inner(w)),
        8 => format!("&{}[{}]", variable(w), inner(w)),
        _ => format!("{}.{}(\"{}\", {})", variable(w), variable(w), w.words(3), inner(w)),
    }
}
