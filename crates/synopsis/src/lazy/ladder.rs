use std::cmp::Reverse;

use topk_ids_model::{Distribution, Standing};

use crate::step::Step;
use crate::{Ranked, Slot};

/// The rows that reach above the cut, and all their instances from high to low.
#[derive(Default)]
pub(super) struct Ladder {
    steps: Vec<Step>,
    /// Whether rows were added since `steps` was sorted.
    unsorted: bool,
    /// Each row with the standing of its top instance.
    rows: Vec<(Slot, Standing)>,
    /// The top-k probability of the row in each slot, if it is on the ladder.
    probabilities: Vec<Option<f64>>,
}

impl Ladder {
    pub(super) fn add(&mut self, slot: Slot, number: u64, scores: &Distribution) {
        self.steps.extend(Step::of_row(slot, number, scores));
        self.unsorted = true;
        self.rows.push((slot, Standing::new(scores.range().high, number)));
        *slot.entry(&mut self.probabilities) = Some(0.0);
    }

    /// Returns the row's last probability.
    pub(super) fn remove(&mut self, slot: Slot) -> f64 {
        self.steps.retain(|step| step.slot != slot);
        self.rows.retain(|row| row.0 != slot);
        self.probabilities[slot.index()].take().expect("a row that is not dormant is on the ladder")
    }

    /// The highest standing that `k` rows all but surely reach, and the number of steps from the top
    /// to it. If there is none above the `floor`, that is the cut.
    pub(super) fn cut(&mut self, k: usize, floor: Standing) -> (Standing, usize) {
        if std::mem::take(&mut self.unsorted) {
            // The stable sort merges runs, and old steps and each new row are one.
            self.steps.sort_by_key(|step| Reverse(step.standing));
        }
        // Of the rows that are not surely above: how many are needed, and how many are expected.
        let (mut needed, mut expected) = (k, 0.0);
        let mut enough = enough_mass_for(needed);
        for (passed, step) in (1..).zip(&self.steps) {
            if step.standing < floor {
                return (floor, passed - 1);
            }
            if step.is_bottom() {
                needed -= 1;
                expected -= step.before;
                enough = enough_mass_for(needed);
            } else {
                expected += step.after - step.before;
            }
            if needed == 0 || expected >= enough {
                return (step.standing, passed);
            }
        }
        (floor, self.steps.len())
    }

    /// Removes each row that lies wholly under `cut`, and hands it over with its top standing.
    pub(super) fn shed_below(&mut self, cut: Standing, mut shed: impl FnMut(Slot, Standing)) {
        let rows = self.rows.len();
        for (slot, top) in self.rows.extract_if(.., |row| row.1 < cut) {
            self.probabilities[slot.index()] = None;
            shed(slot, top);
        }
        if self.rows.len() < rows {
            self.steps.retain(|step| self.probabilities[step.slot.index()].is_some());
        }
    }

    /// In order once [`cut`](Self::cut) has been called.
    pub(super) fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Eq. 5, given each of the highest steps' chance of having fewer than `k` rows above it.
    pub(super) fn set_probabilities(&mut self, chances: &[f64]) {
        for (step, chance) in self.steps.iter().zip(chances) {
            let p = &mut self.probabilities[step.slot.index()];
            let so_far = p.filter(|_| !step.is_top()).unwrap_or(0.0);
            *p = Some(so_far + (step.after - step.before) * chance);
        }
    }

    /// The top-k probability of any live row: one that is not here has next to none.
    pub(super) fn probability(&self, slot: Slot) -> f64 {
        self.probabilities.get(slot.index()).copied().flatten().unwrap_or(0.0)
    }

    pub(super) fn probabilities(&self) -> impl Iterator<Item = Ranked> {
        let ranked = |slot: Slot| Some(Ranked::new(slot, self.probabilities[slot.index()]?));
        self.rows.iter().filter_map(move |row| ranked(row.0))
    }
}

/// If this many independent rows are expected above a standing, the chance that fewer than `needed`
/// are is below 1e-12, by Chernoff's bound.
fn enough_mass_for(needed: usize) -> f64 {
    let needed = needed as f64;
    needed + 7.5 * needed.sqrt() + 20.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mass_at_the_cut_leaves_a_negligible_tail() {
        for needed in (1..2000).chain([100_000, 10_000_000]) {
            let (mean, most) = (enough_mass_for(needed), (needed - 1) as f64);
            let log_bound = most - mean + most * (mean / most.max(1.0)).ln();
            assert!(log_bound.exp() < 1e-12, "{needed} rows: {}", log_bound.exp());
        }
    }
}
