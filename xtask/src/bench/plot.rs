//! The speeds of the real programs as a picture: a row for each program, and a dot for each variant.

use super::results::{Metric, Results};

/// Okabe and Ito's colours, which stay apart for colour-blind readers, after a grey for the control.
const COLOURS: [&str; 8] = ["#999999", "#e69f00", "#009e73", "#0072b2", "#d55e00", "#cc79a7", "#56b4e9", "#000000"];

const WIDTH: f64 = 760.0;
const LEFT: f64 = 150.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 50.0;
const ROW: f64 = 20.0;
const TICKS_PER_UNIT: f64 = 10.0;

struct Row {
    name: String,
    /// By variant, without the baseline.
    speeds: Vec<Option<f64>>,
}

/// An SVG, if real programs were timed. Labels and programs' names have no character that needs escaping.
pub fn speeds(results: &Results) -> Option<String> {
    let (labels, rows) = (&results.variants[1..], rows(results));
    let ticks = || rows.iter().flat_map(|row| row.speeds.iter().flatten()).map(|speed| speed * TICKS_PER_UNIT);
    let first = ticks().reduce(f64::min)?.min(TICKS_PER_UNIT).floor();
    let last = ticks().fold(TICKS_PER_UNIT + 1.0, f64::max).ceil();
    let x = |speed: f64| LEFT + (speed * TICKS_PER_UNIT - first) / (last - first) * (RIGHT - LEFT);
    let bottom = TOP + ROW * rows.len() as f64;

    let mut shapes = Vec::new();
    for (index, (label, colour)) in labels.iter().zip(COLOURS).enumerate() {
        let left = LEFT + (RIGHT - LEFT) * index as f64 / labels.len() as f64;
        shapes.extend([dot(left, 20.0, colour), text(left + 10.0, 20.0, "start", label)]);
    }
    for speed in (first as u32..=last as u32).map(|tick| f64::from(tick) / TICKS_PER_UNIT) {
        shapes.push(line((x(speed), TOP - ROW / 2.0), (x(speed), bottom), if speed == 1.0 { "#000" } else { "#ddd" }));
        shapes.push(text(x(speed), bottom + 12.0, "middle", &format!("{speed:.1}x")));
    }
    for (index, Row { name, speeds }) in rows.iter().enumerate() {
        let y = TOP + ROW * index as f64;
        shapes.extend([text(LEFT - 10.0, y, "end", name), line((LEFT, y), (RIGHT, y), "#eee")]);
        shapes.extend(speeds.iter().zip(COLOURS).filter_map(|(&speed, colour)| Some(dot(x(speed?), y, colour))));
    }
    shapes.push(text((LEFT + RIGHT) / 2.0, bottom + 32.0, "middle", "Speed against the baseline"));
    Some(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n{}\n</svg>\n",
        bottom + 50.0,
        shapes.join("\n")
    ))
}

fn rows(results: &Results) -> Vec<Row> {
    let row = |name: String, speed: &dyn Fn(&String) -> Option<f64>| Row {
        name,
        speeds: results.variants[1..].iter().map(speed).collect(),
    };
    let programs = results.programs.iter().filter(|program| program.set.is_real());
    let mut rows: Vec<_> = programs.map(|it| row(it.name.clone(), &|label| it.ratio(label, Metric::Speed))).collect();
    for group in results.groups.iter().filter(|group| ["tuning", "validation"].contains(&group.name.as_str())) {
        rows.push(row(format!("mean: {}", group.name), &|label| Some(group.means[&Metric::Speed].get(label)?.value)));
    }
    rows
}

fn dot(x: f64, y: f64, colour: &str) -> String {
    format!("<circle cx='{x:.1}' cy='{y}' r='4.5' fill='{colour}' opacity='0.85'/>")
}

fn line((x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str) -> String {
    format!("<line x1='{x1:.1}' y1='{y1}' x2='{x2:.1}' y2='{y2}' stroke='{colour}'/>")
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y}' dy='4' text-anchor='{anchor}'>{words}</text>")
}
