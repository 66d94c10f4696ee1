//! Every combination of components against the oracle, at every arrival.
//!
//! Cells are whole tenths. The expected answers come from imputing and scoring them in integers, so
//! they share neither code nor rounding with the engine.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use topk_ids::{
    ComponentKind, Distribution, Engine, EngineBuilder, MISSING, Repository, Row, Rule, Within,
};
use topk_ids_tests::{
    Probabilities, assert_changes, assert_same, built_in, probabilities, pruner_subsets, seeded,
};

const COLUMNS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug)]
enum Cell {
    Observed(i32),
    Hole,
    /// Values and their weights.
    Uncertain(Vec<(i32, u32)>),
}

#[derive(Clone, Debug)]
struct TenthsRule {
    dependent: usize,
    /// Columns and distances.
    determinants: Vec<(usize, i32)>,
}

#[derive(Clone, Debug)]
struct Case {
    stream: Vec<[Cell; 3]>,
    repository: Vec<[Option<i32>; 3]>,
    rules: Vec<TenthsRule>,
    weights: [i32; 3],
    k: usize,
    window: usize,
    alpha: f64,
}

fn tenths(value: i32) -> f64 {
    f64::from(value) / 10.0
}

fn cases() -> impl Strategy<Value = Case> {
    let cell = prop_oneof![
        6 => (0..4).prop_map(Cell::Observed),
        2 => Just(Cell::Hole),
        1 => vec((0..5, 1..4_u32), 1..3).prop_map(Cell::Uncertain),
    ];
    let rule = (0..3_usize, 1..4_usize, [0..3, 0..3]).prop_map(|(dependent, chosen, distances)| {
        let others = (0..2).filter(|nth| chosen >> nth & 1 == 1);
        TenthsRule {
            dependent,
            determinants: others.map(|nth| ((dependent + 1 + nth) % 3, distances[nth])).collect(),
        }
    });
    let query = (1..6_usize, 1..6_usize, prop::sample::select(vec![0.0, 0.2, 0.25, 0.5, 0.8]));
    // The trend makes scores rise or fall; with `constant`, all observed cells are equal.
    let shape = (prop::sample::select(vec![0, 0, 1, -1]), prop::bool::weighted(0.15));
    let weights = [1..3, -1..3, -1..2];
    let repository = vec(prop::array::uniform3(prop::option::weighted(0.9, 0..4)), 1..6);
    (vec(prop::array::uniform3(cell), 1..14), repository, vec(rule, 0..4), weights, query, shape)
        .prop_map(
            |(mut stream, repository, rules, weights, (k, window, alpha), (trend, constant))| {
                for (t, row) in (0..).zip(&mut stream) {
                    for cell in row {
                        if let Cell::Observed(value) = cell {
                            *value = if constant { 1 } else { *value } + trend * t;
                        }
                    }
                }
                Case { stream, repository, rules, weights, k, window, alpha }
            },
        )
}

impl Case {
    /// The `dd` imputer, straight from its definition.
    fn donors(&self, row: &[Cell; 3], column: usize) -> Vec<(i32, u32)> {
        let satisfied = |past: &[Option<i32>; 3]| {
            let close = |&(at, distance): &(usize, i32)| matches!((&row[at], past[at]), (Cell::Observed(own), Some(theirs)) if (own - theirs).abs() <= distance);
            self.rules
                .iter()
                .filter(|rule| rule.dependent == column && rule.determinants.iter().all(close))
                .count()
        };
        let able = self.repository.iter().filter_map(|past| Some((past[column]?, satisfied(past))));
        let most = able.clone().map(|donor| donor.1).max();
        able.filter(|donor| Some(donor.1) == most).map(|donor| (donor.0, 1)).collect()
    }

    /// Each score of the row with its weight; none if it cannot be imputed.
    fn scores(&self, row: &[Cell; 3]) -> Vec<(i32, f64)> {
        let mut sums = BTreeMap::from([(0, 1)]);
        for (column, weight) in
            self.weights.into_iter().enumerate().filter(|(_, weight)| *weight != 0)
        {
            let values = match &row[column] {
                Cell::Observed(value) => vec![(*value, 1)],
                Cell::Hole => self.donors(row, column),
                Cell::Uncertain(values) => values.clone(),
            };
            let mut next = BTreeMap::new();
            for (sum, ways) in sums {
                values.iter().for_each(|(value, more)| {
                    *next.entry(sum + weight * value).or_default() += ways * more
                });
            }
            sums = next;
        }
        sums.into_iter().map(|(sum, ways)| (sum, f64::from(ways))).collect()
    }

