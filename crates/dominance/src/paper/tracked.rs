//! The rows whose scores are kept current: the answer and the candidates.

use std::cmp::Reverse;

use topk_ids_model::Cloud;
use topk_ids_synopsis::Slot;

use super::MARGIN;
use super::cells::Cells;
use super::pair::chance;
use crate::{Count, Scored};

const CHECKS_AN_UPDATE: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Entry {
    scored: Scored,
    is_certain: bool,
    /// It is tracked until it is this far under the k-th score.
    reach: f64,
}

#[derive(Debug)]
pub(super) struct Tracked {
    k: usize,
    entries: Vec<Entry>,
    /// The entries' upper corners, one after another.
    highs: Vec<f64>,
    positions: Vec<Option<usize>>,
    /// The k highest entries, best first, and then at least those that tie with them. Stale from a
    /// correction until the next `rank`.
    front: Vec<Scored>,
    /// Since the last release.
    corrections: usize,
}

impl Tracked {
    pub(super) fn new(k: usize) -> Self {
        Self { k, entries: vec![], highs: vec![], positions: vec![], front: vec![], corrections: 0 }
    }

    pub(super) fn leaders(&self) -> &[Scored] {
        &self.front[..self.k.min(self.front.len())]
    }

    /// The k-th score, which is below every score while fewer than k rows are tracked.
    pub(super) fn kth(&self) -> f64 {
        self.front.get(self.k - 1).map_or(f64::NEG_INFINITY, |kth| kth.score.value())
    }

    pub(super) fn count(&self, slot: Slot) -> Option<Count> {
        let at = (*self.positions.get(slot.index())?)?;
        Some(self.entries[at].scored.score)
    }

    pub(super) fn add(&mut self, scored: Scored, cloud: &Cloud, reach: f64) {
        *scored.slot.entry(&mut self.positions) = Some(self.entries.len());
        self.entries.push(Entry { scored, is_certain: cloud.is_certain(), reach });
        self.highs.extend_from_slice(cloud.high());
        let rank = self.leaders().partition_point(|leader| leader.score >= scored.score);
        self.front.push(scored);
        let last = self.front.len() - 1;
        let after_leaders = self.k.min(last);
        self.front.swap(after_leaders, last);
        self.front[rank..=after_leaders].rotate_right(1);
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        let Some(at) = slot.entry(&mut self.positions).take() else { return };
        let width = self.highs.len() / self.entries.len();
        let last = self.highs.len() - width;
        self.highs.copy_within(last.., at * width);
        self.highs.truncate(last);
        self.entries.swap_remove(at);
        if let Some(moved) = self.entries.get(at) {
            self.positions[moved.scored.slot.index()] = Some(at);
        }
    }

    /// Applies to each score its share of a row that comes or goes.
    pub(super) fn correct(
        &mut self,
        cells: &Cells,
        cloud: &Cloud,
        correct: impl Fn(&mut Count, Count),
    ) {
        self.corrections += 1;
        if 3 * self.entries.len() > cells.len() {
            // With so many candidates, the grid rules out more rows than the list does.
            return cells.above(cloud, |slot, share| {
                if let Some(&Some(at)) = self.positions.get(slot.index()) {
                    correct(&mut self.entries[at].scored.score, share);
                }
                true
            });
        }
        let (low, is_certain) = (cloud.low(), cloud.is_certain());
        for (entry, high) in self.entries.iter_mut().zip(self.highs.chunks_exact(low.len())) {
            if Cloud::point_dominates(high, low) {
                let is_sure = is_certain && entry.is_certain;
                let share = if is_sure {
                    Count::ONE
                } else {
                    chance(cells.cloud(entry.scored.slot), cloud)
                };
                correct(&mut entry.scored.score, share);
            }
        }
    }

    pub(super) fn rank(&mut self) {
        // If all k leaders are still here, no new one is under the lowest of them.
        let counts = self.leaders().iter().map(|leader| self.count(leader.slot));
        let least = counts.min().flatten().filter(|_| self.front.len() >= self.k);
        let floor = least.unwrap_or_default() - Count::MARGIN;
        self.front.clear();
        let all = self.entries.iter().map(|entry| &entry.scored);
        self.front.extend(all.filter(|scored| scored.score >= floor));
        let best_first = |scored: &Scored| Reverse(scored.score);
        if self.front.len() > self.k {
            self.front.select_nth_unstable_by_key(self.k, best_first);
        }
        let leaders = self.k.min(self.front.len());
        self.front[..leaders].sort_unstable_by_key(best_first);
    }

    pub(super) fn answer(&self, answer: &mut Vec<Scored>) {
        answer.clone_from(&self.front);
        Scored::keep_best(self.k, answer);
    }

    /// Hands over the rows that have fallen out of reach. The more there are to check, the less often.
    pub(super) fn release(&mut self, mut take: impl FnMut(Scored)) {
        if self.corrections * CHECKS_AN_UPDATE < self.entries.len() {
            return;
        }
        self.corrections = 0;
        let kth = self.kth();
        for at in (0..self.entries.len()).rev() {
            let Entry { scored, reach, .. } = self.entries[at];
            if kth - scored.score.value() > reach.max(MARGIN) {
                self.remove(scored.slot);
                take(scored);
            }
        }
    }
}
