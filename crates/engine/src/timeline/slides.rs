use std::collections::BTreeMap;
use std::time::Duration;

use topk_ids_window::Periods;

use crate::Time;
use crate::admission::{Admission, HeldRow};
use crate::groups::Groups;
use crate::view::Scoring;

/// The windows of a slide in time. The groups hold one of them at a time, and rows beyond its end wait.
pub(crate) struct Slides {
    periods: Periods,
    /// Of a window, unless it counts rows.
    length: Option<Duration>,
    /// How long after its end a window stays open for late rows.
    wait: Duration,
    /// Of the window that the groups hold; `None` before the first.
    pub(crate) end: Option<Time>,
    /// Whether that window still takes rows. Once it does not, its reports are due.
    is_open: bool,
    /// The rows beyond its end, by time and number.
    early: BTreeMap<(Time, u64), HeldRow>,
    /// The highest number of a row that no longer waits.
    pub(crate) newest: u64,
}

impl Slides {
    pub(super) fn new(periods: Periods, length: Option<Duration>, wait: Duration) -> Self {
        Self { periods, length, wait, end: None, is_open: false, early: BTreeMap::new(), newest: 0 }
    }

    /// Of the window that the groups hold, if it is one in time.
    pub(crate) fn start(&self) -> Option<Time> {
        Some(self.end? - self.length?)
    }

    /// Whether the first window that holds `time` has been reported.
    #[inline]
    pub(super) fn has_passed(&self, time: Time) -> bool {
        self.end.is_some_and(|end| time < end - self.periods.slide())
    }

    #[inline]
    pub(super) fn place(&mut self, row: &Admission<'_>, groups: &mut Groups, scoring: &Scoring) {
        let (time, number) = (row.stamp.time, row.stamp.number);
        if !self.end.is_some_and(|end| is_before(time, end)) {
            self.early.insert((time, number), row.hold());
            return;
        }
        self.newest = self.newest.max(number);
        // A slide longer than the window passes over some rows.
        if self.start().is_none_or(|start| start <= time) {
            groups.admit(row, scoring);
        }
    }

    /// Closes the window, or opens the next. Returns whether there was either to do at the time `now`.
    #[inline]
    pub(super) fn step(
        &mut self,
        now: Time,
        has_ended: bool,
        groups: &mut Groups,
        scoring: &Scoring,
    ) -> bool {
        // No row that is on time is earlier than this.
        let horizon = if has_ended { Time::MAX } else { now - self.wait };
        if self.is_open {
            let is_over =
                self.end.is_some_and(|end| end <= horizon && (has_ended || end < Time::MAX));
            if is_over {
                self.is_open = false;
                groups.make_all_due(|_| true);
            }
            return is_over;
        }
        let is_last = has_ended && self.early.is_empty();
        if !is_last {
            self.open_next(horizon, groups, scoring);
        }
        !is_last
    }

    fn open_next(&mut self, horizon: Time, groups: &mut Groups, scoring: &Scoring) {
        groups.release_idle();
        let mut end = self.end.map_or(Time::MIN, |end| end + self.periods.slide());
        // Where no row can leave, there is nothing to report until the next one comes.
        if self.length.is_none() || groups.all().all(|(_, group)| group.ranking.window.is_empty()) {
            let next_row = self.early.keys().next().map_or(horizon, |&(time, _)| time.min(horizon));
            end = end.max(self.periods.end_after(next_row));
        }
        (self.end, self.is_open) = (Some(end), true);
        groups.advance(end - Duration::from_nanos(1), scoring, None);
        while let Some(row) = self.early.first_entry().filter(|row| is_before(row.key().0, end)) {
            let row = row.remove();
            self.place(&row.admission(), groups, scoring);
        }
    }

    pub(super) fn early(&self) -> impl Iterator<Item = &HeldRow> {
        self.early.values()
    }
}

/// The window at the end of time takes whatever is left.
#[inline]
fn is_before(time: Time, end: Time) -> bool {
    time < end || end == Time::MAX
}
