use topk_ids_model::Interval;

use crate::{Points, RepositoryIndex};

/// No index at all: tests every point. It is the plain twin of the others.
#[derive(Debug)]
pub struct Scan {
    points: Points,
}

impl Scan {
    /// Keeps the `points` as they are.
    pub fn new(points: Points) -> Self {
        Self { points }
    }
}

impl RepositoryIndex for Scan {
    fn search(&self, sides: &[Interval], found: &mut Vec<u32>) {
        let positions = self.points.positions();
        found.extend(positions.filter(|&position| self.points.is_inside(position, sides)));
    }
}
