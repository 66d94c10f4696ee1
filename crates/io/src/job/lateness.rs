//! What to say of rows that are out of order.

use std::time::Duration;

use topk_ids::{Arrival, Stats};

use crate::Length;

/// So many late rows show that the stream is not in order, rather than that a few rows straggle.
const EVIDENT: u64 = 1000;

/// The first row after the clocks go back is this far behind.
const CLOCK_CHANGE: std::ops::RangeInclusive<Duration> =
    Duration::from_secs(45 * 60)..=Duration::from_secs(3600);

const REMEDY: &str = "add --sort, name each source's file on its own, or allow more --lateness";

/// The most wild rows that get a warning each.
const WILD_WARNINGS: u64 = 3;

pub(super) enum Remark {
    Warning(String),
    /// To go on would print answers that leave out most rows.
    Stop(String),
}

#[derive(Default)]
pub(super) struct Lateness {
    /// Whether times have no offset, so that a change of the clocks looks like disorder.
    is_naive: bool,
    /// The late and wild rows that no change of the clocks explains, and those of them since the last
    /// row that was in time.
    disordered: u64,
    in_a_row: u64,
    /// Whether the rows since that one are those of a repeated hour, and how many ever were.
    is_repeating: bool,
    repeated: u64,
    wild: u64,
    has_warned: bool,
}

impl Lateness {
    pub(super) fn new(is_naive: bool) -> Self {
        Self { is_naive, ..Self::default() }
    }

    /// Follows the arrival of the row numbered `t`.
    #[inline]
    pub(super) fn observe(&mut self, arrival: Arrival, t: u64) -> Option<Remark> {
        match arrival {
            Arrival::Late { behind, .. } => self.late(behind, t),
            Arrival::TakesBack { row, .. } => self.wild(row, t),
            Arrival::InDoubt => None,
            _ => {
                (self.in_a_row, self.is_repeating) = (0, false);
                None
            }
        }
    }

    #[cold]
    fn late(&mut self, behind: Duration, t: u64) -> Option<Remark> {
        let starts = self.in_a_row == 0 && self.is_naive && CLOCK_CHANGE.contains(&behind);
        self.is_repeating = (self.is_repeating || starts) && behind <= *CLOCK_CHANGE.end();
        if self.is_repeating {
            self.repeated += 1;
        } else {
            (self.disordered, self.in_a_row) = (self.disordered + 1, self.in_a_row + 1);
        }
        let behind = Length(behind.into());
        if self.in_a_row >= EVIDENT {
            return Some(Remark::Stop(format!(
                "the last {EVIDENT} rows were late, this one by {behind}; {REMEDY}"
            )));
        }
        self.stop_if_most(t).or_else(|| {
            let remedy = match self.is_repeating {
                true => "if the clocks went back, add --timezone; else add --sort, or allow more --lateness",
                false => REMEDY,
            };
            let warning = format!("the row is {behind} behind the latest time, and such rows are not ranked; {remedy}");
            (!std::mem::replace(&mut self.has_warned, true)).then_some(Remark::Warning(warning))
        })
    }

    #[cold]
    fn wild(&mut self, row: u64, t: u64) -> Option<Remark> {
        (self.disordered, self.wild) = (self.disordered + 1, self.wild + 1);
        self.stop_if_most(t).or_else(|| {
            let warning = format!("the time of row {row} was far ahead of the rows after it, so it is no longer ranked");
            (self.wild <= WILD_WARNINGS).then_some(Remark::Warning(warning))
        })
    }

    fn stop_if_most(&self, t: u64) -> Option<Remark> {
        (self.disordered >= EVIDENT && 2 * self.disordered > t)
            .then(|| most_are_late(self.disordered, t))
    }

    /// What is left to say at the end of the stream.
    pub(super) fn conclude(&self, stats: &Stats) -> Option<Remark> {
        let disordered = stats.rows_late + stats.rows_wild - self.repeated;
        if 2 * disordered > stats.rows {
            return Some(most_are_late(disordered, stats.rows));
        }
        (stats.rows_late > 0 && !self.has_warned).then(|| {
            Remark::Warning(format!(
                "{} of the rows came too late to be ranked; {REMEDY}",
                stats.rows_late
            ))
        })
    }
}

fn most_are_late(late: u64, rows: u64) -> Remark {
    Remark::Stop(format!("{late} of {rows} rows are too far out of order to be ranked; {REMEDY}"))
}
