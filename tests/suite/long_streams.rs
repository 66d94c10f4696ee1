//! The tuned synopses against `recompute`, at windows where the cut and the margin matter.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids::{
    ComponentKind, Distribution, Engine, EngineBuilder, MISSING, Repository, Row, Stats,
};
use topk_ids_datagen::{Correlation, Recipe};
use topk_ids_tests::{Probabilities, assert_changes, assert_same, built_in, probabilities};

const WINDOW: u64 = 500;
const ROWS: usize = 1300;

/// Cells, and the distributions of some.
type OwnedRow = (Vec<f64>, Vec<(usize, Distribution)>);

/// Returns the counters of the default synopsis, asked only for changes.
fn compare(builder: EngineBuilder, rows: impl Iterator<Item = OwnedRow>) -> Stats {
    let builder = builder.window(WINDOW);
    let build = |synopsis: &str| builder.clone().synopsis(synopsis).build().unwrap();
    let tuned = built_in(ComponentKind::Synopsis)
        .into_iter()
        .filter(|name| name != "recompute" && name != "oracle");
    let mut pairs: Vec<_> = tuned.map(|name| [build(&name), build(&name)]).collect();
    let (mut plain, mut before) = (build("recompute"), Probabilities::new());
    let mut answers = 0;
    for (cells, uncertain) in rows.take(ROWS) {
        for engine in pairs.iter_mut().flatten().chain([&mut plain]) {
            engine.push(Row::new(&cells).uncertain(&uncertain)).unwrap();
        }
        let after = probabilities(&mut plain);
        for [asked, followed] in &mut pairs {
            let context = format!("{asked:?}");
            assert_same(&probabilities(asked), &after, &context);
            assert_changes(followed, &before, &after, &context);
        }
        answers += after.len();
        before = after;
    }
    assert!(answers > ROWS / 2, "the answers were mostly empty");
    pairs[0][1].stats()
}

#[test]
fn generated_streams() {
    for (correlation, holes, paper_literal) in [
        (Correlation::Uniform, 1, false),
        (Correlation::Correlated, 2, false),
        (Correlation::AntiCorrelated, 1, true),
    ] {
        let mut recipe = Recipe::default();
        (recipe.correlation, recipe.holes, recipe.paper_literal) =
            (correlation, holes, paper_literal);
        let generator = recipe.generator().unwrap();
        let builder = Engine::builder(generator.columns())
            .repository(Repository::from_rows(generator.repository()));
        let stats = compare(
            builder.rules(generator.rules()).max_instances(8),
            generator.stream().map(|row| (row.cells, vec![])),
        );
        assert!(stats.rows_imputed < stats.rows / 2, "the cut spared few rows: {stats:?}");
    }
}

/// No row is surely above any other, so only the mass above the cut can place it.
#[test]
fn rows_that_all_overlap() {
    for (k, alpha) in [(1, 0.0), (5, 0.1), (20, 0.3)] {
        let mut rng = ChaCha8Rng::seed_from_u64(k as u64);
        let rows = std::iter::repeat_with(|| {
            let level = f64::from(rng.random_range(0..300));
            let values = [(level + 30.0, rng.random()), (level, rng.random()), (-level, 0.5)];
            (vec![MISSING], vec![(0, Distribution::weighted(values).unwrap())])
        });
        compare(Engine::builder(["a"]).k(k).alpha(alpha), rows);
    }
}

#[test]
fn trends_and_ties_with_a_stateful_imputer() {
    let shapes: [fn(f64) -> f64; 5] =
        [|t| t, |t| -t, |_| 0.0, |t| t % 170.0, |t| (40.0 * (t / 90.0).sin()).round()];
    for (seed, shape) in (0..).zip(shapes) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let rows = (0..).map(|t| {
            let mut cell = || {
                if rng.random_bool(0.2) {
                    MISSING
                } else {
                    (shape(t.into()) + f64::from(rng.random_range(0..4))) / 10.0
                }
            };
            (vec![cell(), cell()], vec![])
        });
        compare(Engine::builder(["a", "b"]).imputer("last").max_instances(6), rows);
    }
}
