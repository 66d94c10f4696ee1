//! Where a grid's cuts lie, and which cells are below or above a point.

use std::ops::Range;

use smallvec::SmallVec;

/// How a column is cut into slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    /// Into equal widths.
    Regular,
    /// Into equal numbers of rows.
    Adaptive,
}

impl Spacing {
    fn cuts(self, mut values: Vec<f64>, slices: usize) -> Vec<f64> {
        values.sort_unstable_by(f64::total_cmp);
        let (least, most) = (values[0], values[values.len() - 1]);
        let cut = |at: usize| match self {
            Self::Regular => {
                let share = at as f64 / slices as f64;
                least * (1.0 - share) + most * share
            }
            Self::Adaptive => values[at * values.len() / slices],
        };
        let mut cuts: Vec<_> = (1..slices).map(cut).collect();
        cuts.sort_unstable_by(f64::total_cmp);
        cuts.dedup();
        cuts
    }
}

/// A column that is cut. The outer slices are unbounded, so every value has one.
#[derive(Debug)]
struct Axis {
    column: usize,
    /// Ascending. A value on a cut lies in the slice above it.
    cuts: Vec<f64>,
    stride: usize,
}

impl Axis {
    fn slice(&self, point: &[f64]) -> usize {
        self.cuts.partition_point(|&cut| cut <= point[self.column])
    }

    fn slice_of_cell(&self, cell: usize) -> usize {
        cell / self.stride % (self.cuts.len() + 1)
    }
}

/// The slices of one axis that a walk visits, and those of them that are clear of its box.
struct Span {
    visited: Range<usize>,
    clear: Range<usize>,
    stride: usize,
}

/// The cells of a grid, numbered from 0. The default has one cell.
#[derive(Debug, Default)]
pub(super) struct Layout {
    axes: Vec<Axis>,
    /// Otherwise some column is not cut, and no cell is known to be wholly below another.
    cuts_every_column: bool,
}

impl Layout {
    /// At most `limit` cells that fit `points`, however many columns those have.
    pub(super) fn fitted(points: &[&[f64]], spacing: Spacing, limit: usize) -> Self {
        let Some(width) = points.first().map(|point| point.len()) else { return Self::default() };
        let (mut slices, mut cells) = (vec![1; width], 1);
        for column in (0..width).cycle() {
            cells += cells / slices[column];
            if cells > limit {
                break;
            }
            slices[column] += 1;
        }
        let (mut axes, mut stride) = (Vec::new(), 1);
        for (column, &slices) in slices.iter().enumerate().filter(|&(_, &slices)| slices > 1) {
            let cuts = spacing.cuts(points.iter().map(|point| point[column]).collect(), slices);
            let next = stride * (cuts.len() + 1);
            axes.push(Axis { column, cuts, stride });
            stride = next;
        }
        Self { cuts_every_column: axes.len() == width, axes }
    }

    pub(super) fn cells(&self) -> usize {
        self.axes.last().map_or(1, |axis| axis.stride * (axis.cuts.len() + 1))
    }

    pub(super) fn cell(&self, point: &[f64]) -> usize {
        self.axes.iter().map(|axis| axis.slice(point) * axis.stride).sum()
    }

    /// The cell one slice above that of `point` on each axis that has such a slice.
    pub(super) fn cell_over(&self, point: &[f64]) -> usize {
        let over = |axis: &Axis| (axis.slice(point) + 1).min(axis.cuts.len());
        self.axes.iter().map(|axis| over(axis) * axis.stride).sum()
    }

    /// Visits each cell that may hold a point below `high`, and says whether all of it is below `low`.
    pub(super) fn below(&self, low: &[f64], high: &[f64], mut visit: impl FnMut(usize, bool)) {
        let spans = self.spans(|axis| (0..axis.slice(high) + 1, 0..axis.slice(low)));
        walk(&spans, 0, self.cuts_every_column, &mut |cell, clear| {
            visit(cell, clear);
            true
        });
    }

    /// Visits each cell that may hold a point above `low`, and says whether all of it is above `high`,
    /// for as long as `visit` returns true.
    pub(super) fn above(
        &self,
        low: &[f64],
        high: &[f64],
        mut visit: impl FnMut(usize, bool) -> bool,
    ) {
        let spans = self.spans(|axis| {
            let end = axis.cuts.len() + 1;
            (axis.slice(low)..end, axis.slice(high) + 1..end)
        });
        walk(&spans, 0, self.cuts_every_column, &mut visit);
    }

    /// For each cell, the sum of `sizes` over the cells that are wholly below it.
    pub(super) fn sums_below(&self, mut sizes: Vec<usize>) -> Vec<usize> {
        if !self.cuts_every_column {
            return vec![0; sizes.len()];
        }
        for axis in &self.axes {
            for cell in (0..sizes.len()).filter(|&cell| axis.slice_of_cell(cell) > 0) {
                sizes[cell] += sizes[cell - axis.stride];
            }
        }
        let diagonal: usize = self.axes.iter().map(|axis| axis.stride).sum();
        let is_inner = |cell| self.axes.iter().all(|axis| axis.slice_of_cell(cell) > 0);
        (0..sizes.len())
            .map(|cell| if is_inner(cell) { sizes[cell - diagonal] } else { 0 })
            .collect()
    }

    fn spans(
        &self,
        ranges: impl Fn(&Axis) -> (Range<usize>, Range<usize>),
    ) -> SmallVec<[Span; 10]> {
        let span = |axis| {
            let (visited, clear) = ranges(axis);
            Span { visited, clear, stride: axis.stride }
        };
        self.axes.iter().map(span).collect()
    }
}

/// Goes from the highest cell down, so that a search for dominators meets the sure ones first.
fn walk(
    spans: &[Span],
    cell: usize,
    clear: bool,
    visit: &mut impl FnMut(usize, bool) -> bool,
) -> bool {
    let Some((span, rest)) = spans.split_last() else { return visit(cell, clear) };
    span.visited.clone().rev().all(|slice| {
        walk(rest, cell + slice * span.stride, clear && span.clear.contains(&slice), visit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(points: &[Vec<f64>], spacing: Spacing, limit: usize) -> Layout {
        Layout::fitted(&points.iter().map(Vec::as_slice).collect::<Vec<_>>(), spacing, limit)
    }

    #[test]
    fn the_cells_stay_within_the_limit_at_any_width() {
        for width in [1, 2, 4, 10, 200] {
            let points: Vec<_> = (0..1000).map(|at| vec![f64::from(at); width]).collect();
            let cells = fitted(&points, Spacing::Adaptive, 300).cells();
            assert!((150..=300).contains(&cells), "{cells} cells for {width} columns");
        }
    }

    #[test]
    fn adaptive_cuts_follow_the_rows_and_regular_ones_the_range() {
        let points = [0.0, 1.0, 2.0, 100.0].map(|value| vec![value]);
        assert_eq!(fitted(&points, Spacing::Regular, 2).axes[0].cuts, [50.0]);
        assert_eq!(fitted(&points, Spacing::Adaptive, 2).axes[0].cuts, [2.0]);
    }

    #[test]
    fn sums_below_count_the_cells_that_are_lower_on_every_axis() {
        let layout = fitted(&[vec![0.0; 2], vec![3.0; 2]], Spacing::Regular, 9);
        assert_eq!(layout.sums_below((1..=9).collect()), [0, 0, 0, 0, 1, 3, 0, 5, 12]);
    }
}
