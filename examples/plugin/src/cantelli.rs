use topk_ids::Query;
use topk_ids::component::{Contender, Pruner, Rival};

/// A pruner by Cantelli's inequality: the number of lasting rivals above the candidate's top instance
/// is unlikely to fall far short of its mean.
pub struct Cantelli;

impl Pruner for Cantelli {
    fn never_answers(
        &self,
        query: &Query,
        candidate: &Contender<'_>,
        rivals: &[Rival<'_>],
    ) -> bool {
        let (mut mean, mut variance) = (0.0, 0.0);
        for rival in rivals.iter().filter(|rival| rival.outlives_candidate) {
            let p = rival.row.chance_above(candidate.top());
            mean += p;
            variance += p * (1.0 - p);
        }
        let shortfall = mean - (query.k - 1) as f64;
        shortfall > 0.0 && variance / (variance + shortfall * shortfall) <= query.alpha
    }
}
