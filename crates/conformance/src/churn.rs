//! A synopsis against the oracle, with rows that leave in any order.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use topk_ids::component::{Effect, LiveRow, LiveRows, Slot, WindowSynopsis};
use topk_ids::{Distribution, Engine, Interval, Registry, Semantics};

use crate::Verdict;
use crate::listing::Listing;
use crate::stream::{Weighted, alphas, weighted};

/// The longest that a row lives, which keeps the worlds few.
const LONGEST_LIFE: u64 = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Churn {
    k: usize,
    alpha: f64,
    /// Whether the synopsis is told when each row will leave.
    known_expiry: bool,
    arrivals: Vec<Arrival>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Arrival {
    scores: Weighted,
    /// It leaves just before the row this many places later arrives.
    life: u64,
    /// How many tenths its bounds are too wide by. Each tightening takes off one.
    slack: u8,
    /// Whether the answer is read after it.
    read: bool,
}

impl Churn {
    pub(crate) fn any() -> impl Strategy<Value = Self> {
        let arrival = (weighted(), 1..=LONGEST_LIFE, 0..3_u8, prop::bool::weighted(0.7))
            .prop_map(|(scores, life, slack, read)| Arrival { scores, life, slack, read });
        (1..4_usize, alphas(), any::<bool>(), vec(arrival, 1..20)).prop_map(
            |(k, alpha, known_expiry, arrivals)| Self { k, alpha, known_expiry, arrivals },
        )
    }

    /// Tries PT-k, and every other semantics that the synopsis supports.
    pub(crate) fn judge(&self, registry: &Registry, choice: &str) -> Verdict {
        let builder =
            Engine::builder(["score"]).k(self.k).registry(registry.clone()).synopsis(choice);
        let mut pt_k = builder
            .clone()
            .alpha(self.alpha)
            .build_synopsis()
            .map_err(|error| error.to_string())?;
        let answered = self.follow(&mut *pt_k, Semantics::PtK)?;
        for &semantics in Semantics::ALL.iter().filter(|&&other| other != Semantics::PtK) {
            if pt_k.supports(semantics) {
                let built = builder.clone().semantics(semantics).build_synopsis();
                self.follow(&mut *built.map_err(|error| error.to_string())?, semantics)
                    .map_err(|fault| format!("under {semantics}, {fault}"))?;
            }
        }
        Ok(answered)
    }

    fn follow(&self, synopsis: &mut dyn WindowSynopsis, semantics: Semantics) -> Verdict {
        let (mut rows, mut members, mut may_differ) = (Rows::default(), Vec::new(), false);
        let mut answered = false;
        for (t, arrival) in (1..).zip(&self.arrivals) {
            let gone: Vec<Slot> =
                rows.0.values().filter(|row| row.expiry <= t).map(|row| row.live.slot).collect();
            for slot in gone {
                may_differ |= synopsis.remove(slot, &mut rows) == Effect::MembersMayDiffer;
                rows.0.remove(&slot);
            }
            let live = rows.admit(t, arrival, self.known_expiry)?;
            may_differ |= synopsis.insert(&live, &mut rows) == Effect::MembersMayDiffer;

            let expected = Listing::exact(&rows.window(), semantics, self.k, self.alpha)?;
            let now = expected.members(semantics);
            if !may_differ && members != now {
                return Err(format!(
                    "at row {t} it said `SameMembers`, but the answer went from the rows {members:?} to {now:?}"
                ));
            }
            if arrival.read {
                rows.answer_of(synopsis, semantics)?.compare(t, &expected)?;
                answered |= !now.is_empty();
                (members, may_differ) = (now, false);
            }
        }
        Ok(answered)
    }
}

/// Stands in for the engine's rows.
#[derive(Default)]
struct Rows(BTreeMap<Slot, HeldRow>);

struct HeldRow {
    live: LiveRow,
    expiry: u64,
    typed: Weighted,
    scores: Distribution,
    /// `None` once it is resolved.
    slack: Option<u8>,
}

impl HeldRow {
    fn set_slack(&mut self, slack: Option<u8>) {
        let (range, margin) = (self.scores.range(), f64::from(slack.unwrap_or(0)) / 10.0);
        self.live.bounds = Interval::new(range.low - margin, range.high + margin);
        self.slack = slack;
    }
}

impl Rows {
    fn admit(
        &mut self,
        number: u64,
        arrival: &Arrival,
        known_expiry: bool,
    ) -> Result<LiveRow, String> {
        let slot = (0..=self.0.len())
            .map(Slot::new)
            .find(|slot| !self.0.contains_key(slot))
            .expect("one more slot than rows");
        let expiry = number + arrival.life;
        let mut row = HeldRow {
            live: LiveRow::new(slot, number, Interval::ALL, known_expiry.then_some(expiry)),
            expiry,
            typed: arrival.scores.clone(),
            scores: Distribution::weighted(arrival.scores.clone()).ok_or("a row has no score")?,
            slack: None,
        };
        row.set_slack(Some(arrival.slack));
        Ok(self.0.entry(slot).or_insert(row).live)
    }

    fn window(&self) -> BTreeMap<u64, Weighted> {
        self.0.values().map(|row| (row.live.number, row.typed.clone())).collect()
    }

    fn answer_of(
        &mut self,
        synopsis: &mut dyn WindowSynopsis,
        semantics: Semantics,
    ) -> Result<Listing, String> {
        let (mut listed, mut listing) = (Vec::new(), Listing::default());
        synopsis.answer(self, &mut listed).map_err(|error| error.to_string())?;
        for ranked in listed {
            let row = self.0.get(&ranked.slot).ok_or("it listed a row that has left")?;
            if !listing.add(row.live.number, ranked.p, ranked.merit)
                && semantics != Semantics::UKRanks
            {
                return Err(format!("it listed row {} twice", row.live.number));
            }
        }
        Ok(listing)
    }

    fn held(&self, slot: Slot) -> &HeldRow {
        self.0.get(&slot).expect("a synopsis asks only about live rows")
    }

    fn held_mut(&mut self, slot: Slot) -> &mut HeldRow {
        self.0.get_mut(&slot).expect("a synopsis asks only about live rows")
    }
}

impl LiveRows for Rows {
    fn row(&self, slot: Slot) -> LiveRow {
        self.held(slot).live
    }

    fn tighten(&mut self, slot: Slot) -> Option<Interval> {
        let row = self.held_mut(slot);
        row.set_slack(Some(row.slack?.checked_sub(1)?));
        Some(row.live.bounds)
    }

    fn resolve(&mut self, slot: Slot) -> &Distribution {
        let row = self.held_mut(slot);
        row.set_slack(None);
        &row.scores
    }

    fn resolved(&self, slot: Slot) -> Option<&Distribution> {
        let row = self.held(slot);
        row.slack.is_none().then_some(&row.scores)
    }
}
