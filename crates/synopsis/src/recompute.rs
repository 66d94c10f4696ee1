use std::cmp::Reverse;

use topk_ids_model::{ComponentError, Query, Standing};

use crate::poisson_binomial::chance_of_fewer_than;
use crate::{Effect, LiveRow, LiveRows, Ranked, Slot, WindowSynopsis};

/// Once an instance's chance is below this, all lower instances together add less than it.
const NEGLIGIBLE: f64 = 1e-16;

/// Eq. 5, from the whole window each time. It is the plain twin of the other synopses.
pub struct Recompute {
    query: Query,
    window: Vec<Slot>,
}

impl Recompute {
    /// An empty window.
    pub fn new(query: Query) -> Self {
        let window = Vec::new();
        Self { query, window }
    }
}

impl WindowSynopsis for Recompute {
    fn insert(&mut self, row: &LiveRow, _: &mut dyn LiveRows) -> Effect {
        self.window.push(row.slot);
        Effect::MembersMayDiffer
    }

    fn remove(&mut self, slot: Slot, _: &mut dyn LiveRows) -> Effect {
        self.window.retain(|&live| live != slot);
        Effect::MembersMayDiffer
    }

    fn answer(
        &mut self,
        rows: &mut dyn LiveRows,
        answers: &mut Vec<Ranked>,
    ) -> Result<(), ComponentError> {
        let mut instances = Vec::new();
        for (row, &slot) in self.window.iter().enumerate() {
            let number = rows.row(slot).number;
            for instance in rows.resolve(slot).instances() {
                instances.push((Standing::new(instance.value, number), row, instance.p));
            }
        }
        instances.sort_unstable_by_key(|&(standing, ..)| Reverse(standing));

        let mut top_k = vec![0.0; self.window.len()];
        // Each row's chance of being above the current instance, and the rows that have any.
        let mut above = vec![0.0; self.window.len()];
        let mut rivals = Vec::new();
        for (_, row, p) in instances {
            let others = rivals.iter().filter(|&&rival| rival != row);
            let chance = chance_of_fewer_than(self.query.k, others.map(|&rival| above[rival]));
            if chance < NEGLIGIBLE {
                break;
            }
            top_k[row] += p * chance;
            if above[row] == 0.0 {
                rivals.push(row);
            }
            above[row] += p;
        }

        let ranked = self.window.iter().zip(top_k).map(|(&slot, p)| Ranked::new(slot, p));
        answers.extend(ranked.filter(|row| self.query.admits(row.p)));
        Ok(())
    }
}
