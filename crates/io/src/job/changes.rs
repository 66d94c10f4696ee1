//! The changes of a whole file, many rows at a time.

use std::ops::Range;
use std::time::{Duration, Instant};

use topk_ids::{Changes, Engine};

use super::Job;
use super::ahead::Reader;
use super::batch::Batch;
use super::lateness::{Lateness, Remark};
use crate::{Error, Notify, interrupt};

/// However slow the ranking, it pauses about this often.
const BETWEEN_PAUSES: Duration = Duration::from_millis(100);
const FIRST_STRIDE: usize = 256;

/// Is shown the changes of a [job](Job::rank_rest).
pub trait Listener {
    /// Why it stops a job.
    type Stop: From<Error>;

    /// The changes of one report.
    fn changes(&mut self, changes: Changes<'_>);

    /// All changes up to the row numbered `t` have been shown.
    fn pause(&mut self, t: u64) -> Result<(), Self::Stop>;
}

impl Job {
    /// Whether nothing is wanted of single rows from here on: no feed, alert, checkpoint or warm-up.
    #[inline]
    pub fn can_rank_rest(&self) -> bool {
        let is_warm = self.warmup.rows.is_empty() && self.warmup.error.is_none();
        is_warm && !self.progress().is_feed() && self.alerts.is_none() && self.position.is_none()
    }

    /// Gives the changes that would come of [advancing](Self::advance) to the end, but faster. Only if it
    /// [can](Self::can_rank_rest).
    pub fn rank_rest<L: Listener>(&mut self, listener: &mut L) -> Result<(), L::Stop> {
        let files = self.stream.names();
        let Self {
            stream,
            survey,
            gaps,
            layout,
            warnings,
            engine,
            lateness,
            notify,
            settings,
            row,
            ..
        } = self;
        let is_timed = stream.times().is_some();
        let mut ranker = Ranker { engine, lateness, notify, files };
        let mut stride = FIRST_STRIDE;
        let reader =
            Reader { notify: warnings.before(notify), stream, survey, gaps, layout, warnings };
        reader.deliver(settings.threads_in_effect() > 1, |delivery| {
            delivery.warnings.iter().for_each(|warning| notify(warning));
            let (batch, mut done) = (&delivery.batch, 0);
            while done < batch.len() && !interrupt::has_come() {
                let (rows, start) = (done..batch.len().min(done + stride), Instant::now());
                done = rows.end;
                (row.file, row.line) = batch.place(done - 1);
                if is_timed {
                    ranker.rank_each(batch, rows, listener)?;
                } else {
                    ranker.rank_all(batch, rows, listener)?;
                }
                let is_quick = start.elapsed() < BETWEEN_PAUSES;
                stride = if is_quick { 2 * stride.min(batch.len()) } else { stride.div_ceil(2) };
                listener.pause(ranker.engine.t())?;
            }
            if interrupt::has_come() {
                return Ok(false);
            }
            delivery.ending.clone().transpose()?;
            Ok(true)
        })
    }
}

struct Ranker<'a> {
    engine: &'a mut Engine,
    lateness: &'a mut Lateness,
    notify: &'a Notify,
    files: Vec<String>,
}

impl Ranker<'_> {
    fn error_at(&self, batch: &Batch, row: usize, problem: impl std::fmt::Display) -> Error {
        let (file, line) = batch.place(row);
        Error::on_line(&self.files[file], line, problem)
    }

    fn rank_all(
        &mut self,
        batch: &Batch,
        rows: Range<usize>,
        listener: &mut impl Listener,
    ) -> Result<(), Error> {
        let first = self.engine.t() + 1;
        let pushed =
            self.engine.push_batch(batch.rows(rows.clone()), |changes| listener.changes(changes));
        pushed.map_err(|error| {
            let number = match error {
                topk_ids::Error::Unanswerable { t, .. } => t,
                _ => self.engine.t() + 1,
            };
            self.error_at(batch, rows.start + (number - first) as usize, error)
        })
    }

    /// Any row with a time may be late.
    fn rank_each(
        &mut self,
        batch: &Batch,
        rows: Range<usize>,
        listener: &mut impl Listener,
    ) -> Result<(), Error> {
        for (at, row) in rows.clone().zip(batch.rows(rows)) {
            let arrival = self.engine.push(row).map_err(|error| self.error_at(batch, at, error))?;
            match self.lateness.observe(arrival, batch.time(at), self.engine.t()) {
                Some(Remark::Warning(warning)) => {
                    (self.notify)(&self.error_at(batch, at, warning).to_string())
                }
                Some(Remark::Stop(problem)) => return Err(self.error_at(batch, at, problem)),
                None => {}
            }
            loop {
                match self.engine.next_changes() {
                    Ok(Some(changes)) => listener.changes(changes),
                    Ok(None) => break,
                    Err(error) => return Err(self.error_at(batch, at, error)),
                }
            }
        }
        Ok(())
    }
}
