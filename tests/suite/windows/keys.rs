//! Long streams with real imputers: the tuned path against recomputing, and reduced scores of keys.

use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids::{
    Combine, ComponentKind, Distribution, Engine, EngineBuilder, KeyScore, MISSING, Repository,
    Row, Scale, Time,
};
use topk_ids_tests::{assert_same, built_in, probabilities};

/// Two columns that go together, with a hole in a fifth of the cells.
fn rows(count: usize, seed: u64) -> Vec<[f64; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let row = |_| {
        let level = f64::from(random.random_range(-40..40));
        [level, level + f64::from(random.random_range(-9..9))]
            .map(|cell| if random.random_bool(0.2) { MISSING } else { cell / 10.0 })
    };
    (0..count).map(row).collect()
}

#[test]
fn every_imputer_gives_the_same_answers_lazily_as_eagerly() {
    let questions: [fn(EngineBuilder) -> EngineBuilder; 6] = [
        |it| it.weights([("abs(x)", 1.0), ("abs(y)", -0.5)]).scale(Scale::ZScore),
        |it| it.weights([("abs(x)", 1.0), ("y", 1.0)]).combine(Combine::Max).min_score(3.5),
        |it| it.per_key(2).max_gap(1),
        |it| it.rank_keys(KeyScore::Last),
        |it| it.rank_keys(KeyScore::Max),
        |it| it.rank_keys(KeyScore::Mean),
    ];
    let base = Engine::builder(["x", "y"])
        .k(2)
        .alpha(0.2)
        .max_instances(8)
        .window(Duration::from_secs(30));
    let base = base.repository(Repository::from_rows(rows(60, 1)));
    for imputer in built_in(ComponentKind::Imputer) {
        for (nth, question) in questions.iter().enumerate() {
            let builder = question(base.clone().imputer(&imputer));
            let mut engines = ["recompute", "lazy", "tdl"]
                .map(|name| builder.clone().synopsis(name).build().unwrap());
            let (mut random, mut answered) = (ChaCha8Rng::seed_from_u64(2), 0);
            for (t, cells) in (0..).zip(rows(150, 3)) {
                let (key, lag) = (random.random_range(0..7).to_string(), random.random_range(0..5));
                let found = engines.each_mut().map(|engine| {
                    engine
                        .push(Row::new(&cells).key(&*key).time(Time::from_secs(t - lag)))
                        .unwrap();
                    probabilities(engine)
                });
                found.iter().for_each(|each| {
                    assert_same(each, &found[0], &format!("{imputer}, {nth}, {t}"))
                });
                answered += found[0].len();
            }
            assert!(answered > 50, "{imputer}, {nth}");
        }
    }
}

#[test]
fn the_mean_of_many_uncertain_rows_keeps_its_spread() {
    let mut engine = Engine::builder(["a"]).rank_keys(KeyScore::Mean).window(400).build().unwrap();
    let coin = [(0, Distribution::uniform([0.0, 1.0]).unwrap())];
    for _ in 0..500 {
        engine.push(Row::new(&[MISSING]).uncertain(&coin)).unwrap();
    }
    let key = engine.answer().unwrap().next().unwrap();
    let variance: f64 =
        key.row.scores().instances().iter().map(|i| i.p * (i.value - 0.5).powi(2)).sum();
    assert_eq!((key.score, key.row.rows(), key.row.imputed()[0].holes), (0.5, 400, 400));
    assert!((0.98..=1.0).contains(&(variance.sqrt() / 0.025)), "{variance}");
    assert_eq!(engine.stats().keys_reduced, 1);
}

#[test]
fn equal_means_tie_as_decimals_and_the_newer_key_wins() {
    let mut engine = Engine::builder(["a"]).k(1).rank_keys(KeyScore::Mean).build().unwrap();
    for (key, cell) in [("old", 0.1), ("old", 0.2), ("new", 0.15)] {
        engine.push(Row::new(&[cell]).key(key)).unwrap();
    }
    assert_eq!(engine.answer().unwrap().next().unwrap().row.key(), Some("new"));
    let why = engine.explain(1).unwrap();
    assert_eq!(
        (why.is_answer, why.score, why.rivals[0].key.as_deref()),
        (false, 0.15, Some("new"))
    );
}
