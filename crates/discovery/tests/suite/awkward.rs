//! Repositories with little or nothing to find.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_discovery::{Discovery, MIN_ROWS, check};
use topk_ids_model::{MISSING, Repository, Rule, Schema};

use crate::{determinants, discover};

#[test]
fn independent_constant_and_empty_columns_have_no_rules() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let rows = (0..3000).map(|_| [rng.random(), rng.random(), rng.random(), 7.0, MISSING]);
    assert_eq!(discover(&Repository::from_rows(rows)), []);
    assert_eq!(discover(&Repository::new(3)), []);
}

fn noise(rows: usize, width: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..rows).map(|_| (0..width).map(|_| rng.random()).collect()).collect()
}

#[test]
fn the_luckiest_of_many_columns_is_no_rule() {
    let repository = Repository::from_rows(noise(200, 300, 1));
    assert_eq!(Discovery::default().run(&repository, &Vec::from_iter(0..30)), []);
}

#[test]
fn short_noise_has_no_rules_even_with_every_row_twice() {
    for (seed, rows) in (0..).zip([6, 12, 20, 30, 50, 100, 300].repeat(3)) {
        let mut rows = noise(rows, 5, seed);
        assert_eq!(discover(&Repository::from_rows(rows.clone())), [], "{seed}");
        rows.extend_from_within(..);
        assert_eq!(discover(&Repository::from_rows(rows)), [], "{seed}, twice");
    }
}

#[test]
fn one_dependency_among_much_noise_is_found() {
    let mut rows = noise(200, 300, 1);
    rows.iter_mut().for_each(|row| row[0] = row[7] + 0.2 * row[0]);
    let found = Discovery::default().run(&Repository::from_rows(rows), &[0]);
    assert!(!found.is_empty() && found.iter().all(|found| determinants(found).contains(&7)));
}

#[test]
fn a_perfect_line_needs_enough_rows() {
    let line = |rows| Repository::from_rows(noise(rows, 1, 1).iter().map(|x| [x[0], 2.0 * x[0]]));
    assert_eq!(discover(&line(MIN_ROWS - 1)), []);
    assert_ne!(discover(&line(2 * MIN_ROWS)), []);
}

fn cell() -> impl Strategy<Value = f64> {
    let odd = vec![MISSING, -0.0, 5e-324, 1e-300, 1e100, -1e100, 0.1 + 0.2];
    prop_oneof![6 => (0..6).prop_map(f64::from), 1 => prop::sample::select(odd)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_is_found_keeps_the_limits_and_reads_back(
        rows in prop::collection::vec([cell(), cell()], 1..60),
        min_support in prop::sample::select(vec![0.0, 0.25, 1.0]),
        min_confidence in prop::sample::select(vec![0.01, 0.8, 1.0]),
        max_rules in 0..6_usize,
    ) {
        let repository = Repository::from_rows(rows.iter().map(|&[a, b]| [a, b, a / 2.0 - b / 4.0]));
        let mut limits = Discovery::default();
        (limits.min_support, limits.min_confidence) = (min_support, min_confidence);
        limits.max_rules = max_rules;
        let found = limits.run(&repository, &[2]);
        prop_assert!(found.len() <= max_rules);
        prop_assert_eq!(&found, &limits.run(&repository, &[2]));
        for found in found {
            let report = check(&repository, &found.rule, u64::MAX, 0);
            prop_assert!(report.support >= min_support && report.confidence >= Some(min_confidence));
            prop_assert_eq!(report, found.report);
            let named = found.rule.named(&Schema::new(["a", "b", "c"]));
            prop_assert!(Rule::parse_all(&named.to_string()).unwrap()[0].terms().eq(named.terms()));
        }
    }
}
