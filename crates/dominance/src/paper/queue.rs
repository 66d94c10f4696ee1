//! The rows that wait, by the time of their events.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use topk_ids_synopsis::Slot;

/// At most one event a row.
#[derive(Debug, Default)]
pub(super) struct Queue {
    /// An entry is obsolete unless `times` agrees with it.
    heap: BinaryHeap<Reverse<(u64, Slot)>>,
    times: Vec<Option<u64>>,
}

impl Queue {
    pub(super) fn schedule(&mut self, slot: Slot, time: u64) {
        *slot.entry(&mut self.times) = Some(time);
        self.heap.push(Reverse((time, slot)));
        if self.heap.len() > 2 * self.times.len() {
            let events = self.times.iter().enumerate();
            self.heap =
                events.filter_map(|(at, &time)| Some(Reverse((time?, Slot::new(at))))).collect();
        }
    }

    pub(super) fn cancel(&mut self, slot: Slot) {
        *slot.entry(&mut self.times) = None;
    }

    pub(super) fn clear(&mut self) {
        self.heap.clear();
        self.times.fill(None);
    }

    /// Takes a row whose event is at `now` or before.
    pub(super) fn pop_due(&mut self, now: u64) -> Option<Slot> {
        while let Some(&Reverse((time, slot))) = self.heap.peek()
            && time <= now
        {
            self.heap.pop();
            if self.times[slot.index()].take_if(|current| *current == time).is_some() {
                return Some(slot);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn obsolete_events_neither_fire_nor_pile_up() {
        let (mut queue, [kept, gone]) = (Queue::default(), [0, 1].map(Slot::new));
        queue.schedule(kept, 5000);
        for time in 0..1000 {
            queue.schedule(gone, time);
            queue.cancel(gone);
            assert!(queue.heap.len() <= 4);
        }
        assert_eq!(queue.pop_due(4999), None);
        assert_eq!(queue.pop_due(5000), Some(kept));
        assert_eq!(queue.pop_due(u64::MAX), None);
    }
}
