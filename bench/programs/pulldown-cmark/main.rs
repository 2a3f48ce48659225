//! Renders a manual as HTML, with and without GitHub's extensions, and notes its headings and links on the way.

#[path = "../support.rs"]
mod support;

use pulldown_cmark::{Event, Options, Parser, Tag, html};
use support::Checksum;

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    let github = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    for round in 0..rounds {
        let options = if round % 2 == 0 { github } else { Options::ENABLE_SMART_PUNCTUATION };
        let events = Parser::new_ext(&text, options).inspect(|event| match event {
            Event::Start(Tag::Heading { level, .. }) => sum.add_number(*level as usize),
            Event::Start(Tag::Link { dest_url, .. }) => sum.add_number(dest_url.len()),
            _ => {}
        });
        let mut page = String::new();
        html::push_html(&mut page, events);
        sum.add_bytes(page);
    }
    sum.print();
}
