//! How the time of discovery grows with the rows, as ratios within one run.
//!
//! It fails if the time grows faster than n log n from the smallest size to the largest.

use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_datagen::Recipe;
use topk_ids_discovery::Discovery;
use topk_ids_model::Repository;

const COLUMNS: usize = 10;
const SIZES: [usize; 4] = [15_000, 30_000, 60_000, 120_000];

/// Room for a busy machine, and for caches that the larger sizes overflow.
const ALLOWANCE: f64 = 1.25;

/// Each column all but fixes every other, so there are 90 rules with one determinant.
fn planted(rows: usize) -> Repository {
    let mut recipe = Recipe::default();
    (recipe.dims, recipe.repository_rows) = (COLUMNS, rows);
    Repository::from_rows(recipe.generator().expect("the recipe is valid").repository())
}

/// Noisy mixtures of three causes, so every column needs a ladder.
fn mixed(rows: usize) -> Repository {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mixtures: [[f64; 3]; COLUMNS] = rng.random();
    Repository::from_rows((0..rows).map(|_| {
        let [a, b, c]: [f64; 3] = rng.random();
        mixtures.map(|[x, y, z]| a * x + b * y + c * z + 0.1 * rng.random::<f64>())
    }))
}

fn main() {
    let columns: Vec<usize> = (0..COLUMNS).collect();
    let n_log_n = |rows: usize| rows as f64 * (rows as f64).ln();
    println!("data       rows  rules  seconds  growth  n log n");
    for (name, make) in [("planted", planted as fn(usize) -> Repository), ("mixed", mixed)] {
        let (mut first, mut growth, mut bound) = (None, 1.0, 1.0);
        for rows in SIZES {
            let repository = make(rows);
            let start = Instant::now();
            let rules = black_box(Discovery::default().run(&repository, &columns)).len();
            let seconds = start.elapsed().as_secs_f64();
            growth = seconds / *first.get_or_insert(seconds);
            bound = n_log_n(rows) / n_log_n(SIZES[0]);
            println!("{name:7} {rows:7} {rules:6} {seconds:8.2} {growth:7.2} {bound:8.2}");
        }
        assert!(growth <= ALLOWANCE * bound, "{name}: the time grew faster than n log n");
    }
}
