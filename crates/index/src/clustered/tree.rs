//! Inserts the clusters into an R*-tree (§6.1) and copies it into nodes that have histograms.

use std::ops::Range;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{ParentNode, RStarInsertionStrategy, RTree, RTreeNode, RTreeParams};
use topk_ids_model::Interval;

use super::clusters::Cluster;
use super::histogram::Histogram;
use crate::Points;
use crate::projection::MAX_AXES;

/// A node of the R*-tree, or a cluster under one of its leaves.
#[derive(Debug)]
pub(super) struct Node {
    /// The least box that holds its points, on every axis.
    pub(super) bounds: Vec<Interval>,
    pub(super) histogram: Histogram,
    /// Where its points start in [`Tree::positions`]. A cluster's are in bucket order.
    pub(super) first: u32,
    /// A run of [`Tree::nodes`]; empty for a cluster.
    children: Range<usize>,
}

impl Node {
    pub(super) fn is_cluster(&self) -> bool {
        self.children.is_empty()
    }
}

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// Siblings are adjacent and the root is last. Without points there are no nodes.
    nodes: Vec<Node>,
    /// The position of every point, cluster after cluster.
    pub(super) positions: Vec<u32>,
}

impl Tree {
    /// The histograms cut each of these `axes` into this many `intervals`.
    pub(super) fn new(
        points: &Points,
        clusters: &[Cluster],
        axes: &[usize],
        intervals: usize,
    ) -> Self {
        let mut source = RTree::<Entry<'_>, Fanout>::new_with_params();
        for cluster in clusters {
            // Grown by about a query's reach, a flat cluster has a volume for insertion to go by.
            let low = cluster.region.map(|side| side.low - 1.0);
            let high = cluster.region.map(|side| side.high + 1.0);
            source.insert(Entry::new(Rectangle::from_corners(low, high), cluster));
        }
        let mut copier = Copier { points, axes, intervals, tree: Self::default() };
        if !clusters.is_empty() {
            let root = copier.parent(source.root());
            copier.tree.nodes.push(root);
        }
        copier.tree
    }

    pub(super) fn root(&self) -> Option<&Node> {
        self.nodes.last()
    }

    pub(super) fn children(&self, node: &Node) -> &[Node] {
        &self.nodes[node.children.clone()]
    }

    /// The nodes on a path from the root to a cluster, both included; the same on every path.
    pub(super) fn levels(&self) -> u32 {
        std::iter::successors(self.root(), |node| self.children(node).first()).count() as u32
    }
}

type Entry<'a> = GeomWithData<Rectangle<[f64; MAX_AXES]>, &'a Cluster>;

/// Wider than rstar's default, since each level costs a caller another summary. The other two sizes
/// are the usual 40% and 30% of it.
struct Fanout;

impl RTreeParams for Fanout {
    const MAX_SIZE: usize = 16;
    const MIN_SIZE: usize = 6;
    const REINSERTION_COUNT: usize = 5;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

/// Rstar's nodes have no room for a histogram, hence the copy.
struct Copier<'a> {
    points: &'a Points,
    axes: &'a [usize],
    intervals: usize,
    tree: Tree,
}

impl Copier<'_> {
    fn parent(&mut self, source: &ParentNode<Entry<'_>>) -> Node {
        let first = self.tree.positions.len();
        let copy = |child: &RTreeNode<Entry<'_>>| match child {
            RTreeNode::Leaf(entry) => self.cluster(entry.data),
            RTreeNode::Parent(parent) => self.parent(parent),
        };
        let children: Vec<_> = source.children().iter().map(copy).collect();
        let side = |axis: usize| {
            children.iter().map(|child| child.bounds[axis]).fold(Interval::EMPTY, Interval::hull)
        };
        let bounds: Vec<_> = (0..self.points.axes()).map(side).collect();
        // Sorted apart from the tree's positions, which must stay in the clusters' order.
        let mut positions = self.tree.positions[first..].to_vec();
        let histogram = self.histogram(&mut positions, &bounds);
        let start = self.tree.nodes.len();
        self.tree.nodes.extend(children);
        let children = start..self.tree.nodes.len();
        Node { bounds, histogram, first: first as u32, children }
    }

    fn cluster(&mut self, cluster: &Cluster) -> Node {
        let mut positions = cluster.positions.clone();
        let side = |axis| {
            Interval::spanning(positions.iter().map(|&at| self.points.coordinates(at)[axis]))
        };
        let bounds: Vec<_> = (0..self.points.axes()).map(side).collect();
        let histogram = self.histogram(&mut positions, &bounds);
        let first = self.tree.positions.len();
        self.tree.positions.extend(positions);
        Node { bounds, histogram, first: first as u32, children: 0..0 }
    }

    fn histogram(&self, positions: &mut [u32], bounds: &[Interval]) -> Histogram {
        Histogram::new(self.points, positions, bounds, self.axes, self.intervals)
    }
}
