use std::collections::BinaryHeap;

use topk_ids_model::{Query, Standing};
use topk_ids_synopsis::Ranked;

use crate::store::Store;

/// Orders resolved answers by probability, then expected score, then newer first.
pub(crate) fn best_first(answers: &mut Vec<Ranked>, store: &Store) {
    order_by(answers, |answer| {
        let resolved = store.resolved(answer.slot).expect("answers are resolved");
        Standing::new(resolved.expected_score, store.head(answer.slot).live.number)
    });
}

/// Repeatedly takes the highest `standing` among the answers whose probability is within the
/// tolerance of the best that remains. Being nearly equal is not transitive, so no sort can do this.
fn order_by(answers: &mut Vec<Ranked>, standing: impl Fn(&Ranked) -> Standing) {
    if answers.len() < 2 {
        return;
    }
    answers.sort_unstable_by(|a, b| b.p.total_cmp(&a.p));
    let mut remaining: Vec<_> = answers.drain(..).map(Some).collect();
    let mut tied = BinaryHeap::new();
    let mut admitted = 0;
    for first in 0..remaining.len() {
        while let Some(best) = remaining[first] {
            while let Some(Some(next)) = remaining.get(admitted)
                && next.p >= best.p - Query::TOLERANCE
            {
                tied.push((standing(next), admitted));
                admitted += 1;
            }
            answers.extend(tied.pop().and_then(|(_, at)| remaining[at].take()));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use topk_ids_synopsis::Slot;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn equals_repeated_selection(rows in prop::collection::vec((0..6_i32, 0..3_i32), 0..12)) {
            let standing = |row: &Ranked| Standing::new(rows[row.slot.index()].1.into(), row.slot.index() as u64);
            let ranked = |(at, row): (usize, &(i32, i32))| Ranked::new(Slot::new(at), 0.5 + f64::from(row.0) * 4e-10);
            let mut answers: Vec<_> = rows.iter().enumerate().map(ranked).collect();

            let (mut remaining, mut expected) = (answers.clone(), Vec::new());
            while let Some(best) = remaining.iter().map(|row| row.p).reduce(f64::max) {
                let next = *remaining.iter().filter(|row| best - row.p <= 1e-9).max_by_key(|row| standing(row)).unwrap();
                remaining.retain(|row| *row != next);
                expected.push(next);
            }
            order_by(&mut answers, standing);
            prop_assert_eq!(answers, expected);
        }
    }
}
