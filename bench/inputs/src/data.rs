//! Records: an export of orders, a manifest and a server's log.

use crate::words::{Writer, put};

pub fn json(w: &mut Writer, bytes: usize) {
    put!(w, "[");
    for id in 1.. {
        put!(w, "\n  {{\n    \"id\": {id},\n    \"created\": \"{}\",\n    \"paid\": {},\n", w.time(), w.chance(50));
        put!(w, "    \"status\": \"{}\",\n", w.pick(&["open", "shipped", "shipped", "returned", "cancelled"]));
        put!(w, "    \"customer\": {{\n      \"name\": \"{} {}\",\n", w.name(), w.name());
        put!(w, "      \"city\": \"{}\",\n      \"page\": \"{}\",\n", w.name(), w.url());
        put!(
            w,
            "      \"position\": [-{}.{:05}, {}.{:05}]\n    }},\n",
            w.below(90),
            w.below(99999),
            w.below(180),
            w.below(99999)
        );
        put!(w, "    \"tags\": [{}],\n", w.several(5, ", ", |w| format!("\"{}\"", w.word())));
        let item = |w: &mut Writer| {
            let (sku, title, count, price) = (w.below(5000), w.words(5), w.count(9), w.decimal());
            format!("      {{\"sku\": {sku}, \"title\": \"{title}\", \"count\": {count}, \"price\": {price}}}")
        };
        put!(w, "    \"items\": [\n{}\n    ],\n", w.several(5, ",\n", item));
        if w.chance(40) {
            put!(w, "    \"note\": \"{}\\n\\\"{}\\\" \\u00e9 {}\"\n  }}", w.words(30), w.word(), w.words(20));
        } else {
            put!(w, "    \"note\": null\n  }}");
        }
        if w.text.len() >= bytes {
            break;
        }
        put!(w, ",");
    }
    put!(w, "\n]\n");
}

pub fn toml(w: &mut Writer, bytes: usize) {
    put!(w, "version = 3\ntitle = \"{}\"\n", w.words(6));
    while w.text.len() < bytes {
        if w.chance(30) {
            put!(w, "\n# {}", w.words(14));
        }
        put!(w, "\n[[service]]\nname = \"{}-{}\"\nport = {}\n", w.word(), w.word(), 1024 + w.below(60000));
        put!(w, "enabled = {}\nweight = {}\nupdated = {}\n", w.chance(50), w.decimal(), w.time());
        put!(w, "source = '{}'\nlimits.memory = {}_000\n", w.url(), w.count(900));
        put!(w, "features = [\n{}\n]\n", w.several(7, "\n", |w| format!("    \"{}\",", w.word())));
        if w.chance(25) {
            put!(w, "description = \"\"\"\n{}\\t\n{}\"\"\"\n", w.words(16), w.words(16));
        }
        put!(w, "\n[service.dependencies]\n");
        for index in 0..w.count(6) {
            put!(w, "{}{index} = ", w.word());
            if w.chance(40) {
                put!(w, "{{ version = \"{}.{}\", optional = {} }}\n", w.below(4), w.below(30), w.chance(30));
            } else {
                put!(w, "\"{}.{}.{}\"\n", w.below(4), w.below(30), w.below(10));
            }
        }
    }
}

pub fn log(w: &mut Writer, bytes: usize) {
    while w.text.len() < bytes {
        put!(w, "{} ", w.time());
        if w.chance(25) {
            put!(w, "{} [{}] {}", w.pick(&["INFO", "INFO", "WARN", "ERROR"]), w.word(), w.words(16));
            if w.chance(20) {
                put!(w, " user={}.{}@{}.example", w.word(), w.word(), w.word());
            }
        } else {
            put!(w, "198.51.100.{} \"{} ", w.below(256), w.pick(&["GET", "GET", "GET", "POST", "DELETE"]));
            put!(w, "/{}{}", w.several(4, "/", Writer::word), w.pick(&["", "", ".html", ".png", ".js"]));
            if w.chance(30) {
                put!(w, "?{}", w.several(3, "&", |w| format!("{}={}", w.word(), w.below(10000))));
            }
            put!(w, " HTTP/1.1\" {} {} \"{}\"", w.pick(&[200, 200, 200, 304, 404, 500]), w.below(90000), w.url());
        }
        put!(w, "\n");
    }
}