    /// The answer after each row, or `None` if a window would take the oracle long.
    fn expected(&self) -> Option<Vec<Probabilities>> {
        let rows: Vec<_> =
            (1..).zip(&self.stream).map(|(number, row)| (number, self.scores(row))).collect();
        let answer_at = |t: usize| {
            let ranked =
                rows[t.saturating_sub(self.window)..t].iter().filter(|row| !row.1.is_empty());
            let (numbers, window): (Vec<u64>, Vec<_>) = ranked.cloned().unzip();
            let is_quick = window.iter().map(Vec::len).product::<usize>() <= 1500;
            let answer =
                is_quick.then(|| topk_ids_oracle::answer(&window, self.k, self.alpha).unwrap())?;
            Some(answer.into_iter().map(|(row, p)| (numbers[row], p)).collect())
        };
        (1..=rows.len()).map(answer_at).collect()
    }

    fn builder(&self) -> EngineBuilder {
        let within =
            |&(column, distance): &(usize, i32)| Within::new(COLUMNS[column], tenths(distance));
        let rule = |rule: &TenthsRule| {
            Rule::new(rule.determinants.iter().map(within).collect(), within(&(rule.dependent, 0)))
        };
        Engine::builder(COLUMNS)
            .weights(COLUMNS.into_iter().zip(self.weights.map(f64::from)))
            .repository(Repository::from_rows(
                self.repository.iter().map(|row| row.map(|cell| cell.map_or(MISSING, tenths))),
            ))
            .rules(self.rules.iter().map(rule))
            .k(self.k)
            .window(self.window as u64)
            .alpha(self.alpha)
    }

    /// One engine is asked for answers. Another is asked only for changes, which lets it skip work.
    fn check(&self, builder: &EngineBuilder, expected: &[Probabilities]) {
        let (mut asked, mut followed) = (builder.build().unwrap(), builder.build().unwrap());
        let mut before = &Probabilities::new();
        for (row, after) in self.stream.iter().zip(expected) {
            push(&mut asked, row);
            push(&mut followed, row);
            let context = format!("{asked:?}");
            assert_same(&probabilities(&mut asked), after, &context);
            assert_changes(&mut followed, before, after, &context);
            before = after;

            let listed: Vec<_> = asked
                .answer()
                .unwrap()
                .map(|a| ((a.p * 1e8).round(), a.score, a.row.number()))
                .collect();
            assert!(listed.is_sorted_by(|a, b| a > b), "{context}: best first: {listed:?}");
        }
    }
}

fn push(engine: &mut Engine, row: &[Cell; 3]) {
    let (mut cells, mut uncertain) = ([MISSING; 3], Vec::new());
    for (column, cell) in row.iter().enumerate() {
        match cell {
            Cell::Observed(value) => cells[column] = tenths(*value),
            Cell::Hole => {}
            Cell::Uncertain(values) => {
                let values =
                    values.iter().map(|&(value, weight)| (tenths(value), f64::from(weight)));
                uncertain.push((column, Distribution::weighted(values).unwrap()));
            }
        }
    }
    engine.push(Row::new(&cells).uncertain(&uncertain)).unwrap();
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_index_and_synopsis_with_any_pruners_gives_the_oracles_answer(case in cases()) {
        let expected = case.expected();
        prop_assume!(expected.is_some());
        for synopsis in built_in(ComponentKind::Synopsis) {
            for index in built_in(ComponentKind::Index) {
                let builder = case.builder().synopsis(&synopsis).index(index);
                // The oracle asks no pruners, and is slow.
                for pruners in pruner_subsets().into_iter().take(if synopsis == "oracle" { 1 } else { usize::MAX }) {
                    case.check(&builder.clone().pruners(pruners), expected.as_ref().unwrap());
                }
            }
        }
    }

    /// Reduction and scaling have no integer twin, so here the oracle is fed by the engine.
    #[test]
    fn reduced_and_scaled_rows_get_the_oracles_answer(
        case in cases(),
        max_instances in 1..4_usize,
        imputer in prop::sample::select(built_in(ComponentKind::Imputer)),
        scale in prop::sample::select(vec!["none", "minmax", "zscore"]),
    ) {
        let builder = case.builder().max_instances(max_instances).imputer(imputer).scale(scale.parse().unwrap());
        let oracle = builder.clone().synopsis("oracle").build();
        prop_assume!(!matches!(oracle, Err(topk_ids::BuildError::Repository(_))));
        let mut oracle = oracle.unwrap();
        let answer_after = |row| {
            push(&mut oracle, row);
            probabilities(&mut oracle)
        };
        let expected: Vec<_> = case.stream.iter().map(answer_after).collect();
        for synopsis in built_in(ComponentKind::Synopsis).iter().filter(|name| *name != "oracle") {
            case.check(&builder.clone().synopsis(synopsis), &expected);
        }
    }
}
