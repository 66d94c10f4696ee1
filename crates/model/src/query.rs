/// The question: which rows are among the `k` highest with a probability above `alpha`?
///
/// This is the PT-k query of Definition 7 in the Topk-iDS paper.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// How many rows are on top in each possible world; at least 1.
    pub k: usize,
    /// The probability that an answer must exceed; from 0 up to, but not including, 1.
    pub alpha: f64,
}

impl Query {
    /// Computed probabilities this close to each other count as equal.
    // The last digits keep a difference of exactly 1e-9, such as 0.1^9, clear of rounding error.
    pub const TOLERANCE: f64 = 1.000_01e-9;

    /// A query for the `k` highest with the threshold `alpha`.
    pub fn new(k: usize, alpha: f64) -> Self {
        Self { k, alpha }
    }

    /// The highest probability that is not an answer's.
    #[inline]
    pub fn threshold(&self) -> f64 {
        self.alpha + Self::TOLERANCE
    }

    /// Whether a row whose top-k probability is `p` is an answer.
    #[inline]
    pub fn admits(&self, p: f64) -> bool {
        p > self.threshold()
    }
}
