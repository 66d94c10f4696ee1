use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use topk_ids_index::Sorted;
use topk_ids_model::{MISSING, Repository};

use super::estimate::expected_donors;
use super::*;
use crate::Dependency;

const HOLE: usize = 3;

/// The plain twin of the walk: it visits every set of usable rules and scans for its donors.
fn full_walk(repository: &Repository, rules: &[Dependency], cells: &[f64]) -> Vec<u32> {
    let usable = |rule: &&Dependency| rule.determinants.iter().all(|term| !cells[term.0].is_nan());
    let rules: Vec<_> = rules.iter().filter(usable).collect();
    let node = |set: u32| {
        let members = (0..rules.len()).filter(|rule| set >> rule & 1 == 1);
        let mut least = BTreeMap::new();
        for &(column, distance) in members.flat_map(|rule| &rules[rule].determinants) {
            least.entry(column).and_modify(|own| *own = distance.min(*own)).or_insert(distance);
        }
        let terms: Vec<(usize, f64)> = least.into_iter().collect();
        (set.count_zeros(), expected_donors(repository, &terms, HOLE), terms)
    };
    let mut nodes: Vec<_> = (1..1 << rules.len()).map(node).collect();
    nodes.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let donors = |terms: &[(usize, f64)]| -> Vec<u32> {
        let near = |row: &[f64]| terms.iter().all(|&(at, far)| (row[at] - cells[at]).abs() <= far);
        let rows = (0..).zip(repository.rows());
        rows.filter(|(_, row)| near(row) && !row[HOLE].is_nan()).map(|(at, _)| at).collect()
    };
    let promising = nodes.iter().filter(|node| node.1 >= 1.0);
    promising.map(|node| donors(&node.2)).find(|rows| !rows.is_empty()).unwrap_or_default()
}

fn row() -> impl Strategy<Value = [f64; 4]> {
    prop::array::uniform4((-1..9_i32).prop_map(|cell| if cell < 0 { MISSING } else { cell.into() }))
}

fn rule() -> impl Strategy<Value = Dependency> {
    let terms = prop::collection::btree_map(0..HOLE, (0..4).prop_map(f64::from), 1..3);
    terms.prop_map(|terms| Dependency::new(terms.into_iter().collect(), HOLE))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn the_walk_equals_a_full_one_in_any_order_of_rules(
        rows in prop::collection::vec(row(), 1..40),
        mut rules in prop::collection::vec(rule(), 0..7),
        cells in row(),
    ) {
        let repository = Arc::new(Repository::from_rows(rows));
        let expected = full_walk(&repository, &rules, &cells);
        for _ in 0..2 {
            let donors = Donors::new(Arc::clone(&repository), &rules, &[HOLE], 64, &|points| {
                Ok(Box::new(Sorted::new(points)))
            });
            let mut chosen = DdFractal::new(donors?)?.choose(HOLE, &cells);
            chosen.sort_unstable();
            prop_assert_eq!(&chosen, &expected);
            rules.reverse();
        }
    }
}

#[test]
fn a_node_is_estimated_once_it_has_a_donor_or_has_been_probed_for_long() {
    let rows = (0..100).map(|row| [f64::from(row % 10), f64::from(row % 10), 0.0, 1.0]);
    let repository = Arc::new(Repository::from_rows(rows));
    let rules = [0, 1].map(|column| Dependency::new(vec![(column, 0.5)], HOLE));
    for (cells, walks) in [([3.0, 3.0, 0.0, MISSING], 1), ([3.0, 7.0, 0.0, MISSING], 100)] {
        let donors = Donors::new(Arc::clone(&repository), &rules, &[HOLE], 64, &|points| {
            Ok(Box::new(Sorted::new(points)))
        });
        let fractal = DdFractal::new(donors.unwrap()).unwrap();
        let is_top_estimated = || fractal.lattices[HOLE].nodes[0].estimate.get().is_some();
        assert!(!is_top_estimated());
        let first = fractal.choose(HOLE, &cells);
        assert_eq!(is_top_estimated(), walks == 1);
        (0..walks).for_each(|_| assert_eq!(fractal.choose(HOLE, &cells), first));
        assert!(is_top_estimated());
    }
}
