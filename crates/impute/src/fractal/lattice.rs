//! The imputation lattice of §4.2, without its repetitions.
//!
//! Sets of rules that combine into the same query range have the same estimate and the same donors.
//! The walk meets the largest of them first and learns nothing from the others, so only it is kept.

use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;
use topk_ids_model::{ComponentError, Interval, decimal};

use super::DdFractal;
use super::estimate::expected_donors;
use crate::{Dependency, Donors};

/// The lattice of one dependent column.
pub(super) struct Lattice {
    column: usize,
    /// In the order of the walk, without level 0.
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
    pub(super) estimate: f64,
}

/// Where a walk ended.
pub(super) struct Stop {
    pub(super) node: usize,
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
        let estimate = |shape: Shape| {
            let estimate = expected_donors(donors.repository(), &determinants(&shape), column);
            (shape, estimate)
        };
        let estimates: BTreeMap<_, _> = combinations(&rules)?.into_iter().map(estimate).collect();
        let alone: Vec<f64> = rules.iter().map(|rule| estimates[rule]).collect();
        let node = |(shape, &estimate): (&Shape, &f64)| {
            let members = (0..rules.len()).filter(|&rule| implies(shape, &rules[rule]));
            let narrowest = members.clone().min_by(|&a, &b| alone[a].total_cmp(&alone[b]));
            Node {
                determinants: determinants(shape),
                level: members.count(),
                narrowest: narrowest.expect("a shape implies the rules that it was made of"),
                estimate,
            }
        };
        let mut nodes: Vec<Node> = estimates.iter().map(node).collect();
        // The sort is stable, so equals stay in the order of their shapes.
        nodes.sort_by(|a, b| b.level.cmp(&a.level).then(a.estimate.total_cmp(&b.estimate)));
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
            let sides = node.sides(cells);
            let inside = |&row: &u32| {
                let donor = donors.repository().row(row as usize);
                sides.iter().all(|&(column, side)| side.contains(donor[column]))
            };
            hits.iter().copied().filter(inside).collect()
        };
        let mut usable = self.nodes.iter().enumerate().filter(|(_, node)| node.is_usable(cells));
        for (at, node) in usable.clone().filter(|(_, node)| is_promising(node.estimate)) {
            let rows = rows_of(node);
            if !rows.is_empty() {
                return Some(Stop { node: at, rows, chosen: true });
            }
        }
        usable.next_back().map(|(at, node)| Stop { node: at, rows: rows_of(node), chosen: false })
    }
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
