//! Boils the samples that `runtime/record.c` writes down to each site's usual values.

use inlay_settings::profile::{Usual, VALUES_PER_SITE};
use std::collections::BTreeMap;
use std::ops::Range;

/// A sample, and the number of runs that it stands for.
type Sample = ([i64; VALUES_PER_SITE], f64);

/// Where Linux puts a program, its heap and its stack, in another place each run.
const ADDRESSES: Range<i64> = 1 << 46..1 << 48;

/// Gives each site's [`Usual`] as JSON.
pub fn summarize(files: &[Vec<u8>]) -> BTreeMap<u32, String> {
    let mut sites = BTreeMap::<u32, Vec<Sample>>::new();
    for file in files {
        let words: Vec<_> = file.as_chunks().0.iter().map(|&bytes| i64::from_ne_bytes(bytes)).collect();
        let mut rest = &words[..];
        // A process that was killed while it wrote leaves the last site unfinished.
        while let [key, runs, kept, more @ ..] = rest
            && let Some((samples, after)) = more.split_at_checked((*kept as usize).saturating_mul(VALUES_PER_SITE))
        {
            let weighted = samples.as_chunks().0.iter().map(|&sample| (sample, *runs as f64 / *kept as f64));
            sites.entry(*key as u32).or_default().extend(weighted);
            rest = after;
        }
    }
    let json = |samples: &[Sample]| serde_json::to_string(&usual(samples)).expect("it is plain data");
    sites.into_iter().filter(|(_, samples)| !samples.is_empty()).map(|(key, samples)| (key, json(&samples))).collect()
}

fn shares<T: Ord>(samples: &[Sample], kind: impl Fn(&[i64]) -> T) -> BTreeMap<T, f64> {
    let (total, mut shares): (f64, BTreeMap<T, f64>) = (samples.iter().map(|sample| sample.1).sum(), BTreeMap::new());
    samples.iter().for_each(|(values, runs)| *shares.entry(kind(values)).or_default() += runs / total);
    shares
}

fn usual(samples: &[Sample]) -> Usual {
    // Only a majority is of use. Anything else may be the user's data, which has no place in a committed file.
    let majority = |index: usize| shares(samples, |values| values[index]).into_iter().find(|(_, share)| *share > 0.5);
    let values: Vec<_> = (0..VALUES_PER_SITE)
        .map(|index| majority(index).map(|it| it.0).filter(|it| !ADDRESSES.contains(it)).unwrap_or(0))
        .collect();
    let matching = |sample: &[i64]| (0..VALUES_PER_SITE).map(|at| u8::from(sample[at] == values[at]) << at).sum::<u8>();
    let rounded = shares(samples, matching).into_iter().map(|(set, share)| (set, (share * 1000.0).round() / 1000.0));
    Usual { matches: rounded.filter(|(_, share)| *share > 0.0).collect(), values }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(runs: i64, samples: &[[i64; 2]]) -> Vec<u8> {
        let padded = samples.iter().flat_map(|sample| sample.iter().copied().chain([0; VALUES_PER_SITE - 2]));
        [7, runs, samples.len() as i64].into_iter().chain(padded).flat_map(i64::to_ne_bytes).collect()
    }

    #[test]
    fn a_process_counts_by_its_runs_and_a_cut_file_by_its_whole_sites() {
        let cut = [site(100, &[[9, 1]]), site(5000, &[[8, 8]])[..40].to_vec()].concat();
        let summary = summarize(&[site(900, &[[4, 1], [4, 1], [4, 2]]), cut]);
        let usual: Usual = serde_json::from_str(&summary[&7]).unwrap();
        assert_eq!(usual.values[..2], [4, 1]);
        assert_eq!([0b01, 0b10, 0b11].map(|set| (usual.share(set) * 100.0).round()), [90.0, 70.0, 60.0]);
    }

    #[test]
    fn an_address_is_no_usual_value() {
        let usual: Usual = serde_json::from_str(&summarize(&[site(100, &[[0x7ffd_1234_5678, 3]])])[&7]).unwrap();
        assert_eq!(usual.values[..2], [0, 3]);
    }
}
