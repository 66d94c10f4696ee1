use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use topk_ids_model::{Distribution, Interval, decimal};

/// How many recent entries a sample keeps.
const CAPACITY: usize = 512;

/// The most recent values or changes of a column, or errors of a model.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sample<T = f64> {
    ring: Vec<T>,
    recorded: u64,
    latest: Option<Taken>,
}

/// What a sample holds.
pub(crate) trait Entry: Copy {
    fn is_missing(self) -> bool;

    fn value(self) -> f64;
}

impl Entry for f64 {
    #[inline]
    fn is_missing(self) -> bool {
        self.is_nan()
    }

    #[inline]
    fn value(self) -> f64 {
        self
    }
}

/// The two ends of a change, kept apart so that rounding their difference can wait.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) from: f64,
    pub(crate) to: f64,
}

impl Entry for Change {
    #[inline]
    fn is_missing(self) -> bool {
        (self.to - self.from).is_nan()
    }

    #[inline]
    fn value(self) -> f64 {
        decimal::add(self.to, -self.from)
    }
}

/// A snapshot of a sample.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Taken {
    id: u64,
    range: Interval,
    /// The count of recorded entries from which it is out of date.
    expiry: u64,
}

impl<T: Entry> Sample<T> {
    /// Records an `entry`, unless it is missing.
    #[inline]
    pub(crate) fn record(&mut self, entry: T) {
        if entry.is_missing() {
            return;
        }
        match self.ring.get_mut(self.recorded as usize % CAPACITY) {
            Some(oldest) => *oldest = entry,
            None => self.ring.push(entry),
        }
        self.recorded += 1;
    }

    pub(crate) fn len(&self) -> usize {
        self.ring.len()
    }

    pub(crate) fn snapshot(&self) -> Option<u64> {
        self.latest.map(|taken| taken.id)
    }

    /// A small sample is followed entry by entry, and a full one each time half of it is new.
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

    /// The id and range of a fresh enough snapshot of `sample`. An empty one gives 0.
    pub(crate) fn of(&mut self, sample: &mut Sample<impl Entry>) -> (u64, Interval) {
        let fresh = sample.latest.filter(|taken| sample.recorded < taken.expiry);
        let taken = fresh.unwrap_or_else(|| self.take(sample));
        sample.latest = Some(taken);
        (taken.id, taken.range)
    }

    fn take(&mut self, sample: &Sample<impl Entry>) -> Taken {
        let values = Distribution::uniform(sample.ring.iter().map(|entry| entry.value()));
        let values =
            values.unwrap_or_else(|| Distribution::certain(0.0)).reduce(self.max_instances);
        let taken = Taken {
            id: self.next_id,
            range: values.range(),
            expiry: sample.recorded + sample.snapshot_life(),
        };
        self.add((taken.id, Arc::new(values)));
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
