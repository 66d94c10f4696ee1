use topk_ids_model::Query;

use crate::{Contender, Pruner, Rival};

/// The pruners of one synopsis, in the order in which they are tried, with a count for each.
#[derive(Default)]
pub struct Pruners {
    pruners: Vec<Box<dyn Pruner>>,
    pruned: Vec<u64>,
}

impl Pruners {
    /// Tries `pruners` in this order.
    pub fn new(pruners: Vec<Box<dyn Pruner>>) -> Self {
        let pruned = vec![0; pruners.len()];
        Self { pruners, pruned }
    }

    /// Whether there is no pruner to ask.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pruners.is_empty()
    }

    /// Whether any pruner rules the candidate out. The first that does is credited, so do not ask
    /// again about a row that was pruned.
    pub fn prune(
        &mut self,
        query: &Query,
        candidate: &Contender<'_>,
        rivals: &[Rival<'_>],
    ) -> bool {
        let mut pruners = self.pruners.iter();
        let first = pruners.position(|pruner| pruner.never_answers(query, candidate, rivals));
        first.inspect(|&first| self.pruned[first] += 1).is_some()
    }

    /// How many rows each pruner has ruled out.
    pub fn pruned(&self) -> &[u64] {
        &self.pruned
    }
}

#[cfg(test)]
mod tests {
    use topk_ids_model::Instance;

    use super::*;
    use crate::{MidInstance, TopInstance};

    #[test]
    fn the_first_pruner_that_rules_a_row_out_is_credited() {
        let mut pruners = Pruners::new(vec![Box::new(TopInstance), Box::new(MidInstance)]);
        assert!(!pruners.is_empty() && Pruners::default().is_empty());
        let scores = [Instance { value: 1.0, p: 1.0 }];
        let (row, later) = (Contender::new(1, &scores), Contender::new(2, &scores));
        for outlives in [true, false, true] {
            let rivals = [Rival::new(later, outlives)];
            assert_eq!(pruners.prune(&Query::new(1, 0.5), &row, &rivals), outlives);
        }
        assert_eq!(pruners.pruned(), [2, 0]);
    }
}
