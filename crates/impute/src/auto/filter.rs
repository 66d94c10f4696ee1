use super::regression::Regression;
use super::source::{Part, Source};
use crate::matrix::{Matrix, add_scaled, dot};

/// One step of a Kalman filter, in a form whose cost follows the number of unknowns.
///
/// The unknowns are the row's holes, then the corrections to the guesses in the key's last row. Their
/// best values make the regression's errors, and the corrections, least surprising.
#[derive(Default)]
pub(super) struct Filter {
    /// The row's vector, with the best values once it has run.
    pub(super) vector: Vec<f64>,
    /// The columns that the row lacks.
    pub(super) holes: Vec<usize>,
    /// Each unknown's best value, and the covariance of their errors.
    pub(super) solution: Vec<f64>,
    pub(super) covariance: Matrix,
    /// For each unknown, the entries of the vector that it moves, and by how much.
    pub(super) moved: Vec<(usize, usize, f64)>,
    /// For each unknown, what 1 more adds to the errors, and that times the precision.
    effects: Vec<f64>,
    pulls: Vec<f64>,
    errors: Vec<f64>,
    gradient: Vec<f64>,
    /// The precision times the errors that remain.
    strain: Vec<f64>,
}

impl Filter {
    /// Starts from `vector` and `holes`.
    pub(super) fn run(&mut self, regression: &Regression, source: &Source) {
        let (width, holes) = (source.trails.len(), self.holes.len());
        let unknowns = holes + source.guessed.len();
        self.moved.clear();
        self.moved.extend(
            self.holes
                .iter()
                .enumerate()
                .map(|(unknown, &column)| (unknown, Part::Step.at(column, width), 1.0)),
        );
        for (unknown, &column) in (holes..).zip(&source.guessed) {
            let entries = (Part::Step.at(column, width)..).step_by(width);
            self.moved.extend(
                entries
                    .zip(source.trails[column].response())
                    .map(|(entry, by)| (unknown, entry, by)),
            );
        }

        zero(&mut self.errors, width);
        for (entry, &value) in self.vector.iter().enumerate() {
            add_scaled(&mut self.errors, value, regression.effect(entry));
        }
        zero(&mut self.effects, unknowns * width);
        for &(unknown, entry, by) in &self.moved {
            add_scaled(&mut self.effects[unknown * width..][..width], by, regression.effect(entry));
        }
        zero(&mut self.pulls, unknowns * width);
        for (pull, effect) in
            self.pulls.chunks_exact_mut(width).zip(self.effects.chunks_exact(width))
        {
            add_product(pull, &regression.precision, effect);
        }

        let of =
            |all, unknown: usize| -> &[f64] { &<[f64]>::as_ref(all)[unknown * width..][..width] };
        self.covariance.refill(unknowns, |i, j| {
            let prior =
                if i.min(j) >= holes { source.certainty[(i - holes, j - holes)] } else { 0.0 };
            prior + dot(of(&self.pulls, i), of(&self.effects, j))
        });
        self.covariance.invert();
        self.gradient.clear();
        self.gradient.extend(self.pulls.chunks_exact(width).map(|pull| -dot(pull, &self.errors)));
        zero(&mut self.solution, unknowns);
        add_product(&mut self.solution, &self.covariance, &self.gradient);

        for &(unknown, entry, by) in &self.moved {
            self.vector[entry] += by * self.solution[unknown];
        }
        zero(&mut self.strain, width);
        add_product(&mut self.strain, &regression.precision, &self.errors);
        for (pull, &value) in self.pulls.chunks_exact(width).zip(&self.solution) {
            add_scaled(&mut self.strain, value, pull);
        }
    }

    /// The squared length of the observed cells' errors, in units of their covariance.
    pub(super) fn surprise(&self, regression: &Regression) -> f64 {
        let moving = (self.errors.iter().zip(&self.strain).zip(&regression.moves))
            .filter(|(_, moves)| **moves);
        moving.map(|((error, strain), _)| error * strain).sum::<f64>().max(0.0)
    }

    /// Had this observed cell been a hole too: the error of its guess, and the deviation expected of that.
    pub(super) fn leave_out(&self, column: usize, regression: &Regression) -> (f64, f64) {
        let pulls = || self.pulls.iter().skip(column).step_by(self.errors.len());
        let absorbed = pulls()
            .enumerate()
            .map(|(i, a)| a * pulls().zip(self.covariance.row(i)).map(|(b, c)| b * c).sum::<f64>());
        let variance = 1.0 / (regression.precision[(column, column)] - absorbed.sum::<f64>());
        (self.strain[column] * variance, variance.sqrt())
    }
}

#[inline]
fn zero(buffer: &mut Vec<f64>, length: usize) {
    buffer.clear();
    buffer.resize(length, 0.0);
}

/// Adds a symmetric matrix times a vector.
#[inline]
fn add_product(sum: &mut [f64], matrix: &Matrix, vector: &[f64]) {
    vector.iter().enumerate().for_each(|(row, &factor)| add_scaled(sum, factor, matrix.row(row)));
}
