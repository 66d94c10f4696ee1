use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use topk_ids_model::{Distribution, Interval, decimal};

/// How many recent changes a sample keeps.
const CAPACITY: usize = 512;

/// The most recent changes of a column or errors of a model, each as its two ends, so that rounding can
/// wait.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sample {
    ring: Vec<(f64, f64)>,
    recorded: u64,
    latest: Option<Taken>,
}

/// A snapshot of a sample.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Taken {
    id: u64,
    range: Interval,
    /// The count of recorded changes from which it is out of date.
    expiry: u64,
}

impl Sample {
    /// Records a change, unless one of its ends is a hole.
    #[inline]
    pub(crate) fn record(&mut self, from: f64, to: f64) {
        if (to - from).is_nan() {
            return;
        }
        match self.ring.get_mut(self.recorded as usize % CAPACITY) {
            Some(oldest) => *oldest = (from, to),
            None => self.ring.push((from, to)),
        }
        self.recorded += 1;
    }

    pub(crate) fn len(&self) -> usize {
        self.ring.len()
    }

    pub(crate) fn snapshot(&self) -> Option<u64> {
        self.latest.map(|taken| taken.id)
    }

    /// A small sample is followed change by change, and a full one each time half of it is new.
    fn snapshot_life(&self) -> u64 {
        (self.len() * self.len() / (2 * CAPACITY)).max(1) as u64
    }
}

const PAGE: usize = 32;

type Snapshot = (u64, Arc<Distribution>);

/// Frozen distributions of samples. A memo names one, which fixes its row's distribution.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Snapshots {
    max_instances: usize,
    /// In order of their ids, and never empty. Copies share the pages, and so cost little.
    pages: Vec<Arc<Vec<Snapshot>>>,
    next_id: u64,
}

impl Snapshots {
    pub(crate) fn new(max_instances: usize) -> Self {
        Self { max_instances, pages: Vec::new(), next_id: 0 }
    }

    /// The id and range of a fresh enough snapshot of `sample`. With no changes, nothing changes.
    pub(crate) fn of(&mut self, sample: &mut Sample) -> (u64, Interval) {
        let fresh = sample.latest.filter(|taken| sample.recorded < taken.expiry);
        let taken = fresh.unwrap_or_else(|| self.take(sample));
        sample.latest = Some(taken);
        (taken.id, taken.range)
    }

    fn take(&mut self, sample: &Sample) -> Taken {
        let change =
            |&(from, to): &(f64, f64)| if from == 0.0 { to } else { decimal::add(to, -from) };
        let changes = sample.ring.iter().map(change);
        let changes = Distribution::uniform(changes).unwrap_or_else(|| Distribution::certain(0.0));
        let changes = changes.reduce(self.max_instances);
        let taken = Taken {
            id: self.next_id,
            range: changes.range(),
            expiry: sample.recorded + sample.snapshot_life(),
        };
        self.add((taken.id, Arc::new(changes)));
        self.next_id += 1;
        taken
    }

    pub(crate) fn get(&self, id: u64) -> &Distribution {
        let page = &self.pages[self.pages.partition_point(|page| page[0].0 <= id) - 1];
        &page[page
            .binary_search_by_key(&id, |snapshot| snapshot.0)
            .expect("a memo's snapshot is retained")]
        .1
    }

    fn add(&mut self, snapshot: Snapshot) {
        match self.pages.last_mut().filter(|page| page.len() < PAGE) {
            Some(page) => Arc::make_mut(page).push(snapshot),
            None => self.pages.push(Arc::new(vec![snapshot])),
        }
    }

    pub(crate) fn retain(&mut self, in_use: impl Iterator<Item = u64>) {
        let in_use: BTreeSet<u64> = in_use.collect();
        let all = std::mem::take(&mut self.pages).into_iter().flat_map(Arc::unwrap_or_clone);
        all.filter(|snapshot| in_use.contains(&snapshot.0)).for_each(|snapshot| self.add(snapshot));
    }
}
