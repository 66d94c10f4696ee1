use topk_ids_model::Query;

use crate::pruner::{lasting, rules_out};
use crate::{Contender, Pruner, Rival};

/// Top-instance pruning (Lemma 5.1).
///
/// In the worlds where `k` lasting rivals are all above the candidate's top instance, it is not on top.
/// If those worlds have a probability of at least `1 - alpha`, it is never an answer. The `k` rivals
/// likeliest to be above give the greatest product.
#[derive(Clone, Copy, Debug, Default)]
pub struct TopInstance;

impl Pruner for TopInstance {
    fn never_answers(
        &self,
        query: &Query,
        candidate: &Contender<'_>,
        rivals: &[Rival<'_>],
    ) -> bool {
        let top = candidate.top();
        let mut chances: Vec<f64> = lasting(rivals).map(|rival| rival.chance_above(top)).collect();
        if chances.len() < query.k {
            return false;
        }
        chances.select_nth_unstable_by(query.k - 1, |a, b| b.total_cmp(a));
        rules_out(query, 1.0 - chances[..query.k].iter().product::<f64>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pruner::testing::prunes;

    #[test]
    fn the_likeliest_rivals_must_multiply_to_one_minus_alpha() {
        let rows: &[&[_]] = &[
            &[(5.0, 1.0)],
            &[(9.0, 0.1), (1.0, 0.9)],
            &[(5.0, 0.8), (1.0, 0.2)],
            &[(6.0, 0.5), (1.0, 0.5)],
        ];
        assert!(prunes(TopInstance, 2, 0.6, rows));
        assert!(!prunes(TopInstance, 2, 0.59, rows));
    }

    #[test]
    fn it_takes_k_rivals_and_no_more() {
        let tenths: Vec<_> = (2..12).map(|score| (f64::from(score), 0.1)).collect();
        let rows = [&[(1.0, 1.0)], &tenths[..], &tenths];
        assert!(prunes(TopInstance, 2, 0.0, &rows));
        assert!(!prunes(TopInstance, 3, 0.9, &rows));
    }
}
