//! Rules with one determinant, found at any scale from the pairs along that column.

use topk_ids_model::Repository;

use crate::column::Column;
use crate::pairs::{count_in, run_ends};
use crate::{Discovery, sample, short};

/// The pairs that are looked at for each distance.
const PAIRS: u64 = 2000;

/// Fewer pairs can agree by luck.
const MIN_PAIRS: usize = 10;

/// A determinant's distance grows while the dependent's stays within this factor of its least.
const TOLERANCE: f64 = 1.5;

/// The distances that are tried start no further below the column's unit.
const FINEST: f64 = 1e-9;

/// What one column tells of another.
#[derive(Clone, Copy)]
pub(crate) struct Single {
    pub(crate) column: usize,
    pub(crate) distance: f64,
    /// The distance that it leaves on the dependent, as a share of that of any two rows.
    pub(crate) width: f64,
}

/// Samples of the pairs along one column, for each distance that has the support.
pub(crate) struct Scales {
    column: usize,
    /// By rising distance.
    samples: Vec<(f64, Vec<[usize; 2]>)>,
}

impl Scales {
    pub(crate) fn new(column: usize, sorted: &Column, limits: &Discovery) -> Self {
        let gaps = sorted.values.windows(2).map(|pair| pair[1] - pair[0]);
        let least = gaps.filter(|&gap| gap > 0.0).fold(f64::INFINITY, f64::min);
        // The gap between two decimals may come out a little above the decimal that it is.
        let positive = short::series(short::COARSE, (0.99 * least).max(FINEST * sorted.unit()));
        let distances = [0.0].into_iter().chain(positive.take_while(|&step| step < sorted.unit()));
        let sample = |distance| {
            let ends = run_ends(&sorted.values, distance);
            (support(&ends) >= limits.min_support).then(|| (distance, pairs(&ends, &sorted.rows)))
        };
        Self { column, samples: distances.filter_map(sample).collect() }
    }

    /// The longest distance that tells nearly as much of `dependent` as any does. Any two rows keep
    /// the distance `by_chance` there.
    pub(crate) fn best(
        &self,
        repository: &Repository,
        dependent: usize,
        by_chance: f64,
        limits: &Discovery,
    ) -> Option<Single> {
        let single = |(distance, pairs): &(f64, Vec<[usize; 2]>)| {
            let value = |row| repository.row(row)[dependent];
            let differences = pairs.iter().map(|&[a, b]| (value(a) - value(b)).abs());
            let mut differences: Vec<_> = differences.filter(|apart| !apart.is_nan()).collect();
            let kept = sample::quantile(&mut differences, limits.min_confidence)?;
            let single =
                Single { column: self.column, distance: *distance, width: kept / by_chance };
            (differences.len() >= MIN_PAIRS && by_chance > 0.0).then_some(single)
        };
        let singles: Vec<_> = self.samples.iter().filter_map(single).collect();
        let least = singles.iter().map(|single| single.width).min_by(f64::total_cmp)?;
        singles.into_iter().rfind(|single| single.width <= TOLERANCE * least)
    }
}

/// The share of the values that are close to the one before or after.
fn support(ends: &[usize]) -> f64 {
    let is_paired = |&at: &usize| ends[at] > at + 1 || (at > 0 && ends[at - 1] > at);
    (0..ends.len()).filter(is_paired).count() as f64 / ends.len() as f64
}

/// The rows of a sample in which each close pair is equally likely.
fn pairs(ends: &[usize], rows: &[usize]) -> Vec<[usize; 2]> {
    let later = |at: usize| (ends[at] - at - 1) as u64;
    let (mut at, mut before) = (0, 0);
    let pair = |nth: u64| {
        while before + later(at) <= nth {
            before += later(at);
            at += 1;
        }
        [rows[at], rows[at + 1 + (nth - before) as usize]]
    };
    sample::spread(count_in(ends), PAIRS).map(pair).collect()
}
