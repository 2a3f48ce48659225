//! Streams a catalogue, decodes its attributes and text, and writes it out again without its comments.

#[path = "../support.rs"]
mod support;

use quick_xml::events::Event;
use quick_xml::{NsReader, Writer};
use std::io::BufReader;
use support::Checksum;

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    for round in 0..rounds {
        let mut reader = NsReader::from_reader(BufReader::new(text.as_bytes()));
        reader.config_mut().trim_text(round % 2 == 0);
        let (mut writer, mut buffer) = (Writer::new(Vec::new()), Vec::new());
        loop {
            buffer.clear();
            let (_, event) = reader.read_resolved_event_into(&mut buffer).unwrap();
            match &event {
                Event::Start(element) | Event::Empty(element) => {
                    sum.add_number(element.local_name().as_ref().len());
                    for attribute in element.attributes() {
                        sum.add_number(attribute.unwrap().unescape_value().unwrap().len());
                    }
                }
                Event::Text(text) => sum.add_number(text.unescape().unwrap().len()),
                Event::Comment(_) => continue,
                Event::Eof => break,
                _ => {}
            }
            writer.write_event(event).unwrap();
        }
        sum.add_bytes(writer.into_inner());
    }
    sum.print();
}
