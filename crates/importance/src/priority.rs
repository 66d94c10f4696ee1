use serde::{Deserialize, Serialize};

use crate::policy::Term;
use crate::{Datum, Metric, Participation, Policy};

/// The level of a number that is missing: the least, whichever way its metric runs.
const UNKNOWN: i128 = i128::MIN;

/// The recency of what has never participated: before any moment.
const NEVER: i128 = i64::MIN as i128 - 1;

/// A datum's priority vector: a level for each metric of a policy. A greater one is more important.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Priority(pub(crate) Box<[i128]>);

impl Priority {
    /// That of a datum that has just arrived.
    pub(crate) fn new(policy: &Policy, datum: &dyn Datum) -> Self {
        let level = |term: &Term| {
            let level = match &term.metric {
                Metric::Arrival => datum.arrival().into(),
                Metric::Generation => datum.generation(),
                Metric::Expiry => datum.expiry().unwrap_or(i128::MAX),
                // Prospects depend on all other rows, so the store asks for them when it must choose.
                Metric::Frequency(_) | Metric::Likely => 0,
                Metric::Recency(_) => NEVER,
                Metric::Relevance => datum.is_relevant().into(),
                Metric::Trust(column) => level_of(datum.cell(column)?)?,
                Metric::Origin(origins) => {
                    let place = origins.iter().position(|origin| datum.is_from(origin));
                    -(place.unwrap_or(origins.len()) as i128)
                }
                Metric::Own(_) => level_of(term.own.as_ref()?.of(datum))?,
            };
            Some(term.directed(level))
        };
        Self(policy.terms.iter().map(|term| level(term).unwrap_or(UNKNOWN)).collect())
    }

    pub(crate) fn participate(&mut self, policy: &Policy, part: Participation, now: i64) {
        for (level, term) in self.0.iter_mut().zip(&*policy.terms) {
            let so_far = term.directed(*level);
            *level = term.directed(match term.metric {
                Metric::Frequency(of) if of == part => so_far.saturating_add(1),
                Metric::Recency(of) if of == part => so_far.max(now.into()),
                _ => so_far,
            });
        }
    }
}

impl Term {
    /// Its own inverse.
    pub(crate) fn directed(&self, level: i128) -> i128 {
        if self.is_reversed { !level } else { level }
    }
}

/// An integer in the order of the numbers; `None` for NaN.
pub(crate) fn level_of(number: f64) -> Option<i128> {
    let magnitude = i128::from(number.abs().to_bits());
    (!number.is_nan()).then_some(if number < 0.0 { -magnitude } else { magnitude })
}
