//! What a caller of the library can rely on.

use topk_ids::{
    BuildError, Distribution, Engine, Error, Interval, MISSING, Repository, Row, Rule, Scale,
};
use topk_ids_tests::{Probabilities, assert_changes, probabilities};

fn scores(engine: &mut Engine) -> Vec<(u64, f64)> {
    engine.answer().unwrap().map(|answer| (answer.row.number(), answer.score)).collect()
}

#[test]
fn a_rejected_row_leaves_the_engine_as_it_was() {
    let build = || Engine::builder(["a", "b"]).k(2).window(3).alpha(0.0).build().unwrap();
    let (mut clean, mut abused) = (build(), build());
    let given = |column, value| [(column, Distribution::certain(value))];
    for row in [[1.0, 2.0], [2.0, 5.0], [3.0, MISSING], [MISSING, 1.0], [MISSING, MISSING]] {
        assert!(matches!(abused.push(&[9.0]), Err(Error::WrongWidth { .. })));
        assert!(matches!(
            abused.push(Row::new(&[9.0, f64::INFINITY]).key("x")),
            Err(Error::OutOfRange { .. })
        ));
        assert!(matches!(
            abused.push(Row::new(&[9.0, MISSING]).uncertain(&given(1, f64::NAN))),
            Err(Error::OutOfRange { .. })
        ));
        for column in [0, 7] {
            let pushed = abused.push(Row::new(&[9.0, MISSING]).uncertain(&given(column, 1.0)));
            assert!(matches!(pushed, Err(Error::MisplacedDistribution { .. })));
        }
        clean.push(&row).unwrap();
        abused.push(&row).unwrap();
        assert_eq!(probabilities(&mut abused), probabilities(&mut clean));
        assert_eq!(abused.stats(), clean.stats());
    }
}

#[test]
fn a_batch_stops_at_a_rejected_row_and_keeps_those_before() {
    let mut engine = Engine::builder(["a"]).build().unwrap();
    let mut changes = 0;
    assert!(
        engine
            .push_batch(&[[1.0], [2.0], [f64::INFINITY], [3.0]], |found| changes += found.len())
            .is_err()
    );
    assert_eq!((engine.t(), changes), (2, 2));
}

#[test]
fn changes_span_all_rows_since_they_were_last_read() {
    let mut engine = Engine::builder(["a"]).k(2).window(3).build().unwrap();
    let mut before = Probabilities::new();
    for n in 0..60 {
        engine.push(&[f64::from(n * 7 % 11)]).unwrap();
        let after = probabilities(&mut engine);
        if n % 5 < 2 {
            assert_changes(&mut engine, &before, &after, "");
            before = after;
        }
    }
}

#[test]
fn values_of_any_ordinary_magnitude_rank_and_tie() {
    for exponent in [-30, -12, 0, 15, 40] {
        let typed = |digits: &str| format!("{digits}e{exponent}").parse::<f64>().unwrap();
        let mut engine = Engine::builder(["a", "b", "c"]).k(3).build().unwrap();
        for row in [["0.700000000001", "0", "0"], ["0.1", "0.2", "0.4"], ["0.7", "0", "0"]] {
            engine.push(&row.map(typed)).unwrap();
        }
        assert_eq!(
            scores(&mut engine),
            [(1, typed("0.700000000001")), (3, typed("0.7")), (2, typed("0.7"))]
        );
    }
}

#[test]
fn scales_are_fitted_on_the_repository_and_spare_a_constant_column() {
    let builder = Engine::builder(["a", "constant"])
        .repository(Repository::from_rows([[10.0, 5.0], [30.0, 5.0]]));
    for (scale, expected) in [(Scale::MinMax, 1.5 + 7.0), (Scale::ZScore, 2.0 + 7.0)] {
        let mut engine = builder.clone().scale(scale).build().unwrap();
        engine.push(&[40.0, 7.0]).unwrap();
        assert_eq!(scores(&mut engine), [(1, expected)]);
    }
    let unfitted = Engine::builder(["a"]).scale(Scale::ZScore).build();
    assert!(matches!(unfitted, Err(BuildError::NeedsRepository(_))));
}

