use crate::{Semantics, Standing, spelled};

/// What makes one row better than another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rank {
    /// `score`: a higher weighted sum of its cells.
    #[default]
    Score,
    /// `dominance`: more rows in the window that it dominates. Only the sign of a weight counts.
    Dominance,
}

spelled!(Rank, Score = "score", Dominance = "dominance");

/// The question: which rows are among the `k` highest?
///
/// By default it is the PT-k query of Definition 7 in the Topk-iDS paper, which asks for those with a
/// probability above `alpha`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// How many rows are on top in each possible world; at least 1.
    pub k: usize,
    /// The probability that an answer must exceed; from 0 up to, but not including, 1. Only
    /// [`Semantics::PtK`] has one.
    pub alpha: f64,
    /// What counts as the answer.
    pub semantics: Semantics,
    /// A row counts only in the worlds where its score is at least this.
    pub min_score: Option<f64>,
    /// Under [`Rank::Dominance`], only `k` counts.
    pub rank: Rank,
}

impl Query {
    /// Computed probabilities this close to each other count as equal.
    // The last digits keep a difference of exactly 1e-9, such as 0.1^9, clear of rounding error.
    pub const TOLERANCE: f64 = 1.000_01e-9;

    /// A PT-k query for the `k` highest with the threshold `alpha`.
    pub fn new(k: usize, alpha: f64) -> Self {
        Self { k, alpha, semantics: Semantics::PtK, min_score: None, rank: Rank::Score }
    }

    /// The highest probability that is not an answer's.
    #[inline]
    pub fn threshold(&self) -> f64 {
        self.alpha + Self::TOLERANCE
    }

    /// The lowest standing that reaches `min_score`. An instance below it is no part of any world's top.
    #[inline]
    pub fn floor(&self) -> Standing {
        self.min_score.map_or(Standing::LOWEST, |score| Standing::new(score, 0))
    }

    /// Whether a row counts in a world where it has this `score`.
    #[inline]
    pub fn counts(&self, score: f64) -> bool {
        self.min_score.is_none_or(|least| score >= least)
    }

    /// Whether a row whose top-k probability is `p` is an answer under PT-k.
    #[inline]
    pub fn admits(&self, p: f64) -> bool {
        p > self.threshold()
    }
}
