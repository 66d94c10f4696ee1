//! Short cuts for a row with two *blind* holes: the imputer knows nothing of them, and gives each its column's prior.
//!
//! The bins of their sum are the same in every such row, so they are worked out once.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use topk_ids_impute::{Block, Forecast, IncompleteRow};
use topk_ids_model::{Distribution, Instance, Interval, decimal};

use super::{Instances, Partial, distribution_of};
use crate::Combine;
use crate::scorer::{Scorer, Term};
use crate::view::{Scoring, Unobserved};

/// Each binning may move a sliver of mass, so margins are this many times the usual slack.
const MARGIN_IN_SLACKS: f64 = 100.0;

/// All sums of a pair are held at once, which past so many bins costs more than it saves.
const MOST_BINS: usize = 256;

/// For the pairs of columns that have been blind together; `None` where the short cuts do not apply.
type ByColumns = FxHashMap<[usize; 2], Option<Arc<BlindPair>>>;

#[derive(Clone, Default)]
pub(crate) struct BlindPairs(Arc<RwLock<ByColumns>>);

pub(crate) struct BlindPair {
    columns: [usize; 2],
    sums: Distribution,
    /// The least difference between two values of either hole, or of their sum.
    least_gap: f64,
}

impl Scoring {
    /// The first two holes of a `row` that are known to be blind before it is imputed.
    pub(crate) fn foreseen_blind_pair(&self, row: &IncompleteRow<'_>) -> Option<Arc<BlindPair>> {
        let holes = Some(row.holes).filter(|holes| holes.len() > 1)?;
        self.first_pair(holes.iter().copied().filter(|&hole| self.imputer.is_blind(row, hole)))
    }

    /// The first two of a row's `blocks` that are their columns' priors, however they came to be. A short cut
    /// rounds in its own way, so rows with equal blocks must take the same one, or they would not tie.
    pub(crate) fn blind_pair_among(&self, blocks: &[Block]) -> Option<Arc<BlindPair>> {
        let blocks = Some(blocks).filter(|blocks| blocks.len() > 1)?;
        let is_prior = |&at: &usize| {
            blocks.iter().any(|block| {
                matches!(block, Block::Single { column, values, .. }
                    if *column == at && self.imputer.prior(at) == Some(values))
            })
        };
        self.first_pair(self.scorer.terms().iter().map(|term| term.column).filter(is_prior))
    }

    fn first_pair(&self, mut blind: impl Iterator<Item = usize>) -> Option<Arc<BlindPair>> {
        if self.scorer.combine != Combine::Sum || self.max_instances > MOST_BINS {
            return None;
        }
        let (known, columns) = (&self.blind_pairs.0, [blind.next()?, blind.next()?]);
        if let Some(pair) = known.read().unwrap_or_else(PoisonError::into_inner).get(&columns) {
            return pair.clone();
        }
        let [a, b] = columns.map(|at| Some((self.scorer.term(at), self.imputer.prior(at)?)));
        let pair = BlindPair::new([a?, b?], self.max_instances).map(Arc::new);
        known.write().unwrap_or_else(PoisonError::into_inner).insert(columns, pair.clone());
        pair
    }
}

impl BlindPair {
    /// Each hole must have as many values as there are `bins`, so that adding the second always forces a binning.
    fn new(holes: [(&Term, &Distribution); 2], bins: usize) -> Option<Self> {
        let filling_all_bins = |values: Distribution| {
            Some(values).filter(|it| it.is_reduced() && it.instances().len() == bins)
        };
        let [xs, ys] = holes.map(|(term, values)| filling_all_bins(values.map(|it| term.of(it))));
        let (xs, ys) = (xs?, ys?);
        let plus_each_y =
            |x: Instance| ys.instances().iter().map(move |y| (x.value + y.value, x.p * y.p));
        let sums = Distribution::weighted(xs.instances().iter().copied().flat_map(plus_each_y))?;
        let sums = filling_all_bins(sums.reduce(bins))?;
        let neighbours = [&xs, &ys, &sums].into_iter().flat_map(|it| it.instances().windows(2));
        let least_gap = neighbours.map(|two| two[0].value - two[1].value).reduce(f64::min)?;
        Some(Self { columns: holes.map(|(term, _)| term.column), sums, least_gap })
    }