#[test]
fn each_hole_is_reduced_and_then_each_sum() {
    let mut engine = Engine::builder(["a", "b"]).max_instances(2).build().unwrap();
    let cell =
        |column, values: &[f64]| (column, Distribution::uniform(values.iter().copied()).unwrap());
    // The holes become {1, 5} and {0, 10}; their four sums 1, 5, 11 and 15 become {3, 13}.
    let uncertain = [cell(0, &[0.0, 2.0, 4.0, 6.0]), cell(1, &[0.0, 10.0])];
    engine.push(Row::new(&[MISSING; 2]).uncertain(&uncertain)).unwrap();
    let row = engine.answer().unwrap().next().unwrap().row;
    assert_eq!(row.scores().instances(), Distribution::uniform([3.0, 13.0]).unwrap().instances());
    assert_eq!(row.imputed()[0].range, Interval::new(1.0, 5.0));
    assert_eq!(engine.stats().rows_reduced, 1);
}

#[test]
fn a_row_that_cannot_be_imputed_keeps_its_place() {
    let mut engine = Engine::builder(["a", "b"]).window(2).build().unwrap();
    for row in [[1.0, MISSING], [1.0, 1.0], [0.0, 0.0]] {
        engine.push(&row).unwrap();
    }
    assert_eq!(scores(&mut engine), [(2, 2.0), (3, 0.0)]);
    assert_eq!(engine.stats().rows_unranked, 1);
}

#[test]
fn a_huge_window_or_k_allocates_nothing() {
    let mut engine = Engine::builder(["a"]).k(usize::MAX).window(u64::MAX).build().unwrap();
    engine.push_batch(&[[1.0], [2.0]], |_| {}).unwrap();
    assert_eq!(scores(&mut engine), [(2, 2.0), (1, 1.0)]);
}

/// Old rows are imputed when the peak before them expires, after the imputer has freed much.
#[test]
fn a_row_imputed_late_gets_the_distribution_of_its_arrival() {
    let build =
        || Engine::builder(["a"]).imputer("last").k(3).alpha(0.0).window(3000).build().unwrap();
    let (mut late, mut prompt) = (build(), build());
    for t in 0..14_000 {
        let cell = if t % 3 == 1 { MISSING } else { f64::from(20_000 - t + t * t % (3 + t / 500)) };
        late.push(&[cell]).unwrap();
        prompt.push(&[cell]).unwrap();
        let answer = probabilities(&mut prompt);
        if t % 4500 == 0 {
            assert_eq!(probabilities(&mut late), answer);
        }
    }
}

/// Each row scores 59/300, as a bin mean that is reached in different ways.
#[test]
fn equal_bin_means_tie() {
    let mut engine = Engine::builder(["a", "b", "c"]).k(1).max_instances(1).build().unwrap();
    let cell =
        |column, values: &[f64]| (column, Distribution::uniform(values.iter().copied()).unwrap());
    for (a, b, c) in [
        ([0.1, 0.2, 0.29], 0.0, 0.0),
        ([5.1, 5.2, 5.29], -4.9, -0.1),
        ([0.0, 0.1, 0.19], 0.07, 0.03),
    ] {
        engine.push(Row::new(&[MISSING, b, c]).uncertain(&[cell(0, &a)])).unwrap();
        let newest = engine.t();
        assert_eq!(scores(&mut engine), [(newest, 0.196666666667)]);
    }
}

/// One row has no usable rule, and the other's rules find no donor. Both take whole columns.
#[test]
fn rows_tie_however_their_holes_came_by_equal_distributions() {
    let past =
        (0..200).map(|at| [-100.3, f64::from(at * 37 % 199) / 7.0, f64::from(at).sqrt(), 0.0]);
    let mut engine = Engine::builder(["a", "b", "c", "d"])
        .weights([("a", 1.0), ("b", 1.0), ("c", 1.0)])
        .repository(Repository::from_rows(past))
        .rules(Rule::parse_all("d [0, 1] -> b [0, 5]\nd [0, 1] -> c [0, 5]").unwrap())
        .k(1)
        .alpha(0.0)
        .build()
        .unwrap();
    for d in [99.0, MISSING] {
        engine.push(&[-31.4, MISSING, MISSING, d]).unwrap();
    }
    let answer: Vec<_> = engine.answer().unwrap().map(|it| (it.row.number(), it.p)).collect();
    assert_eq!(answer, [(2, 65.0 / 128.0), (1, 63.0 / 128.0)]);
}
