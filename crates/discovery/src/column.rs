use topk_ids_model::{Interval, Repository};

use crate::sample;

/// The values of one column that is not constant, in rising order.
pub(crate) struct Column {
    pub(crate) values: Vec<f64>,
    /// The row of each.
    pub(crate) rows: Vec<usize>,
}

impl Column {
    /// `None` if the `rows` have fewer than two different values there.
    pub(crate) fn new(repository: &Repository, rows: &[usize], column: usize) -> Option<Self> {
        let cells = rows.iter().map(|&row| (repository.row(row)[column], row));
        let mut cells: Vec<_> = cells.filter(|cell| !cell.0.is_nan()).collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (values, rows): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
        (values.first()? < values.last()?).then_some(Self { values, rows })
    }

    pub(crate) fn range(&self) -> f64 {
        self.values[self.values.len() - 1] - self.values[0]
    }

    /// The span without this `share` of the values at each end, or with them if the rest are equal.
    pub(crate) fn bulk(&self, share: f64) -> Interval {
        let last = self.values.len() - 1;
        let cut = (share * last as f64) as usize;
        let cut = if self.values[cut] < self.values[last - cut] { cut } else { 0 };
        Interval::new(self.values[cut], self.values[last - cut])
    }

    /// About the standard deviation, but unmoved by outliers.
    pub(crate) fn unit(&self) -> f64 {
        let bulk = self.bulk(0.05);
        (bulk.high - bulk.low) / 3.0
    }

    /// The distance that this `share` of all pairs of rows keep, with no rule.
    pub(crate) fn chance_distance(&self, share: f64) -> f64 {
        let values = sample::of(&self.values, 128);
        let later = |at: usize| values[at + 1..].iter().map(move |later| (at, later));
        let pairs = (0..values.len()).flat_map(later);
        let mut differences: Vec<_> = pairs.map(|(at, later)| later - values[at]).collect();
        sample::quantile(&mut differences, share).expect("a column has two values")
    }
}
