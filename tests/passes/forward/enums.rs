// Enums keep their tags and payloads through results, moves and the bytes that a variant leaves unset.
use std::hint::black_box;

#[derive(Clone, Debug)]
enum Value {
    Nothing,
    Flag(bool, u8),
    Letter(char, u8),
    Number(i64, u16),
    Text(Box<str>),
}

#[inline(never)]
fn make(choice: u32) -> Result<Value, u8> { //@ expect: widened
    Ok(match choice % 6 {
        0 => Value::Nothing,
        1 => Value::Flag(choice & 8 != 0, choice as u8),
        2 => Value::Letter(char::from(choice as u8), 3),
        3 => Value::Number(-i64::from(choice), choice as u16),
        4 => Value::Text(choice.to_string().into()),
        _ => return Err(choice as u8),
    })
}

#[inline(never)]
fn last_of(choices: &[u32]) -> Result<Value, u8> { //@ expect: narrowed
    choices.iter().try_fold(Value::Nothing, |before, &choice| match make(choice)? {
        Value::Nothing => Ok(before),
        other => Ok(other),
    })
}

#[inline(never)]
fn count(choice: u32) -> u32 { //@ never: narrowed widened
    choice.count_ones()
}

fn main() {
    for choice in 0..black_box(40) {
        println!("{:?} {}", last_of(black_box(&[choice * 7, choice, choice * 6])), count(choice));
    }
}
