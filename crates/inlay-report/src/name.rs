//! From symbols to the names that people know, and from the names that people type back to symbols.

use cpp_demangle::DemangleOptions;
use std::fmt;

/// A function's name. Its clones and split parts, `SOURCE.SUFFIX`, differ from it only in the suffix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    /// The source function's name, demangled, without parameters or return type.
    plain: String,
    symbol: String,
    suffix_start: usize,
}

impl Name {
    pub fn new(symbol: &str) -> Self {
        let suffix_start = suffix_start(symbol);
        let plain = demangle(&symbol[..suffix_start], DemangleOptions::new().no_params().no_return_type());
        Self { plain, symbol: symbol.into(), suffix_start }
    }

    pub fn symbol(&self) -> &str {
        &self.symbol
    }

    /// The symbol of the function that this is a clone or part of, or else its own.
    pub fn source_symbol(&self) -> &str {
        &self.symbol[..self.suffix_start]
    }

    /// What marks a clone or a part, such as `.rest`. Empty for a source function.
    pub fn suffix(&self) -> &str {
        &self.symbol[self.suffix_start..]
    }

    /// The name without parameters and suffix.
    pub fn plain(&self) -> &str {
        &self.plain
    }

    /// The name without generic arguments too, which all instances and overloads share.
    pub fn general(&self) -> String {
        without_generics(&self.plain)
    }

    /// Whether this is an instance of a C++ template, or a member of one.
    pub fn is_template(&self) -> bool {
        let has_arguments = self.plain.replace("operator<<", "").replace("operator<", "").contains('<');
        has_arguments && rustc_demangle::try_demangle(self.source_symbol()).is_err()
    }

    /// The name with its parameters, which tells overloads apart.
    pub fn signature(&self) -> String {
        demangle(self.source_symbol(), DemangleOptions::new().no_return_type())
    }

    /// Whether someone who types `query` means this function. Leading namespaces may be left out; a leading `::`
    /// says that none are. Without generic arguments or parameters, the query means all instances and overloads.
    pub fn matches(&self, query: &str) -> bool {
        if query == self.symbol || query == self.source_symbol() {
            return true;
        }
        let is = |name: &str| match query.strip_prefix("::") {
            Some(whole) => name == whole,
            None => name.strip_suffix(query).is_some_and(|outer| outer.is_empty() || outer.ends_with("::")),
        };
        is(&self.plain)
            || is(&self.to_string())
            || is(&self.general())
            || trait_method(&self.plain).is_some_and(|name| is(&name))
            || (query.contains('(') && is(&self.signature()))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.plain, printable(self.suffix()))
    }
}

/// Text from a user's file, without the characters that would steer a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// The symbol of the function that `symbol` is a clone or part of, or else `symbol` itself.
pub fn source_symbol(symbol: &str) -> &str {
    &symbol[..suffix_start(symbol)]
}

pub fn is_rust(symbol: &str) -> bool {
    symbol.starts_with("_R") || rust_hash(symbol).is_some()
}

/// Where the closing hash of Rust's legacy mangling starts: `17h`, 16 digits and `E`.
fn rust_hash(symbol: &str) -> Option<usize> {
    let is_hash = |&at: &usize| symbol.as_bytes().get(at + 19) == Some(&b'E');
    symbol.rmatch_indices("17h").map(|(at, _)| at).find(is_hash).filter(|_| symbol.starts_with("_ZN"))
}

fn suffix_start(symbol: &str) -> usize {
    // Rust's legacy mangling has dots of its own, but all before its hash.
    let from = rust_hash(symbol).unwrap_or(0);
    symbol.match_indices('.').map(|(at, _)| at).find(|&at| at > from).unwrap_or(symbol.len())
}

fn demangle(symbol: &str, options: DemangleOptions) -> String {
    // Both demanglers would take some plain C names, such as `f` or `ZN1aE`, for mangled ones.
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return printable(symbol);
    }
    let rust = || rustc_demangle::try_demangle(symbol).ok().map(|name| format!("{name:#}"));
    let cpp = || cpp_demangle::Symbol::new(symbol).ok()?.demangle_with_options(&options).ok();
    printable(&rust().or_else(cpp).unwrap_or_else(|| symbol.into()))
}

