//! Estimated against actual numbers of donors, as in the paper's Figure 5. `--nocapture` prints them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_datagen::Recipe;
use topk_ids_impute::{DdFractal, Dependency, Imputer};
use topk_ids_model::Repository;

use crate::{donors, last_cell};

const ROWS: usize = 30_000;

/// Takes the first rows as the repository and the next as queries, under one rule with these
/// `distances` on the first columns. The estimate must be within `factor` of the actual mean.
fn check(name: &str, mut rows: impl Iterator<Item = Vec<f64>>, distances: &[f64], factor: f64) {
    let repository = Repository::from_rows(rows.by_ref().take(ROWS));
    let terms = distances.iter().copied().enumerate().collect();
    let rule = Dependency::new(terms, repository.width() - 1);
    let fractal = DdFractal::new(donors(&repository, &[rule])).unwrap();
    for cells in rows.take(1000) {
        last_cell(&fractal, &cells);
    }
    let measures = fractal.measures();
    let (estimated, actual) = (measures[0].1, measures[1].1);
    println!("{name} {distances:?}: estimated {estimated:.2}, actual {actual:.2}");
    assert!((1.0 / factor..factor).contains(&(estimated / actual)));
}

/// Rows made from points of the unit cube.
fn points(row: impl Fn([f64; 3]) -> Vec<f64>) -> impl Iterator<Item = Vec<f64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    std::iter::repeat_with(move || row(rng.random()))
}

#[test]
fn uniform_points() {
    let cube = || points(|[x, y, z]| vec![x, y, z, 0.0]);
    for distances in [&[0.0001][..], &[0.01], &[0.01, 0.01], &[0.002, 0.002], &[0.05, 0.05, 0.05]] {
        check("uniform", cube(), distances, 1.1);
    }
    let mixed = points(|[x, y, _]| vec![1e6 * x, 273.0 + y, 0.0]);
    check("mixed units", mixed, &[1000.0, 0.1], 1.1);
}

/// A slanting line cuts the corners of cells, but runs through the centre of a query range.
#[test]
fn points_along_a_line() {
    let line = || points(|[x, ..]| vec![x, 5.0 - 0.7 * x, 0.0]);
    check("line", line(), &[0.001, 0.001], 1.5);
    check("line", line(), &[0.0001, 0.01], 1.1);
}

#[test]
fn tight_clusters() {
    for (name, paper_literal) in [("spaced clusters", false), ("random clusters", true)] {
        let mut recipe = Recipe::default();
        recipe.paper_literal = paper_literal;
        let generator = recipe.generator().unwrap();
        let rows = || generator.repository().chain(generator.stream().map(|row| row.truth));
        check(name, rows(), &[0.0001], 1.2);
        check(name, rows(), &[0.0001, 0.0001], 1.6);
    }
}
