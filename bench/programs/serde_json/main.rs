//! Parses orders, walks them, looks up and changes fields, and writes them out again.

#[path = "../support.rs"]
mod support;

use serde_json::{Value, json};
use support::Checksum;

fn walk(value: &Value, sum: &mut Checksum) {
    match value {
        Value::Object(fields) => fields.values().for_each(|field| walk(field, sum)),
        Value::Array(items) => items.iter().for_each(|item| walk(item, sum)),
        Value::String(text) => sum.add_number(text.len()),
        other => sum.add_number(other.as_u64().unwrap_or(1) as usize),
    }
}

fn main() {
    let ((text, rounds), mut sum) = (support::read_input(), Checksum::default());
    for round in 0..rounds {
        let mut orders: Value = serde_json::from_slice(text.as_bytes()).unwrap();
        for order in orders.as_array_mut().unwrap() {
            let cost = |item: &Value| item["price"].as_f64().unwrap() * item["count"].as_f64().unwrap();
            let total: f64 = order["items"].as_array().unwrap().iter().map(cost).sum();
            order["invoice"] = json!({ "total": total, "open": order["status"] == "open" });
        }
        walk(&orders, &mut sum);
        let written = if round % 2 == 0 { serde_json::to_vec_pretty(&orders) } else { serde_json::to_vec(&orders) };
        sum.add_bytes(written.unwrap());
    }
    sum.print();
}
