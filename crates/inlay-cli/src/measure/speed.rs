//! A speed-up and its uncertainty, by the sign test, which assumes nothing about the noise.

use std::fmt;
use std::time::Duration;

/// With fewer rounds, even winning them all could be chance.
pub const FEWEST_ROUNDS: usize = 6;

/// The chance, on each side, that the true speed-up lies outside the interval.
const TAIL: f64 = 0.025;

#[derive(Clone, Copy, Debug)]
pub struct Speed {
    /// The median over the rounds.
    pub ratio: f64,
    low: f64,
    high: f64,
    rounds: usize,
    pub reference_time: Duration,
    pub time: Duration,
}

impl Speed {
    /// Each round has the time of the reference, then that of the challenger.
    pub fn of(rounds: &[(Duration, Duration)]) -> Self {
        let sorted = |value: fn(&(Duration, Duration)) -> f64| {
            let mut values: Vec<_> = rounds.iter().map(value).collect();
            values.sort_by(f64::total_cmp);
            values
        };
        let median = |values: &[f64]| (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0;
        let ratios = sorted(|(reference, own)| reference.div_duration_f64(*own));
        let outliers = outliers(ratios.len());
        Self {
            ratio: median(&ratios),
            low: ratios[outliers],
            high: ratios[ratios.len() - 1 - outliers],
            rounds: ratios.len(),
            reference_time: Duration::from_secs_f64(median(&sorted(|round| round.0.as_secs_f64()))),
            time: Duration::from_secs_f64(median(&sorted(|round| round.1.as_secs_f64()))),
        }
    }

    pub fn wins(&self) -> bool {
        self.low > 1.0
    }
}

/// How many rounds the interval leaves out at each end: the most heads that so many coin tosses rarely stay within.
fn outliers(rounds: usize) -> usize {
    let (mut log_chance, mut sum) = (-(rounds as f64) * 2_f64.ln(), 0.0);
    let is_rare = |&heads: &usize| {
        sum += log_chance.exp();
        log_chance += ((rounds - heads) as f64 / (heads + 1) as f64).ln();
        sum <= TAIL
    };
    (0..rounds).take_while(is_rare).last().unwrap_or(0)
}

impl fmt::Display for Speed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { ratio, low, high, rounds, .. } = *self;
        let verdict = match (self.wins(), high < 1.0) {
            (true, _) => "faster",
            (_, true) => "slower",
            _ => "no difference beyond the noise",
        };
        write!(out, "{ratio:.2}x, {verdict} (95% interval {low:.2}x to {high:.2}x, {rounds} runs each)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speed(milliseconds: &[u64]) -> Speed {
        let round = |&own: &u64| (Duration::from_millis(100), Duration::from_millis(own));
        Speed::of(&milliseconds.iter().map(round).collect::<Vec<_>>())
    }

    #[test]
    fn the_interval_follows_the_table_of_the_sign_test() {
        assert_eq!([6, 8, 9, 12, 20, 100, 2000].map(outliers), [0, 0, 1, 2, 5, 39, 955]);
    }

    #[test]
    fn a_win_must_stand_out_from_the_noise() {
        assert!(speed(&[80, 80, 81, 79, 80, 82]).wins());
        assert!(!speed(&[80, 80, 81, 79, 80, 300]).wins());
        assert!(speed(&[80, 80, 81, 79, 80, 300, 80, 80, 80]).wins());
        assert_eq!(speed(&[125; 6]).to_string(), "0.80x, slower (95% interval 0.80x to 0.80x, 6 runs each)");
    }
}
