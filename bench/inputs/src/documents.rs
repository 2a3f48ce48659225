//! Marked-up prose: a catalogue and a manual.

use crate::words::{Writer, put};

pub fn xml(w: &mut Writer, bytes: usize) {
    put!(w, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<catalogue xmlns:stock=\"urn:example:stock\">\n");
    while w.text.len() < bytes {
        if w.chance(10) {
            put!(w, "  <!-- {} -->\n", w.words(10));
        }
        put!(
            w,
            "  <book id=\"{}\" added=\"{}\" lang=\"{}\">\n",
            w.below(1_000_000),
            w.time(),
            w.pick(&["en", "de", "fr"])
        );
        put!(w, "    <title>{} {}</title>\n", w.name(), w.words(7));
        for _ in 0..w.count(3) {
            put!(w, "    <author role='{}'><first>{}</first><last>{}</last></author>\n", w.word(), w.name(), w.name());
        }
        put!(
            w,
            "    <stock:offer price=\"{}\" count=\"{}\" page=\"{}?a=1&amp;b=2\"/>\n",
            w.decimal(),
            w.below(40),
            w.url()
        );
        put!(w, "    <summary>\n");
        for _ in 0..w.count(3) {
            let phrase = |w: &mut Writer| match w.below(10) {
                0 => format!("<em>{}</em>", w.words(3)),
                1 => format!("{} {}", w.words(8), w.pick(&["&amp;", "&lt;", "&#233;", "&quot;"])),
                2 => format!("{}\n       ", w.words(12)),
                _ => w.words(12),
            };
            put!(w, "      <p>{}.</p>\n", w.several(5, " ", phrase));
        }
        if w.chance(8) {
            put!(w, "      <![CDATA[ {} < {} ]]>\n", w.words(10), w.words(10));
        }
        put!(w, "    </summary>\n  </book>\n");
    }
    put!(w, "</catalogue>\n");
}

pub fn markdown(w: &mut Writer, bytes: usize) {
    while w.text.len() < bytes {
        let block = match w.below(20) {
            0 | 1 => format!("{} {} {}", "#".repeat(w.count(3)), w.name(), w.words(5)),
            2..=4 => w.several(6, "\n", list_item),
            5 => w.several(5, "\n", |w| format!("1. {}", line(w))),
            6 | 7 => format!(
                "```rust\n{}\n```",
                w.several(10, "\n", |w| format!("let {} = {}(&x) < 3;", w.word(), w.word()))
            ),
            8 => w.several(3, "\n", |w| format!("> {}", line(w))),
            9 => {
                let row = |w: &mut Writer| format!("| `{}` | {} | {} |", w.word(), w.decimal(), w.words(8));
                format!("| Name | Value | Meaning |\n| --- | ---: | --- |\n{}", w.several(8, "\n", row))
            }
            10 => format!("[{}]: {}", w.word(), w.url()),
            _ => w.several(5, "\n", line),
        };
        put!(w, "{block}\n\n");
    }
}

fn list_item(w: &mut Writer) -> String {
    let item = format!("- {}{}", if w.chance(10) { "[x] " } else { "" }, line(w));
    if w.chance(20) { format!("{item}\n  - {}", line(w)) } else { item }
}

fn line(w: &mut Writer) -> String {
    let phrase = |w: &mut Writer| match w.below(20) {
        0 => format!("*{}*", w.words(3)),
        1 => format!("**{}**", w.words(3)),
        2 | 3 => format!("`{}_{}`", w.word(), w.word()),
        4 => format!("[{}]({})", w.words(4), w.url()),
        5 => format!("[{}] & \"{}\"", w.word(), w.word()),
        _ => w.words(8),
    };
    format!("{} {}.", w.name(), w.several(5, " ", phrase))
}
