//! Counts the results that each shorter window keeps.

use topk_ids_provenance::{Interval, ResultCounter, Why};

use super::shape::Shape;

/// Of a longer window, so many evenly spaced lengths are tried.
const MAX_LENGTHS: u64 = 100_000;
/// So many results share a counter. Counts add up over batches, so memory does not grow.
const BATCH: usize = 1 << 16;

/// How many results survive in windows of `back` + 1 time points.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    pub(super) back: u64,
    pub(super) sliding: u64,
    /// `None` if the query's window has a step of its own.
    pub(super) tumbling: Option<u64>,
}

pub(super) struct Tally {
    shape: Shape,
    /// Ascending, up to the query's own window.
    kept: Vec<Kept>,
    /// The ascending anchors of the batch's results.
    anchors: Vec<u64>,
    /// What each of them needs of its window. Every interval contains the anchor.
    needs: Vec<Why>,
}

impl Tally {
    pub(super) fn new(shape: Shape) -> Self {
        let stride = shape.back.div_ceil(MAX_LENGTHS).max(1);
        let shorter = (0..shape.back.div_ceil(stride)).map(|index| index * stride);
        let none = |back| Kept { back, sliding: 0, tumbling: (shape.step == 1).then_some(0) };
        let kept = shorter.chain([shape.back]).map(none).collect();
        Self { shape, kept, anchors: Vec::new(), needs: Vec::new() }
    }

    /// Adds a result at `time`, which is not before the last one's.
    pub(super) fn add(&mut self, time: u64, needs: &Why) {
        self.anchors.push(time - time % self.shape.step);
        self.needs.push(needs.tightest().into_iter().map(|interval| (interval, true)).collect());
        if self.needs.len() == BATCH {
            self.count();
        }
    }

    pub(super) fn finish(mut self) -> Vec<Kept> {
        self.count();
        self.kept
    }

    fn count(&mut self) {
        // Measured backwards from their anchors, the sliding windows of one length are one window.
        let ages = |(needs, anchor): (&Why, &u64)| -> Why {
            needs.terms().map(|(at, _)| (Interval::new(0, anchor - at.start()), true)).collect()
        };
        let ages: Vec<_> = self.needs.iter().zip(&self.anchors).map(ages).collect();
        let (by_age, by_time) = (ResultCounter::new(&ages), ResultCounter::new(&self.needs));
        for Kept { back, sliding, tumbling } in &mut self.kept {
            *sliding += by_age.within(Interval::new(0, *back));
            let Some(tumbling) = tumbling else { continue };
            // A result can only be in the tumbling window that has its anchor.
            let mut later = &self.anchors[..];
            while let Some(anchor) = later.first() {
                let start = anchor - anchor % back.saturating_add(1);
                let window = Interval::new(start, start.saturating_add(*back));
                *tumbling += by_time.within(window);
                later = &later[later.partition_point(|&anchor| anchor <= window.end())..];
            }
        }
        self.anchors.clear();
        self.needs.clear();
    }
}
