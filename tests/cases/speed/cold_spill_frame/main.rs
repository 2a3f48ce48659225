// record() is short and kept out of line. It saves and restores registers on
// every call, only to carry its arguments across two rare calls.
use std::hint::black_box;

struct Recorder {
    rows: [[u32; 4]; 1024],
    used: usize,
    digest: u32,
    last_time: u32,
    wraps: u32,
}

impl Recorder {
    #[cold]
    #[inline(never)]
    fn spill(&mut self) {
        for row in self.rows.iter().step_by(64) {
            self.digest = row.iter().fold(self.digest, |digest, field| digest.rotate_left(5).wrapping_add(*field));
        }
        self.used = 0;
    }

    #[cold]
    #[inline(never)]
    fn note_clock_wrap(&mut self) {
        self.wraps += 1;
        self.spill();
    }

    #[inline(never)]
    fn record(&mut self, time: u32, thread: u32, kind: u32, value: u32) {
        if time < self.last_time {
            self.note_clock_wrap();
        }
        self.last_time = time;
        if self.used >= self.rows.len() {
            self.spill();
        }
        self.rows[self.used % self.rows.len()] = [time, thread, kind, value];
        self.used += 1;
    }
}

fn main() {
    let mut recorder = Recorder { rows: [[0; 4]; 1024], used: 0, digest: 0, last_time: 0, wraps: 0 };
    let (thread, kind) = black_box((3, 7));
    for time in 0..black_box(35_000_000u32) {
        recorder.record(time % (1 << 20), thread, kind, time.wrapping_mul(2654435761));
    }
    println!("{} {}", recorder.digest, recorder.wraps);
}