/// Drops generic arguments and ABI tags. Of Rust's `<Type as Trait>` and `<impl Trait for Type>` it keeps the type.
fn without_generics(name: &str) -> String {
    let mut kept = String::new();
    let mut rest = name;
    while let Some(open) = rest.find(['<', '[']) {
        let (before, bracketed) = rest.split_at(open);
        kept += before;
        let is_operator = kept.ends_with("operator") || kept.ends_with("operator<");
        let Some((inside, after)) = split_brackets(bracketed).filter(|_| !is_operator) else {
            kept += &bracketed[..1];
            rest = &bracketed[1..];
            continue;
        };
        if kept.is_empty() || inside.starts_with("impl ") {
            kept += &type_and_trait(inside).0;
        } else if kept.ends_with("::") {
            kept.truncate(kept.len() - 2);
        }
        rest = after;
    }
    (kept + rest).trim_end().into()
}

/// `Trait::method` for Rust's `<Type as Trait>::method`.
fn trait_method(name: &str) -> Option<String> {
    let start = if name.starts_with('<') { 0 } else { name.find("<impl ")? };
    let (inside, after) = split_brackets(&name[start..])?;
    Some(without_generics(&(type_and_trait(inside).1? + after)))
}

fn type_and_trait(qualified: &str) -> (String, Option<String>) {
    let text = without_generics(qualified.strip_prefix("impl ").unwrap_or(qualified));
    match (text.split_once(" as "), text.split_once(" for ")) {
        (Some((owner, interface)), _) | (_, Some((interface, owner))) => (owner.into(), Some(interface.into())),
        _ => (text, None),
    }
}

/// What is inside the bracket that starts `text`, and what follows it.
fn split_brackets(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (at, character) in text.char_indices() {
        match character {
            '<' | '[' => depth += 1,
            '>' | ']' if !text[..at].ends_with('-') => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Some((&text[1..at], &text[at + 1..]));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(symbol: &str, shown: &str, meant_by: &[&str], not_by: &[&str]) {
        let name = Name::new(symbol);
        assert_eq!(name.to_string(), shown);
        for query in meant_by.iter().chain([&symbol, &shown]) {
            assert!(name.matches(query), "{query} should mean {shown}");
        }
        for query in not_by {
            assert!(!name.matches(query), "{query} should not mean {shown}");
        }
    }

    #[test]
    fn c_names() {
        check("f", "f", &["::f"], &["float", "f.rest", ""]);
        check("my_push.specialized.1", "my_push.specialized.1", &["my_push"], &["push", "my_push.rest"]);
        check("a\x1b[2J", "a\u{fffd}[2J", &[], &[]);
    }

    #[test]
    fn cpp_names() {
        let meant_by = ["push", "Stack::push", "Stack<int>::push", "::app::Stack::push", "push(int)"];
        check("_ZN3app5StackIiE4pushEi.rest", "app::Stack<int>::push.rest", &meant_by, &["::push", "push(long)"]);
        check("_ZN1A4nameB5cxx11Ev", "A::name[abi:cxx11]", &["A::name"], &[]);
        check("_ZN1BIiElsIcEEvT_", "B<int>::operator<< <char>", &["B::operator<<"], &["B::operator<"]);
        check("_ZN1BIiEixEm", "B<int>::operator[]", &["B::operator[]"], &["B::operator"]);
    }

    #[test]
    fn rust_names() {
        let legacy = "_ZN48_$LT$app..Grid$LT$T$GT$$u20$as$u20$app..Area$GT$4area17h0123456789abcdefE.avx2";
        let meant_by = ["area", "Grid::area", "app::Area::area"];
        check(legacy, "<app::Grid<T> as app::Area>::area.avx2", &meant_by, &["Grid", "T::area"]);
        check("_RINvCs1_3app3summE", "app::sum::<u32>", &["sum", "app::sum"], &["u32"]);
    }
}
