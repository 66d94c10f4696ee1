use std::ops::Range;

use topk_ids_model::Interval;

use crate::outline::Outline;
use crate::projection::by_selectivity;
use crate::{Points, RepositoryIndex, Summary};

/// Points in one block of [`Sorted::block_values`].
const BLOCK: usize = 32;

/// The points sorted along their most selective axis, so that a box is a run of them.
///
/// A directory of equal-width cells finds the run in constant time on evenly spread data, and by
/// binary search on any other.
#[derive(Debug)]
pub struct Sorted {
    axis: usize,
    /// In order along `axis`, as are `entries` and `positions`. With no other axis, it is empty.
    points: Points,
    /// Each point's coordinate on `axis` beside its value: a summary touches nothing else.
    entries: Vec<(f64, f64)>,
    positions: Vec<u32>,
    /// The range of the values in each block of entries.
    block_values: Vec<Interval>,
    directory: Directory,
    /// Only with one axis.
    outline: Option<Outline>,
}

impl Sorted {
    /// Sorts the `points`.
    pub fn new(points: Points) -> Self {
        let axis = if points.axes() == 1 { 0 } else { by_selectivity(&points)[0].axis };
        // With its entry beside it, a position is sorted with no cache miss.
        let entry =
            |position| ((points.coordinates(position)[axis], points.value(position)), position);
        let mut order: Vec<_> = points.positions().map(entry).collect();
        order.sort_unstable_by(|a, b| a.0.0.total_cmp(&b.0.0));
        let (entries, positions): (Vec<_>, Vec<_>) = order.into_iter().unzip();
        let mut sorted = Points::new(points.reach().to_vec());
        for &position in positions.iter().filter(|_| points.axes() > 1) {
            sorted.push(points.coordinates(position), points.value(position));
        }
        Self {
            axis,
            outline: if let &[reach] = points.reach() {
                Outline::new(&entries, reach)
            } else {
                None
            },
            points: sorted,
            positions,
            block_values: entries.chunks(BLOCK).map(values_of).collect(),
            directory: Directory::new(&entries),
            entries,
        }
    }

    #[inline]
    fn run(&self, side: Interval) -> Range<usize> {
        let (low, high) = (self.directory.cell(side.low), self.directory.cell(side.high));
        let start = low.start + self.entries[low].partition_point(|entry| entry.0 < side.low);
        let end = high.start + self.entries[high].partition_point(|entry| entry.0 <= side.high);
        start..end
    }
}

impl RepositoryIndex for Sorted {
    fn search(&self, sides: &[Interval], found: &mut Vec<u32>) {
        let run = self.run(sides[self.axis]);
        if sides.len() == 1 {
            found.extend_from_slice(&self.positions[run]);
        } else {
            let inside = run.filter(|&rank| self.points.is_inside(rank as u32, sides));
            found.extend(inside.map(|rank| self.positions[rank]));
        }
    }

    /// With one axis the run is the box, so the summary after the outline's is exact. With more, a run says
    /// nothing of whether the box is occupied.
    fn summarise(&self, sides: &[Interval], depth: u32) -> Option<Summary> {
        let &[side] = sides else { return None };
        match (&self.outline, depth) {
            (Some(outline), 0) => return Some(outline.summarise(side)),
            (Some(_), 1) | (None, 0) => {}
            _ => return None,
        }
        let run = self.run(side);
        let blocks = run.start.div_ceil(BLOCK)..run.end / BLOCK;
        let values = if blocks.is_empty() {
            values_of(&self.entries[run])
        } else {
            let head = values_of(&self.entries[run.start..blocks.start * BLOCK]);
            let tail = values_of(&self.entries[blocks.end * BLOCK..run.end]);
            let whole = self.block_values[blocks].iter().copied();
            whole.fold(head.hull(tail), Interval::hull)
        };
        Some(Summary::new(values, !values.is_empty()))
    }
}

#[inline]
fn values_of(entries: &[(f64, f64)]) -> Interval {
    Interval::spanning(entries.iter().map(|entry| entry.1))
}

/// Where the entries of each equal-width cell start.
#[derive(Debug)]
struct Directory {
    origin: f64,
    cells_per_unit: f64,
    /// One for each cell, and the number of entries.
    starts: Vec<u32>,
}

impl Directory {
    fn new(entries: &[(f64, f64)]) -> Self {
        let span = Interval::spanning(entries.iter().map(|entry| entry.0));
        let cells = entries.len() / 2 + 1;
        let mut directory = Self {
            origin: span.low,
            cells_per_unit: (cells as f64 / (span.high - span.low)).min(f64::MAX),
            starts: vec![0; cells + 1],
        };
        for entry in entries {
            let cell = directory.cell_number(entry.0);
            directory.starts[cell + 1] += 1;
        }
        for cell in 0..cells {
            directory.starts[cell + 1] += directory.starts[cell];
        }
        directory
    }

    /// Never falls as `coordinate` rises, which is all that a lookup relies on.
    #[inline]
    fn cell_number(&self, coordinate: f64) -> usize {
        let cell = ((coordinate - self.origin) * self.cells_per_unit) as u32;
        (cell as usize).min(self.starts.len() - 2)
    }

    /// Entries before this range are below `coordinate`, and those after it are above.
    #[inline]
    fn cell(&self, coordinate: f64) -> Range<usize> {
        let cell = self.cell_number(coordinate);
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }
}