    /// Narrows the `bounds` that the `forecast` gives to the row's score.
    ///
    /// Two holes are seldom both at their highest. Binning never raises the mean of the top share of a sum, and
    /// another hole raises it by no more than that hole's highest value. So no score can pass the pair's top bin
    /// plus the most that the other cells add. The same holds at the bottom.
    pub(crate) fn narrow(
        &self,
        bounds: Interval,
        scorer: &Scorer,
        unobserved: &Unobserved<'_>,
        forecast: &Forecast,
    ) -> Option<Interval> {
        let magnitude = scorer.linear_magnitude(unobserved, |column| forecast.range(column))?;
        let (margin, sums) = (MARGIN_IN_SLACKS * decimal::slack(magnitude), self.sums.range());
        let [a, b] = self.columns.map(|column| scorer.term(column).over(forecast.range(column)));
        // Beside much larger cells, values are rounded together and may be too few to be binned.
        (self.least_gap > margin).then(|| {
            Interval::new(
                bounds.low - (a.low + b.low) + sums.low - margin,
                bounds.high - (a.high + b.high) + sums.high + margin,
            )
        })
    }

    /// What [`instances`](super::instances) gives, if the row's other holes are together narrower than any gap.
    /// They then move no mass from one bin to another, and only add their means to each.
    pub(crate) fn shifted(
        &self,
        scorer: &Scorer,
        cells: &[f64],
        blocks: &[Block],
    ) -> Option<Instances> {
        let observed = scorer.terms().iter().filter(|term| !cells[term.column].is_nan());
        let add = |rest: Partial, part| rest.with(Partial::new(part, 1.0), Combine::Sum);
        let mut rest =
            observed.map(|term| term.of(cells[term.column])).fold(Partial::new(0.0, 1.0), add);
        let (mut width, mut magnitude) = (0.0, rest.magnitude);
        for block in blocks {
            let Block::Single { column, values, .. } = block else { return None };
            let term = scorer.term(*column);
            let range = term.over(values.range());
            magnitude += range.low.abs().max(range.high.abs());
            if !self.columns.contains(column) {
                width += range.high - range.low;
                rest = add(rest, values.instances().iter().map(|i| term.of(i.value) * i.p).sum());
            }
        }
        (width + MARGIN_IN_SLACKS * decimal::slack(magnitude) < self.least_gap).then(|| {
            // Rounded, rests that are equal as decimals give the same scores to the last bit.
            rest.sum = decimal::round(rest.sum, rest.magnitude);
            let score = |bin: &Instance| Partial::new(bin.value, bin.p).with(rest, Combine::Sum);
            let scores: Vec<_> = self.sums.instances().iter().map(score).collect();
            Instances { scores: distribution_of(&scores, decimal::round_computed), reduced: true }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;
    use topk_ids_impute::{Dd, Donors};
    use topk_ids_model::{KeyId, Keys, MISSING, Repository, Schema};

    use super::*;
    use crate::Scale;
    use crate::instances::instances;
    use crate::scorer::Weight;
    use crate::sources::Sources;
    use crate::view::Inquiry;

    /// What the short cuts and the plain way make of a row with no usable rule.
    struct Outcome {
        bounds: Option<Interval>,
        shifted: Option<Distribution>,
        plain: Distribution,
    }

    /// The row gives a distribution of its own for one column, if that has no value.
    fn outcome(
        repository: &[[f64; 4]],
        weights: [Weight; 4],
        cells: [f64; 4],
        given: (usize, &[f64]),
        bins: usize,
    ) -> Outcome {
        let repository = Repository::from_rows(repository).into();
        let donors = Donors::new(repository, &[], &[0, 1, 2, 3], bins, &|_| unreachable!());
        let schema = Schema::new(["a", "b", "c", "d"]);
        let mut scoring = Scoring {
            imputer: Box::new(Dd::new(donors.unwrap())),
            scorer: Scorer::new(&schema, &weights, Scale::None, Combine::Sum, None).unwrap(),
            max_instances: bins,
            sources: Sources::new(Keys::default()),
            blind_pairs: BlindPairs::default(),
        };
        let values = Distribution::uniform(given.1.iter().copied());
        let values = values.filter(|_| cells[given.0].is_nan());
        let given = Vec::from_iter(values.map(|values| (given.0, values.reduce(bins))));
        let mut inquiry = Inquiry::new(4);
        let observed = inquiry.observe(&scoring.scorer, &cells);
        let (unobserved, forecast) = inquiry.open(observed, &given);
        let row = IncompleteRow::new(&cells, unobserved.holes, KeyId::NONE);
        scoring.imputer.arrive(&row, forecast);
        let (scorer, pair) = (&scoring.scorer, scoring.foreseen_blind_pair(&row));
        let wide = scorer.bounds(&cells, &unobserved, |at| forecast.range(at)).unwrap();
        let mut blocks = scoring.imputer.impute(&row).into_blocks();
        blocks.extend(given.into_iter().map(|(column, values)| Block::single(column, values)));
        Outcome {
            bounds: pair.and_then(|pair| pair.narrow(wide, scorer, &unobserved, forecast)),
            shifted: scoring
                .blind_pair_among(&blocks)
                .and_then(|pair| Some(pair.shifted(scorer, &cells, &blocks)?.scores)),
            plain: instances(scorer, &cells, &blocks, bins).scores,
        }
    }

    /// Each blind hole is 0.5 or 2.5, so their sum is 1, 3, 3 or 5, in bins at 2 and 4.
    fn beside_a_pair(cell: f64, given: &[f64]) -> Outcome {
        let repository = [0.0, 1.0, 2.0, 3.0].map(|value| [value; 4]);
        let weights = [Weight { factor: 1.0, is_absolute: false }; 4];
        outcome(&repository, weights, [MISSING, cell, MISSING, 0.0], (1, given), 2)
    }

    #[test]
    fn the_bounds_of_a_pair_are_its_outer_bins() {
        let Interval { low, high } = beside_a_pair(10.0, &[]).bounds.unwrap();
        assert!((low - 12.0).abs() < 1e-6 && (high - 14.0).abs() < 1e-6, "{low}..{high}");
        assert_eq!(beside_a_pair(1e15, &[]).bounds, None);
    }

    #[test]
    fn only_a_narrow_hole_shifts_the_bins() {
        let shifted = beside_a_pair(MISSING, &[10.0, 11.0]).shifted.unwrap();
        assert_eq!(shifted.range(), Interval::new(12.5, 14.5));
        assert_eq!(beside_a_pair(MISSING, &[10.0, 13.0]).shifted, None);
    }

    fn weight() -> impl Strategy<Value = Weight> {
        let factor = select(&[1.0, 1.0, 1.0, -1.0, -1.0, 0.1, 1e-13, 1e6][..]);
        (factor, prop::bool::weighted(0.1))
            .prop_map(|(factor, is_absolute)| Weight { factor, is_absolute })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_short_cuts_agree_with_the_plain_sum(
            marks in prop::collection::vec(prop::array::uniform4(-9..9), 3..40),
            weights in prop::array::uniform4(weight()),
            cells in prop::array::uniform4(select(&[MISSING, MISSING, MISSING, MISSING, 0.3, -7.0, 1e15][..])),
            column in 0_usize..4,
            given in prop::collection::vec(select(&[0.0, 0.01, 0.5, 3.0, -20.0, 90.0][..]), 0..4),
            bins in 1_usize..7,
        ) {
            let repository: Vec<_> = marks.iter().map(|row| row.map(|mark| f64::from(mark).powi(3))).collect();
            let Outcome { bounds, shifted, plain } = outcome(&repository, weights, cells, (column, &given), bins);
            if let (Some(bounds), scores) = (bounds, plain.range()) {
                prop_assert!(bounds.contains(scores.low) && bounds.contains(scores.high), "{:?} {:?}", bounds, scores);
            }
            if let Some(shifted) = shifted {
                let largest = plain.range().low.abs().max(plain.range().high.abs());
                prop_assert_eq!(shifted.instances().len(), plain.instances().len());
                for (fast, plain) in shifted.instances().iter().zip(plain.instances()) {
                    let is_near = (fast.value - plain.value).abs() <= 1e-9 * largest;
                    prop_assert!(is_near && (fast.p - plain.p).abs() < 1e-12, "{:?} {:?}", fast, plain);
                }
            }
        }
    }
}
