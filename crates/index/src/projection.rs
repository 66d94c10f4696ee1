use std::array;

use topk_ids_model::Interval;

use crate::Points;

/// The most axes that a tree tells points apart by. The rest are checked point by point.
pub(crate) const MAX_AXES: usize = 4;

/// Projected coordinates stop here, so that a volume on [`MAX_AXES`] axes is finite.
const LIMIT: f64 = 1e60;

/// Axes are judged by this many points at most. A misjudged axis costs only time.
const SAMPLE: u64 = 4096;

/// How a sample of the points lies along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub(crate) axis: usize,
    /// The pairs of points within reach of each other: what searches along this axis would test.
    neighbours: usize,
    /// The median step from one distinct coordinate to the next; `None` on a constant axis.
    gap: Option<f64>,
}

impl Spread {
    fn along(points: &Points, axis: usize) -> Self {
        let mut column: Vec<_> = sample(points).map(|at| points.coordinates(at)[axis]).collect();
        column.sort_unstable_by(f64::total_cmp);
        let (mut first, mut neighbours) = (0, 0);
        for (rank, &coordinate) in column.iter().enumerate() {
            while column[first] < coordinate - points.reach()[axis] {
                first += 1;
            }
            neighbours += rank - first;
        }
        let steps = column.windows(2).map(|pair| pair[1] - pair[0]);
        let mut gaps: Vec<_> = steps.filter(|&step| step > 0.0).collect();
        let middle = gaps.len() / 2;
        let gap =
            (!gaps.is_empty()).then(|| *gaps.select_nth_unstable_by(middle, f64::total_cmp).1);
        Self { axis, neighbours, gap }
    }
}

/// Distinct positions, a prime stride apart so as not to fall in step with periodic data.
fn sample(points: &Points) -> impl Iterator<Item = u32> {
    let count = u64::from(points.positions().end);
    (0..count.min(SAMPLE)).map(move |number| (number * 2_654_435_761 % count) as u32)
}

/// Every axis, from the one on which a typical box excludes most points. Constant axes come last.
pub(crate) fn by_selectivity(points: &Points) -> Vec<Spread> {
    let mut spreads: Vec<_> = (0..points.axes()).map(|axis| Spread::along(points, axis)).collect();
    spreads.sort_by_key(|spread| (spread.neighbours, spread.gap.is_none()));
    spreads
}

/// Maps points onto their most selective axes, scaled so that a typical box is about a cube.
///
/// The map keeps order on each axis, rounding included, so a point inside a box stays inside the
/// projected box. The converse fails: callers check what they find against the original box.
///
/// Where a tree has more axes than the projection, they are repeated. Padding with a constant would
/// make every volume 0 and leave an R*-tree nothing to choose by.
#[derive(Debug)]
pub(crate) struct Projection {
    /// From 1 to [`MAX_AXES`] of them.
    axes: Vec<usize>,
    /// For each of `axes`, the length that becomes 1; positive.
    units: Vec<f64>,
}

impl Projection {
    pub(crate) fn new(points: &Points) -> Self {
        let mut spreads = by_selectivity(points);
        let varying = spreads.iter().filter(|spread| spread.gap.is_some()).count();
        spreads.truncate(varying.clamp(1, MAX_AXES));
        // With a reach of 0, a unit well below the gap still keeps distinct coordinates apart.
        let unit = |spread: &Spread| {
            let floor = spread.gap.map_or(1.0, |gap| gap / 4.0);
            points.reach()[spread.axis].max(floor).clamp(f64::MIN_POSITIVE, f64::MAX)
        };
        Self {
            axes: spreads.iter().map(|spread| spread.axis).collect(),
            units: spreads.iter().map(unit).collect(),
        }
    }

    /// The axes that are kept, the most selective first.
    pub(crate) fn axes(&self) -> &[usize] {
        &self.axes
    }

    pub(crate) fn point<const K: usize>(&self, coordinates: &[f64]) -> [f64; K] {
        self.project(|axis| coordinates[axis])
    }

    /// The lowest and the highest corner of a box.
    pub(crate) fn corners<const K: usize>(&self, sides: &[Interval]) -> ([f64; K], [f64; K]) {
        (self.project(|axis| sides[axis].low), self.project(|axis| sides[axis].high))
    }

    fn project<const K: usize>(&self, coordinate: impl Fn(usize) -> f64) -> [f64; K] {
        array::from_fn(|slot| {
            let kept = slot % self.axes.len();
            // Adding 0 turns -0 into 0, which a total order would otherwise put below it.
            (coordinate(self.axes[kept]) / self.units[kept]).clamp(-LIMIT, LIMIT) + 0.0
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_selective_axes_first_and_drops_constant_ones() {
        let mut points = Points::new(vec![0.0, 50.0, 1.0]);
        for step in (0..100).map(f64::from) {
            points.push(&[7.0, step, step], 0.0);
        }
        assert_eq!(Projection::new(&points).axes(), [2, 1]);
    }
}
