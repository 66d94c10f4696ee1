//! The rows whose scores are kept current: the answer and the candidates.

use std::cmp::Reverse;

use topk_ids_model::Cloud;
use topk_ids_synopsis::Slot;

use super::MARGIN;
use super::cells::Cells;
use super::pair::chance;
use crate::dominating::choose;
use crate::{Count, Scored};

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
    /// The k highest entries, best first. Stale from a correction until the next `rank`.
    leaders: Vec<Scored>,
}

impl Tracked {
    pub(super) fn new(k: usize) -> Self {
        Self { k, entries: vec![], highs: vec![], positions: vec![], leaders: vec![] }
    }

    pub(super) fn leaders(&self) -> &[Scored] {
        &self.leaders
    }

    /// The k-th score, which is below every score while fewer than k rows are tracked.
    pub(super) fn kth(&self) -> f64 {
        self.leaders.get(self.k - 1).map_or(f64::NEG_INFINITY, |kth| kth.score.value())
    }

    pub(super) fn count(&self, slot: Slot) -> Option<Count> {
        let at = (*self.positions.get(slot.index())?)?;
        Some(self.entries[at].scored.score)
    }

    pub(super) fn add(&mut self, scored: Scored, cloud: &Cloud, reach: f64) {
        *scored.slot.entry(&mut self.positions) = Some(self.entries.len());
        self.entries.push(Entry { scored, is_certain: cloud.is_certain(), reach });
        self.highs.extend_from_slice(cloud.high());
        let rank = self.leaders.partition_point(|leader| leader.score >= scored.score);
        self.leaders.insert(rank, scored);
        self.leaders.truncate(self.k);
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
        let (low, is_certain) = (cloud.low(), cloud.is_certain());
        for (entry, high) in self.entries.iter_mut().zip(self.highs.chunks_exact(low.len())) {
            let share = if is_certain && entry.is_certain {
                Count::whole(Cloud::point_dominates(high, low).into())
            } else {
                chance(cells.cloud(entry.scored.slot), cloud)
            };
            correct(&mut entry.scored.score, share);
        }
    }

    pub(super) fn rank(&mut self) {
        // If all k leaders are still here, no new one is under the lowest of them.
        let counts = self.leaders.iter().map(|leader| self.count(leader.slot));
        let floor = counts.min().flatten().filter(|_| self.leaders.len() == self.k);
        self.leaders.clear();
        let all = self.entries.iter().map(|entry| entry.scored);
        self.leaders.extend(all.filter(|scored| Some(scored.score) >= floor));
        if self.leaders.len() > self.k {
            self.leaders.select_nth_unstable_by_key(self.k, |scored| Reverse(scored.score));
            self.leaders.truncate(self.k);
        }
        self.leaders.sort_unstable_by_key(|scored| Reverse(scored.score));
    }

    /// Gives the answer, and hands the rows that have fallen out of reach to `release`.
    pub(super) fn answer(&mut self, answer: &mut Vec<Scored>, mut release: impl FnMut(Scored)) {
        answer.clear();
        let kth = self.kth();
        for at in (0..self.entries.len()).rev() {
            let Entry { scored, reach, .. } = self.entries[at];
            let gap = kth - scored.score.value();
            if gap <= MARGIN {
                answer.push(scored);
            } else if gap > reach {
                self.remove(scored.slot);
                release(scored);
            }
        }
        choose(self.k, answer);
    }
}
