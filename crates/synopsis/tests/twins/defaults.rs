//! What a synopsis, or a stand-in for the rows, promises if it says nothing.

use topk_ids_model::{ComponentError, Distribution, Interval, Rank, Semantics};
use topk_ids_synopsis::{Effect, LiveRow, LiveRows, Ranked, Slot, WindowSynopsis};

/// One row, and a synopsis that never lists it.
struct Bare(Distribution);

impl WindowSynopsis for Bare {
    fn insert(&mut self, _: &LiveRow, _: &mut dyn LiveRows) -> Effect {
        Effect::SameMembers
    }

    fn remove(&mut self, _: Slot, _: &mut dyn LiveRows) -> Effect {
        Effect::SameMembers
    }

    fn answer(&mut self, _: &mut dyn LiveRows, _: &mut Vec<Ranked>) -> Result<(), ComponentError> {
        Ok(())
    }
}

impl LiveRows for Bare {
    fn row(&self, slot: Slot) -> LiveRow {
        LiveRow::new(slot, 1, self.0.range(), None)
    }

    fn tighten(&mut self, _: Slot) -> Option<Interval> {
        None
    }

    fn resolve(&mut self, _: Slot) -> &Distribution {
        &self.0
    }

    fn resolved(&self, _: Slot) -> Option<&Distribution> {
        Some(&self.0)
    }
}

#[test]
fn the_defaults_promise_pt_k_by_score_and_no_more() {
    let bare = Bare(Distribution::certain(1.0));
    assert!(Semantics::ALL.iter().all(|&it| bare.supports(it) == (it == Semantics::PtK)));
    assert!(bare.ranks_by(Rank::Score) && !bare.ranks_by(Rank::Dominance));
    assert!(!bare.applies_min_score() && !bare.is_approximate() && bare.pruned().is_empty());
    assert!(!bare.is_reported(Slot::new(0)));
}
