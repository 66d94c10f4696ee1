//! The imputation lattice of §4.2, without its repetitions.
//!
//! Sets of rules that combine into the same query range have the same estimate and the same donors.
//! The walk meets the largest of them first and learns nothing from the others, so only it is kept.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;
use topk_ids_model::{ComponentError, Interval, decimal};

use super::DdFractal;
use super::estimate::expected_donors;
use crate::{Dependency, Donors};

/// Rough costs, in tests of a row against a query range: an estimate for each row of the repository, and a
/// look for donors before its first row. They decide when a node is estimated, and never an answer.
const ESTIMATE_PASSES: usize = 30;
const PROBE_ROWS: usize = 30;

/// The lattice of one dependent column.
pub(super) struct Lattice {
    column: usize,
    /// From the top level down, without level 0.
    pub(super) nodes: Vec<Node>,
    /// For each of the column's rules, the estimate of its own query range.
    alone: Vec<f64>,
}

pub(super) struct Node {
    /// Each determinant's column and the least distance that any of the node's rules gives it.
    pub(super) determinants: Vec<(usize, f64)>,
    /// The number of the node's rules.
    pub(super) level: usize,
    /// The most selective of them, whose index is searched.
    narrowest: usize,
    /// Made on demand, except for a rule's own query range.
    pub(super) estimate: OnceLock<f64>,
    /// What looking for its donors has cost while it had no estimate.
    probed: AtomicUsize,
}

/// Where a walk ended.
pub(super) struct Stop {
    pub(super) node: usize,
    pub(super) estimate: f64,
    /// The repository rows in the node's query range.
    pub(super) rows: Vec<u32>,
    /// If not, this is the last usable node and the hole falls to level 0.
    pub(super) chosen: bool,
}

/// For each determinant, the bits of its distance, which sort as distances do.
type Shape = BTreeMap<usize, u64>;

impl Lattice {
    pub(super) fn new(donors: &Donors, column: usize) -> Result<Self, ComponentError> {
        let indexed = donors.of(column).into_iter().flat_map(|donors| &donors.rules);
        let rules: Vec<Shape> = indexed.map(|indexed| shape_of(&indexed.rule)).collect();
        let shapes = combinations(&rules)?;
        let estimate = |rule| expected_donors(donors.repository(), &determinants(rule), column);
        let alone: Vec<f64> = rules.iter().map(estimate).collect();
        let node = |shape: &Shape| {
            let members = (0..rules.len()).filter(|&rule| implies(shape, &rules[rule]));
            let narrowest = members.clone().min_by(|&a, &b| alone[a].total_cmp(&alone[b]));
            let own_rule = rules.iter().position(|rule| rule == shape);
            Node {
                determinants: determinants(shape),
                level: members.count(),
                narrowest: narrowest.expect("a shape implies the rules that it was made of"),
                estimate: own_rule.map_or_else(OnceLock::new, |rule| alone[rule].into()),
                probed: AtomicUsize::new(0),
            }
        };
        let mut nodes: Vec<Node> = shapes.iter().map(node).collect();
        // The sort is stable, so a level stays in the order of its shapes.
        nodes.sort_by_key(|node| Reverse(node.level));
        Ok(Self { column, nodes, alone })
    }

    /// Whether a walk that gets as far as this rule's own query range searches it.
    #[inline]
    pub(super) fn is_promising_alone(&self, rule: usize) -> bool {
        is_promising(self.alone[rule])
    }

