use topk_ids_model::Query;

use crate::pruner::{lasting, rules_out};
use crate::{Contender, Pruner, Rival};

/// Mid-instance pruning (Lemma 5.2).
///
/// The candidate's highest instances, up to a mass of `alpha`, cannot make it an answer alone. If `k`
/// lasting rivals are surely above the next instance, none of the rest can add to them.
///
/// The paper compares with the last instance *within* that mass, which a row need not have. The next
/// one always exists, and prunes every row that the paper's does.
#[derive(Clone, Copy, Debug, Default)]
pub struct MidInstance;

impl Pruner for MidInstance {
    fn never_answers(
        &self,
        query: &Query,
        candidate: &Contender<'_>,
        rivals: &[Rival<'_>],
    ) -> bool {
        let mut mass = 0.0;
        let decisive = candidate.instances.iter().find(|instance| {
            mass += instance.p;
            !rules_out(query, mass)
        });
        let decisive = decisive.map_or(candidate.bottom(), |instance| candidate.standing(instance));
        lasting(rivals).filter(|rival| rival.bottom() > decisive).nth(query.k - 1).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pruner::testing::prunes;

    #[test]
    fn rivals_need_only_cover_the_mass_beyond_alpha() {
        let rows: &[&[_]] = &[&[(22.0, 0.3), (10.0, 0.7)], &[(20.0, 0.1), (10.0, 0.9)]];
        assert!(prunes(MidInstance, 1, 0.3, rows));
        assert!(!prunes(MidInstance, 1, 0.29, rows));
        assert!(!prunes(MidInstance, 2, 0.3, rows));
    }

    #[test]
    fn a_row_with_no_middle_instance_is_pruned_at_its_top() {
        assert!(prunes(MidInstance, 1, 0.5, &[&[(1.0, 1.0)], &[(2.0, 1.0)]]));
    }
}
