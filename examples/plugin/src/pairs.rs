use std::collections::BTreeMap;

use topk_ids::component::{Cloud, Count, Dominating, LiveRow, Scored, Slot};

/// A method for `--rank dominance` that compares each row that comes or goes with every other.
pub struct Pairs {
    k: usize,
    rows: BTreeMap<Slot, (Scored, Cloud)>,
}

impl Pairs {
    pub fn new(k: usize) -> Self {
        Self { k, rows: BTreeMap::new() }
    }
}

impl Dominating for Pairs {
    fn insert(&mut self, row: &LiveRow, cloud: Cloud) {
        let mut own = Scored::new(row, Count::ZERO);
        for (other, others_cloud) in self.rows.values_mut() {
            own.score += Count::chance(cloud.dominates(others_cloud));
            other.score += Count::chance(others_cloud.dominates(&cloud));
        }
        self.rows.insert(row.slot, (own, cloud));
    }

    fn remove(&mut self, slot: Slot) {
        let (_, cloud) = self.rows.remove(&slot).expect("only a live row is removed");
        // Counts are fixed-point numbers, so this takes off exactly what was added.
        for (other, others_cloud) in self.rows.values_mut() {
            other.score -= Count::chance(others_cloud.dominates(&cloud));
        }
    }

    fn top(&mut self, top: &mut Vec<Scored>) {
        *top = self.rows.values().map(|row| row.0).collect();
        Scored::keep_best(self.k, top);
    }
}
