//! Reading files ahead of the ranking, on a thread of its own.

use std::sync::mpsc::{channel, sync_channel};
use std::thread;

use super::batch::Batch;
use super::lookout::Lookout;
use super::warnings::{HeldWarning, Warnings};
use crate::rows::OwnedRow;
use crate::stream::Stream;
use crate::{Error, Layout, Notify, Tolerated};

/// Batches start small, so that the ranking starts soon, and then grow.
const FIRST_ROWS: usize = 1 << 12;
const MOST_ROWS: usize = 1 << 15;
const MOST_BYTES: usize = 4 << 20;

/// Where `--where` keeps few rows, answers and signals do not wait for a full batch of them.
const MOST_FILTERED: u64 = 1 << 17;

/// The part of a job that reads.
pub(super) struct Reader<'a> {
    pub(super) stream: &'a mut Stream,
    pub(super) lookout: &'a mut Lookout,
    pub(super) layout: &'a Layout,
    pub(super) warnings: &'a Warnings,
    /// Leads to `warnings`.
    pub(super) notify: Notify,
    pub(super) may_leave_out: bool,
}

/// The rows that `--where` has left out, and what else was let pass.
pub(super) type LeftOut = (u64, Tolerated);

/// Some rows, with what was said while they were read.
#[derive(Default)]
pub(super) struct Delivery {
    pub(super) batch: Batch,
    pub(super) warnings: Vec<HeldWarning>,
    /// If it may leave anything out, the stream's counts after each row.
    pub(super) counts: Vec<LeftOut>,
    /// How the stream ended after them, if it did.
    pub(super) ending: Option<Result<(), Error>>,
}

impl Reader<'_> {
    /// Shows `take` one delivery after another, until the last or until it returns `false`.
    pub(super) fn deliver<E>(
        mut self,
        on_another_thread: bool,
        mut take: impl FnMut(&Delivery) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut sizes =
            std::iter::successors(Some(FIRST_ROWS), |rows| Some(MOST_ROWS.min(8 * rows)));
        let mut go_on = |delivery: &Delivery| Ok(take(delivery)? && delivery.ending.is_none());
        let threaded = on_another_thread.then(|| {
            thread::scope(|scope| {
                let ((full, filled), (spent, spare)) = (sync_channel(1), channel());
                let (reader, sizes) = (&mut self, &mut sizes);
                let read = move || {
                    for rows in sizes {
                        let delivery = reader.fill(spare.try_recv().unwrap_or_default(), rows);
                        let is_last = delivery.ending.is_some();
                        if full.send(delivery).is_err() || is_last {
                            break;
                        }
                    }
                };
                thread::Builder::new().spawn_scoped(scope, read).ok()?;
                for delivery in filled {
                    match go_on(&delivery) {
                        Ok(true) => _ = spent.send(delivery.batch),
                        ended => return Some(ended.map(drop)),
                    }
                }
                Some(Ok(()))
            })
        });
        if let Some(Some(ended)) = threaded {
            return ended;
        }
        let mut delivery = Delivery::default();
        for rows in sizes {
            delivery = self.fill(delivery.batch, rows);
            if !go_on(&delivery)? {
                break;
            }
        }
        Ok(())
    }

    fn fill(&mut self, mut batch: Batch, rows: usize) -> Delivery {
        batch.clear();
        let (mut row, mut counts) = (OwnedRow::default(), Vec::new());
        let (ending, warnings) = self.warnings.hold_during(|| {
            let most_filtered = self.stream.filtered() + MOST_FILTERED;
            while batch.len() < rows && batch.size() < MOST_BYTES {
                self.warnings.come_from(batch.len());
                match self.stream.read(&mut row) {
                    Ok(true) => self.lookout.observe(&row, self.stream, self.layout, &self.notify),
                    ending => return Some(ending.map(drop)),
                }
                batch.push(&mut row);
                if self.may_leave_out {
                    counts.push((self.stream.filtered(), self.stream.tolerated()));
                    if self.stream.filtered() > most_filtered {
                        break;
                    }
                }
            }
            None
        });
        Delivery { batch, warnings, counts, ending }
    }
}
