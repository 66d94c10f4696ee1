use indicatif::{HumanCount, ProgressBar};
use topk_ids_io::Progress;

/// The most rows between two looks at the bar.
const PROGRESS_ROWS: u64 = 1024;

/// Keeps a progress bar, if there is one, up with the stream.
pub(super) struct Bar<'a> {
    bar: Option<&'a ProgressBar>,
    progress: Progress,
    /// The bytes and the row that it shows.
    shown: (u64, u64),
}

impl<'a> Bar<'a> {
    pub(super) fn new(bar: Option<&'a ProgressBar>, progress: Progress) -> Self {
        Self { bar, progress, shown: (0, 0) }
    }

    #[inline]
    pub(super) fn follow(&mut self, t: u64) {
        let Some(bar) = self.bar else { return };
        if t >= self.shown.1 + PROGRESS_ROWS || self.progress.read() != self.shown.0 {
            self.shown = (self.progress.read(), t);
            bar.set_position(self.shown.0);
            bar.set_message(format!("row {}", HumanCount(t)));
        }
    }
}
