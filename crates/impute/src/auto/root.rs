//! Which columns are modelled as their square roots.

use rustc_hash::FxHashMap;
use topk_ids_model::Repository;

use crate::matrix::Matrix;

/// Fewer complete rows than this say too little about a column's shape.
const ENOUGH_ROWS: usize = 500;

/// For each of `columns`, whether it is like a concentration: never negative, skewed, slow to change,
/// and more restless when high. Such columns act on each other by factors, which a root makes nearly linear.
pub(super) fn choose(columns: &[usize], repository: &Repository) -> Vec<bool> {
    let is_complete =
        |&index: &usize| columns.iter().all(|&at| !repository.row(index)[at].is_nan());
    let rows: Vec<usize> = (0..repository.len()).filter(is_complete).collect();
    if rows.len() < ENOUGH_ROWS {
        return vec![false; columns.len()];
    }
    let cell = |row: usize, at: usize| repository.row(row)[columns[at]];
    let means: Vec<f64> =
        (0..columns.len()).map(|at| mean(rows.iter().map(|&row| cell(row, at)))).collect();
    let centred = |row: usize, at: usize| cell(row, at) - means[at];
    let covariance = Matrix::from_fn(columns.len(), |i, j| {
        mean(rows.iter().map(|&row| centred(row, i) * centred(row, j)))
    });
    let mut precision = Matrix::from_fn(columns.len(), |i, j| match covariance[(i, j)] {
        0.0 if i == j => 1.0,
        variance if i == j => variance * (1.0 + 1e-6),
        other => other,
    });
    precision.invert();
    let mut latest = FxHashMap::default();
    let with_previous =
        |&row: &usize| Some((latest.insert(repository.key(row).index(), row)?, row));
    let pairs: Vec<_> = rows.iter().filter_map(with_previous).collect();

    let suits = |at: usize| {
        let (variance, step) = (covariance[(at, at)], |&(a, b): &_| cell(b, at) - cell(a, at));
        let unrest = |is_high: bool| {
            let half =
                pairs.iter().filter(|&&(a, b)| (centred(a, at) > -centred(b, at)) == is_high);
            mean(half.map(|pair| step(pair).abs()))
        };
        let skew = mean(rows.iter().map(|&row| centred(row, at).powi(3))) / variance.powf(1.5);
        let zeros = mean(rows.iter().map(|&row| f64::from(cell(row, at) == 0.0)));
        repository.observed(columns[at]).all(|value| value >= 0.0)
            && skew > 0.75
            && mean(pairs.iter().map(|pair| step(pair).powi(2))) < variance
            && unrest(true) > 1.25 * unrest(false)
            // A root would tear a pile at 0 away from the other readings.
            && zeros < 0.1
            // It would also bend a plane that explains 95% of the column, as parts do their total.
            && variance * precision[(at, at)] < 20.0
    };
    (0..columns.len()).map(suits).collect()
}

fn mean(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = terms.fold((0.0, 0.0), |(sum, count), term| (sum + term, count + 1.0));
    sum / count
}

/// It keeps the sign, since a stream may go negative where its repository did not.
#[inline]
pub(super) fn take(value: f64) -> f64 {
    value.abs().sqrt().copysign(value)
}

#[inline]
pub(super) fn undo(root: f64) -> f64 {
    (root * root.abs()).clamp(f64::MIN, f64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Slowly from 0 to 1 and back.
    fn wave(row: usize, period: usize) -> f64 {
        (2.0 * (row % period) as f64 / period as f64 - 1.0).abs()
    }

    fn dust(row: usize) -> f64 {
        (4.0 * wave(row, 50)).exp()
    }

    /// The choice for these `columns`, which must not depend on their unit.
    fn chosen(rows: usize, columns: &[fn(usize) -> f64]) -> Vec<bool> {
        let [small, plain, large] = [1e-3, 1.0, 1e3].map(|unit| {
            let row = |row| columns.iter().map(|column| unit * column(row)).collect::<Vec<_>>();
            choose(&Vec::from_iter(0..columns.len()), &Repository::from_rows((0..rows).map(row)))
        });
        assert!(small == plain && plain == large);
        plain
    }

    #[test]
    fn it_takes_five_hundred_rows() {
        assert_eq!([400, 499, 500].map(|rows| chosen(rows, &[dust])[0]), [false, false, true]);
    }

    #[test]
    fn a_column_must_be_skewed_restless_when_high_and_seldom_zero() {
        let mild = |row| wave(row, 50).exp();
        let even_steps = |row| {
            if row % 200 < 40 { 21.0 - 20.0 * wave(row, 40) } else { 3.0 - 2.0 * wave(row, 4) }
        };
        let often_zero = |row| if (23..28).contains(&(row % 50)) { 0.0 } else { dust(row) };
        for column in [mild, even_steps, often_zero] {
            assert_eq!(chosen(600, &[column]), [false]);
        }
    }

    #[test]
    fn a_copy_rules_a_column_out_and_a_constant_does_not() {
        let other = |row| (4.0 * wave(row, 37)).exp();
        assert_eq!(chosen(600, &[|_| 0.0, dust, dust, other]), [false, false, false, true]);

        // Were its covariance with a constant taken for 1, a variance near 1 would look explained.
        let variance =
            mean((0..600).map(|row| dust(row).powi(2))) - mean((0..600).map(dust)).powi(2);
        let rows = (0..600).map(|row| [0.0, dust(row) * (1.02 / variance).sqrt()]);
        assert_eq!(choose(&[0, 1], &Repository::from_rows(rows)), [false, true]);
    }
}
