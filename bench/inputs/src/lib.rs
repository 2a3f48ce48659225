//! The inputs of the benchmark's programs: the same bytes on every machine.
//!
//! An input to train on has another seed than the one that is measured, and other proportions: longer texts, more
//! of the optional parts.

mod data;
mod documents;
mod image;
mod rust;
mod words;

use words::Writer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Measure,
    Train,
}

/// Each kind, with its size in KiB and what writes that much of it.
type Kind = (&'static str, usize, fn(&mut Writer, usize));
const TEXTS: &[Kind] = &[
    ("json", 512, data::json),
    ("toml", 256, data::toml),
    ("log", 1024, data::log),
    ("xml", 512, documents::xml),
    ("markdown", 512, documents::markdown),
    ("rust", 256, rust::module),
];

pub fn generate(kind: &str, purpose: Purpose) -> Option<Vec<u8>> {
    match kind {
        "image" => Some(image::rgb(&mut Writer::new(purpose))),
        // Stands for a backup: prose, markup, code, logs and some data that hardly compresses.
        "archive" => {
            let kinds = TEXTS.iter().map(|(kind, ..)| *kind).chain(["image"]);
            let files: Vec<_> = kinds.filter_map(|kind| generate(kind, purpose)).collect();
            Some(files.iter().flat_map(|file| &file[..file.len() / 3]).copied().collect())
        }
        _ => {
            let (_, kibibytes, write) = TEXTS.iter().find(|(name, ..)| *name == kind)?;
            let mut writer = Writer::new(purpose);
            write(&mut writer, kibibytes * 1024);
            Some(writer.text.into_bytes())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_repeat_and_training_inputs_differ() {
        for kind in TEXTS.iter().map(|(kind, ..)| *kind).chain(["image"]) {
            let measured = generate(kind, Purpose::Measure).unwrap();
            assert!(Some(&measured) == generate(kind, Purpose::Measure).as_ref(), "{kind}");
            assert!(Some(&measured) != generate(kind, Purpose::Train).as_ref(), "{kind}");
        }
    }
}
