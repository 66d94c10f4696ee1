//! The points that all rows cluster round, in whole [`UNITS`] so that rows are short decimals.

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::{Correlation, Recipe};

pub(crate) const SEED_POINTS: u32 = 5000;

/// Units in the range of a column, which is 0 to 1.
pub(crate) const UNITS: u32 = 10_000_000;

/// How far a row may lie from its seed point on each axis: 0.000025.
pub(crate) const JITTER: u32 = 250;

/// The distance between neighbouring spaced seed points: 0.0002. Rows of different points then stay
/// 0.00015 apart, outside a rule's 0.0001, and rows of one point within 0.00005.
const SPACING: u32 = UNITS / SEED_POINTS;

pub(crate) fn draw(recipe: &Recipe, rng: &mut impl Rng) -> Vec<Vec<u32>> {
    let points: Vec<_> = (0..SEED_POINTS).map(|_| point(recipe, rng)).collect();
    if recipe.paper_literal {
        let units = |x: &f64| JITTER + (x * f64::from(UNITS - 2 * JITTER)) as u32;
        return points.iter().map(|point| point.iter().map(units).collect()).collect();
    }
    // Replacing each coordinate by its rank keeps the order along every axis, and so the correlation.
    let mut spaced = vec![vec![0; recipe.dims]; points.len()];
    let mut order: Vec<usize> = (0..points.len()).collect();
    for axis in 0..recipe.dims {
        order.sort_by(|&a, &b| points[a][axis].total_cmp(&points[b][axis]));
        for (rank, &point) in (0..).zip(&order) {
            spaced[point][axis] = rank * SPACING + SPACING / 2;
        }
    }
    spaced
}

/// A point of the unit cube.
fn point(recipe: &Recipe, rng: &mut impl Rng) -> Vec<f64> {
    loop {
        let point = match recipe.correlation {
            Correlation::Uniform => (0..recipe.dims).map(|_| rng.random()).collect(),
            Correlation::Correlated => {
                let level = normal(rng, 0.5, 0.2);
                (0..recipe.dims).map(|_| normal(rng, level, 0.05)).collect()
            }
            Correlation::AntiCorrelated => {
                let level = normal(rng, 0.5, 0.025);
                let spread: Vec<f64> = (0..recipe.dims).map(|_| rng.random()).collect();
                let mean = spread.iter().sum::<f64>() / recipe.dims as f64;
                spread.iter().map(|x| x - mean + level).collect::<Vec<_>>()
            }
        };
        if point.iter().all(|x| (0.0..1.0).contains(x)) {
            return point;
        }
    }
}

fn normal(rng: &mut impl Rng, mean: f64, deviation: f64) -> f64 {
    mean + deviation * rng.sample::<f64, _>(StandardNormal)
}
