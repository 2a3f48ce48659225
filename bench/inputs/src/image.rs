//! A picture with what photographs have: gradients, edges, texture and noise.

use crate::words::Writer;

const WIDTH: usize = 640;
const HEIGHT: usize = 480;

/// A binary PPM file.
pub fn rgb(w: &mut Writer) -> Vec<u8> {
    let mut pixels: Vec<_> = (0..WIDTH * HEIGHT).map(|at| [90 + at / WIDTH / 4, 140 + at % WIDTH / 12, 200]).collect();
    for _ in 0..60 + w.count(60) {
        let (centre_x, centre_y, radius) = (w.below(WIDTH), w.below(HEIGHT), 8 + w.below(80));
        let (colour, grain, stripes) = ([w.below(160), w.below(160), w.below(160)], w.count(16), 2 + w.below(30));
        for y in centre_y.saturating_sub(radius)..HEIGHT.min(centre_y + radius) {
            for x in centre_x.saturating_sub(radius)..WIDTH.min(centre_x + radius) {
                let distance = (x.abs_diff(centre_x).pow(2) + y.abs_diff(centre_y).pow(2)).isqrt();
                if distance < radius {
                    let light = 50 - 50 * distance / radius + (x + 2 * y) / stripes % 2 * grain + w.below(grain);
                    pixels[y * WIDTH + x] = colour.map(|channel| channel + light);
                }
            }
        }
    }
    let mut file = format!("P6\n{WIDTH} {HEIGHT}\n255\n").into_bytes();
    file.extend(pixels.iter().flatten().map(|channel| (channel + w.below(3)).min(255) as u8));
    file
}
