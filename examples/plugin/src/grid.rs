use std::collections::BTreeMap;

use serde::Deserialize;
use topk_ids::Interval;
use topk_ids::component::{ComponentError, Points, RepositoryIndex};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The width of a cell; by default, that of a typical box.
    width: Option<f64>,
}

/// An index that buckets the points along their first axis.
pub struct Grid {
    points: Points,
    width: f64,
    cells: BTreeMap<i64, Vec<u32>>,
}

impl Grid {
    pub fn new(points: Points, options: Options) -> Result<Self, ComponentError> {
        let width = match options.width {
            Some(width) if width > 0.0 => width,
            Some(_) => return Err(ComponentError::refused("give a width above 0")),
            None => (2.0 * points.reach()[0]).max(1e-9),
        };
        let mut grid = Self { points, width, cells: BTreeMap::new() };
        for position in grid.points.positions() {
            let cell = grid.cell_of(grid.points.coordinates(position)[0]);
            grid.cells.entry(cell).or_default().push(position);
        }
        Ok(grid)
    }

    fn cell_of(&self, coordinate: f64) -> i64 {
        (coordinate / self.width).floor() as i64
    }
}

impl RepositoryIndex for Grid {
    fn search(&self, sides: &[Interval], found: &mut Vec<u32>) {
        let cells = self.cells.range(self.cell_of(sides[0].low)..=self.cell_of(sides[0].high));
        let near = cells.flat_map(|(_, positions)| positions);
        found.extend(near.filter(|&&position| self.points.is_inside(position, sides)));
    }
}
