// Every row is tested by a `dyn Rule` that has only three implementations. The
// call goes through the vtable each time, though its target is the same
// throughout the inner loop.
use std::hint::black_box;

trait Rule {
    fn accepts(&self, value: u32) -> bool;
}

struct AtLeast(u32);
struct Between(u32, u32);
struct HasBits(u32);

impl Rule for AtLeast {
    fn accepts(&self, value: u32) -> bool {
        value >= self.0
    }
}

impl Rule for Between {
    fn accepts(&self, value: u32) -> bool {
        (self.0..self.1).contains(&value)
    }
}

impl Rule for HasBits {
    fn accepts(&self, value: u32) -> bool {
        value & self.0 == self.0
    }
}

fn make_rule(number: u32) -> Box<dyn Rule> {
    match number % 3 {
        0 => Box::new(AtLeast(number * 4000)),
        1 => Box::new(Between(number * 1000, number * 5000)),
        _ => Box::new(HasBits(number)),
    }
}

fn count_accepted(rule: &dyn Rule, rows: &[u32]) -> usize {
    rows.iter().filter(|&&value| rule.accepts(value)).count()
}

fn main() {
    let (row_count, rule_count, rounds) = black_box((4000u32, 12, 14_000));
    let rules: Vec<_> = (1..=rule_count).map(make_rule).collect();
    let mut rows: Vec<u32> = (0..row_count).map(|row| row.wrapping_mul(2654435761) >> 16).collect();
    let mut checksum = 0u64;
    for round in 0..rounds {
        let accepted = count_accepted(&*rules[round % rules.len()], &rows);
        rows[round % row_count as usize] = accepted as u32 * 13;
        checksum = checksum.wrapping_mul(31).wrapping_add(accepted as u64);
    }
    println!("{checksum}");
}
