use topk_ids_model::Interval;

/// Finds the [`Points`](crate::Points) inside a box (§6.1).
///
/// A box has one side for each axis. Sides are inclusive, finite and never empty.
pub trait RepositoryIndex: Send + Sync {
    /// Appends the position of every point inside the box to `found`, once each, in any order.
    fn search(&self, sides: &[Interval], found: &mut Vec<u32>);

    /// Bounds the values of the points inside the box, for less than a search costs
    /// (Appendix B.3).
    ///
    /// It is asked at depth 0, 1, 2 and so on while a tighter bound could spare a search, and
    /// returns `None` from the depth at which it has nothing tighter to say.
    fn summarise(&self, sides: &[Interval], depth: u32) -> Option<Summary> {
        let _ = (sides, depth);
        None
    }
}

/// What an index can tell of a box without listing its points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Holds the value of every point in the box. If it is empty, so is the box.
    pub values: Interval,
    /// Whether the box surely holds a point. If not, donors may come from outside it.
    pub occupied: bool,
}

impl Summary {
    /// The points' values lie in `values`, and if `occupied` there is surely a point.
    #[inline]
    pub fn new(values: Interval, occupied: bool) -> Self {
        Self { values, occupied }
    }
}
