//! Loads orders, writes them as YAML in block style, and loads that again.

#[path = "../support.rs"]
mod support;

use support::Checksum;
use yaml_rust2::{YamlEmitter, YamlLoader};

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    for _ in 0..rounds {
        let documents = YamlLoader::load_from_str(&text).unwrap();
        let mut written = String::new();
        YamlEmitter::new(&mut written).dump(&documents[0]).unwrap();
        sum.add_number(usize::from(YamlLoader::load_from_str(&written).unwrap() == documents));
        sum.add_bytes(written);
    }
    sum.print();
}
