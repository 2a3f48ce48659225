// Only a rare tempo event changes the clock, yet the length of a tick is
// divided out again for every event.
use std::hint::black_box;

fn rng(state: &mut u32) -> u32 {
    *state = state.wrapping_mul(1664525).wrapping_add(1013904223);
    *state >> 8
}

enum Event {
    Note { ticks: u32 },
    Tempo { beats_per_minute: u32 },
}

struct Clock {
    sample_rate: u64,
    beats_per_minute: u64,
    ticks_per_beat: u64,
    history: Vec<u64>,
}

impl Clock {
    fn samples_per_tick(&self) -> u64 {
        self.sample_rate * 60 / self.beats_per_minute / self.ticks_per_beat
    }

    #[cold]
    fn set_tempo(&mut self, beats_per_minute: u32) {
        if !(20..=400).contains(&beats_per_minute) {
            eprintln!("ignoring a tempo of {beats_per_minute}");
            return;
        }
        self.history.push(self.beats_per_minute);
        self.beats_per_minute = beats_per_minute.into();
    }
}

fn duration(clock: &mut Clock, events: &[Event]) -> u64 {
    let mut samples = 0;
    for event in events {
        match *event {
            Event::Note { ticks } => samples += u64::from(ticks) * clock.samples_per_tick(),
            Event::Tempo { beats_per_minute } => clock.set_tempo(beats_per_minute),
        }
    }
    samples
}

fn main() {
    let mut state = black_box(1);
    let events: Vec<Event> = (0..black_box(4000))
        .map(|i| match i % 900 {
            500 => Event::Tempo { beats_per_minute: 60 + rng(&mut state) % 120 },
            _ => Event::Note { ticks: rng(&mut state) % 96 },
        })
        .collect();
    let mut clock =
        black_box(Clock { sample_rate: 48000, beats_per_minute: 120, ticks_per_beat: 96, history: Vec::new() });
    let mut sum = 0u64;
    for _ in 0..black_box(5000) {
        clock.history.clear();
        sum = sum.wrapping_mul(31).wrapping_add(duration(&mut clock, &events));
    }
    println!("{sum}");
}
