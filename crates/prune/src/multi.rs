use topk_ids_model::Query;

use crate::pruner::{lasting, rules_out};
use crate::{Contender, Pruner, Rival};

/// Multi-instance pruning (Lemma 5.3 and Eq. 6).
///
/// It bounds each instance's chance of being on top, from the highest instance down. The least bound so
/// far also serves for all lower instances, so it stops as soon as the sum is settled either way.
///
/// Only lasting rivals count, each bound is capped at 1, and the binomial coefficients are taken in
/// logarithms, since they overflow at real window sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct MultiInstance;

impl Pruner for MultiInstance {
    fn never_answers(
        &self,
        query: &Query,
        candidate: &Contender<'_>,
        rivals: &[Rival<'_>],
    ) -> bool {
        let (mut checked, mut unchecked_mass, mut least) = (0.0, 1.0, 1.0_f64);
        let mut chances = Vec::new();
        // Each rival's instances that are not yet above, and the mass of those that are.
        let mut walks: Vec<_> =
            lasting(rivals).map(|rival| (rival, rival.instances, 0.0)).collect();
        for instance in candidate.instances {
            let standing = candidate.standing(instance);
            chances.clear();
            for (rival, below, above) in &mut walks {
                while let [next, rest @ ..] = *below
                    && rival.standing(next) > standing
                {
                    (*below, *above) = (rest, *above + next.p);
                }
                chances.push(if below.is_empty() { 1.0 } else { f64::min(*above, 1.0) });
            }
            least = least.min(instance_bound(query.k, &mut chances));
            if rules_out(query, checked + unchecked_mass * least) {
                return true;
            }
            checked += instance.p * least;
            unchecked_mass -= instance.p;
            if !rules_out(query, checked) {
                return false;
            }
        }
        false
    }
}

/// `UB_1`: at least the probability that fewer than `k` of the rivals with these `chances` are above.
///
/// Each way for exactly `j` to be above is at most as likely as the `j` likeliest being so.
fn instance_bound(k: usize, chances: &mut Vec<f64>) -> f64 {
    // A rival that is surely above takes one place; counting the ways to choose it only loosens the bound.
    let places = k.saturating_sub(chances.iter().filter(|&&p| p == 1.0).count());
    chances.retain(|&p| 0.0 < p && p < 1.0);
    if places == 0 {
        return 0.0;
    }
    if chances.len() < places {
        return 1.0;
    }
    chances.select_nth_unstable_by(places - 1, |a, b| b.total_cmp(a));
    chances[..places].sort_unstable_by(|a, b| b.total_cmp(a));
    // Each factor is at least 2^-53, so a product of 16 cannot underflow.
    let log_of = |some: &[f64]| some.iter().map(|p| 1.0 - p).product::<f64>().ln();
    let mut log_term: f64 = chances.chunks(16).map(log_of).sum();
    let mut bound = 0.0;
    for (j, p) in chances[..places].iter().enumerate() {
        bound += log_term.exp();
        log_term += ((chances.len() - j) as f64 / (j + 1) as f64 * p / (1.0 - p)).ln();
    }
    bound.min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pruner::testing::prunes;
    use crate::{MidInstance, TopInstance};

    #[test]
    fn the_bound_follows_the_papers_formula() {
        let none_above = 0.1 * 0.5 * 0.8;
        let likeliest_alone = 0.9 * 0.5 * 0.8;
        assert!((instance_bound(1, &mut vec![0.5, 0.9, 0.2]) - none_above).abs() < 1e-15);
        assert!(none_above + 3.0 * likeliest_alone > 1.0);
        assert_eq!(instance_bound(2, &mut vec![0.5, 0.9, 0.2]), 1.0);
        assert!((instance_bound(3, &mut vec![0.5, 1.0, 0.5, 0.0, 0.5]) - 0.5).abs() < 1e-15);
    }

    #[test]
    fn each_count_of_rivals_has_its_binomial_coefficient() {
        for (k, rivals, bound) in
            [(3, 4, 1e-4 + 4.0 * 9e-4 + 6.0 * 81e-4), (2, 2, 0.19), (3, 2, 1.0)]
        {
            assert!((instance_bound(k, &mut vec![0.9; rivals]) - bound).abs() < 1e-15);
        }
    }

    #[test]
    fn the_bounds_of_the_instances_add_up() {
        let rows: &[&[_]] = &[
            &[(8.0, 0.25), (6.0, 0.25), (4.0, 0.5)],
            &[(9.0, 0.2), (7.0, 0.3), (5.0, 0.25), (1.0, 0.25)],
            &[(7.0, 0.5), (1.0, 0.5)],
        ];
        let bound = 0.25 * 0.8 + 0.25 * (0.5 * 0.5) + 0.5 * (0.25 * 0.5);
        assert!(prunes(MultiInstance, 1, bound, rows));
        assert!(!prunes(MultiInstance, 1, bound - 1e-6, rows));
    }

    #[test]
    fn thousands_of_rivals_do_not_overflow() {
        assert!(instance_bound(500, &mut vec![0.5; 6000]) < 1e-300);
    }

    #[test]
    fn many_unlikely_rivals_prune_what_the_other_lemmas_cannot() {
        let rival: &[_] = &[(9.0, 0.3), (1.0, 0.7)];
        let rows = [&[(5.0, 1.0)], rival, rival];
        assert!(prunes(MultiInstance, 1, 0.5, &rows));
        assert!(!prunes(TopInstance, 1, 0.5, &rows) && !prunes(MidInstance, 1, 0.5, &rows));
    }
}
