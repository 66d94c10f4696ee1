//! Notices a PT-k answer that is mostly far shorter than `k`, from the answers that are printed anyway.

use topk_ids::{Change, Changes, Query, Semantics};

/// How long the answer has been. It does no work for a row that leaves the answer as it was.
pub(super) struct Lengths {
    query: Query,
    window: u64,
    /// The answer's length from row `since` on. `None` until an answer has been seen.
    length: Option<usize>,
    since: u64,
    /// The full windows before row `since` whose answers were seen, and the short ones among them.
    seen: u64,
    short: u64,
}

impl Lengths {
    pub(super) fn new(query: Query, window: u64) -> Self {
        Self { query, window, length: None, since: 0, seen: 0, short: 0 }
    }

    /// From row `t` on, the answer has this `length`.
    pub(super) fn note(&mut self, t: u64, length: usize) {
        if let Some(before) = self.length {
            let full_windows = t.saturating_sub(self.since.max(self.window));
            self.seen += full_windows;
            self.short += if self.is_short(before, self.window) { full_windows } else { 0 };
        }
        (self.length, self.since) = (Some(length), t);
    }

    pub(super) fn note_changes(&mut self, t: u64, changes: Changes<'_>) {
        let all = changes.len();
        let left = changes.take_while(|change| matches!(change, Change::Leave(_))).count();
        self.note(t, self.length.unwrap_or(0) + (all - left) - left);
    }

    /// Fewer than half the rows that `pk-topk` would list.
    fn is_short(&self, length: usize, rows: u64) -> bool {
        2 * (length as u64) < rows.min(self.query.k as u64)
    }

    /// What to say of a stream that ended at row `t`, if anything.
    pub(super) fn advice(mut self, t: u64) -> Option<String> {
        let length = self.length.filter(|_| self.query.semantics == Semantics::PtK)?;
        self.note(t + 1, length);
        let Query { k, alpha, .. } = self.query;
        let finding = if self.seen > 1 {
            let percent = 100 * self.short / self.seen;
            (2 * self.short > self.seen)
                .then(|| format!("{percent}% of full windows had fewer than half of k={k} rows"))?
        } else {
            (self.is_short(length, t.min(self.window)))
                .then(|| format!("the last answer has fewer than half of k={k} rows"))?
        };
        Some(format!(
            "{finding} above alpha={alpha}; for k rows use --semantics pk-topk, or lower --alpha"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn advice(k: usize, lengths: &[(u64, usize)], end: u64) -> String {
        let mut seen = Lengths::new(Query::new(k, 0.5), 100);
        lengths.iter().for_each(|&(t, length)| seen.note(t, length));
        seen.advice(end).unwrap_or_default()
    }

    #[test]
    fn each_full_window_counts_once() {
        assert!(advice(10, &[(1, 10), (140, 4)], 199).starts_with("60% of full windows"));
        assert_eq!(advice(10, &[(1, 0), (150, 5)], 199), "");
    }

    #[test]
    fn without_a_run_of_full_windows_the_last_answer_is_judged() {
        assert!(advice(10, &[(500, 4)], 500).starts_with("the last answer"));
        assert!(advice(10, &[(1, 1), (9, 9), (50, 2)], 60).starts_with("the last answer"));
    }

    #[test]
    fn an_answer_is_not_short_for_want_of_rows() {
        assert_eq!(advice(1000, &[(100, 100)], 500), "");
        assert_eq!(advice(10, &[(3, 3)], 3), "");
    }
}
