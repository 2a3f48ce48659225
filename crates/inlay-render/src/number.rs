//! Numbers for people.

/// A magnitude at a glance, such as `12`, `3.4k` or `560M`.
pub fn rounded(value: f64) -> String {
    let mut scaled = value;
    for unit in ["", "k", "M", "G", "T"] {
        if scaled < 999.5 {
            let decimals = usize::from(scaled < 9.95 && scaled.fract() != 0.0);
            return format!("{scaled:.decimals$}{unit}");
        }
        scaled /= 1000.0;
    }
    format!("{value:.1e}")
}

pub fn percent(share: f64) -> String {
    if share < 0.005 { "under 1%".into() } else { format!("{:.0}%", share * 100.0) }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
