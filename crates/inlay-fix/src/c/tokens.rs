//! Cuts a file into the preprocessor's tokens, in all branches of its conditionals.

use crate::project::BYTE_ORDER_MARK;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Token {
    /// A word, a literal, or one character of punctuation.
    pub text: String,
    pub range: Range<usize>,
    pub starts_line: bool,
}

impl Token {
    pub fn is_word(&self) -> bool {
        self.text.bytes().all(is_in_word) && !self.text.starts_with(|first: char| first.is_ascii_digit())
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

pub fn tokens(text: &[u8]) -> Vec<Token> {
    let (mut tokens, mut starts_line) = (Vec::new(), true);
    let mut at = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    while at < text.len() {
        let rest = &text[at..];
        if let Some(length) = blank(rest) {
            starts_line |= rest[0] == b'\n';
            at += length;
        } else {
            let range = at..at + token(rest);
            at = range.end;
            let text = String::from_utf8_lossy(&text[range.clone()]).into_owned();
            tokens.push(Token { text, range, starts_line: std::mem::take(&mut starts_line) });
        }
    }
    tokens
}

/// The length of the space, comment or escaped line break that starts the text.
fn blank(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'*', rest @ ..] => Some(2 + through(rest, b"*/")),
        [b'/', b'/', ..] => Some(until(text, b'\n', splice)),
        [byte, ..] if byte.is_ascii_whitespace() => Some(1),
        _ => splice(text),
    }
}

fn splice(text: &[u8]) -> Option<usize> {
    [b"\\\n".as_slice(), b"\\\r\n"].into_iter().find(|splice| text.starts_with(splice)).map(<[u8]>::len)
}

fn token(text: &[u8]) -> usize {
    let is_number = text[0].is_ascii_digit();
    let word = text.iter().take_while(|&&byte| is_in_word(byte) || (is_number && b".'".contains(&byte))).count();
    let is_prefix = |word: &[u8]| matches!(word, b"" | b"L" | b"u" | b"U" | b"u8");
    match text.split_at(word) {
        ([prefix @ .., b'R'], [b'"', rest @ ..]) if is_prefix(prefix) => {
            let delimiter = rest.split(|&byte| byte == b'(').next().unwrap_or_default();
            word + 1 + through(rest, &[b")", delimiter, b"\""].concat())
        }
        (prefix, [quote @ (b'"' | b'\''), rest @ ..]) if is_prefix(prefix) => {
            let length = until(rest, *quote, |text| splice(text).or((text[0] == b'\\').then_some(2)));
            word + 1 + length + usize::from(rest.get(length) == Some(quote))
        }
        _ => word.max(1),
    }
}

fn through(text: &[u8], end: &[u8]) -> usize {
    text.windows(end.len()).position(|window| window == end).map_or(text.len(), |at| at + end.len())
}

/// Up to `end` or the end of the line, past whatever `escape` gives a length for.
fn until(text: &[u8], end: u8, escape: impl Fn(&[u8]) -> Option<usize>) -> usize {
    let mut at = 0;
    while at < text.len() && text[at] != end && text[at] != b'\n' {
        at += escape(&text[at..]).unwrap_or(1);
    }
    at.min(text.len())
}

/// How many tokens the bracket that starts them spans, with its end.
pub fn bracketed(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let is_closed = |token: &Token| {
        depth +=
            i32::from(["(", "["].contains(&token.text.as_str())) - i32::from([")", "]"].contains(&token.text.as_str()));
        depth <= 0
    };
    tokens.iter().position(is_closed).map_or(tokens.len(), |last| last + 1)
}

/// The tokens that are outside attributes, whose words mean nothing in the program.
pub fn without_attributes(mut tokens: &[Token]) -> Vec<&Token> {
    let mut kept = Vec::new();
    while let [first, rest @ ..] = tokens {
        tokens = match (first.text.as_str(), rest.first().map(|next| next.text.as_str())) {
            ("__attribute__" | "__declspec", Some("(")) => &rest[bracketed(rest)..],
            ("[", Some("[")) => &tokens[bracketed(tokens)..],
            _ => {
                kept.push(first);
                rest
            }
        };
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_hide_what_looks_like_a_directive() {
        let text = "\u{feff}a /* \n#if */ 1'000 // \\\r\n#if\r\n# b \\\n'\"' u8\"\\\"#\" R\"x(\n#if )\")x\" don't\nc";
        let shown: Vec<_> = tokens(text.as_bytes())
            .iter()
            .map(|it| format!("{}{}", if it.starts_line { "^" } else { "" }, it.text))
            .collect();
        assert_eq!(shown, ["^a", "1'000", "^#", "b", "'\"'", "u8\"\\\"#\"", "R\"x(\n#if )\")x\"", "don", "'t", "^c"]);
    }
}
