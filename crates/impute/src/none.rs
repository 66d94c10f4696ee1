use crate::imputer::nothing_to_save;
use crate::{Forecast, Imputation, Imputer, IncompleteRow};

/// Fills no hole, so a row with one is not ranked: for holes that hide no value.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoImputer;

impl Imputer for NoImputer {
    fn arrive(&mut self, _: &IncompleteRow<'_>, _: &mut Forecast) {}

    fn impute(&self, _: &IncompleteRow<'_>) -> Imputation {
        Imputation::default()
    }

    nothing_to_save!();
}
