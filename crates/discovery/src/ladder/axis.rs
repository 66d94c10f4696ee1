use topk_ids_model::{Repository, decimal};

use crate::column::Column;
use crate::short;

/// The number of distances on an axis, each twice the one before.
pub(super) const LEVELS: usize = 12;

/// The first of them, in the column's units.
const SHORTEST: f64 = 1.0 / 128.0;

/// One determinant, prepared so that the donors near a probe are the difference of two bit sets.
pub(super) struct Axis {
    pub(super) column: usize,
    /// For each level, up to the first that would span the column.
    distances: Vec<f64>,
    words: usize,
    /// For each `n`, the set of the `n` donors that are lowest here. Those with a hole are in none.
    lowest: Vec<u64>,
    /// For each probe and each distance, the `n` of the two sets.
    runs: Vec<[usize; 2]>,
}

impl Axis {
    pub(super) fn new(
        repository: &Repository,
        (column, sorted): (usize, &Column),
        donors: &[usize],
        probes: &[usize],
    ) -> Self {
        let doubled = (0..2 * LEVELS).map(|level| SHORTEST * f64::from(1_u32 << level));
        let distances: Vec<f64> = doubled
            .map(|units| short::rounded(units * sorted.unit()))
            .take_while(|&distance| distance < sorted.range())
            .collect();

        let cells = donors.iter().map(|&row| repository.row(row)[column]).zip(0_usize..);
        let mut cells: Vec<_> = cells.filter(|cell| !cell.0.is_nan()).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let words = donors.len().div_ceil(64);
        let mut lowest = Vec::with_capacity((cells.len() + 1) * words);
        lowest.resize(words, 0);
        for &(_, donor) in &cells {
            let start = lowest.len();
            lowest.extend_from_within(start - words..);
            lowest[start + donor / 64] |= 1 << (donor % 64);
        }

        let run = |value: f64, distance: f64| {
            if value.is_nan() {
                return [0, 0];
            }
            let side = decimal::around(value, distance);
            let start = cells.partition_point(|cell| cell.0 < side.low);
            [start, cells.partition_point(|cell| cell.0 <= side.high)]
        };
        let values = probes.iter().map(|&row| repository.row(row)[column]);
        let runs = values.flat_map(|value| distances.iter().map(move |&far| run(value, far)));
        Self { column, runs: runs.collect(), distances, words, lowest }
    }

    /// `None` if the level would rule out no row.
    #[inline]
    pub(super) fn distance(&self, level: usize) -> Option<f64> {
        self.distances.get(level).copied()
    }

    /// Keeps in `set` the donors that are within a level's [distance](Self::distance) of `probe`,
    /// and says whether any is left.
    #[inline]
    pub(super) fn narrow(&self, set: &mut [u64], probe: usize, level: usize) -> bool {
        let [start, end] = self.runs[probe * self.distances.len() + level];
        let lowest = |count: usize| &self.lowest[count * self.words..][..self.words];
        let mut any = 0;
        for ((word, below), up_to) in set.iter_mut().zip(lowest(start)).zip(lowest(end)) {
            *word &= up_to ^ below;
            any |= *word;
        }
        any != 0
    }
}
