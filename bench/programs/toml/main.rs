//! Parses a manifest, changes the services that are enabled, and writes it out again.

#[path = "../support.rs"]
mod support;

use support::Checksum;
use toml::{Table, Value};

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    for round in 0..rounds {
        let mut manifest: Table = text.parse().unwrap();
        for service in manifest["service"].as_array_mut().unwrap() {
            sum.add_number(service["dependencies"].as_table().unwrap().len());
            if service["enabled"].as_bool().unwrap() {
                service["port"] = Value::Integer(service["port"].as_integer().unwrap() + 1);
            }
        }
        let written = if round % 2 == 0 { toml::to_string_pretty(&manifest) } else { toml::to_string(&manifest) };
        sum.add_bytes(written.unwrap());
    }
    sum.print();
}
