//! Rules with the same determinants at doubling distances.
//!
//! A hole's donors satisfy the most rules, so they come from the narrowest rung that holds any row.
//! The ladder is thus a search for near neighbours, which reaches further where rows are sparse.

mod axis;
mod trial;

use topk_ids_model::Repository;

use self::axis::LEVELS;
use self::trial::Trial;
use crate::column::Column;

/// The most columns that are tried as determinants.
pub(crate) const MAX_DETERMINANTS: usize = 8;

/// The share of the error that each determinant must save.
const PRICE: f64 = 0.01;

/// The search nearly always settles sooner.
const MAX_ROUNDS: usize = 4;

/// For each candidate, the level of its distance on the lowest rung; `None` if it is left out.
type Shape = Vec<Option<usize>>;

/// The left sides of up to `rungs` rules, narrowest first; none if they would not help to impute.
pub(crate) fn climb(
    repository: &Repository,
    dependent: (usize, &Column),
    candidates: &[(usize, &Column)],
    rungs: usize,
) -> Vec<Vec<(usize, f64)>> {
    if rungs == 0 || candidates.is_empty() {
        return Vec::new();
    }
    let trial = Trial::new(repository, dependent, candidates, rungs);
    let shape = search(&trial, candidates.len());
    // The trial rewards a good mean of many donors. A row is only an answer if it is likely to be
    // high, which takes a narrow distribution, so the ladder starts a level lower.
    let shape: Shape = shape.iter().map(|&level| Some(level?.saturating_sub(1))).collect();
    let rung = |up: usize| {
        let terms = trial.axes.iter().zip(&shape);
        let terms =
            terms.filter_map(|(axis, &level)| Some((axis.column, axis.distance(level? + up)?)));
        let mut terms: Vec<_> = terms.collect();
        terms.sort_by_key(|term| term.0);
        terms
    };
    (0..rungs).map(rung).take_while(|terms| !terms.is_empty()).collect()
}

/// Coordinate descent. It starts with every candidate in, since two columns may tell together what
/// neither tells alone.
fn search(trial: &Trial, candidates: usize) -> Shape {
    let mut best = Best { trial, shape: Shape::new(), cost: f64::INFINITY };
    (0..LEVELS).for_each(|level| best.offer(vec![Some(level); candidates]));
    for _ in 0..MAX_ROUNDS {
        let before = best.cost;
        // The least promising candidate is the last, and the first to be questioned.
        for candidate in (0..candidates).rev() {
            let levels = match best.shape[candidate] {
                Some(level) => level.saturating_sub(2)..LEVELS.min(level + 3),
                None => LEVELS / 3..LEVELS - 2,
            };
            for level in levels.map(Some).chain([None]) {
                let mut shape = best.shape.clone();
                shape[candidate] = level;
                best.offer(shape);
            }
        }
        for shift in [-1, 1] {
            let shifted = |level: usize| level.saturating_add_signed(shift).min(LEVELS - 1);
            best.offer(best.shape.iter().map(|level| level.map(shifted)).collect());
        }
        if best.cost == before {
            break;
        }
    }
    best.offer(vec![None; candidates]);
    best.shape
}

struct Best<'a> {
    trial: &'a Trial,
    shape: Shape,
    cost: f64,
}

impl Best<'_> {
    fn offer(&mut self, shape: Shape) {
        if shape == self.shape {
            return;
        }
        let factor = 1.0 + PRICE * shape.iter().flatten().count() as f64;
        let cost = factor * self.trial.error(&shape, self.cost / factor);
        if cost < self.cost {
            (self.shape, self.cost) = (shape, cost);
        }
    }
}
