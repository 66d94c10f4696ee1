use std::collections::BinaryHeap;

use crate::Query;

/// Orders `items` by repeatedly taking the one with the highest `tie_break` among those whose `value`
/// is within [`Query::TOLERANCE`] of the highest that remains.
///
/// Being nearly equal is not transitive, so no sort can do this.
pub fn order_with_ties<T: Copy, K: Ord>(
    items: &mut Vec<T>,
    value: impl Fn(&T) -> f64,
    tie_break: impl Fn(&T) -> K,
) {
    if items.len() < 2 {
        return;
    }
    items.sort_unstable_by(|a, b| value(b).total_cmp(&value(a)));
    let mut remaining: Vec<_> = items.drain(..).map(Some).collect();
    let mut tied = BinaryHeap::new();
    let mut admitted = 0;
    for first in 0..remaining.len() {
        while let Some(best) = remaining[first] {
            while let Some(Some(next)) = remaining.get(admitted)
                && value(next) >= value(&best) - Query::TOLERANCE
            {
                tied.push((tie_break(next), admitted));
                admitted += 1;
            }
            items.extend(tied.pop().and_then(|(_, at)| remaining[at].take()));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn equals_repeated_selection(rows in prop::collection::vec((0..6_i32, 0..3_i32), 0..12)) {
            let value = |&at: &usize| 0.5 + f64::from(rows[at].0) * 4e-10;
            let tie_break = |&at: &usize| (rows[at].1, at);
            let mut items: Vec<_> = (0..rows.len()).collect();

            let (mut remaining, mut expected) = (items.clone(), Vec::new());
            while let Some(best) = remaining.iter().map(value).reduce(f64::max) {
                let next = remaining.iter().copied().filter(|at| best - value(at) <= 1e-9).max_by_key(tie_break).unwrap();
                remaining.retain(|&at| at != next);
                expected.push(next);
            }
            order_with_ties(&mut items, value, tie_break);
            prop_assert_eq!(items, expected);
        }
    }
}
