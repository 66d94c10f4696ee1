use crate::spelled;

/// How one answer is drawn from the rankings of all possible worlds.
///
/// Where computed values are within [`Query::TOLERANCE`](crate::Query::TOLERANCE) of the best that
/// remains, the newest row is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Semantics {
    /// `pt-k`: the rows whose probability of being among the `k` highest exceeds `alpha`.
    #[default]
    PtK,
    /// `pk-topk`: the `k` rows for which that probability is highest.
    PkTopk,
    /// `expected-rank`: the `k` rows with the lowest expected number of rows above them.
    ExpectedRank,
    /// `u-topk`: the most probable ordered list of `k` rows.
    UTopk,
    /// `u-kranks`: for each rank up to `k`, the row most likely to hold it. A row may hold several.
    UKRanks,
}

impl Semantics {
    /// Every semantics.
    pub const ALL: &[Self] =
        &[Self::PtK, Self::PkTopk, Self::ExpectedRank, Self::UTopk, Self::UKRanks];

    /// Whether its answer gives each row a rank, so that the same rows in another order are another
    /// answer.
    pub fn assigns_ranks(self) -> bool {
        matches!(self, Self::UTopk | Self::UKRanks)
    }
}

spelled!(
    Semantics,
    PtK = "pt-k",
    PkTopk = "pk-topk",
    ExpectedRank = "expected-rank",
    UTopk = "u-topk",
    UKRanks = "u-kranks"
);

/// The figure for which a [`Semantics`] chose a row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Merit {
    /// Under `pt-k` and `pk-topk`: its probability of being among the `k` highest.
    TopK,
    /// Under `expected-rank`: the expected number of rows above it, which is 0 for a sure leader.
    ExpectedRank(f64),
    /// Under `u-topk`: its place in the most probable list.
    List {
        /// Counted from 1.
        rank: u32,
        /// The probability of the whole list, in its order.
        p: f64,
    },
    /// Under `u-kranks`: a rank that no row is more likely to hold.
    Rank {
        /// Counted from 1.
        rank: u32,
        /// The probability that it holds exactly this rank.
        p: f64,
    },
    /// Under dominance: the expected number of rows that it dominates.
    Dominates(f64),
}

impl Merit {
    /// The row's rank, if the semantics [assigns one](Semantics::assigns_ranks).
    pub fn rank(self) -> Option<u32> {
        match self {
            Self::List { rank, .. } | Self::Rank { rank, .. } => Some(rank),
            Self::TopK | Self::ExpectedRank(_) | Self::Dominates(_) => None,
        }
    }

    /// The expected rank, the rows dominated, or the probability of the list or of the rank.
    pub fn value(self) -> Option<f64> {
        match self {
            Self::ExpectedRank(value) | Self::Dominates(value) => Some(value),
            Self::List { p, .. } | Self::Rank { p, .. } => Some(p),
            Self::TopK => None,
        }
    }
}