    /// Walks down the nodes whose determinants are observed in `cells`; `None` if there are none.
    pub(super) fn walk(&self, donors: &Donors, cells: &[f64]) -> Option<Stop> {
        let rules = &donors.of(self.column)?.rules;
        // Each rule is searched at most once, however many nodes share it.
        let mut hits: Vec<Option<Vec<u32>>> = vec![None; rules.len()];
        let mut rows_of = |node: &Node| -> Vec<u32> {
            let hits = hits[node.narrowest].get_or_insert_with(|| {
                let mut rows = Vec::new();
                rules[node.narrowest].search(cells, &mut rows);
                rows
            });
            if node.estimate.get().is_none() {
                node.probed.fetch_add(hits.len() + PROBE_ROWS, Relaxed);
            }
            let sides = node.sides(cells);
            let inside = |&row: &u32| {
                let donor = donors.repository().row(row as usize);
                sides.iter().all(|&(column, side)| side.contains(donor[column]))
            };
            hits.iter().copied().filter(inside).collect()
        };
        let estimate_of = |node: &Node| {
            let estimate = || expected_donors(donors.repository(), &node.determinants, self.column);
            *node.estimate.get_or_init(estimate)
        };
        let patience = ESTIMATE_PASSES * donors.repository().len();
        let (mut level, mut first, mut last) = (Vec::new(), 0, None);
        for nodes in self.nodes.chunk_by(|a, b| a.level == b.level) {
            level.clear();
            for (at, node) in (first..).zip(nodes).filter(|(_, node)| node.is_usable(cells)) {
                // A node with no donor is passed over whatever its estimate, and looking costs far less.
                let can_wait =
                    node.estimate.get().is_none() && node.probed.load(Relaxed) < patience;
                if !(can_wait && rows_of(node).is_empty()) {
                    level.push((estimate_of(node), at));
                }
            }
            first += nodes.len();
            // The lowest usable level has only rules' own nodes, so none of it is ever left out here.
            last = level.iter().copied().max_by(walk_order).or(last);
            level.retain(|&(estimate, _)| is_promising(estimate));
            level.sort_unstable_by(walk_order);
            for &(estimate, at) in &level {
                let rows = rows_of(&self.nodes[at]);
                if !rows.is_empty() {
                    return Some(Stop { node: at, estimate, rows, chosen: true });
                }
            }
        }
        let (estimate, at) = last?;
        Some(Stop { node: at, estimate, rows: rows_of(&self.nodes[at]), chosen: false })
    }
}

/// Of a level's nodes, each as its estimate and its place.
fn walk_order(a: &(f64, usize), b: &(f64, usize)) -> Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

impl Node {
    /// With its determinants observed, all its rules are usable, so its level holds for any row.
    fn is_usable(&self, cells: &[f64]) -> bool {
        self.determinants.iter().all(|&(column, _)| !cells[column].is_nan())
    }

    /// The query range of Eq. 10.
    fn sides(&self, cells: &[f64]) -> SmallVec<[(usize, Interval); 4]> {
        let side = |&(column, distance)| (column, decimal::around(cells[column], distance));
        self.determinants.iter().map(side).collect()
    }
}

/// The test of Appendix B.1.
fn is_promising(estimate: f64) -> bool {
    estimate >= 1.0
}

/// The shape of every non-empty set of `rules`.
fn combinations(rules: &[Shape]) -> Result<BTreeSet<Shape>, ComponentError> {
    let mut shapes = BTreeSet::new();
    for rule in rules {
        let with_rule: Vec<_> = shapes.iter().map(|shape| combine(shape, rule)).collect();
        shapes.extend(with_rule);
        shapes.insert(rule.clone());
        if shapes.len() > DdFractal::MAX_NODES {
            return Err(ComponentError::refused(format!(
                "the {} rules for one column combine into more than {} query ranges; \
                 give it fewer rules, or use the imputer `dd`, which takes any number",
                rules.len(),
                DdFractal::MAX_NODES,
            )));
        }
    }
    Ok(shapes)
}

fn combine(a: &Shape, b: &Shape) -> Shape {
    tightest(a.iter().chain(b).map(|(&column, &distance)| (column, distance)))
}

fn shape_of(rule: &Dependency) -> Shape {
    // A distance of -0 would sort last.
    tightest(rule.determinants.iter().map(|&(column, distance)| (column, distance.abs().to_bits())))
}

fn tightest(terms: impl Iterator<Item = (usize, u64)>) -> Shape {
    let mut shape = Shape::new();
    for (column, distance) in terms {
        let least = shape.entry(column).or_insert(distance);
        *least = distance.min(*least);
    }
    shape
}

/// Whether every row in the query range of `shape` satisfies `rule`.
fn implies(shape: &Shape, rule: &Shape) -> bool {
    rule.iter().all(|(column, distance)| shape.get(column).is_some_and(|own| own <= distance))
}

fn determinants(shape: &Shape) -> Vec<(usize, f64)> {
    shape.iter().map(|(&column, &distance)| (column, f64::from_bits(distance))).collect()
}
