//! A pruner against the oracle.

use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use topk_ids::component::{Contender, Rival};
use topk_ids::{Distribution, Query, Registry};

use crate::Verdict;
use crate::stream::{Weighted, alphas, weighted};

/// One candidate among its rivals, oldest first. A row with one instance may stand for a bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Duel {
    k: usize,
    alpha: f64,
    older: Vec<Other>,
    candidate: Weighted,
    newer: Vec<Other>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Other {
    scores: Weighted,
    outlives: bool,
}

impl Duel {
    pub(crate) fn any() -> impl Strategy<Value = Self> {
        // In a sliding window just the newer rows outlive a candidate, but not in every window.
        let other = |outlives| {
            (weighted(), prop::bool::weighted(outlives))
                .prop_map(|(scores, outlives)| Other { scores, outlives })
        };
        (1..4_usize, alphas(), vec(other(0.15), 0..3), weighted(), vec(other(0.85), 0..6)).prop_map(
            |(k, alpha, older, candidate, newer)| Self { k, alpha, older, candidate, newer },
        )
    }

    pub(crate) fn judge(&self, registry: &Registry, choice: &str) -> Verdict {
        let pruner = registry.build_pruner(choice).map_err(|error| error.to_string())?;
        let own = Other { scores: self.candidate.clone(), outlives: true };
        let rows: Vec<&Other> = self.older.iter().chain([&own]).chain(&self.newer).collect();
        let scores: Option<Vec<_>> =
            rows.iter().map(|row| Distribution::weighted(row.scores.clone())).collect();
        let scores = scores.ok_or("a row has no score")?;
        let rival = |(at, row): (usize, &&Other)| {
            Rival::new(Contender::new(at as u64 + 1, scores[at].instances()), row.outlives)
        };
        let mut rivals: Vec<_> = rows.iter().enumerate().map(rival).collect();
        let candidate = rivals.remove(self.older.len()).row;
        if !pruner.never_answers(&Query::new(self.k, self.alpha), &candidate, &rivals) {
            return Ok(false);
        }

        let lasting: Vec<_> =
            rows.iter().filter(|row| row.outlives).map(|row| row.scores.clone()).collect();
        let place = self.older.iter().filter(|row| row.outlives).count();
        let answer = topk_ids_oracle::answer(&lasting, self.k, self.alpha)
            .map_err(|error| error.to_string())?;
        match answer.iter().find(|answer| answer.0 == place) {
            Some((_, p)) => Err(format!(
                "it pruned a row whose probability is {p} once the rivals that do not outlive it are gone"
            )),
            None => Ok(true),
        }
    }
}
