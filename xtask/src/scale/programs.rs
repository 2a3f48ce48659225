//! Very large C programs, made of the shapes that the passes look for. Each prints a checksum.

use fastrand::Rng;
use std::fmt;
use std::str::FromStr;

const FUNCTIONS_IN_A_FILE: u32 = 1000;
/// Of clang's output for one of `step`'s pieces, on average.
const BLOCKS_IN_A_STEP: u32 = 4;

const PRELUDE: &str = "#include <stdio.h>
typedef struct State { unsigned flag, count, fuel, limit; unsigned char *data; } State;
typedef unsigned Function(State *, unsigned);
";

const MAIN: &str = r#"int main(int argc, char **argv) {
    static unsigned char data[64];
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 * sizeof roots / sizeof *roots; i++) {
        State state = {argc + i & 1, i, 20, argc + i % 60, data};
        sum = sum * 31 + roots[i / 4](&state, i) + state.count;
    }
    printf("%u\n", sum);
}
"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Functions(u32),
    Blocks(u32),
}

impl FromStr for Shape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('-').map(|(size, unit)| (size.parse(), unit)) {
            Some((Ok(size @ 1..), "functions")) => Ok(Self::Functions(size)),
            Some((Ok(size @ 1..), "blocks")) => Ok(Self::Blocks(size)),
            _ => Err("expected a size and a unit, as in 10000-functions or 50000-blocks"),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Functions(size) => write!(out, "{size}-functions"),
            Self::Blocks(size) => write!(out, "{size}-blocks"),
        }
    }
}

impl Shape {
    /// The text of each file.
    pub fn sources(self) -> Vec<String> {
        let random = &mut Rng::with_seed(1);
        let (mut sources, roots) = match self {
            Self::Functions(count) => {
                let firsts = (0..count).step_by(FUNCTIONS_IN_A_FILE as usize);
                let file = |first| {
                    (first..count.min(first + FUNCTIONS_IN_A_FILE)).map(|n| function(random, n, count)).collect()
                };
                (firsts.map(file).collect(), count)
            }
            Self::Blocks(count) => {
                let steps: String = (0..count.div_ceil(BLOCKS_IN_A_STEP)).map(|_| step(random)).collect();
                let helper = "unsigned helper(State *s, unsigned x)";
                let large = format!("{helper};\nunsigned f0(State *s, unsigned x) {{\n{steps}    return x;\n}}\n");
                (vec![large, format!("{helper} {{ return s->flag ? x : x * 3 + s->data[x & 63]++; }}\n")], 1)
            }
        };
        // Every function is in the table, so none is dropped, and the call through it has them all as targets.
        let names: Vec<_> = (0..roots).map(|n| format!("f{n}")).collect();
        sources.push(format!("Function {0};\nFunction *roots[] = {{{0}}};\n{MAIN}", names.join(", ")));
        sources.iter().map(|text| format!("{PRELUDE}{text}")).collect()
    }
}

/// Calls go anywhere in the program, so they form long chains and one large cycle. `fuel` ends them.
fn function(random: &mut Rng, number: u32, count: u32) -> String {
    let (one, other, constant) = (random.u32(..count), random.u32(..count), random.u32(2..1000));
    let body = match random.u32(..8) {
        0 | 1 => format!("return x * {constant} + s->count;"),
        2..=4 => format!(
            "if (x % {constant} || !s->fuel) return x + 1;
    s->fuel--;
    x = f{one}(s, x + 1);
    return x ^ f{other}(s, {constant});"
        ),
        5 => format!(
            "for (unsigned i = 0; i < s->limit; i++) s->count += s->flag ? s->data[i]++ : {constant};\n    return x;"
        ),
        6 => format!("while (s->fuel) s->fuel--, x += f{one}(s, x);\n    return x;"),
        _ => format!("if (!s->fuel) return x;\n    s->fuel--;\n    return f{number}(s, x + 1) * 3 + {constant};"),
    };
    format!("Function f{one}, f{other};\nunsigned f{number}(State *s, unsigned x) {{\n    {body}\n}}\n")
}

fn step(random: &mut Rng) -> String {
    let (constant, bit) = (random.u32(2..1000), random.u32(..32));
    match random.u32(..16) {
        0 => {
            format!("    for (unsigned i = 0; i < s->limit; i++) if (s->flag) s->data[i] += x; else x += {constant};\n")
        }
        1 | 2 => format!("    if (x >> {bit} & 1) x += helper(s, x); else if (s->flag) s->count++;\n"),
        // LLVM overflows its stack on one value that runs through the whole function.
        3 | 4 => format!(
            "    s->count ^= x;\n    x = *(volatile unsigned *)&s->count;\n    if (x & 1) s->data[{bit}]++; else if (s->flag) s->count++;\n"
        ),
        _ => format!("    if (x >> {bit} & 1) s->data[{bit}] = x; else if (x += {constant}, s->flag) s->count += x;\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_has_as_many_functions_as_its_name_says() {
        let sources = "2500-functions".parse::<Shape>().unwrap().sources();
        assert_eq!(sources.concat().matches("\nunsigned f").count(), 2500);
        assert!(["0-blocks", "blocks", "12-files"].iter().all(|text| text.parse::<Shape>().is_err()));
    }
}
