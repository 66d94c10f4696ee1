//! Chooses the clusters by Algorithm 4, under the cost model of Eq. 11.

use std::array;
use std::ops::RangeInclusive;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_model::Interval;

use super::ClusteredOptions;
use crate::Points;
use crate::projection::{MAX_AXES, Projection};

/// A point in the projected space.
type Place = [f64; MAX_AXES];
/// A box in the projected space.
type Region = [Interval; MAX_AXES];

/// Points that share a page.
#[derive(Debug, PartialEq)]
pub(super) struct Cluster {
    /// Never empty.
    pub(super) positions: Vec<u32>,
    /// The least box that holds their projections.
    pub(super) region: Region,
}

struct Member {
    place: Place,
    position: u32,
}

/// The best cluster set found in `options.rounds` rounds, and its value under Eq. 11.
///
/// Pivots and samples are drawn from the points themselves. Unlike the printed algorithm, this one
/// updates the score to beat when it accepts a set, without which a worse set could replace it.
pub(super) fn choose(
    points: &Points,
    projection: &Projection,
    options: &ClusteredOptions,
) -> (Vec<Cluster>, usize) {
    let member = |at| Member { place: projection.point(points.coordinates(at)), position: at };
    let mut members: Vec<_> = points.positions().map(member).collect();
    if members.is_empty() {
        return (Vec::new(), 0);
    }
    let sizes = options.cluster_sizes(points.axes());
    let mut random = ChaCha8Rng::seed_from_u64(options.seed);
    let draw = |random: &mut ChaCha8Rng| -> Place {
        projection.point(points.coordinates(random.random_range(points.positions())))
    };
    let reach: Place = projection.point(points.reach());
    let range_around = |centre: Place| -> Region {
        array::from_fn(|axis| Interval::new(centre[axis] - reach[axis], centre[axis] + reach[axis]))
    };
    let ranges: Vec<_> = (0..options.samples).map(|_| range_around(draw(&mut random))).collect();
    let count = cluster_count(members.len(), &sizes);
    let mut pivots: Vec<_> = (0..count).map(|_| draw(&mut random)).collect();

    let mut generate = |pivots: &[Place]| {
        let mut clusters = Vec::with_capacity(count);
        assign(&mut members, &mut pivots.to_vec(), &sizes, &mut clusters);
        let score = misses(&clusters, &ranges);
        (clusters, score)
    };
    let mut best = generate(&pivots);
    for _ in 1..options.rounds {
        let slot = random.random_range(0..count);
        let replaced = std::mem::replace(&mut pivots[slot], draw(&mut random));
        let rival = generate(&pivots);
        if rival.1 > best.1 {
            best = rival;
        } else {
            pivots[slot] = replaced;
        }
    }
    best
}

/// Line 3, rounded so that clusters of these `sizes` can hold exactly the `points`. Fewer points
/// than the least size make one cluster.
fn cluster_count(points: usize, sizes: &RangeInclusive<usize>) -> usize {
    (2 * points / (sizes.start() + sizes.end())).max(points.div_ceil(*sizes.end()))
}

/// Lines 10 and 14: gives each pivot the points near it, as far as the `sizes` allow.
///
/// The paper leaves open how nearness yields to size. Here the pivots are halved along their widest
/// axis and each point joins the half that is nearer on it; the cut then moves just enough for both
/// halves to be able to meet the sizes. That takes O(n log S), and strands no point far from its
/// cluster, as filling the nearest pivot with room would.
fn assign(
    members: &mut [Member],
    pivots: &mut [Place],
    sizes: &RangeInclusive<usize>,
    clusters: &mut Vec<Cluster>,
) {
    if pivots.len() == 1 {
        let positions = members.iter().map(|member| member.position).collect();
        let region = region_of(members.iter().map(|member| &member.place));
        clusters.push(Cluster { positions, region });
        return;
    }
    let widths = region_of(pivots.iter()).map(|side| side.high - side.low);
    let axis = (0..MAX_AXES).max_by(|&a, &b| widths[a].total_cmp(&widths[b])).unwrap_or(0);
    pivots.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
    let (below, above) = pivots.split_at_mut(pivots.len() / 2);
    let border = below[below.len() - 1][axis].midpoint(above[0][axis]);
    let nearer_below = members.iter().filter(|member| member.place[axis] <= border).count();

    // Each call has from `min` to `max` members for each pivot, so `least <= most`.
    let (min, max) = (*sizes.start(), *sizes.end());
    let least = (below.len() * min).max(members.len().saturating_sub(above.len() * max));
    let most = (below.len() * max).min(members.len() - above.len() * min);
    let cut = nearer_below.clamp(least, most);
    members.select_nth_unstable_by(cut, |a, b| a.place[axis].total_cmp(&b.place[axis]));
    let (lower, upper) = members.split_at_mut(cut);
    assign(lower, below, sizes, clusters);
    assign(upper, above, sizes, clusters);
}

