use topk_ids_model::{Merit, Standing, order_with_ties};
use topk_ids_synopsis::Ranked;

use crate::store::Store;

/// Orders resolved answers by probability, then expected score, then newer first. Those that were
/// chosen for another merit come from the synopsis in order.
pub(crate) fn best_first(answers: &mut Vec<Ranked>, store: &Store) {
    if answers.first().is_some_and(|answer| answer.merit != Merit::TopK) {
        return;
    }
    let standing = |answer: &Ranked| {
        let resolved = store.resolved(answer.slot).expect("answers are resolved");
        Standing::new(resolved.expected_score, store.head(answer.slot).live.number)
    };
    order_with_ties(answers, |answer| answer.p, standing);
}
