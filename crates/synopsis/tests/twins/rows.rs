//! A stand-in for the engine's rows, whose bounds start loose.

use topk_ids_model::{Distribution, Interval};
use topk_ids_synopsis::{LiveRow, LiveRows, Slot};

use crate::stream::Arrival;

#[derive(Default)]
pub(crate) struct Rows {
    by_slot: Vec<Option<Held>>,
    pub(crate) reported: Vec<u64>,
}

struct Held {
    live: LiveRow,
    arrival: Arrival,
    is_resolved: bool,
}

impl Rows {
    pub(crate) fn admit(&mut self, arrival: &Arrival) -> LiveRow {
        let free = self.by_slot.iter().position(Option::is_none);
        let slot = Slot::new(free.unwrap_or(self.by_slot.len()));
        let live = LiveRow::new(slot, arrival.number, Interval::ALL, Some(arrival.expiry));
        let held = Held { live, arrival: arrival.clone(), is_resolved: false };
        slot.entry(&mut self.by_slot).insert(held).set_slack(arrival.slack);
        self.row(slot)
    }

    pub(crate) fn expired_at(&self, t: u64) -> Vec<Slot> {
        let held = self.by_slot.iter().flatten();
        held.filter(|row| row.arrival.expiry <= t).map(|row| row.live.slot).collect()
    }

    pub(crate) fn release(&mut self, slot: Slot) {
        self.by_slot[slot.index()] = None;
    }

    fn held(&self, slot: Slot) -> &Held {
        self.by_slot[slot.index()].as_ref().expect("the row is live")
    }

    fn held_mut(&mut self, slot: Slot) -> &mut Held {
        self.by_slot[slot.index()].as_mut().expect("the row is live")
    }
}

impl Held {
    fn set_slack(&mut self, slack: u8) {
        let (range, margin) = (self.arrival.scores.range(), 3.0 * f64::from(slack));
        self.live.bounds = Interval::new(range.low - margin, range.high + margin);
        self.arrival.slack = slack;
    }
}

impl LiveRows for Rows {
    fn row(&self, slot: Slot) -> LiveRow {
        self.held(slot).live
    }

    fn tighten(&mut self, slot: Slot) -> Option<Interval> {
        let row = self.held_mut(slot);
        row.set_slack(row.arrival.slack.checked_sub(1)?);
        Some(row.live.bounds)
    }

    fn resolve(&mut self, slot: Slot) -> &Distribution {
        let row = self.held_mut(slot);
        row.set_slack(0);
        row.is_resolved = true;
        &row.arrival.scores
    }

    fn resolved(&self, slot: Slot) -> Option<&Distribution> {
        Some(self.held(slot)).filter(|row| row.is_resolved).map(|row| &row.arrival.scores)
    }

    fn is_reported(&self, slot: Slot) -> bool {
        self.reported.contains(&self.row(slot).number)
    }
}
