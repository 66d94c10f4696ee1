//! The hulls of all pairs from two sorted sums of intervals. They come in any order, and may repeat.

use crate::{Interval, Semiring};

type Term<M> = (Interval, M);

pub(crate) fn of<M: Semiring + Copy>(left: &[Term<M>], right: &[Term<M>]) -> Vec<Term<M>> {
    if left.len().min(right.len()) > 4 {
        let [starts, ends] = [Interval::start, Interval::end].map(|edge| {
            let mut edges: Vec<_> = left.iter().chain(right).map(|term| edge(term.0)).collect();
            edges.sort_unstable();
            edges.dedup();
            edges
        });
        // A cell of the grid is cheaper than a pair, which must be sorted too.
        if starts.len().saturating_mul(ends.len()) / 4 < left.len().saturating_mul(right.len()) {
            return by_grid([left, right], &starts, &ends);
        }
    }
    let pairs = |&(a, m): &Term<M>| right.iter().map(move |(b, n)| (a.hull(*b), m.times(n)));
    left.iter().flat_map(pairs).collect()
}

/// The multiplicities of one factor's intervals inside a hull, by the edges that they share with it.
struct Inside<M> {
    both: M,
    start_only: M,
    end_only: M,
    neither: M,
}

/// Two intervals have a given hull if they lie inside it and share both its edges between them.
/// Nothing is subtracted, so this holds for truth values and for counts that have overflowed.
fn by_grid<M: Semiring + Copy>(
    mut factors: [&[Term<M>]; 2],
    starts: &[u64],
    ends: &[u64],
) -> Vec<Term<M>> {
    let mut product = Vec::new();
    // For each factor and end, the intervals that start after the current start.
    let mut later = [0, 1].map(|_| vec![M::zero(); ends.len()]);
    for &start in starts.iter().rev() {
        let mut rows = factors.each_mut().map(|factor| {
            let row;
            (*factor, row) = factor.split_at(factor.partition_point(|t| t.0.start() < start));
            row.iter().peekable()
        });
        let (mut start_only, mut neither) = ([M::zero(); 2], [M::zero(); 2]);
        for (column, &end) in ends.iter().enumerate().skip(ends.partition_point(|&e| e < start)) {
            let [a, b] = [0, 1].map(|f| {
                let both = rows[f].next_if(|t| t.0.end() == end).map_or(M::zero(), |t| t.1);
                let end_only = later[f][column];
                let inside =
                    Inside { both, start_only: start_only[f], end_only, neither: neither[f] };
                start_only[f] = start_only[f].plus(&both);
                neither[f] = neither[f].plus(&end_only);
                later[f][column] = end_only.plus(&both);
                inside
            });
            let (b_at_start, b_at_end) = (b.both.plus(&b.start_only), b.both.plus(&b.end_only));
            let count = (a.both.times(&b_at_start.plus(&b.end_only).plus(&b.neither)))
                .plus(&a.start_only.times(&b_at_end))
                .plus(&a.end_only.times(&b_at_start))
                .plus(&a.neither.times(&b.both));
            if !count.is_zero() {
                product.push((Interval::new(start, end), count));
            }
        }
    }
    product
}
