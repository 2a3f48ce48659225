//! Assembly code, which link-time optimization cannot see into.
//!
//! Merging files can define a label twice, and can rename or remove a symbol that only assembly code names.

use inlay_llvm::Module;
use std::collections::BTreeSet;

/// What libstdc++'s headers and the like put outside functions: a mention of a symbol from elsewhere.
const HARMLESS_DIRECTIVES: [&str; 3] = [".globl", ".global", ".ident"];

/// Whether a source file means the same once it is merged with others.
pub fn can_merge(module: &Module) -> bool {
    let top_level = module.assembly();
    let is_harmless = |statement: &str| {
        statement.split_whitespace().next().is_none_or(|directive| HARMLESS_DIRECTIVES.contains(&directive))
    };
    statements(&top_level).all(is_harmless)
        && !operands(&top_level).any(|name| module.has_symbol(name))
        && symbols_named_inline(module).is_empty()
}

/// Protects the symbols that one file defines and the inline assembly of another names.
pub fn keep_named_symbols(module: &mut Module) {
    for name in symbols_named_inline(module) {
        module.keep_symbol(&name);
    }
}

fn symbols_named_inline(module: &Module) -> BTreeSet<String> {
    let texts: BTreeSet<_> =
        module.definitions().flat_map(|function| function.calls()).filter_map(|call| call.assembly()).collect();
    texts.iter().flat_map(|text| operands(text)).filter(|name| module.has_symbol(name)).map(str::to_owned).collect()
}

fn statements(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', ';']).map(str::trim).filter(|statement| !statement.starts_with('#'))
}

/// Every word but the mnemonics and the registers.
fn operands(text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || "_.%".contains(letter);
    statements(text).flat_map(move |statement| {
        let has_label = statement.split_whitespace().next().is_some_and(|first| first.contains(':'));
        statement.split(move |letter| !is_in_word(letter)).filter(|word| !word.is_empty()).skip(usize::from(!has_label))
    })
}
