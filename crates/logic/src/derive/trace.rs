//! What a search notes of the derivations that it finds.

use std::collections::BTreeSet;
use std::iter::Sum;

use topk_ids_provenance::{Annotation, Interval, Semiring};

/// The sum is that of alternatives.
pub(crate) trait Trace: Clone + Sum {
    /// Of what holds without any fact.
    fn free() -> Self;

    /// Of the fact with this `index` in the stream.
    fn fact(index: usize, time: u64) -> Self;

    /// Of reading these time points.
    fn reading(points: Interval) -> Self;

    /// Of two parts that are needed together.
    fn and(&self, other: &Self) -> Self;
}

impl<M: Semiring + Copy> Trace for Annotation<M> {
    fn free() -> Self {
        Self::one()
    }

    fn fact(_: usize, time: u64) -> Self {
        Self::at(time)
    }

    fn reading(points: Interval) -> Self {
        [(points, M::one())].into_iter().collect()
    }

    fn and(&self, other: &Self) -> Self {
        self.times(other)
    }
}

/// The indexes in the stream of the facts that take part in some derivation.
#[derive(Clone, Default)]
pub(crate) struct Lineage(pub(crate) BTreeSet<usize>);

impl Sum for Lineage {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        Self(parts.flat_map(|part| part.0).collect())
    }
}

impl Trace for Lineage {
    fn free() -> Self {
        Self::default()
    }

    fn fact(index: usize, _: u64) -> Self {
        Self([index].into())
    }

    fn reading(_: Interval) -> Self {
        Self::default()
    }

    fn and(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }
}
