//! The diff of `inlay fix`, for a terminal.

use anstyle::{AnsiColor, Style};
use inlay_report::printable;

pub fn coloured(diff: &[u8]) -> String {
    let line = |line: &str| {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', ..] | [b'+', b'+', b'+', ..] => Style::new().bold(),
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", printable(line))
    };
    String::from_utf8_lossy(diff).lines().map(line).collect()
}
