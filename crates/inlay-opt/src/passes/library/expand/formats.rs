//! `sprintf` and `snprintf` with a constant format of integers, characters and texts. The whole result must fit.

use super::{Recipe, are_the_librarys};
use crate::rewrite::routine::Routine;
use inlay_llvm::{Call, Module, Opcode, Predicate, Value};
use std::ops::Range;

const MOST_PIECES: usize = 24;
const MOST_WIDTH: i64 = 64;

enum Piece {
    /// Of the format itself.
    Bytes(Range<usize>),
    Character,
    Text,
    Number(Number),
}

struct Number {
    bits: u32,
    /// `d`, `u`, `x` or `X`.
    letter: u8,
    /// Zeros fill it up to this many characters.
    width: i64,
}

/// The arguments that bound the result, and the place of the format. The variants with checks end in the object's size.
fn layout(call: Call) -> Option<(&'static [usize], usize)> {
    Some(match call.target().name().as_str() {
        "sprintf" => (&[], 1),
        "snprintf" => (&[1], 2),
        "__sprintf_chk" => (&[2], 3),
        "__snprintf_chk" => (&[1, 3], 4),
        _ => return None,
    })
}

pub fn recipe(module: &Module, call: Call) -> Option<Recipe> {
    let pieces = pieces(call).filter(|it| it.len() <= MOST_PIECES && are_the_librarys(module, &["strlen"]))?;
    let count = pieces.len() as u32;
    Some(Recipe { size: 20 + 15 * count, saving: 100.0 + 30.0 * f64::from(count), goes_in_place: false, write })
}

/// Each with its argument. None unless the arguments are just what the format asks for.
fn pieces(call: Call) -> Option<Vec<(Piece, usize)>> {
    let place = layout(call)?.1;
    let (mut next, mut found) = (place + 1, Vec::new());
    for piece in parse(&call.operand(place).constant_text()?)? {
        let ty = call.arguments().nth(next).map(Value::ty);
        let (fits, argument) = match &piece {
            Piece::Bytes(_) => (true, place),
            Piece::Character => (ty?.integer_bits() == Some(32), next),
            Piece::Text => (ty?.is_pointer() && !call.argument_has(next, "byval"), next),
            Piece::Number(number) => (ty?.integer_bits() == Some(number.bits), next),
        };
        next += usize::from(argument == next);
        found.push(fits.then_some((piece, argument))?);
    }
    (next == call.arguments().len()).then_some(found)
}

fn parse(format: &[u8]) -> Option<Vec<Piece>> {
    let (mut at, mut pieces) = (0, Vec::new());
    let run = |from: usize, within: fn(&u8) -> bool| from + format[from..].iter().take_while(|it| within(it)).count();
    while at < format.len() {
        if format[at] != b'%' {
            let end = run(at, |&it| it != b'%');
            pieces.push(Piece::Bytes(std::mem::replace(&mut at, end)..end));
            continue;
        }
        let sized = run(at + 1, u8::is_ascii_digit);
        let last = run(sized, |it| b"lz".contains(it));
        let width = match &format[at + 1..sized] {
            [] => 0,
            digits @ [b'0', ..] => str::from_utf8(digits).ok()?.parse().ok().filter(|&it| it <= MOST_WIDTH)?,
            _ => return None,
        };
        let bits = match &format[sized..last] {
            b"" => 32,
            b"l" | b"ll" | b"z" => 64,
            _ => return None,
        };
        pieces.push(match *format.get(last)? {
            b'd' | b'i' => Piece::Number(Number { bits, letter: b'd', width }),
            letter @ (b'u' | b'x' | b'X') => Piece::Number(Number { bits, letter, width }),
            _ if last > at + 1 => return None,
            b'c' => Piece::Character,
            b's' => Piece::Text,
            b'%' => Piece::Bytes(last..last + 1),
            _ => return None,
        });
        at = last + 1;
    }
    Some(pieces)
}