fn region_of<'a>(places: impl Iterator<Item = &'a Place>) -> Region {
    places.fold([Interval::EMPTY; MAX_AXES], |region, place| {
        array::from_fn(|axis| region[axis].hull(Interval::point(place[axis])))
    })
}

/// Eq. 11: the pairs of a cluster and a query range that do not meet. Both are known, so ψ is 0 or 1.
fn misses(clusters: &[Cluster], ranges: &[Region]) -> usize {
    // No early exit: which axis parts the two is too hard to predict.
    let are_apart = |one: &Region, other: &Region| {
        let axes = one.iter().zip(other);
        axes.fold(false, |apart, (one, &other)| apart | one.intersection(other).is_empty())
    };
    let missed =
        |cluster: &Cluster| ranges.iter().filter(|range| are_apart(&cluster.region, range)).count();
    clusters.iter().map(missed).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Points on two axes, in pages of `max`.
    fn chosen(count: u32, spread: u32, max: usize, rounds: usize) -> (Vec<Cluster>, usize) {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut points = Points::new(vec![30.0; 2]);
        for _ in 0..count {
            points.push(&[(); 2].map(|()| random.random_range(0..spread).into()), 0.0);
        }
        let options = ClusteredOptions {
            page_size: Some(24 * max),
            rounds,
            samples: 32,
            ..Default::default()
        };
        choose(&points, &Projection::new(&points), &options)
    }

    #[test]
    fn clusters_share_out_the_points_within_their_sizes() {
        for (spread, max) in [(1, 8), (3, 2), (3, 7), (1000, 3), (1000, 20)] {
            for count in 0..100 {
                let (clusters, _) = chosen(count, spread, max, 3);
                let sizes = (max / 2).min(count as usize)..=max;
                assert!(clusters.iter().all(|cluster| sizes.contains(&cluster.positions.len())));
                let mut all: Vec<_> = clusters.into_iter().flat_map(|one| one.positions).collect();
                all.sort_unstable();
                assert!(all.into_iter().eq(0..count));
            }
        }
    }

    #[test]
    fn another_round_never_lowers_the_objective() {
        let scores: Vec<_> = (1..40).map(|rounds| chosen(400, 1000, 20, rounds).1).collect();
        assert!(scores.is_sorted() && scores.first() < scores.last(), "{scores:?}");
    }

    #[test]
    fn the_seed_fixes_the_clusters() {
        assert_eq!(chosen(400, 1000, 20, 10), chosen(400, 1000, 20, 10));
    }

    #[test]
    fn a_point_joins_its_nearest_pivot_unless_the_sizes_forbid() {
        for (sizes, expected) in [(1..=3, [3, 1]), (2..=4, [2, 2])] {
            let member = |at: u32| Member { place: [at.into(); MAX_AXES], position: at };
            let mut pivots = [[0.0; MAX_AXES], [10.0; MAX_AXES]];
            let mut clusters = Vec::new();
            assign(&mut [0, 1, 2, 10].map(member), &mut pivots, &sizes, &mut clusters);
            assert!(clusters.iter().map(|cluster| cluster.positions.len()).eq(expected));
        }
    }
}
