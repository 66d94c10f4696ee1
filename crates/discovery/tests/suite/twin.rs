//! `check` against a comparison of every two rows, in integers.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_discovery::{ColumnRule, check};
use topk_ids_model::{MISSING, Repository};

const WORST: usize = 4;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn figures_equal_the_quadratic_ones(
        rows in prop::collection::vec(prop::array::uniform4(prop::option::weighted(0.9, -8..8)), 1..40),
        distances in prop::array::uniform4(0..5),
        dependent in 1..4_usize,
        exponent in -13..13,
    ) {
        let typed = |digits: i32| format!("{digits}e{exponent}").parse::<f64>().unwrap();
        let cells = rows.iter().map(|row| row.map(|cell| cell.map_or(MISSING, typed)));
        let term = |column: usize| (column, typed(distances[column]));
        let rule = ColumnRule::new((0..dependent).map(term).collect(), term(dependent));
        let report = check(&Repository::from_rows(cells), &rule, u64::MAX, WORST);

        let is_complete = |&row: &usize| rows[row][..=dependent].iter().all(Option::is_some);
        let complete: Vec<usize> = (0..rows.len()).filter(is_complete).collect();
        let apart = |[a, b]: [usize; 2], at: usize| (rows[a][at].unwrap() - rows[b][at].unwrap()).abs();
        let pairs: Vec<[usize; 2]> = (complete.iter())
            .flat_map(|&a| complete.iter().map(move |&b| [a, b]))
            .filter(|&[a, b]| a < b && (0..dependent).all(|at| apart([a, b], at) <= distances[at]))
            .collect();
        let paired = complete.iter().filter(|row| pairs.iter().any(|pair| pair.contains(row))).count();
        let mut violations = pairs.clone();
        violations.retain(|&pair| apart(pair, dependent) > distances[dependent]);
        violations.sort_by_key(|&pair| -apart(pair, dependent));

        prop_assert_eq!((report.rows, report.sampled_rows), (complete.len(), None));
        prop_assert_eq!([report.pairs, report.violations], [pairs.len() as u64, violations.len() as u64]);
        prop_assert_eq!(report.support, paired as f64 / complete.len().max(1) as f64);
        let held = (pairs.len() - violations.len()) as f64;
        prop_assert_eq!(report.confidence, (!pairs.is_empty()).then(|| held / pairs.len() as f64));
        let listed: Vec<_> = report.worst.iter().map(|worst| (worst.rows, worst.difference)).collect();
        let worst = violations.iter().take(WORST).map(|&pair| (pair, typed(apart(pair, dependent))));
        prop_assert_eq!(listed, worst.collect::<Vec<_>>());
    }
}

#[test]
fn a_sample_says_so_and_comes_close() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let repository = Repository::from_rows((0..4000).map(|_| {
        let [a, b, noise]: [f64; 3] = rng.random();
        [a, b, a + b + noise]
    }));
    let rule = ColumnRule::new(vec![(0, 0.2), (1, 0.02)], (2, 0.5));
    let [exact, rough] = [u64::MAX, 100_000].map(|budget| check(&repository, &rule, budget, 50));
    assert!(exact.sampled_rows.is_none() && rough.sampled_rows.is_some_and(|rows| rows < 1000));
    assert!((rough.pairs as f64 / exact.pairs as f64 - 1.0).abs() < 0.05);
    assert!((rough.confidence.unwrap() - exact.confidence.unwrap()).abs() < 0.03);
    assert!((rough.support - exact.support).abs() < 0.03);
    assert!(rough.worst.windows(2).all(|two| two[0].rows != two[1].rows));
}