fn write<'e>(code: &Routine<'_, 'e>, call: Call<'e>, arguments: &[Value<'e>]) {
    let (edit, byte) = (code.edit, code.edit.integer_type(8));
    let pieces = pieces(call).expect("the recipe read them");
    let pieces: Vec<_> = pieces.iter().map(|(piece, place)| (piece, arguments[*place])).collect();
    let texts = pieces.iter().filter(|(piece, _)| matches!(piece, Piece::Text));
    // glibc prints a word for a null pointer.
    code.when(code.here().all(texts.map(|&(_, it)| code.is(it, Predicate::Ne, it.ty().zero()))), 0.99, || {
        let lengths: Vec<_> = pieces.iter().map(|&(piece, argument)| length(code, piece, argument)).collect();
        let total = lengths.iter().fold(edit.word(0), |sum, &it| code.here().binary(Opcode::Add, sum, it));
        let bounds: Vec<_> = layout(call).expect("a formatter").0.iter().map(|&place| arguments[place]).collect();
        let is_within = bounds.iter().copied().chain([edit.word(i32::MAX.into())]);
        let is_within = is_within.map(|bound| code.is(total, Predicate::Ult, bound));
        let is_honest = bounds.windows(2).map(|pair| code.is(pair[0], Predicate::Ule, pair[1]));
        // Programs append with `sprintf(to, "%s..", to)`, and what that gives is the library's affair.
        let texts = pieces.iter().zip(&lengths).filter(|((piece, _), _)| matches!(piece, Piece::Text));
        let are_apart = texts.map(|(&(_, text), &length)| {
            let ends = [code.here().offset(text, length), arguments[0]];
            let [end, to] = ends.map(|it| code.here().cast(Opcode::PtrToInt, it, length.ty()));
            let both = code.here().binary(Opcode::Add, total, length);
            code.is(code.here().binary(Opcode::Sub, end, to), Predicate::Ugt, both)
        });
        code.when(code.here().all(is_within.chain(is_honest).chain(are_apart)), 0.99, || {
            let mut at = arguments[0];
            for (&(piece, argument), &length) in pieces.iter().zip(&lengths) {
                match piece {
                    Piece::Bytes(bytes) => code.copy(at, code.after(argument, bytes.start as i64), length),
                    Piece::Character => _ = code.here().store(code.here().cast(Opcode::Trunc, argument, byte), at),
                    Piece::Text => code.copy(at, argument, length),
                    Piece::Number(number) => number.write(code, argument, at, length),
                }
                at = code.here().offset(at, length);
            }
            code.here().store(byte.zero(), at);
            code.give(code.here().cast(Opcode::Trunc, total, call.ty()));
        });
    });
}

fn length<'e>(code: &Routine<'_, 'e>, piece: &Piece, argument: Value<'e>) -> Value<'e> {
    match piece {
        Piece::Bytes(bytes) => code.edit.word(bytes.len() as i64),
        Piece::Character => code.edit.word(1),
        Piece::Text => code.library("strlen", code.edit.integer_type(64), &[argument]),
        Piece::Number(number) => number.length(code, argument),
    }
}

impl Number {
    fn base(&self) -> i64 {
        if self.letter.eq_ignore_ascii_case(&b'x') { 16 } else { 10 }
    }

    /// Whether it is negative, and its distance from zero.
    fn parts<'e>(&self, code: &Routine<'_, 'e>, value: Value<'e>) -> (Value<'e>, Value<'e>) {
        let is_negative = match self.letter {
            b'd' => code.is(value, Predicate::Slt, value.ty().zero()),
            _ => code.edit.boolean(false),
        };
        let opposite = code.here().binary(Opcode::Sub, value.ty().zero(), value);
        (is_negative, code.here().select(is_negative, opposite, value))
    }

    fn length<'e>(&self, code: &Routine<'_, 'e>, value: Value<'e>) -> Value<'e> {
        let ((is_negative, size), word) = (self.parts(code, value), code.edit.integer_type(64));
        let (rest, length) = (code.variable(size), code.variable(code.here().cast(Opcode::ZExt, is_negative, word)));
        code.repeat(|| {
            let old = code.get(rest);
            code.set(length, code.with(code.get(length), Opcode::Add, 1));
            code.set(rest, code.with(old, Opcode::UDiv, self.base()));
            code.is(old, Predicate::Uge, old.ty().integer(self.base()))
        });
        code.here().intrinsic("llvm.umax", &[word], &[code.get(length), code.edit.word(self.width)])
    }

    /// From the last digit to the first, and then the sign over a leading zero.
    fn write<'e>(&self, code: &Routine<'_, 'e>, value: Value<'e>, to: Value<'e>, length: Value<'e>) {
        let ((is_negative, size), byte) = (self.parts(code, value), code.edit.integer_type(8));
        let (rest, left) = (code.variable(size), code.variable(length));
        code.repeat(|| {
            let (old, place) = (code.get(rest), code.with(code.get(left), Opcode::Sub, 1));
            let digit = code.here().cast(Opcode::Trunc, code.with(old, Opcode::URem, self.base()), byte);
            let ten = if self.letter == b'X' { b'A' } else { b'a' };
            let [low, high] = [b'0', ten - 10].map(|zero| code.with(digit, Opcode::Add, zero.into()));
            let character = code.here().select(code.is(digit, Predicate::Ult, byte.integer(10)), low, high);
            code.here().store(character, code.here().offset(to, place));
            code.set(rest, code.with(old, Opcode::UDiv, self.base()));
            code.set(left, place);
            code.is(place, Predicate::Ne, place.ty().zero())
        });
        code.when(is_negative, 0.2, || _ = code.here().store(byte.integer(b'-'.into()), to));
    }
}
