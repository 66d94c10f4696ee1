//! What a user may set.

use std::num::NonZeroUsize;

use serde::Deserialize;
use topk_ids_model::ComponentError;

const ROWS_PER_CELL: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The options of a [`Grid`](super::Grid), and of EVA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GridOptions {
    /// The grid has at most one cell for this many rows.
    pub rows_per_cell: NonZeroUsize,
}

impl Default for GridOptions {
    fn default() -> Self {
        Self { rows_per_cell: ROWS_PER_CELL }
    }
}

/// The options of ADA. By default it is exact. The approximations may miss a row, but every
/// score that they report is exact.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AdaOptions {
    /// The grid has at most one cell for this many rows.
    pub rows_per_cell: NonZeroUsize,
    /// AHBA: estimates a score from samples before it is counted.
    pub ahba: Option<Hoeffding>,
    /// AMSA: passes over the rows of cells with a low minimum score.
    pub amsa: bool,
    /// TSA: lets events wait until a fifth of the window has turned over.
    pub tsa: bool,
}

impl Default for AdaOptions {
    fn default() -> Self {
        Self { rows_per_cell: ROWS_PER_CELL, ahba: None, amsa: false, tsa: false }
    }
}

/// The promise of AHBA: an estimate is off by more than `epsilon` times the number of rows in the
/// window with a chance of at most `delta`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Hoeffding {
    /// Between 0 and 1.
    pub epsilon: f64,
    /// Between 0 and 1.
    pub delta: f64,
    /// Fixes the samples.
    pub seed: u64,
}

impl Hoeffding {
    pub(super) fn check(&self) -> Result<(), ComponentError> {
        for (name, value) in [("epsilon", self.epsilon), ("delta", self.delta)] {
            if !(value > 0.0 && value < 1.0) {
                return Err(ComponentError::refused(format!(
                    "the {name} of ahba is {value}; give a number above 0 and below 1, such as 0.05"
                )));
            }
        }
        Ok(())
    }
}

impl Default for Hoeffding {
    fn default() -> Self {
        Self { epsilon: 0.01, delta: 0.05, seed: 1 }
    }
}
