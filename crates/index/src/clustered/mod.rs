//! The cost-model-based index of §6.1.

mod clusters;
mod histogram;
mod options;
mod tree;

use std::cmp::Ordering;
use std::ops::Range;

use topk_ids_model::{ComponentError, Interval};

use self::histogram::Bucket;
pub use self::options::ClusteredOptions;
use self::tree::{Node, Tree};
use crate::projection::Projection;
use crate::{Points, RepositoryIndex, Summary};

/// The paper's index (§6.1): an R*-tree over clusters, with a histogram in every node.
///
/// Algorithm 4 chooses the clusters under the cost model of Eq. 11. Clusters and histograms go by
/// the four most selective axes; bounding boxes and the checks of single points use them all.
///
/// Summaries descend as in Appendix B.3. Depth 0 reads the root's histogram, and each further depth
/// those one level down, as far as the clusters' own. The last depth is exact: it also reads the
/// points of the buckets that the box cuts through.
#[derive(Debug)]
pub struct Clustered {
    tree: Tree,
    /// [`Tree::levels`], which is the depth of the exact summary.
    levels: u32,
    /// In the order of the tree's positions.
    points: Points,
}

impl Clustered {
    /// Clusters and indexes the `points`. The same points and options give the same index.
    ///
    /// # Errors
    /// If an option is outside the range that [`ClusteredOptions`] gives for it.
    pub fn new(points: Points, options: &ClusteredOptions) -> Result<Self, ComponentError> {
        options.check(points.axes())?;
        let projection = Projection::new(&points);
        let (clusters, _) = clusters::choose(&points, &projection, options);
        let axes = projection.axes();
        let tree = Tree::new(&points, &clusters, axes, options.intervals(axes.len()));
        let mut ordered = Points::new(points.reach().to_vec());
        for &position in &tree.positions {
            ordered.push(points.coordinates(position), points.value(position));
        }
        Ok(Self { levels: tree.levels(), tree, points: ordered })
    }

    /// Bounds the values under `node` by the histograms from it to `depth` levels below it.
    fn bound(&self, node: &Node, sides: &[Interval], depth: u32) -> Summary {
        let mut summary = Summary::new(Interval::EMPTY, false);
        if are_apart(&node.bounds, sides) {
            return summary;
        }
        node.histogram.visit(&node.bounds, sides, |bucket, covered| {
            summary.values = summary.values.hull(bucket.values);
            summary.occupied |= covered;
        });
        if depth == 0 || summary.values.is_empty() {
            return summary;
        }
        let mut values = Interval::EMPTY;
        for child in self.tree.children(node) {
            let below = self.bound(child, sides, depth - 1);
            values = values.hull(below.values);
            summary.occupied |= below.occupied;
        }
        // A child's grid does not nest in its parent's, so alone it could give the looser bound.
        let values = values.intersection(summary.values);
        // Other empty intervals have finite ends, which would stretch a hull.
        Summary::new(if values.is_empty() { Interval::EMPTY } else { values }, summary.occupied)
    }

    /// The range of the values inside the box.
    fn exact(&self, root: &Node, sides: &[Interval]) -> Interval {
        let mut values = Interval::EMPTY;
        self.visit(root, sides, &mut |bucket, ranks, covered| {
            if covered {
                values = values.hull(bucket.values);
            } else if !covers(values, bucket.values) {
                let inside = ranks.filter(|&rank| self.points.is_inside(rank, sides));
                values =
                    values.hull(Interval::spanning(inside.map(|rank| self.points.value(rank))));
            }
        });
        values
    }

    /// Visits each bucket that the box meets in the clusters under `node`, with the ranks of its
    /// points and whether they are all surely inside.
    fn visit(
        &self,
        node: &Node,
        sides: &[Interval],
        visit: &mut impl FnMut(&Bucket, Range<u32>, bool),
    ) {
        if node.is_cluster() {
            node.histogram.visit(&node.bounds, sides, |bucket, covered| {
                visit(bucket, bucket.ranks(node.first), covered);
            });
        }
        for child in self.tree.children(node) {
            if !are_apart(&child.bounds, sides) {
                self.visit(child, sides, visit);
            }
        }
    }
}

impl RepositoryIndex for Clustered {
    fn search(&self, sides: &[Interval], found: &mut Vec<u32>) {
        let Some(root) = self.tree.root() else { return };
        let positions = &self.tree.positions;
        self.visit(root, sides, &mut |_, ranks, covered| {
            if covered {
                found.extend_from_slice(&positions[ranks.start as usize..ranks.end as usize]);
            } else {
                let inside = ranks.filter(|&rank| self.points.is_inside(rank, sides));
                found.extend(inside.map(|rank| positions[rank as usize]));
            }
        });
    }

    fn summarise(&self, sides: &[Interval], depth: u32) -> Option<Summary> {
        let Some(root) = self.tree.root() else {
            return (depth == 0).then_some(Summary::new(Interval::EMPTY, false));
        };
        match depth.cmp(&self.levels) {
            Ordering::Less => Some(self.bound(root, sides, depth)),
            Ordering::Equal => {
                let values = self.exact(root, sides);
                Some(Summary::new(values, !values.is_empty()))
            }
            Ordering::Greater => None,
        }
    }
}

/// Whether two boxes have no point in common.
#[inline]
fn are_apart(one: &[Interval], other: &[Interval]) -> bool {
    one.iter().zip(other).any(|(one, &other)| one.intersection(other).is_empty())
}

#[inline]
fn covers(outer: Interval, inner: Interval) -> bool {
    outer.low <= inner.low && inner.high <= outer.high
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summaries(index: &Clustered, side: Interval) -> Vec<Summary> {
        (0..).map_while(|depth| index.summarise(&[side], depth)).collect()
    }

    #[test]
    fn each_level_tightens_the_bound_on_correlated_data() {
        let mut points = Points::new(vec![20.0]);
        for step in (0..20_000).map(f64::from) {
            points.push(&[step], step);
        }
        let index = Clustered::new(points, &ClusteredOptions::default()).unwrap();
        let side = Interval::new(7003.0, 7043.0);
        let summaries = summaries(&index, side);
        let [root, leaves, clusters, exact] = summaries[..] else { panic!("{summaries:?}") };
        let widths = [root, leaves, clusters, exact].map(|one| one.values.high - one.values.low);
        assert!(widths.is_sorted_by(|wider, narrower| wider > narrower), "{widths:?}");
        assert!(!root.occupied && clusters.occupied);
        assert_eq!(exact, Summary::new(side, true));
    }

    #[test]
    fn meeting_a_bucket_does_not_make_a_box_occupied() {
        let mut points = Points::new(vec![1.0]);
        points.push(&[0.0], 5.0);
        points.push(&[100.0], 9.0);
        let index = Clustered::new(points, &ClusteredOptions::default()).unwrap();
        let summaries = summaries(&index, Interval::new(1.0, 2.0));
        assert_eq!(summaries.first(), Some(&Summary::new(Interval::point(5.0), false)));
        assert_eq!(summaries.last(), Some(&Summary::new(Interval::EMPTY, false)));
    }
}
