use crate::float_order::place_of;

/// Where a score of a given row stands: a greater standing ranks higher.
///
/// This is the tie rule: of equal scores, the newer row's is greater.
///
/// ```
/// use topk_ids_model::Standing;
///
/// assert!(Standing::new(0.8, 1) > Standing::new(0.7, 2));
/// assert!(Standing::new(0.7, 2) > Standing::new(0.7, 1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing(u128);

impl Standing {
    /// Below every score of every row.
    pub const LOWEST: Self = Self(0);
    /// Above every score of every row.
    pub const HIGHEST: Self = Self(u128::MAX);

    /// The standing of `score` when the row numbered `row` has it.
    #[inline]
    pub fn new(score: f64, row: u64) -> Self {
        Self((u128::from(place_of(score)) << 64) | u128::from(row))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn standings_follow_scores_across_zero() {
        let scores = [f64::NEG_INFINITY, -2.0, -1e-300, 0.0, 1e-300, 2.0, f64::INFINITY];
        let standings = scores.map(|score| Standing::new(score, 1));
        assert!(standings.is_sorted_by(|a, b| a < b));
        assert!(Standing::LOWEST < standings[0]);
        assert_eq!(Standing::new(-0.0, 1), Standing::new(0.0, 1));
    }
}
