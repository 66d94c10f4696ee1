//! Who was in the answer of one group, when, and how surely.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use topk_ids::Interval;

use super::steps::{Steps, Summary};
use crate::run::standing::{Member, Place, Standing};

/// The most rows that are listed for their scores.
const MOST_PEAKS: usize = 10;

/// Which keys matter shows only at the end, so more are followed than are drawn.
pub(super) const FOLLOWED_PER_LANE: usize = 5;

/// Who held a lane during some rows. Its sums count each holder once for each row.
#[derive(Default)]
pub(super) struct Tenure {
    pub(super) held: u64,
    pub(super) imputed: u64,
    p_sum: f64,
    /// The holder with the highest score.
    pub(super) best: Option<Arc<Member>>,
}

impl Tenure {
    fn add(&mut self, place: &Place, rows: u64) {
        self.held += rows;
        self.imputed += if place.member.imputed.is_empty() { 0 } else { rows };
        self.p_sum += place.p * rows as f64;
        self.consider(&place.member);
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        self.held += other.held;
        self.imputed += other.imputed;
        self.p_sum += other.p_sum;
        other.best.iter().for_each(|member| self.consider(member));
    }

    fn consider(&mut self, member: &Arc<Member>) {
        if self.best.as_ref().is_none_or(|best| best.score < member.score) {
            self.best = Some(Arc::clone(member));
        }
    }

    pub(super) fn mean_p(&self) -> f64 {
        self.p_sum / self.held as f64
    }
}

impl Summary for Tenure {
    fn merge(&mut self, later: Self) {
        self.absorb(&later);
    }
}

pub(super) type Lane = Steps<Tenure>;

impl Lane {
    /// Counts each holder once for each row, in a stream that ended at row `t`.
    pub(super) fn held(&self, t: u64) -> u64 {
        self.up_to(t).map(|(_, tenure)| tenure.held).sum()
    }
}

/// A row with one of the highest scores, and its time in the answer.
pub(super) struct Peak {
    pub(super) member: Arc<Member>,
    /// The first and the last row after which it was in the answer.
    pub(super) first: u64,
    pub(super) last: u64,
    pub(super) p: Interval,
}

/// How many lanes of each kind a history may have.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub(super) ranks: usize,
    pub(super) keys: usize,
}

pub(super) struct History {
    room: Room,
    /// The last answer. It stands from its own row on, and is not yet in the lanes.
    pub(super) last: Arc<Standing>,
    pub(super) ranks: Vec<Lane>,
    /// The keys that were first to enter the answer; after the end, those of them that held most.
    pub(super) keys: BTreeMap<String, Lane>,
    pub(super) other_keys: Option<Lane>,
    /// Highest first.
    pub(super) peaks: Vec<Peak>,
    /// The length of the longest answer.
    pub(super) longest: usize,
}

impl History {
    pub(super) fn new(room: Room) -> Self {
        let (ranks, keys, peaks) = Default::default();
        Self { room, last: Arc::default(), ranks, keys, other_keys: None, peaks, longest: 0 }
    }

    pub(super) fn post(&mut self, standing: &Arc<Standing>) {
        self.longest = self.longest.max(standing.len);
        let before = std::mem::replace(&mut self.last, Arc::clone(standing));
        self.credit(&before, standing.t);
    }

    /// Lets the last answer stand to the stream's last row, `t`.
    pub(super) fn end(&mut self, t: u64) {
        self.credit(&Arc::clone(&self.last), t + 1);
        let keys = self.keys.values_mut().chain(&mut self.other_keys);
        self.ranks.iter_mut().chain(keys).for_each(|lane| lane.reach(t));

        let mut keys: Vec<_> = std::mem::take(&mut self.keys).into_iter().collect();
        keys.sort_by_cached_key(|(_, lane)| Reverse(lane.held(t)));
        for (_, lane) in keys.split_off(self.room.keys.min(keys.len())) {
            match &mut self.other_keys {
                Some(others) => others.overlay(lane),
                None => self.other_keys = Some(lane),
            }
        }
        self.keys = keys.into_iter().collect();
    }

    fn credit(&mut self, standing: &Standing, until: u64) {
        let rows = standing.t.max(1)..until;
        for (at, place) in standing.places.iter().enumerate() {
            self.note_peak(place, &rows);
            if rows.is_empty() {
                continue;
            }
            let hold = |lane: &mut Lane| lane.spread(rows.clone(), |it, rows| it.add(place, rows));
            if at < self.room.ranks {
                self.ranks.resize_with(self.ranks.len().max(at + 1), Lane::default);
                hold(&mut self.ranks[at]);
            }
            let has_room = self.keys.len() < FOLLOWED_PER_LANE * self.room.keys;
            match self.keys.get_mut(&place.member.key) {
                Some(lane) => hold(lane),
                None if has_room => hold(self.keys.entry(place.member.key.clone()).or_default()),
                None if self.room.keys > 0 => hold(self.other_keys.get_or_insert_default()),
                None => {}
            }
        }
    }

    fn note_peak(&mut self, Place { member, p, .. }: &Place, rows: &Range<u64>) {
        if self.peaks.get(MOST_PEAKS - 1).is_some_and(|lowest| member.score < lowest.member.score) {
            return;
        }
        let (first, last, p) =
            (rows.start, rows.start.max(rows.end.max(1) - 1), Interval::point(*p));
        if let Some(peak) = self.peaks.iter_mut().find(|peak| peak.member.row == member.row) {
            (peak.last, peak.p) = (last, peak.p.hull(p));
        } else {
            let at = self.peaks.partition_point(|peak| peak.member.score >= member.score);
            self.peaks.insert(at, Peak { member: Arc::clone(member), first, last, p });
            self.peaks.truncate(MOST_PEAKS);
        }
    }
}
