//! The pairs of rows that are close on a rule's determinants.

use std::ops::Range;

use topk_ids_model::{Repository, decimal};

use crate::sample;

/// The fewest rows whose pairs are listed, however little may be spent.
const MIN_SAMPLE: u64 = 100;

/// A value, and the greatest one that is within a distance of it.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    value: f64,
    high: f64,
}

impl Reach {
    #[inline]
    pub(crate) fn new(value: f64, distance: f64) -> Self {
        Self { value, high: decimal::around(value, distance).high }
    }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        (other.value <= self.high) & (self.value <= other.high)
    }
}

/// For each of the `sorted` values, the end of the run of later ones within `distance`.
pub(crate) fn run_ends(sorted: &[f64], distance: f64) -> Vec<usize> {
    let mut end = 0;
    let end_of = |&value: &f64| {
        let high = Reach::new(value, distance).high;
        while end < sorted.len() && sorted[end] <= high {
            end += 1;
        }
        end
    };
    sorted.iter().map(end_of).collect()
}

/// The pairs that those runs hold.
pub(crate) fn count_in(ends: &[usize]) -> u64 {
    (1..).zip(ends).map(|(start, &end)| end as u64 - start).sum()
}

/// The rows with a value in each of a rule's columns, in order along the determinant that leaves
/// the fewest to compare.
pub(crate) struct Pairs {
    /// The repository row at each position.
    pub(crate) rows: Vec<usize>,
    /// The dependent's value at each position.
    pub(crate) values: Vec<f64>,
    ends: Vec<usize>,
    /// For each other determinant, its cell at each position.
    others: Vec<Vec<Reach>>,
}

/// How much of the [`Pairs`] a walk saw.
pub(crate) struct Walk {
    /// The rows whose pairs were listed.
    pub(crate) rows: usize,
    /// Those of them that are in a pair.
    pub(crate) paired: usize,
    /// Whether it met every pair once. If not, it met a pair once for each sampled row in it.
    pub(crate) is_exact: bool,
}

impl Pairs {
    pub(crate) fn new(
        repository: &Repository,
        determinants: &[(usize, f64)],
        dependent: usize,
    ) -> Self {
        Self::among(repository, 0..repository.len(), determinants, dependent)
    }

    /// As if the repository had no other `rows`.
    pub(crate) fn among(
        repository: &Repository,
        rows: impl Iterator<Item = usize>,
        determinants: &[(usize, f64)],
        dependent: usize,
    ) -> Self {
        let cell = |row: usize, column: usize| repository.row(row)[column];
        let columns = || determinants.iter().map(|term| term.0).chain([dependent]);
        let is_complete = |&row: &usize| columns().all(|column| !cell(row, column).is_nan());
        let mut rows: Vec<usize> = rows.filter(is_complete).collect();
        let cells = |rows: &[usize], column| -> Vec<f64> {
            rows.iter().map(|&row| cell(row, column)).collect()
        };

        // Any axis gives the same pairs, so a sample may choose it.
        let few = sample::of(&rows, 512);
        let crowding = |&(column, distance): &(usize, f64)| {
            let mut values = cells(&few, column);
            values.sort_unstable_by(f64::total_cmp);
            count_in(&run_ends(&values, distance))
        };
        let mut terms = determinants.to_vec();
        terms.sort_by_cached_key(crowding);
        let (&(axis, distance), others) = terms.split_first().expect("a rule has a determinant");

        let mut keyed: Vec<_> = cells(&rows, axis).into_iter().zip(rows).collect();
        keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let sorted: Vec<f64>;
        (sorted, rows) = keyed.into_iter().unzip();
        let reaches = |&(column, distance): &(usize, f64)| {
            rows.iter().map(|&row| Reach::new(cell(row, column), distance)).collect()
        };
        Self {
            values: cells(&rows, dependent),
            ends: run_ends(&sorted, distance),
            others: others.iter().map(reaches).collect(),
            rows,
        }
    }

    /// Calls `visit` with a position and its partners. If all pairs take more than `comparisons`,
    /// it does so for a sample of the positions that takes about that many.
    pub(crate) fn walk(&self, comparisons: u64, mut visit: impl FnMut(usize, &[usize])) -> Walk {
        let (rows, needed) = (self.rows.len() as u64, count_in(&self.ends));
        let mut partners = Vec::new();
        // A sampled row is compared with the rows on both sides of it.
        let affordable = u128::from(rows) * u128::from(comparisons) / u128::from(2 * needed.max(1));
        if needed <= comparisons || rows <= 2 * MIN_SAMPLE {
            let mut is_paired = vec![false; self.rows.len()];
            for (at, &end) in self.ends.iter().enumerate() {
                self.partners(at, at + 1..end, &mut partners);
                is_paired[at] |= !partners.is_empty();
                partners.iter().for_each(|&partner| is_paired[partner] = true);
                visit(at, &partners);
            }
            let paired = is_paired.iter().filter(|&&is_paired| is_paired).count();
            return Walk { rows: self.rows.len(), paired, is_exact: true };
        }
        let mut walk = Walk { rows: 0, paired: 0, is_exact: false };
        for at in sample::spread(rows, MIN_SAMPLE.max(affordable as u64)) {
            let at = at as usize;
            let start = self.ends.partition_point(|&end| end <= at);
            self.partners(at, start..self.ends[at], &mut partners);
            walk.rows += 1;
            walk.paired += usize::from(!partners.is_empty());
            visit(at, &partners);
        }
        walk
    }

    /// Pairs with no position in common, as many as so many `comparisons` find. The dependent has no
    /// say in which.
    pub(crate) fn separate(&self, mut comparisons: usize) -> Vec<[usize; 2]> {
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        sample::shuffle(&mut order);
        let (mut is_taken, mut separate) = (vec![false; order.len()], Vec::new());
        for at in order {
            if is_taken[at] {
                continue;
            }
            let (start, end) = (self.ends.partition_point(|&end| end <= at), self.ends[at]);
            // The next position is no fair partner: among equal values, it is the next row in time.
            let first = start + (sample::scatter(!(at as u64)) % (end - start) as u64) as usize;
            let is_partner = |&other: &usize| {
                comparisons = comparisons.saturating_sub(1);
                other != at
                    && !is_taken[other]
                    && self.others.iter().all(|cells| cells[at].meets(cells[other]))
            };
            if let Some(partner) = (first..end).chain(start..first).find(is_partner) {
                (is_taken[at], is_taken[partner]) = (true, true);
                separate.push([at, partner]);
            }
            if comparisons == 0 {
                break;
            }
        }
        separate
    }

    fn partners(&self, at: usize, run: Range<usize>, partners: &mut Vec<usize>) {
        partners.clear();
        partners.extend(run.start..at.max(run.start));
        partners.extend(at + 1..run.end);
        for cells in &self.others {
            // Whether a row stays is hard to predict, so there is no branch on it.
            let (own, mut kept) = (cells[at], 0);
            for nth in 0..partners.len() {
                let partner = partners[nth];
                partners[kept] = partner;
                kept += usize::from(own.meets(cells[partner]));
            }
            partners.truncate(kept);
        }
    }
}
