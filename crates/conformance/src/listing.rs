//! An answer under any semantics, in a form that can be compared with the oracle's.

use std::collections::BTreeMap;
use std::mem::discriminant;

use topk_ids::{Merit, Semantics};
use topk_ids_oracle as oracle;

use crate::stream::{Answer, Weighted, compare};

#[derive(Default)]
pub(crate) struct Listing {
    probabilities: Answer,
    /// In order. Empty where rows are chosen for their top-k probability, and may come in any.
    merits: Vec<(u64, Merit)>,
}

impl Listing {
    /// The oracle's answer for a `window` of rows by their numbers.
    pub(crate) fn exact(
        window: &BTreeMap<u64, Weighted>,
        semantics: Semantics,
        k: usize,
        alpha: f64,
    ) -> Result<Self, String> {
        let (numbers, window): (Vec<_>, Vec<_>) = window.clone().into_iter().unzip();
        let mut listing = Self::default();
        let (chosen, merit): (_, fn(u32, f64) -> Merit) = match semantics {
            Semantics::PtK => {
                let answer =
                    oracle::answer(&window, k, alpha).map_err(|error| error.to_string())?;
                listing.probabilities.extend(answer.into_iter().map(|(at, p)| (numbers[at], p)));
                return Ok(listing);
            }
            Semantics::PkTopk => (oracle::pk_topk(&window, k), |_, _| Merit::TopK),
            Semantics::ExpectedRank => {
                (oracle::expected_rank(&window, k), |_, above| Merit::ExpectedRank(above))
            }
            Semantics::UTopk => (oracle::u_topk(&window, k), |rank, p| Merit::List { rank, p }),
            Semantics::UKRanks => (oracle::u_kranks(&window, k), |rank, p| Merit::Rank { rank, p }),
            other => return Err(format!("the oracle does not answer {other}")),
        };
        for (rank, chosen) in (1..).zip(chosen.map_err(|error| error.to_string())?) {
            listing.add(numbers[chosen.row], chosen.p, merit(rank, chosen.merit));
        }
        Ok(listing)
    }

    /// Whether the row is listed for the first time.
    pub(crate) fn add(&mut self, number: u64, p: f64, merit: Merit) -> bool {
        self.merits.extend((merit != Merit::TopK).then_some((number, merit)));
        self.probabilities.insert(number, p).is_none()
    }

    /// What `SameMembers` promises to be unchanged.
    pub(crate) fn members(&self, semantics: Semantics) -> Vec<u64> {
        if semantics.assigns_ranks() {
            self.merits.iter().map(|row| row.0).collect()
        } else {
            self.probabilities.keys().copied().collect()
        }
    }

    pub(crate) fn compare(&self, t: u64, expected: &Self) -> Result<(), String> {
        compare(t, &self.probabilities, &expected.probabilities)?;
        let (found, expected) = (&self.merits, &expected.merits);
        let kind = |(number, merit): &(u64, Merit)| (*number, discriminant(merit), merit.rank());
        let value = |row: &(u64, Merit)| row.1.value().unwrap_or(0.0);
        let close = found.iter().zip(expected).all(|(a, b)| (value(a) - value(b)).abs() <= 1e-9);
        if close && found.iter().map(kind).eq(expected.iter().map(kind)) {
            return Ok(());
        }
        Err(format!("at row {t} the answer is {found:?}, and it should be {expected:?}"))
    }
}
