//! How fast rows come.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration};

/// The rate is that of this last stretch. After a longer silence, the silence is shown instead.
const RECENT: Duration = Duration::from_secs(5);

/// A moment, and the number of the newest row then.
type Reading = (Instant, u64);

pub(super) struct Pace {
    first: Reading,
    /// The first reading that saw the newest row.
    newest: Reading,
    /// Never empty.
    recent: VecDeque<Reading>,
}

impl Pace {
    pub(super) fn new(now: Instant, t: u64) -> Self {
        Self { first: (now, t), newest: (now, t), recent: [(now, t)].into() }
    }

    pub(super) fn recent(&mut self, now: Instant, t: u64) -> String {
        if t != self.newest.1 {
            self.newest = (now, t);
        }
        self.recent.push_back((now, t));
        while self.recent.get(1).is_some_and(|second| now - second.0 >= RECENT) {
            self.recent.pop_front();
        }
        match now - self.newest.0 {
            silence if silence >= RECENT => format!("no row for {}", HumanDuration(silence)),
            _ => rate(self.recent[0], (now, t)),
        }
    }

    pub(super) fn overall(&self, now: Instant, t: u64) -> String {
        format!("{} · ended", rate(self.first, (now, t)))
    }
}

fn rate(from: Reading, to: Reading) -> String {
    match (to.1 - from.1) as f64 / (to.0 - from.0).as_secs_f64().max(1e-6) {
        rate @ ..10.0 => format!("{rate:.1} rows/s"),
        rate => format!("{} rows/s", HumanCount(rate.round() as u64)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_fades_into_a_silence() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let mut pace = Pace::new(start, 0);
        assert_eq!(pace.recent(at(1), 2000), "2,000 rows/s");
        assert_eq!(pace.recent(at(9), 2000), "no row for 8 seconds");
        assert_eq!(pace.recent(at(14), 2001), "0.2 rows/s");
        assert_eq!(pace.overall(at(20), 2001), "100 rows/s · ended");
    }
}
