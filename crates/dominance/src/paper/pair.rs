//! One row against another.

use topk_ids_model::Cloud;

use crate::Count;

/// What `other` adds to the score of `cloud`.
#[inline]
pub(super) fn chance(cloud: &Cloud, other: &Cloud) -> Count {
    Count::chance(cloud.dominates(other))
}

/// Whether `cloud` dominates `other` in every world.
///
/// Its score is then higher by at least 1: it has no worse a chance against any third row.
#[inline]
pub(super) fn surely_beats(cloud: &Cloud, other: &Cloud) -> bool {
    Cloud::point_dominates(cloud.low(), other.high())
}
