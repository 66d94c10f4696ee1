use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A small square matrix whose buffer is reused, since some are rebuilt for every row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Matrix {
    size: usize,
    /// Row after row.
    entries: Vec<f64>,
}

impl Matrix {
    pub(crate) fn from_fn(size: usize, entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut matrix = Self::default();
        matrix.refill(size, entry);
        matrix
    }

    #[inline]
    pub(crate) fn refill(&mut self, size: usize, mut entry: impl FnMut(usize, usize) -> f64) {
        self.size = size;
        self.entries.clear();
        for row in 0..size {
            self.entries.extend((0..size).map(|column| entry(row, column)));
        }
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.entries[row * self.size..][..self.size]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.entries[row * self.size..][..self.size]
    }

    pub(crate) fn scale(&mut self, factor: f64) {
        self.entries.iter_mut().for_each(|entry| *entry *= factor);
    }

    /// Sweeps a symmetric matrix on `pivot`: in a covariance matrix, that regresses all other variables
    /// on it. Sweeping on every pivot gives minus the inverse.
    #[inline]
    pub(crate) fn sweep(&mut self, pivot: usize) {
        let inverse = 1.0 / self[(pivot, pivot)];
        let (above, rest) = self.entries.split_at_mut(pivot * self.size);
        let (own, below) = rest.split_at_mut(self.size);
        for row in above.chunks_exact_mut(self.size).chain(below.chunks_exact_mut(self.size)) {
            let factor = row[pivot] * inverse;
            add_scaled(row, -factor, own);
            row[pivot] = factor;
        }
        own.iter_mut().for_each(|entry| *entry *= inverse);
        own[pivot] = -inverse;
    }

    /// Inverts a symmetric, positive definite matrix.
    #[inline]
    pub(crate) fn invert(&mut self) {
        (0..self.size).for_each(|pivot| self.sweep(pivot));
        self.scale(-1.0);
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.entries[row * self.size + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.entries[row * self.size + column]
    }
}

#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `sum += factor * terms`
#[inline]
pub(crate) fn add_scaled(sum: &mut [f64], factor: f64, terms: &[f64]) {
    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matrix_times_its_inverse_is_the_identity() {
        let matrix = Matrix::from_fn(4, |i, j| 1.0 / (i + j + 1) as f64);
        let mut inverse = matrix.clone();
        inverse.invert();
        for (i, j) in (0..16).map(|at| (at / 4, at % 4)) {
            assert!(
                (dot(matrix.row(i), inverse.row(j)) - f64::from(u8::from(i == j))).abs() < 1e-9
            );
        }
    }
}
