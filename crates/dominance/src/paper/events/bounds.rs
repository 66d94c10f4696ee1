//! The paper's bounds, in the forms that hold for every kind of window.

use topk_ids_synopsis::Slot;

use super::Events;
use crate::paper::buckets::Time;
use crate::paper::pair::surely_beats;

/// What is known of a row that is not tracked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Note {
    /// Its score was at most this after `arrivals` arrivals. Infinite until it has been looked at.
    score: f64,
    arrivals: u64,
    /// At least this many rows surely dominate it, and stay for as long as it does: the r of Eq. 1.
    pub(super) guards: usize,
    pub(super) is_witness: bool,
}

impl Note {
    pub(super) fn set(&mut self, score: f64, now: Time) {
        (self.score, self.arrivals) = (score, now.arrivals);
    }
}

impl Default for Note {
    fn default() -> Self {
        Self { score: f64::INFINITY, arrivals: 0, guards: 0, is_witness: false }
    }
}

impl Events {
    /// Line 20: a score grows by at most 1 with each arrival.
    pub(super) fn bound(&self, slot: Slot) -> f64 {
        let note = &self.notes[slot.index()];
        note.score + (self.now.arrivals - note.arrivals) as f64
    }

    /// Line 10: a row scores at least 1 less than a *reference point*, which surely dominates it.
    /// Without one there is no bound.
    pub(super) fn bound_by_reference(&self, slot: Slot) -> f64 {
        let references = self.cells.close_above(self.cells.cloud(slot).high());
        let bounds = references.map(|reference| match self.tracked.count(reference) {
            Some(count) => count.value(),
            None => self.bound(reference),
        });
        bounds.fold(f64::INFINITY, f64::min) - 1.0
    }

    /// Up to k.
    pub(super) fn count_guards(&self, slot: Slot) -> usize {
        let (row, mut guards) = (self.cells.row(slot), 0);
        // A row with no known end has no guards.
        if row.outlives(row) {
            self.cells.above(self.cells.cloud(slot), |other, _| {
                guards += usize::from(self.is_guard(other, slot));
                guards < self.k
            });
        }
        guards
    }

    /// Eq. 1: with r guards that do not lead, a row has to pass the (k-r)-th leader. This is how far
    /// it is under that one, and infinite if it never can be an answer.
    pub(super) fn gap(&self, slot: Slot) -> f64 {
        let (guards, leaders) = (self.notes[slot.index()].guards, self.tracked.leaders());
        if guards >= self.k {
            return f64::INFINITY;
        }
        if leaders.len() < self.k {
            return f64::NEG_INFINITY;
        }
        let leading = leaders.iter().filter(|leader| self.is_guard(leader.slot, slot));
        let r = guards - leading.take(guards).count();
        leaders[self.k - 1 - r].score.value() - self.bound(slot)
    }

    fn is_guard(&self, guard: Slot, of: Slot) -> bool {
        self.cells.row(guard).outlives(self.cells.row(of))
            && surely_beats(self.cells.cloud(guard), self.cells.cloud(of))
    }
}
