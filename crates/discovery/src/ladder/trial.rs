//! Judges a ladder by how well it imputes values that are known.

use topk_ids_model::Repository;

use super::axis::Axis;
use crate::column::Column;
use crate::sample;

/// The rows that may give a value. An axis takes the square of this in bits.
const DONORS: usize = 4096;

/// The rows whose value is imputed.
const PROBES: usize = 1500;

/// The repository is cut into this many periods, and a probe takes no donor from its own. Readings
/// of the same minute resemble each other in ways that will not help the stream.
const PERIODS: usize = 16;

/// The mean of this many donors stands for that of all.
const ENOUGH_DONORS: usize = 32;

pub(super) struct Trial {
    pub(super) axes: Vec<Axis>,
    rungs: usize,
    /// The dependent's value in each donor. They are shuffled, so any first few are a fair sample.
    donors: Vec<f64>,
    /// Each probe's value and period.
    probes: Vec<(f64, usize)>,
    /// For each period, the set of the donors outside it.
    outside: Vec<Vec<u64>>,
    /// For each period, their mean: the guess when no rung has a donor.
    fallback: Vec<f64>,
}

impl Trial {
    pub(super) fn new(
        repository: &Repository,
        (dependent, sorted): (usize, &Column),
        candidates: &[(usize, &Column)],
        rungs: usize,
    ) -> Self {
        let mut rows = sorted.rows.clone();
        rows.sort_unstable();
        let (mut donors, probes) = (sample::of(&rows, DONORS), sample::of(&rows, PROBES));
        sample::shuffle(&mut donors);
        let period = |row: usize| rows.partition_point(|&other| other < row) * PERIODS / rows.len();

        // A wild value must not decide the whole trial.
        let bulk = sorted.bulk(0.02);
        let value = |row: usize| {
            ((repository.row(row)[dependent] - bulk.low) / (bulk.high - bulk.low)).clamp(-2.0, 3.0)
        };
        let (mut outside, mut fallback) = (Vec::new(), Vec::new());
        for own in 0..PERIODS {
            let (mut set, mut sum, mut count) = (vec![0; donors.len().div_ceil(64)], 0.0, 0.0);
            for (donor, &row) in donors.iter().enumerate().filter(|(_, row)| period(**row) != own) {
                set[donor / 64] |= 1 << (donor % 64);
                sum += value(row);
                count += 1.0;
            }
            outside.push(set);
            fallback.push(sum / f64::max(count, 1.0));
        }
        let axis = |&candidate| Axis::new(repository, candidate, &donors, &probes);
        Self {
            axes: candidates.iter().map(axis).collect(),
            rungs,
            donors: donors.iter().map(|&row| value(row)).collect(),
            probes: probes.iter().map(|&row| (value(row), period(row))).collect(),
            outside,
            fallback,
        }
    }

    /// The summed squared error of the donors' mean. It stops once that is above `limit`.
    pub(super) fn error(&self, shape: &[Option<usize>], limit: f64) -> f64 {
        let rung = |up: usize| {
            let terms = self.axes.iter().zip(shape);
            let terms = terms.filter_map(|(axis, &level)| Some((axis, level? + up)));
            let mut terms: Vec<_> =
                terms.filter(|(axis, level)| axis.distance(*level).is_some()).collect();
            // The narrowest is the likeliest to leave no donor.
            terms.sort_by_key(|term| term.1);
            terms
        };
        let rungs: Vec<_> = (0..self.rungs).map(rung).filter(|terms| !terms.is_empty()).collect();
        let (mut set, mut error) = (self.outside[0].clone(), 0.0);
        for (probe, &(truth, period)) in self.probes.iter().enumerate() {
            let has_donors = rungs.iter().any(|terms| {
                set.copy_from_slice(&self.outside[period]);
                terms.iter().all(|&(axis, level)| axis.narrow(&mut set, probe, level))
            });
            let guess = if has_donors { self.mean(&set) } else { self.fallback[period] };
            error += (guess - truth) * (guess - truth);
            if error > limit {
                break;
            }
        }
        error
    }

    /// Of a `set` that is not empty.
    fn mean(&self, set: &[u64]) -> f64 {
        let (mut sum, mut count) = (0.0, 0);
        for (at, &word) in set.iter().enumerate() {
            let mut word = word;
            while word != 0 {
                sum += self.donors[at * 64 + word.trailing_zeros() as usize];
                count += 1;
                word &= word - 1;
            }
            if count >= ENOUGH_DONORS {
                break;
            }
        }
        sum / count as f64
    }
}
