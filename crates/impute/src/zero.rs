use topk_ids_model::{Distribution, Interval, Schema};

use crate::imputer::nothing_to_save;
use crate::{Block, Forecast, Imputation, Imputer, IncompleteRow};

/// Every hole is 0, in the file's own units: the imputer of Zero+Topk (§7.1.5).
#[derive(Clone, Copy, Debug, Default)]
pub struct Zero;

impl Imputer for Zero {
    fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        for &column in row.holes {
            forecast.bound(column, Interval::point(0.0));
        }
    }

    fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
        row.holes.iter().map(|&column| Block::single(column, Distribution::certain(0.0))).collect()
    }

    fn explain(&self, _: &IncompleteRow<'_>, _: usize, _: &Schema) -> Vec<String> {
        vec!["every hole is 0, in the column's own units".to_owned()]
    }

    nothing_to_save!();
}
