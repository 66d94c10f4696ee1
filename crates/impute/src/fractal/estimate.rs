//! The cost model of Appendix B.1: how many repository rows a query range is expected to hold.
//!
//! Box counting gives a power law, Σp² = K·r^D₂ for cells of side r (Eq. 8), and the estimate is
//! N·Σp² for a cell as large as the query range (Eq. 9). The equations are read as follows.
//!
//! - The space has the |Y| determinants as its axes. The paper adds the dependent column, but a
//!   query does not constrain it, so it cannot change the count.
//! - Each axis is measured in the query's own side. The file's units then do not matter, and Eq. 9's
//!   ratio of volumes and its 2ε are both 1.
//! - K is fitted with D₂. Eq. 9 takes it to be 1, which needs one law from the whole space down to
//!   the query. Tight clusters have D₂ = 0 there, and would be given all the rows.
//! - N counts the whole repository, as the rows in the cube round the query are what is being
//!   estimated. Eq. 9's N − 1 is for a query at one of those N, which a row of the stream is not.
//! - Σp² counts pairs of different rows. With each row paired with itself, the estimate could not
//!   fall under 1 however empty the space.

use rustc_hash::FxHashMap;
use topk_ids_model::{Interval, Repository};

/// Sides of cells, in sides of the query range.
const SCALES: [f64; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];

/// The law is fitted to this many of the finest scales at which two rows share a cell.
const FITTED_SCALES: usize = 3;

/// Offsets of the grids, in cells. A tight cluster that one grid cuts is whole in the other, and
/// rounded readings do not sit on the edges.
const SHIFTS: [f64; 2] = [0.191, 0.691];

/// The rows with a value of `dependent` that lie within each `(column, distance)` of `determinants`,
/// on average over queries that are spread like the repository.
pub(super) fn expected_donors(
    repository: &Repository,
    determinants: &[(usize, f64)],
    dependent: usize,
) -> f64 {
    let cloud = Cloud::new(repository, determinants, dependent);
    let counts = SCALES.into_iter().map(|scale| (scale, cloud.neighbours(scale)));
    let counts = counts.filter(|&(_, neighbours)| neighbours > 0.0).take(FITTED_SCALES);
    let logs: Vec<_> =
        counts.map(|(scale, neighbours)| (scale.log2(), neighbours.log2())).collect();
    PowerLaw::fit(&logs).map_or(0.0, |law| law.at(1.0))
}

/// Neighbours as a function of scale: a line through their logarithms.
struct PowerLaw {
    /// D₂ of Eq. 8, the line's slope.
    dimension: f64,
    /// A point on the line.
    centre: (f64, f64),
}

impl PowerLaw {
    /// By least squares, if there are two scales.
    fn fit(logs: &[(f64, f64)]) -> Option<Self> {
        if logs.len() < 2 {
            return None;
        }
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            logs.iter().map(|&(x, y)| term(x, y)).sum::<f64>() / logs.len() as f64
        };
        let centre = (mean(&|x, _| x), mean(&|_, y| y));
        let covariance = mean(&|x, y| (x - centre.0) * (y - centre.1));
        let variance = mean(&|x, _| (x - centre.0) * (x - centre.0));
        // Among few rows, a coarser grid can part a pair that a finer one kept together.
        Some(Self { dimension: (covariance / variance).max(0.0), centre })
    }

    fn at(&self, scale: f64) -> f64 {
        (self.centre.1 + self.dimension * (scale.log2() - self.centre.0)).exp2()
    }
}

/// The possible donors, as points in the space of the determinants.
struct Cloud {
    /// Point after point.
    coordinates: Vec<f64>,
    /// For each axis, its least coordinate and the side of the query range.
    axes: Vec<(f64, f64)>,
}

impl Cloud {
    fn new(repository: &Repository, determinants: &[(usize, f64)], dependent: usize) -> Self {
        let columns = || determinants.iter().map(|&(column, _)| column);
        let complete = |row: &&[f64]| columns().chain([dependent]).all(|at| !row[at].is_nan());
        let rows = repository.rows().filter(complete);
        let axis = |&(column, distance): &(usize, f64)| {
            (Interval::spanning(rows.clone().map(|row| row[column])).low, 2.0 * distance)
        };
        let axes = determinants.iter().map(axis).collect();
        Self { coordinates: rows.flat_map(|row| columns().map(|at| row[at])).collect(), axes }
    }

    /// N·Σp²: the points in the cell of a new point, on average over the grids.
    fn neighbours(&self, scale: f64) -> f64 {
        let points = self.coordinates.len() / self.axes.len();
        let pairs: u64 = SHIFTS.into_iter().map(|shift| self.pairs(scale, shift)).sum();
        2.0 * pairs as f64 / (SHIFTS.len() * (points.max(2) - 1)) as f64
    }

    /// The pairs of points that share a cell.
    fn pairs(&self, scale: f64, shift: f64) -> u64 {
        let cell = |(&coordinate, &(origin, side)): (&f64, &(f64, f64))| {
            // A distance of 0 asks for equal values, at any scale.
            if side == 0.0 {
                return (coordinate + 0.0).to_bits();
            }
            ((coordinate - origin) / (side * scale) + shift) as u64
        };
        let cells: Vec<_> =
            self.coordinates.iter().zip(self.axes.iter().cycle()).map(cell).collect();
        let cells = cells.chunks_exact(self.axes.len());
        let mut counts = FxHashMap::with_capacity_and_hasher(cells.len(), Default::default());
        let mut pairs = 0;
        for cell in cells {
            let earlier = counts.entry(cell).or_insert(0);
            pairs += *earlier;
            *earlier += 1;
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sparse_plane_is_extrapolated_with_dimension_2() {
        let law = PowerLaw::fit(&[(1.0, 0.0), (2.0, 2.0), (3.0, 4.0)]).unwrap();
        assert_eq!((law.dimension, law.at(1.0)), (2.0, 0.25));
    }

    #[test]
    fn a_distance_of_0_counts_equal_values() {
        let rows = [[0.0, 1.0], [-0.0, 2.0], [1e-9, 3.0], [0.0, f64::NAN], [2.0, 4.0], [3.0, 5.0]];
        assert_eq!(expected_donors(&Repository::from_rows(rows), &[(0, 0.0)], 1), 0.5);
    }

    #[test]
    fn a_row_is_not_its_own_neighbour() {
        assert_eq!(expected_donors(&Repository::from_rows([[0.0, 1.0]]), &[(0, 5.0)], 1), 0.0);
        assert_eq!(expected_donors(&Repository::new(2), &[(0, 5.0)], 1), 0.0);
    }

    /// The two share a cell in one grid at scale 4, and in both at scale 8.
    #[test]
    fn the_coarsest_scales_serve_where_the_finer_have_no_pair() {
        assert_eq!(
            expected_donors(&Repository::from_rows([[0.0, 1.0], [1.7, 1.0]]), &[(0, 0.5)], 1),
            0.25
        );
    }
}
