use topk_ids_model::ComponentError;

use crate::{Block, Donors, Forecast, Imputation, Imputer, IncompleteRow};

/// Imputation by differential dependencies (§3.2.2 and §4).
///
/// A hole takes, with equal probability, the value of each repository row that satisfies the greatest
/// number of usable rules. That is the highest non-empty level of the paper's lattice with its nodes
/// pooled, so the order of the rules does not matter. A row's holes are independent.
pub struct Dd {
    donors: Donors,
}

impl Dd {
    /// Imputes from these `donors`.
    pub fn new(donors: Donors) -> Self {
        Self { donors }
    }
}

impl Imputer for Dd {
    fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        for &column in row.holes {
            if let Some(donors) = self.donors.of(column) {
                forecast.bound(column, donors.range);
            }
        }
    }

    fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
        let fill = |&column: &usize| {
            let rows = self.donors.best(column, row.cells);
            Block::single(column, self.donors.values(column, &rows))
        };
        row.holes.iter().map(fill).collect()
    }

    fn tighten(&self, row: &IncompleteRow<'_>, depth: u32, forecast: &mut Forecast) -> bool {
        let mut tighter = false;
        for &column in row.holes {
            let Some(donors) = self.donors.of(column) else { return false };
            let range = donors.range_at(row.cells, depth);
            tighter |= range.is_some();
            forecast.bound(column, range.unwrap_or(donors.range));
        }
        tighter
    }

    fn save(&self) -> Option<Vec<u8>> {
        Some(Vec::new())
    }

    fn restore(&mut self, _: &[u8]) -> Result<(), ComponentError> {
        Ok(())
    }
}
