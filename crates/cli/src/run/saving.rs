use std::time::{Duration, Instant};

use topk_ids::Extent;
use topk_ids_io::Settings;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);

/// When the next checkpoint is due.
pub(super) struct Saving {
    interval: Extent,
    rows: u64,
    since: Instant,
}

impl Saving {
    /// `None` without `--checkpoint`.
    pub(super) fn new(settings: &Settings) -> Option<Self> {
        let interval = settings.checkpoint_every.map_or(DEFAULT_INTERVAL.into(), |every| every.0);
        settings.checkpoint.as_ref().map(|_| Self { interval, rows: 0, since: Instant::now() })
    }

    /// Counts a row.
    pub(super) fn is_due(&mut self) -> bool {
        self.rows += 1;
        match self.interval {
            Extent::Rows(rows) => self.rows >= rows,
            Extent::Time(interval) => self.since.elapsed() >= interval,
        }
    }

    pub(super) fn restart(&mut self) {
        (self.rows, self.since) = (0, Instant::now());
    }
}
