use std::ops::Range;

use super::outbox::Outbox;
use super::threads::{Queue, join, on_each};
use crate::admission::{Admission, Stamp};
use crate::groups::{GroupId, Groups, UNGROUPED};
use crate::intake::Intake;
use crate::view::Scoring;
use crate::{Error, Row};

/// Fewer rows than this do not pay for a thread.
const ROWS_FOR_A_THREAD: usize = 256;

/// A look-up is far less work than ranking a row.
const LOOK_UPS_FOR_A_THREAD: usize = 2048;

/// A thread takes about so many shares of the groups, so that none is left working alone for long.
const SHARES_FOR_A_THREAD: usize = 16;

/// Rows that the imputer has seen, and that their groups have not.
pub(super) struct Backlog<'a> {
    rows: &'a [Row<'a>],
    /// For each row before the `rejection`, its stamp and its part of `memos`.
    stamps: Vec<(Stamp, Range<usize>)>,
    memos: Vec<f64>,
    /// For each row, its group if that was open already. Empty unless they were looked up ahead.
    open_groups: Vec<Option<GroupId>>,
    pub(super) rejection: Option<Error>,
}

impl<'a> Backlog<'a> {
    pub(super) fn arrive(rows: &'a [Row<'a>], intake: &mut Intake, scoring: &mut Scoring) -> Self {
        let (mut stamps, mut memos) =
            (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
        let arrived = rows.iter().try_for_each(|row| {
            let observed = intake.check(row, scoring)?;
            let ((stamp, memo), start) = (intake.arrive(row, observed, scoring), memos.len());
            if !memo.is_empty() {
                memos.extend_from_slice(memo);
            }
            stamps.push((stamp, start..memos.len()));
            Ok(())
        });
        Self { rows, stamps, memos, open_groups: Vec::new(), rejection: arrived.err() }
    }

    /// As [`arrive`](Self::arrive), while a spare thread looks up the rows' `groups`. It opens none, since a
    /// row may yet be rejected.
    pub(super) fn arrive_and_look_up(
        rows: &'a [Row<'a>],
        intake: &mut Intake,
        scoring: &mut Scoring,
        groups: &Groups,
        threads: usize,
    ) -> Self {
        if threads == 1 || rows.len() < LOOK_UPS_FOR_A_THREAD || rows[0].group.is_none() {
            return Self::arrive(rows, intake, scoring);
        }
        let (ids, mut arrived, mut open_groups) = (groups.ids(), None, Vec::new());
        join(
            || arrived = Some(Self::arrive(rows, intake, scoring)),
            || open_groups.extend(rows.iter().map(|row| ids.get(row.group?).copied())),
        );
        Self { open_groups, ..arrived.expect("`join` does both") }
    }

    /// Admits the rows to their `groups`, and returns the changes after each.
    pub(super) fn rank(
        &self,
        groups: &mut Groups,
        scoring: &Scoring,
        threads: usize,
    ) -> Vec<Outbox> {
        // Batches have no windows in time, so to enrol in an open group is only to find it.
        let places = by_group(self.stamps.iter().enumerate().map(|(place, (stamp, _))| {
            let enrol = |name| groups.enrol(name, stamp.time);
            let open = self.open_groups.get(place).copied().flatten();
            open.unwrap_or_else(|| self.rows[place].group.map_or(UNGROUPED, enrol))
        }));
        let runs = places.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run));
        let mut tasks: Vec<_> = groups.borrow_each(runs).collect();
        let threads = threads.min(tasks.len()).min(places.len() / ROWS_FOR_A_THREAD).max(1);
        let share = tasks.len().div_ceil(threads * SHARES_FOR_A_THREAD).max(1);
        let shares = Queue::new(tasks.chunks_mut(share));
        on_each(threads, || {
            let mut outbox = Outbox::new(self.rows[0].cells.len());
            for (ranking, run) in shares.take().flatten() {
                for &(group, place) in *run {
                    let (row, (stamp, memo)) = (self.rows[place], &self.stamps[place]);
                    let memo = &self.memos[memo.clone()];
                    ranking.admit(&Admission { row, stamp: *stamp, memo }, scoring);
                    let found = ranking.find_changes(scoring);
                    outbox.note(stamp.number, group, ranking, found);
                }
            }
            outbox
        })
    }
}

/// Each row's group and place, in order of both.
fn by_group(groups: impl Iterator<Item = GroupId>) -> Vec<(GroupId, usize)> {
    let mut places: Vec<_> = groups.zip(0..).collect();
    let ids = places.iter().map(|row| row.0 + 1).max().unwrap_or(0);
    // Counting is faster than sorting, unless most groups have no row here.
    if ids > places.len() {
        places.sort_unstable();
        return places;
    }
    let mut next = vec![0; ids + 1];
    places.iter().for_each(|row| next[row.0 + 1] += 1);
    (1..ids).for_each(|id| next[id] += next[id - 1]);
    for row in places.clone() {
        places[next[row.0]] = row;
        next[row.0] += 1;
    }
    places
}
