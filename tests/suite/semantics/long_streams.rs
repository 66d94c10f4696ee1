//! `lazy` against `recompute`, at a window where the cut, the margin and the watched rows matter.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids::{Engine, MISSING, Repository, Semantics};
use topk_ids_datagen::Recipe;

use super::{Scores, compare};

const WINDOW: u64 = 500;
const ROWS: u32 = 1200;

fn against_recompute(k: usize, mut row: impl FnMut(f64, &mut ChaCha8Rng) -> Scores) {
    let mut rng = ChaCha8Rng::seed_from_u64(k as u64);
    let rows: Vec<_> = (0..ROWS).map(|t| row(t.into(), &mut rng)).collect();
    for &semantics in &Semantics::ALL[1..] {
        let builder = Engine::builder(["a"]).k(k).window(WINDOW).semantics(semantics);
        compare(&builder, &["lazy".to_owned()], "recompute", &rows);
    }
}

/// The best rows have tails at the very bottom, and no row is surely above another.
#[test]
fn rows_that_all_overlap() {
    for k in [1, 3] {
        against_recompute(k, |_, rng| {
            let level = f64::from(rng.random_range(0..300));
            vec![(level + 30.0, rng.random()), (level, rng.random()), (-level, 0.2)]
        });
    }
}

#[test]
fn trends_and_ties() {
    let shapes: [fn(f64) -> f64; 5] =
        [|t| t, |t| -t, |_| 0.0, |t| t % 170.0, |t| (40.0 * (t / 90.0).sin()).round()];
    for (k, shape) in [10, 8, 4, 12, 6].into_iter().zip(shapes) {
        against_recompute(k, |t, rng| {
            let instances = if rng.random_bool(0.3) { 3 } else { 1 };
            (0..instances).map(|_| (shape(t) + f64::from(rng.random_range(0..8)), 1.0)).collect()
        });
    }
}

/// Rows that barely reach the top use up the margin a little at a time.
#[test]
fn long_shots() {
    against_recompute(5, |_, rng| {
        let level = rng.random::<f64>();
        vec![(level, 1.0), (level + 0.02, 0.5), (level + 0.5, 0.004 * rng.random::<f64>())]
    });
}

#[test]
fn the_cut_spares_most_rows_their_imputation() {
    let generator = Recipe::default().generator().unwrap();
    let builder = Engine::builder(generator.columns())
        .repository(Repository::from_rows(generator.repository()))
        .rules(generator.rules())
        .window(WINDOW);
    for semantics in [Semantics::PkTopk, Semantics::UTopk, Semantics::UKRanks] {
        let mut engine = builder.clone().semantics(semantics).build().unwrap();
        for row in generator.stream().take(ROWS as usize) {
            engine.push(&row.cells).unwrap();
            engine.changes().unwrap();
        }
        assert!(engine.stats().rows_imputed < u64::from(ROWS / 2), "{semantics}");
    }
}

#[test]
fn an_engine_goes_on_after_u_topk_has_refused() {
    let builder = Engine::builder(["a"]).k(8).window(30).semantics(Semantics::UTopk);
    let wide = [(0, topk_ids::Distribution::uniform((0..40).map(f64::from)).unwrap())];
    for synopsis in ["lazy", "recompute"] {
        let mut engine = builder.clone().synopsis(synopsis).build().unwrap();
        (0..30).for_each(|_| {
            _ = engine.push(topk_ids::Row::new(&[MISSING]).uncertain(&wide)).unwrap()
        });
        assert!(engine.changes().is_err() && engine.answer().is_err());
        (50..58).for_each(|score| _ = engine.push(&[f64::from(score)]).unwrap());
        assert_eq!(engine.changes().unwrap().len(), 8);
    }
}
