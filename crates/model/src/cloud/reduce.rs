use super::Cloud;
use crate::decimal;

type Points = Vec<(Vec<f64>, f64)>;

impl Cloud {
    /// With more than `bins` points, that many bins of equal mass at their means; else unchanged.
    ///
    /// The mass is halved along each varying dimension in turn, so the first log2(`bins`) keep some spread.
    #[must_use]
    #[doc(hidden)]
    pub fn reduce(self, bins: usize) -> Self {
        if self.chances().len() <= bins {
            return self;
        }
        let mut varying: Vec<_> = (0..self.low.len()).filter(|&d| self.varies(d)).collect();
        let mut means = Vec::with_capacity(bins);
        split(self.points().collect(), bins.max(1), &mut varying, &mut means);
        Self::weighted(means).expect("the bins hold all the mass")
    }
}

/// Adds the mean of each bin. The first of the `varying` dimensions is cut next.
fn split(mut points: Points, bins: usize, varying: &mut [usize], means: &mut Points) {
    let mass: f64 = points.iter().map(|point| point.1).sum();
    if bins == 1 {
        let mean = (0..points[0].0.len()).map(|dimension| mean(&points, dimension, mass));
        return means.push((mean.collect(), mass));
    }
    points.sort_by(|a, b| a.0[varying[0]].total_cmp(&b.0[varying[0]]));
    let (mut lower, mut upper) = (Vec::new(), Vec::new());
    let mut room = mass * (bins / 2) as f64 / bins as f64;
    // What rounding leaves of a point must not widen a bin.
    let dust = mass * 1e-12;
    for (point, p) in points {
        let taken = p.min(room);
        room -= taken;
        lower.extend((taken > dust).then(|| (point.clone(), taken)));
        upper.extend((p - taken > dust).then_some((point, p - taken)));
    }
    varying.rotate_left(1);
    split(lower, bins / 2, varying, means);
    split(upper, bins - bins / 2, varying, means);
    varying.rotate_right(1);
}

fn mean(points: &Points, dimension: usize, mass: f64) -> f64 {
    let first = points[0].0[dimension];
    if points.iter().all(|point| point.0[dimension] == first) {
        return first;
    }
    let parts = points.iter().map(|(point, p)| point[dimension] * p / mass);
    decimal::round_computed(parts.clone().sum(), parts.map(f64::abs).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dimension_keeps_its_spread() {
        let grid = (0..16).map(|at| (vec![f64::from(at / 4), 0.1, f64::from(at % 4)], 1.0));
        let cloud = Cloud::weighted(grid).unwrap();
        assert_eq!(cloud.clone().reduce(16), cloud);
        let expected = [[0.5, 0.5], [0.5, 2.5], [2.5, 0.5], [2.5, 2.5]];
        let expected = expected.map(|[x, y]| (vec![x, 0.1, y], 0.25));
        assert_eq!(cloud.reduce(4).points().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_point_on_a_cut_is_shared() {
        let line = Cloud::weighted([0.0, 3.0, 6.0].map(|x| (vec![x], 1.0))).unwrap().reduce(2);
        assert_eq!((line.low(), line.high()), (&[1.0][..], &[5.0][..]));
    }
}
