use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::Deserialize;
use topk_ids_model::{Distribution, Interval, Repository, Schema};

use crate::imputer::nothing_to_save;
use crate::provenance::count;
use crate::{Block, Forecast, Imputation, Imputer, IncompleteRow};

/// The options of [`Knn`].
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KnnOptions {
    /// How many repository rows give their values; 5 by default.
    pub neighbours: NonZeroUsize,
}

impl Default for KnnOptions {
    fn default() -> Self {
        Self { neighbours: const { NonZeroUsize::new(5).unwrap() } }
    }
}

/// The repository rows nearest to the row, each filling all its holes with equal probability.
///
/// Distance is Euclidean over the row's observed cells, each scaled to its range in the repository. A
/// hole in a repository row counts as a whole range away. Rows tied with the last neighbour are all taken.
pub struct Knn {
    repository: Arc<Repository>,
    neighbours: usize,
    ranges: Vec<Interval>,
}

impl Knn {
    /// Imputes from `repository`.
    pub fn new(repository: Arc<Repository>, options: KnnOptions) -> Self {
        let ranges = (0..repository.width())
            .map(|column| Interval::spanning(repository.observed(column)))
            .collect();
        Self { repository, neighbours: options.neighbours.get(), ranges }
    }

    /// The nearest of the repository rows that have all the `holes`.
    fn nearest(&self, cells: &[f64], holes: &[usize]) -> Vec<usize> {
        let scale = |(column, range): (usize, &Interval)| {
            let scale = 1.0 / (range.high - range.low);
            (range.low < range.high && scale.is_finite() && !cells[column].is_nan())
                .then_some((column, scale))
        };
        let scales: Vec<_> = self.ranges.iter().enumerate().filter_map(scale).collect();
        let distance = |past: &[f64]| -> f64 {
            let square = |&(column, scale): &(usize, f64)| {
                if past[column].is_nan() {
                    1.0
                } else {
                    ((past[column] - cells[column]) * scale).powi(2)
                }
            };
            scales.iter().map(square).sum()
        };
        let able = self
            .repository
            .rows()
            .enumerate()
            .filter(|(_, past)| holes.iter().all(|&hole| !past[hole].is_nan()));
        let distances: Vec<_> = able.map(|(index, past)| (index, distance(past))).collect();
        let mut nearest: Vec<f64> = Vec::new();
        for &(_, distance) in &distances {
            if nearest.len() < self.neighbours || distance < nearest[self.neighbours - 1] {
                nearest.insert(nearest.partition_point(|&other| other < distance), distance);
                nearest.truncate(self.neighbours);
            }
        }
        // Decimals that are equally far from a cell need not be so as `f64`s.
        let rounding = |&(column, scale): &(usize, f64)| {
            let Interval { low, high } = self.ranges[column];
            4.0 * f64::EPSILON * (cells[column].abs() + low.abs().max(high.abs())) * scale
        };
        let Some(&last) = nearest.last() else { return Vec::new() };
        let reach = (last.sqrt() + scales.iter().map(rounding).sum::<f64>()).powi(2).max(last);
        distances.into_iter().filter(|row| row.1 <= reach).map(|(index, _)| index).collect()
    }
}

impl Imputer for Knn {
    fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        row.holes.iter().for_each(|&column| forecast.bound(column, self.ranges[column]));
    }

    fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
        let together =
            if row.holes.len() > 1 { self.nearest(row.cells, row.holes) } else { Vec::new() };
        if !together.is_empty() {
            let outcome = |index| {
                (
                    row.holes
                        .iter()
                        .map(|&hole| self.repository.row(index)[hole])
                        .collect::<Vec<_>>(),
                    1.0,
                )
            };
            return Imputation::from_iter([Block::joint(
                row.holes.to_vec(),
                together.into_iter().map(outcome),
            )]);
        }
        let alone = |&hole: &usize| {
            let values = self
                .nearest(row.cells, &[hole])
                .into_iter()
                .map(|index| self.repository.row(index)[hole]);
            Block::single(
                hole,
                Distribution::uniform(values).expect("a hole with a range has a donor"),
            )
        };
        row.holes.iter().map(alone).collect()
    }

    fn explain(&self, row: &IncompleteRow<'_>, column: usize, _: &Schema) -> Vec<String> {
        let mut rows = self.nearest(row.cells, row.holes);
        if rows.is_empty() {
            rows = self.nearest(row.cells, &[column]);
        }
        let name =
            |&index: &usize| format!("{} ({})", index + 1, self.repository.row(index)[column]);
        let shown: Vec<_> = rows.iter().take(10).map(name).collect();
        vec![format!(
            "its {}, by repository row (and value), start with {}",
            count(rows.len(), "nearest row"),
            shown.join(", ")
        )]
    }

    nothing_to_save!();
}

#[cfg(test)]
mod tests {
    use topk_ids_model::{KeyId, MISSING};

    use super::*;

    #[test]
    fn the_nearest_rows_fill_all_holes_together() {
        let past = [
            [0.0, 1.0, 10.0],
            [1.0, 2.0, 20.0],
            [1.1, 3.0, MISSING],
            [3.0, 4.0, 40.0],
            [9.0, 5.0, 50.0],
        ];
        let knn = Knn::new(
            Arc::new(Repository::from_rows(past)),
            KnnOptions { neighbours: NonZeroUsize::new(2).unwrap() },
        );
        let imputation =
            knn.impute(&IncompleteRow::new(&[1.2, MISSING, MISSING], &[1, 2], KeyId::NONE));
        assert_eq!(
            imputation.blocks(),
            [Block::joint(vec![1, 2], [(vec![1.0, 10.0], 1.0), (vec![2.0, 20.0], 1.0)])]
        );
    }

    fn nearest_to(cell: f64, past: &[f64]) -> Vec<usize> {
        let repository = Repository::from_rows(past.iter().map(|&past| [past, 1.0]));
        Knn::new(Arc::new(repository), KnnOptions { neighbours: NonZeroUsize::MIN })
            .nearest(&[cell, MISSING], &[1])
    }

    #[test]
    fn decimals_that_are_equally_far_tie() {
        assert_eq!(nearest_to(0.6, &[0.4, 0.8, 0.80000000001]), [0, 1]);
        assert_eq!(nearest_to(1013.2, &[1013.1, 1013.3, 1013.4]), [0, 1]);
    }

    #[test]
    fn a_range_too_small_to_divide_by_is_no_distance() {
        assert_eq!(nearest_to(0.0, &[0.0, 5e-324]), [0, 1]);
    }

    #[test]
    fn they_tie_at_any_scale() {
        for (middle, exponent) in (2..40).flat_map(|middle| [(middle, -9), (middle, 9)]) {
            let [low, cell, high] =
                [-1, 0, 1].map(|step| format!("{}e{exponent}", middle + step).parse().unwrap());
            assert_eq!(nearest_to(cell, &[low, high]), [0, 1]);
        }
    }
}
