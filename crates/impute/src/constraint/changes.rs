use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use topk_ids_model::Interval;

/// How many recent speed changes are kept.
const CAPACITY: usize = 512;

/// The distribution of a column's recent speed changes, as a histogram.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct SpeedChanges {
    ring: Vec<f64>,
    recorded: u64,
    /// The median of each bin, from the fullest bin to the emptiest; of equals, the gentler first.
    by_likelihood: Vec<f64>,
    /// The count of recorded changes from which `by_likelihood` is out of date.
    expiry: u64,
}

impl SpeedChanges {
    #[inline]
    pub(super) fn record(&mut self, change: f64) {
        match self.ring.get_mut(self.recorded as usize % CAPACITY) {
            Some(oldest) => *oldest = change,
            None => self.ring.push(change),
        }
        self.recorded += 1;
    }

    /// The most likely of the `allowed` changes, or 0 if none of them has been seen.
    pub(super) fn most_likely(&mut self, allowed: Interval) -> f64 {
        if self.recorded >= self.expiry && !self.ring.is_empty() {
            self.rebuild();
        }
        self.by_likelihood.iter().copied().find(|&change| allowed.contains(change)).unwrap_or(0.0)
    }

    fn rebuild(&mut self) {
        let mut sorted = self.ring.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let count = sorted.len();
        // Freedman and Diaconis's width, which spikes do not stretch. If it is 0, each value is a bin.
        let width = 2.0 * (sorted[count * 3 / 4] - sorted[count / 4]) / (count as f64).cbrt();
        let bin = |change: f64| if width > 0.0 { (change / width).round() } else { change };
        let bins = sorted.chunk_by(|&a, &b| bin(a) == bin(b));
        let mut bins: Vec<_> = bins.map(|bin| (bin.len(), bin[bin.len() / 2])).collect();
        bins.sort_by_key(|&(size, median)| (Reverse(size), median.abs().to_bits()));
        self.by_likelihood = bins.into_iter().map(|(_, median)| median).collect();
        // Waiting until half of the sample is new spreads a sort over that many rows.
        self.expiry = self.recorded + count.div_ceil(2) as u64;
    }
}
