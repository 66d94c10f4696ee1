use crate::{Interval, RangeCounter, Why};

/// Counts the results that have a derivation inside a window, each once, in O(log n) a query.
///
/// Of a result's intervals, take those that contain no other, in order. A window holds an unbroken run
/// of them, and so one more of them than of the hulls of neighbours, unless it holds none.
#[derive(Clone, Debug)]
pub struct ResultCounter {
    timeless: u64,
    tightest: RangeCounter,
    neighbours: RangeCounter,
}

impl ResultCounter {
    /// Stores one annotation for each result.
    pub fn new<'a>(results: impl IntoIterator<Item = &'a Why>) -> Self {
        let (mut timeless, mut tightest, mut neighbours) = (0, Vec::new(), Vec::new());
        for result in results {
            if result.timeless() {
                timeless += 1;
                continue;
            }
            let own = result.tightest();
            neighbours.extend(own.windows(2).map(|pair| (pair[0].hull(pair[1]), 1)));
            tightest.extend(own.into_iter().map(|interval| (interval, 1)));
        }
        let [tightest, neighbours] = [tightest, neighbours].map(RangeCounter::new);
        Self { timeless, tightest, neighbours }
    }

    /// How many results need no fact outside `window`.
    pub fn within(&self, window: Interval) -> u64 {
        self.timeless + self.tightest.within(window) - self.neighbours.within(window)
    }
}
