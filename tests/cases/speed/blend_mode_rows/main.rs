// Nested loops match on a layer's blend mode for every pixel. The mode never
// changes, but it has too many variants for the compiler to unswitch.
use std::hint::black_box;

#[derive(Clone, Copy)]
enum Mode {
    Add,
    Subtract,
    Multiply,
    Screen,
    Darken,
    Lighten,
    Difference,
    Average,
}

fn scale(a: u8, b: u8) -> u8 {
    (u16::from(a) * u16::from(b) / 255) as u8
}

fn blend(canvas: &mut [u8], layer: &[u8], width: usize, mode: Mode, opacity: u8) {
    for (canvas_row, layer_row) in canvas.chunks_mut(width).zip(layer.chunks(width)) {
        for (below, &above) in canvas_row.iter_mut().zip(layer_row) {
            let mixed = match mode {
                Mode::Add => below.saturating_add(above),
                Mode::Subtract => below.saturating_sub(above),
                Mode::Multiply => scale(*below, above),
                Mode::Screen => !scale(!*below, !above),
                Mode::Darken => above.min(*below),
                Mode::Lighten => above.max(*below),
                Mode::Difference => below.abs_diff(above),
                Mode::Average => ((u16::from(*below) + u16::from(above)) / 2) as u8,
            };
            *below = scale(mixed, opacity) + scale(*below, !opacity);
        }
    }
}

fn main() {
    use Mode::*;
    let (width, height, rounds) = black_box((256, 32, 7_500));
    let modes = black_box([Add, Multiply, Screen, Subtract, Lighten, Difference, Darken, Average]);
    let layer: Vec<u8> = (0..width * height).map(|i| (i * 7919 % 251) as u8).collect();
    let mut canvas = vec![128; layer.len()];
    let mut checksum = 0u64;
    for round in 0..rounds {
        blend(&mut canvas, &layer, width, modes[round % modes.len()], (round % 199) as u8);
        checksum = checksum.wrapping_mul(31).wrapping_add(u64::from(canvas[round % canvas.len()]));
    }
    println!("{checksum}");
}
