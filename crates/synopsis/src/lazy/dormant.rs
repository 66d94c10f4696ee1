use topk_ids_model::Standing;

use crate::Slot;

const FAN_OUT: usize = 16;

/// The upper bounds of the rows under the cut: a priority queue that does its work when asked.
///
/// A tree over the slots keeps a maximum for each block. A removal leaves the maxima above it too
/// high, and only a search that is misled by one corrects it.
#[derive(Default)]
pub(super) struct Dormant {
    /// The bound in each slot, or [`Standing::LOWEST`] if it holds no dormant row.
    bounds: Vec<Standing>,
    /// From the blocks of `bounds` up to a single root. Each entry is at least its children.
    maxima: Vec<Vec<Standing>>,
}

impl Dormant {
    /// Adds a row, or changes its bound.
    #[inline]
    pub(super) fn insert(&mut self, slot: Slot, bound: Standing) {
        let node = slot.index();
        if node >= self.bounds.len() {
            self.grow(node + 1);
        }
        self.bounds[node] = bound;
        if self.maxima[0][node / FAN_OUT] < bound {
            self.raise(node, bound);
        }
    }

    #[inline(never)]
    fn raise(&mut self, mut node: usize, bound: Standing) {
        for level in &mut self.maxima {
            node /= FAN_OUT;
            if level[node] >= bound {
                break;
            }
            level[node] = bound;
        }
    }

    /// Whether the row was here.
    #[inline]
    pub(super) fn remove(&mut self, slot: Slot) -> bool {
        std::mem::replace(&mut self.bounds[slot.index()], Standing::LOWEST) != Standing::LOWEST
    }

    /// The row with the highest bound, if that is at least `floor`.
    pub(super) fn best_from(&mut self, floor: Standing) -> Option<(Slot, Standing)> {
        let root = self.maxima.len().checked_sub(1)?;
        let (mut level, mut node) = (root, 0);
        loop {
            let claimed = self.maxima[level][node];
            if claimed < floor || claimed == Standing::LOWEST {
                return None;
            }
            let below = if level == 0 { &self.bounds } else { &self.maxima[level - 1] };
            let children = (node * FAN_OUT..below.len()).take(FAN_OUT);
            let child = children.max_by_key(|&child| below[child])?;
            let highest = below[child];
            if highest < claimed {
                self.maxima[level][node] = highest;
                if level < root {
                    (level, node) = (level + 1, node / FAN_OUT);
                }
            } else if level == 0 {
                return Some((Slot::new(child), highest));
            } else {
                (level, node) = (level - 1, child);
            }
        }
    }

    #[cold]
    fn grow(&mut self, slots: usize) {
        self.bounds.resize(slots.next_power_of_two(), Standing::LOWEST);
        let maxima_of = |level: &[Standing]| -> Vec<Standing> {
            level.chunks(FAN_OUT).filter_map(|block| block.iter().copied().max()).collect()
        };
        let parent = |level: &Vec<Standing>| (level.len() > 1).then(|| maxima_of(level));
        self.maxima = std::iter::successors(Some(maxima_of(&self.bounds)), parent).collect();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn finds_what_a_scan_finds(steps in prop::collection::vec((0_usize..600, 0..20_i32, 0..24_i32, any::<bool>()), 0..300)) {
            let (mut dormant, mut plain) = (Dormant::default(), BTreeMap::new());
            for (slot, score, floor, take) in steps {
                let bound = Standing::new(score.into(), slot as u64);
                dormant.insert(Slot::new(slot), bound);
                plain.insert(Slot::new(slot), bound);

                let floor = Standing::new(floor.into(), 0);
                let best = plain.iter().map(|(&slot, &bound)| (slot, bound)).max_by_key(|best| best.1);
                prop_assert_eq!(dormant.best_from(floor), best.filter(|best| best.1 >= floor));
                if let Some((slot, _)) = best.filter(|_| take) {
                    plain.remove(&slot);
                    prop_assert!(dormant.remove(slot) && !dormant.remove(slot));
                }
            }
        }
    }
}
