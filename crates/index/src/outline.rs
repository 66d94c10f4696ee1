use topk_ids_model::Interval;

use crate::Summary;

/// A box is this many cells wide, so it overlaps little more than itself and holds most of those whole.
const CELLS_IN_A_BOX: f64 = 4.0;

/// With more cells than this for each point, a run is as quickly read.
const MOST_CELLS_FOR_A_POINT: f64 = 4.0;

/// The range of the values in each cell of one axis. A summary reads a few cells that lie side by side,
/// however many points they hold.
#[derive(Debug)]
pub(crate) struct Outline {
    origin: f64,
    cells_per_unit: f64,
    /// The lowest and the highest value, rounded outwards. The first cell and the last are empty.
    cells: Vec<[f32; 2]>,
}

const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

impl Outline {
    /// For boxes that reach so far from their centres, of `entries` that are coordinates with their values.
    pub(crate) fn new(entries: &[(f64, f64)], reach: f64) -> Option<Self> {
        let span = Interval::spanning(entries.iter().map(|entry| entry.0));
        let cells_per_unit = CELLS_IN_A_BOX / (2.0 * reach);
        let count = (span.high - span.low) * cells_per_unit;
        if !(1.0..=MOST_CELLS_FOR_A_POINT * entries.len() as f64).contains(&count) {
            return None;
        }
        let mut outline =
            Self { origin: span.low, cells_per_unit, cells: vec![EMPTY; count as usize + 3] };
        for &(coordinate, value) in entries {
            let cell = outline.cell(coordinate);
            let rounded = [(value as f32).next_down(), (value as f32).next_up()];
            outline.cells[cell] = hull(outline.cells[cell], &rounded);
        }
        Some(outline)
    }

    /// Never falls as `coordinate` rises, so the cells between those of a box's ends lie inside it.
    #[inline]
    fn cell(&self, coordinate: f64) -> usize {
        let cell = ((coordinate - self.origin) * self.cells_per_unit + 1.0) as u32;
        (cell as usize).min(self.cells.len() - 1)
    }

    #[inline]
    pub(crate) fn summarise(&self, side: Interval) -> Summary {
        let (first, last) = (self.cell(side.low), self.cell(side.high));
        let inside = self.cells[first..last].iter().skip(1).fold(EMPTY, hull);
        let [low, high] = hull(hull(inside, &self.cells[first]), &self.cells[last]);
        Summary::new(Interval::new(low.into(), high.into()), inside[0] <= inside[1])
    }
}

#[inline]
fn hull([low, high]: [f32; 2], other: &[f32; 2]) -> [f32; 2] {
    [if other[0] < low { other[0] } else { low }, if other[1] > high { other[1] } else { high }]
}
