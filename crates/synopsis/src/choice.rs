use topk_ids_model::{Merit, Query, order_with_ties};

use crate::{LiveRows, Slot};

/// The rows that a semantics has chosen, best first.
pub(crate) struct Choice {
    pub(crate) rows: Vec<(Slot, Merit)>,
    /// At most the least by which a winning probability exceeds a losing one.
    pub(crate) lead: f64,
}

/// The `k` rows of highest value by the tie rule, best first, and the highest value of any other.
pub(crate) fn highest(
    k: usize,
    values: impl Iterator<Item = (Slot, f64)>,
    rows: &dyn LiveRows,
) -> (Vec<(Slot, f64)>, Option<f64>) {
    let mut values: Vec<_> = values.collect();
    let mut losers = Vec::new();
    if values.len() > k {
        // The best that remains is never below the k-th, so only rows near or above it need ordering.
        let kth = values.select_nth_unstable_by(k - 1, |a, b| b.1.total_cmp(&a.1)).1.1;
        losers.extend(values.extract_if(.., |row| row.1 < kth - Query::TOLERANCE));
    }
    order_with_ties(&mut values, |row| row.1, |row| rows.row(row.0).number);
    losers.extend(values.drain(k.min(values.len())..));
    (values, losers.iter().map(|row| row.1).reduce(f64::max))
}

/// Pk-topk, given the top-k probabilities.
///
/// Rows with next to no chance are left out. Only a `min_score` can make one of them the best that
/// remains, since without one the probabilities sum to `k`.
pub(crate) fn likeliest_rows(
    k: usize,
    probabilities: impl Iterator<Item = (Slot, f64)>,
    rows: &dyn LiveRows,
) -> Choice {
    let (chosen, runner_up) = highest(k, probabilities.filter(has_a_chance), rows);
    let weakest = chosen.iter().map(|row| row.1).fold(1.0, f64::min);
    let lead = if chosen.len() < k { 0.0 } else { weakest - runner_up.unwrap_or(Query::TOLERANCE) };
    Choice { rows: chosen.iter().map(|row| (row.0, Merit::TopK)).collect(), lead }
}

/// U-kRanks, given for each rank the rows that may hold it and their chances.
pub(crate) fn likeliest_holders(
    k: usize,
    ranks: &[Vec<(Slot, f64)>],
    rows: &dyn LiveRows,
) -> Choice {
    let mut choice = Choice { rows: Vec::new(), lead: 1.0 };
    for (rank, holders) in (1..).zip(ranks) {
        let (chosen, runner_up) = highest(1, holders.iter().copied().filter(has_a_chance), rows);
        for (slot, p) in chosen {
            choice.rows.push((slot, Merit::Rank { rank, p }));
            choice.lead = choice.lead.min(p - runner_up.unwrap_or(Query::TOLERANCE));
        }
    }
    if choice.rows.len() < k {
        // Any chance at all wins a vacant rank.
        choice.lead = 0.0;
    }
    choice
}

fn has_a_chance(row: &(Slot, f64)) -> bool {
    row.1 > Query::TOLERANCE
}

/// The `k` rows of lowest expected rank by the tie rule, lowest first.
pub(crate) fn lowest_ranks(
    k: usize,
    ranks: impl Iterator<Item = (Slot, f64)>,
    rows: &dyn LiveRows,
) -> Vec<(Slot, Merit)> {
    let (chosen, _) = highest(k, ranks.map(|(slot, rank)| (slot, -rank)), rows);
    // Rounding can leave a sure leader just under 0, and adding 0 turns -0 into 0.
    let merit = |negated: f64| Merit::ExpectedRank((-negated).max(0.0) + 0.0);
    chosen.into_iter().map(|(slot, negated)| (slot, merit(negated))).collect()
}
