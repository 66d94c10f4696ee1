//! The ranges that imputers promise for a hole whose values come from donors (Appendix B.3).

use topk_ids_model::Interval;

use crate::donors::ColumnDonors;
use crate::{Donors, Forecast, IncompleteRow};

impl Donors {
    /// Gives each hole the range of its column.
    #[inline]
    pub(crate) fn bound(&self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        for &column in row.holes {
            if let Some(donors) = self.of(column) {
                forecast.bound(column, donors.range);
            }
        }
    }

    /// [`Imputer::tighten`](crate::Imputer::tighten) for donors that satisfy some usable rule or
    /// else are level 0.
    ///
    /// `suffices(column, rule)` promises that one row which satisfies the column's rule at that
    /// position keeps the hole from level 0.
    #[inline]
    pub(crate) fn tighten(
        &self,
        row: &IncompleteRow<'_>,
        depth: u32,
        forecast: &mut Forecast,
        suffices: impl Fn(usize, usize) -> bool,
    ) -> bool {
        let mut tighter = false;
        for &column in row.holes {
            let Some(donors) = self.of(column) else { return false };
            let range = donors.range_at(row.cells, depth, |rule| suffices(column, rule));
            tighter |= range.is_some();
            forecast.bound(column, range.unwrap_or(donors.range));
        }
        tighter
    }
}

impl ColumnDonors {
    /// A range for the donors of any non-empty node of the lattice, and of level 0 unless that is
    /// ruled out. `None` if no index has anything new at this `depth`.
    #[inline]
    fn range_at(
        &self,
        cells: &[f64],
        depth: u32,
        suffices: impl Fn(usize) -> bool,
    ) -> Option<Interval> {
        let (mut values, mut above_level_0) = (Interval::EMPTY, false);
        let mut is_new = depth == 0;
        for (at, rule) in self.rules.iter().enumerate().filter(|(_, rule)| rule.is_usable(cells)) {
            // One rule's index may be shallower than another's, and then its last word stands.
            let summary = rule.summarise(cells, depth).inspect(|_| is_new = true);
            let summary =
                summary.or_else(|| (0..depth).rev().find_map(|up| rule.summarise(cells, up)))?;
            values = values.hull(summary.values);
            above_level_0 |= summary.occupied && suffices(at);
        }
        is_new.then(|| if above_level_0 { values } else { values.hull(self.everyone.range()) })
    }
}
