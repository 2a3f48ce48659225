//! The two averages that the benchmark uses. Neither exists for no values.

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((upper + values[(values.len() - 1) / 2]) / 2.0)
}

pub fn geometric_mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp())
}

/// Compares times within each round, where both sides met the same disturbances.
pub fn speed(baseline_seconds: &[f64], seconds: &[f64]) -> Option<f64> {
    median(baseline_seconds.iter().zip(seconds).map(|(baseline, own)| baseline / own))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(median([100.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median([4.0, 1.0, 100.0, 2.0]), Some(3.0));
        assert_eq!(median([]), None);
    }

    #[test]
    fn a_gain_and_the_same_loss_cancel() {
        assert!((geometric_mean(&[4.0, 0.25, 8.0]).unwrap() - 2.0).abs() < 1e-12);
        assert_eq!(geometric_mean(&[]), None);
    }

    #[test]
    fn a_slow_round_slows_both_sides() {
        assert_eq!(speed(&[2.0, 8.0, 3.0], &[1.0, 4.0, 3.0]), Some(2.0));
    }
}
