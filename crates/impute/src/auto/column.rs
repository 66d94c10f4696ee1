use serde::{Deserialize, Serialize};
use topk_ids_model::Interval;

use super::law::Law;
use crate::sample::Sample;

/// Predictions fall into classes at these many deviations from the column's mean. They are finer at
/// the ends, where a ranking is decided.
const CLASS_EDGES: [f64; 8] = [-2.0, -1.2, -0.6, 0.0, 0.6, 1.2, 2.0, 3.0];

/// An extreme that has been read this often is where the sensor or the quantity ends.
const HARD_LIMIT_READINGS: u32 = 5;

/// What all keys have shown of one column.
#[derive(Serialize, Deserialize)]
pub(super) struct Column {
    /// Its position in a row.
    pub(super) position: usize,
    pub(super) is_ranked: bool,
    /// Its first reading. Working relative to it keeps sums of squares from cancelling.
    pub(super) origin: Option<f64>,
    seen: Interval,
    /// The readings equal to each end of `seen`.
    at_ends: [u32; 2],
    readings: u64,
    /// The running mean size of its steps.
    pub(super) step: f64,
    steps: u64,
    /// The sum of all keys' latest values.
    pub(super) total: f64,
    /// Its mean and deviation at the last fit.
    pub(super) level: (f64, f64),
    pub(super) law: Option<Law>,
    /// For each class of prediction, its recent errors in units of their scales.
    errors: Vec<Sample>,
}

impl Column {
    pub(super) fn new(position: usize, is_ranked: bool) -> Self {
        // A bell with long tails, which real errors soon outnumber.
        let prior = || {
            let mut sample = Sample::default();
            [0.1, 0.3, 0.55, 0.85, 1.3, 2.5]
                .into_iter()
                .flat_map(|error| [error, -error])
                .for_each(|error| sample.record(0.0, error));
            sample
        };
        Self {
            position,
            is_ranked,
            origin: None,
            seen: Interval::EMPTY,
            at_ends: [0; 2],
            readings: 0,
            step: 0.0,
            steps: 0,
            total: 0.0,
            level: (0.0, 0.0),
            law: None,
            errors: std::iter::repeat_with(prior)
                .take(if is_ranked { CLASS_EDGES.len() + 1 } else { 0 })
                .collect(),
        }
    }

    /// Notes a reading, and returns it relative to the origin.
    #[inline]
    pub(super) fn observe(&mut self, cell: f64) -> f64 {
        let span = self.seen.high - self.seen.low;
        // A glitch is ranked as it was read, but would linger in the running means for thousands of rows.
        let reach = if self.readings >= 20 && span > 0.0 { 1000.0 * span } else { f64::INFINITY };
        let cell = if self.readings == 0 {
            cell
        } else {
            cell.clamp(self.seen.low - reach, self.seen.high + reach)
        };
        if cell <= self.seen.low {
            self.at_ends[0] =
                if cell == self.seen.low { self.at_ends[0].saturating_add(1) } else { 1 };
        }
        if cell >= self.seen.high {
            self.at_ends[1] =
                if cell == self.seen.high { self.at_ends[1].saturating_add(1) } else { 1 };
        }
        self.seen = self.seen.hull(Interval::point(cell));
        self.readings += 1;
        cell - *self.origin.get_or_insert(cell)
    }

    #[inline]
    pub(super) fn note_step(&mut self, step: f64) {
        self.steps += 1;
        // One wild reading must not set the column's scale for good.
        let size = if self.step > 0.0 { step.abs().min(1000.0 * self.step) } else { step.abs() };
        self.step += (size - self.step) / self.steps.min(2000) as f64;
    }

    /// A hole keeps the sign that all readings have had, and stays inside an extreme that is read again
    /// and again. Beyond any other it may go by half the column's range.
    #[inline]
    pub(super) fn limits(&self) -> Interval {
        let Interval { low, high } = self.seen;
        let margin = |end: usize| {
            if self.at_ends[end] >= HARD_LIMIT_READINGS { 0.0 } else { (high - low) / 2.0 }
        };
        let signs = Interval::new(
            if low >= 0.0 { 0.0 } else { f64::MIN },
            if high <= 0.0 { 0.0 } else { f64::MAX },
        );
        Interval::new(low - margin(0), high + margin(1)).intersection(signs)
    }

    /// The errors of the predictions that were like this one, which is relative to the origin.
    #[inline]
    pub(super) fn errors_near(&mut self, prediction: f64) -> &mut Sample {
        let (mean, deviation) = self.level;
        let class =
            CLASS_EDGES.iter().filter(|&&edge| prediction - mean > edge * deviation).count();
        &mut self.errors[class]
    }

    pub(super) fn samples(&self) -> &[Sample] {
        &self.errors
    }
}
