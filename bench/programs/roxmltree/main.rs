//! Parses a catalogue into a tree, walks all of it, and looks attributes and children up by name.

#[path = "../support.rs"]
mod support;

use roxmltree::{Document, ParsingOptions};
use support::Checksum;

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    for _ in 0..rounds {
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(&text, options).unwrap();
        for node in document.descendants() {
            sum.add_number(node.tag_name().name().len() + node.text().map_or(0, str::len));
            node.attributes().for_each(|attribute| sum.add_bytes(attribute.value()));
            sum.add_number(node.attribute("id").map_or(0, str::len));
            sum.add_number(node.children().filter(|child| child.has_tag_name("title")).count());
        }
    }
    sum.print();
}
