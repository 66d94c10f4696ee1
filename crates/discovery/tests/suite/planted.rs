//! Rules that were put into the data come out again.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_datagen::{Correlation, Recipe};
use topk_ids_discovery::{ColumnRule, Discovery};
use topk_ids_model::{MISSING, Repository, Schema};

use crate::{determinants, discover};

/// Rows of one seed point are at most 0.00005 apart and others at least 0.00015, so any distance
/// between gives the donors of the planted 0.0001.
const SAME_DONORS: std::ops::Range<f64> = 0.00005..0.00015;

fn assert_chain_is_found(dims: usize, spoil: impl Fn(&mut Vec<Vec<f64>>, &mut ChaCha8Rng)) {
    for correlation in Correlation::ALL {
        let mut recipe = Recipe::default();
        (recipe.correlation, recipe.dims) = (correlation, dims);
        let generator = recipe.generator().unwrap();
        let mut rows = generator.repository().collect();
        spoil(&mut rows, &mut ChaCha8Rng::seed_from_u64(1));
        let found = discover(&Repository::from_rows(rows));
        for rule in generator.rules() {
            let planted = ColumnRule::look_up(&rule, &Schema::new(generator.columns())).unwrap();
            let is_it = |found: &ColumnRule| {
                matches!(found.determinants[..], [(column, distance)]
                    if column == planted.determinants[0].0 && SAME_DONORS.contains(&distance))
                    && found.dependent.0 == planted.dependent.0
                    && found.dependent.1 <= planted.dependent.1
            };
            assert!(found.iter().any(|found| is_it(&found.rule)), "{correlation}: {rule}");
        }
    }
}

#[test]
fn the_chain_of_table_6() {
    for dims in [4, 10] {
        assert_chain_is_found(dims, |_, _| {});
    }
}

#[test]
fn the_chain_with_one_row_in_twenty_corrupted() {
    for dims in [4, 10] {
        assert_chain_is_found(dims, |rows, rng| {
            for row in rows {
                if rng.random_bool(0.05) {
                    row.fill_with(|| rng.random());
                }
            }
        });
    }
}

#[test]
fn the_chain_with_holes_and_every_row_twice() {
    assert_chain_is_found(4, |rows, rng| {
        rows.iter_mut().flatten().filter(|_| rng.random_bool(0.1)).for_each(|cell| *cell = MISSING);
        rows.extend_from_within(..);
    });
}

#[test]
fn two_columns_that_tell_nothing_alone() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let repository = Repository::from_rows((0..3000).map(|_| {
        let [a, b, other]: [f64; 3] = rng.random();
        [a * 1e-12, other, b * 1e15, (a + b).fract()]
    }));
    let found = Discovery::default().run(&repository, &[3]);
    assert_eq!(determinants(&found[0]), [0, 2]);
    assert!(found[0].rule.dependent.1 <= 0.15, "{:?}", found[0]);
    assert!(found.iter().all(|found| !determinants(found).contains(&1)));
}

#[test]
fn a_decisive_column_that_is_mostly_missing_does_not_end_the_search() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let repository = Repository::from_rows((0..2000).map(|row| {
        let level = f64::from(rng.random_range(0..50));
        [if row % 5 == 0 { level } else { MISSING }, level + 5.0 * rng.random::<f64>(), level]
    }));
    let found = Discovery::default().run(&repository, &[2]);
    for column in [0, 1] {
        assert!(found.iter().any(|found| determinants(found) == [column]), "{found:?}");
    }
}
