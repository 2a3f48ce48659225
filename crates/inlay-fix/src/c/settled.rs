//! Whether a stretch of source means the same in every build.
//!
//! Each name in it must have a declaration or a macro in the project's files, none of them conditional, and the same
//! must hold for the names in those. Scopes are not told apart, so a namesake can only raise a false doubt. A name with
//! no declaration may be a macro from the command line or from a system header.

use super::outline::{Function, Outline};
use super::tokens::{Token, without_attributes};
use super::unit::{Unit, Units};
use crate::Obstacle;
use inlay_report::proof::Definition;
use std::collections::HashSet;
use std::ops::Range;

/// Words whose meaning the languages and their standard libraries fix.
const STANDARD: &str = "\
    _Alignof _Bool _Noreturn __inline __inline__ __restrict __restrict__ __typeof__ __VA_ARGS__ __int128 alignof and auto \
    bool break case char char16_t char32_t class const const_cast constexpr continue decltype default do double else \
    enum explicit extern false final float for friend goto if inline int long mutable namespace noexcept not nullptr \
    operator or private protected public register reinterpret_cast restrict return short signed sizeof static \
    static_cast struct switch this true typedef typeof union unsigned using void wchar_t while \
    std NULL offsetof size_t ssize_t ptrdiff_t intptr_t uintptr_t intmax_t uintmax_t int8_t int16_t int32_t int64_t \
    uint8_t uint16_t uint32_t uint64_t CHAR_BIT UCHAR_MAX SHRT_MAX USHRT_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX \
    ULONG_MAX LLONG_MIN LLONG_MAX ULLONG_MAX SIZE_MAX INT32_MIN INT32_MAX UINT32_MAX INT64_MIN INT64_MAX UINT64_MAX \
    UINT8_MAX UINT16_MAX INT64_C UINT32_C UINT64_C \
    abs labs llabs fabs fabsf floor ceil fmin fmax memchr memcmp memcpy memmove memset strchr strcmp strlen strncmp";

/// Checks the functions that a proof rests on.
pub fn require_functions<'a>(units: &Units, all: impl IntoIterator<Item = &'a Definition>) -> Result<(), Obstacle> {
    for definition in all {
        let unit = units.recorded(&definition.unit)?;
        let function = unit.definition(units.project, definition)?;
        require(&unit, function, function.node.byte_range())?;
    }
    Ok(())
}

/// Checks a part of a function.
pub fn require(unit: &Unit, function: Function, range: Range<usize>) -> Result<(), Obstacle> {
    let name = function.outline.text(function.name);
    if function.node.has_error() {
        return Err(Obstacle::NotInSource(name));
    }
    let mut check = Check { unit, seen: HashSet::new(), pending: Vec::new() };
    let scope = Scope { outline: function.outline, range: function.node.byte_range(), body: function.head().end };
    check.add_text(&name, &scope, &range)?;
    while let Some((word, scope)) = check.pending.pop() {
        check.word(word, &scope)?;
    }
    Ok(())
}

/// Where a word stands, which decides the local names that it may mean.
#[derive(Clone)]
struct Scope<'a> {
    outline: &'a Outline,
    range: Range<usize>,
    /// From here on a macro that is empty in every known definition may still be code in another.
    body: usize,
}

struct Check<'a> {
    unit: &'a Unit,
    seen: HashSet<(&'a str, *const Outline, usize)>,
    pending: Vec<(&'a str, Scope<'a>)>,
}

impl<'a> Check<'a> {
    fn add_text(&mut self, owner: &str, scope: &Scope<'a>, range: &Range<usize>) -> Result<(), Obstacle> {
        let source = &scope.outline.source;
        if source.is_conditional(range) || source.directive_in(range).is_some_and(|line| !is_pragma(line)) {
            return Err(Obstacle::Conditional(owner.into()));
        }
        let unit = self.unit;
        let decorates = |token: &Token| token.range.start < scope.body && unit.decorations.contains(&token.text);
        self.add_words(
            without_attributes(source.tokens_in(range)).into_iter().filter(|token| !decorates(token)),
            scope,
        );
        Ok(())
    }

    fn add_words(&mut self, tokens: impl Iterator<Item = &'a Token>, scope: &Scope<'a>) {
        for token in tokens.filter(|token| token.is_word()) {
            if self.seen.insert((&token.text, scope.outline, scope.range.start)) {
                self.pending.push((&token.text, scope.clone()));
            }
        }
    }

    fn word(&mut self, word: &'a str, scope: &Scope<'a>) -> Result<(), Obstacle> {
        if word.to_lowercase().contains("assert") {
            return Err(Obstacle::Assertion(word.into()));
        }
        let is_builtin = word.starts_with("__builtin_") && !word.contains("constant");
        let is_standard = is_builtin || STANDARD.split(' ').any(|standard| standard == word);
        let is_macro = self.add_macros(word, scope)?;
        let is_declared = !is_standard && self.add_declarations(word, scope)?;
        match word {
            _ if is_standard || is_macro || is_declared => Ok(()),
            "virtual" | "override" => Err(Obstacle::Overridable(name_around(scope))),
            _ => Err(Obstacle::Unknown(word.into())),
        }
    }

    fn add_macros(&mut self, word: &'a str, scope: &Scope<'a>) -> Result<bool, Obstacle> {
        let mut found = false;
        for (part, definition) in self.unit.macros(word) {
            if definition.is_conditional || !part.is_certain {
                return Err(Obstacle::Conditional(word.into()));
            }
            // Pasting makes names that the text does not show.
            if definition.body.iter().any(|token| token.text == "#") {
                return Err(Obstacle::Unknown(word.into()));
            }
            let is_parameter = |token: &Token| definition.parameters.iter().flatten().any(|name| *name == token.text);
            self.add_words(
                without_attributes(&definition.body).into_iter().filter(|token| !is_parameter(token)),
                scope,
            );
            found = true;
        }
        Ok(found)
    }

    fn add_declarations(&mut self, word: &'a str, scope: &Scope<'a>) -> Result<bool, Obstacle> {
        let mut found = false;
        for part in &self.unit.parts {
            let outline = &*part.outline;
            for declaration in outline.declarations(word) {
                let is_in_scope =
                    std::ptr::eq(outline, scope.outline) && scope.range.contains(&declaration.range.start);
                if declaration.is_local && !is_in_scope {
                    continue;
                }
                if declaration.is_template {
                    return Err(Obstacle::Template(word.into()));
                }
                if !part.is_certain || outline.source.is_conditional(&declaration.range) {
                    return Err(Obstacle::Conditional(word.into()));
                }
                let range = declaration.meaning.clone();
                let body =
                    outline.source.tokens_in(&range).iter().find(|token| ["{", "="].contains(&token.text.as_str()));
                let own =
                    Scope { outline, range: range.clone(), body: body.map_or(range.end, |token| token.range.start) };
                self.add_text(word, if declaration.is_local { scope } else { &own }, &range)?;
                found = true;
            }
        }
        Ok(found)
    }
}

fn is_pragma(line: &[u8]) -> bool {
    line[1..].trim_ascii_start().starts_with(b"pragma")
}

/// The name that a function's declaration declares.
fn name_around(scope: &Scope) -> String {
    let tokens = without_attributes(scope.outline.source.tokens_in(&scope.range));
    tokens.windows(2).find(|pair| pair[1].text == "(").map(|pair| pair[0].text.clone()).unwrap_or_default()
}
