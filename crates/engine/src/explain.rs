//! Why one row is or is not in the answer.

use topk_ids_impute::{Block, IncompleteRow};
use topk_ids_model::{Distribution, decimal};
use topk_ids_synopsis::Slot;

use crate::instances::instances;
use crate::rivalry::Rivalry;
use crate::scorer::Term;
use crate::view::{View, rounded_mean};
use crate::{Engine, Error, Stats};

/// What a row's place in the ranking rests on, from [`Engine::explain`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether [`Engine::answer`] lists it.
    pub is_answer: bool,
    /// Its probability of being among the `k` highest, however small. Only below about 1e-300 does it
    /// lose digits, and then become 0.
    pub p: f64,
    /// The source that it [came from](crate::Row::key).
    pub key: Option<String>,
    /// The bytes that were [attached](crate::Row::attachment) to it.
    pub attachment: Vec<u8>,
    /// Its cells as they were pushed.
    pub cells: Vec<f64>,
    /// One for each ranked column, in column order.
    pub contributions: Vec<Contribution>,
    /// Its possible scores.
    pub scores: Distribution,
    /// Its expected score.
    pub score: f64,
    /// Every row that may be above it: the likeliest first, then by expected score, then newer first.
    pub rivals: Vec<RivalRow>,
    /// How many of them are above it in every possible world.
    pub surely_above: usize,
    /// How many of them are expected above it.
    pub expected_above: f64,
}

/// The part that one ranked cell plays in a score.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Contribution {
    /// The position of its column.
    pub column: usize,
    /// Its possible values, in the column's own units; just one if it was observed.
    pub values: Distribution,
    /// Its expected value.
    pub mean: f64,
    /// What it is expected to add to the score, once scaled and weighted.
    pub adds: f64,
    /// What the imputer [says](crate::component::Imputer::explain) of it; `None` if the row itself
    /// gave the value or the distribution.
    pub imputation: Option<Vec<String>>,
}

/// A row that may rank above the one that is explained.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RivalRow {
    /// Its place in the stream, counted from 1.
    pub number: u64,
    /// Its chance of ranking above.
    pub p_above: f64,
    /// Its expected score.
    pub score: f64,
    /// The source that it came from.
    pub key: Option<String>,
    /// The bytes that were attached to it.
    pub attachment: Vec<u8>,
}

impl Engine {
    /// Why the row with this number is or is not in the answer now.
    ///
    /// It imputes every row that may be above this one, and changes no later answer.
    ///
    /// ```
    /// use topk_ids::{Engine, MISSING};
    ///
    /// let mut engine = Engine::builder(["temp"]).k(1).build()?;
    /// for temp in [20.0, 22.0, 21.0, MISSING] {
    ///     engine.push(&[temp])?;
    /// }
    /// let why = engine.explain(4)?;
    /// assert_eq!((why.is_answer, why.p, why.rivals[0].number), (false, 0.5, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the row [has not arrived](Error::NotArrived), [has expired](Error::Expired) or
    /// [is not ranked](Error::Unranked), and as for [`answer`](Self::answer).
    pub fn explain(&mut self, row_number: u64) -> Result<Explanation, Error> {
        let slot = self.slot_of(row_number)?;
        let is_answer = self.answer()?.any(|answer| answer.row.number() == row_number);
        let scores = self.scores_of(slot);
        let mut rivalry = Rivalry::new(self.query.k, row_number, &scores);
        let rivals = self.rivals_of(slot, &scores, &mut rivalry);
        let expected_above: f64 = rivals.iter().map(|rival| rival.p_above).sum();
        let contributions = self.contributions_of(slot);
        let store = &self.ranking.store;
        Ok(Explanation {
            is_answer,
            p: rivalry.top_k_probability(),
            key: self.key_of(slot),
            attachment: store.extras(slot).attachment.clone(),
            cells: store.cells(slot).to_vec(),
            contributions,
            score: rounded_mean(&scores),
            scores,
            rivals,
            surely_above: rivalry.surely_above(),
            expected_above: decimal::round_computed(expected_above, expected_above),
        })
    }

    fn slot_of(&self, row: u64) -> Result<Slot, Error> {
        let (t, window) = (self.t(), &self.ranking.window);
        let is_it = |slot: &Slot| self.ranking.store.head(*slot).live.number == row;
        window.rows().copied().find(is_it).ok_or(match window.expiry(row) {
            _ if !(1..=t).contains(&row) => Error::NotArrived { row, t },
            left if left <= t => Error::Expired { row, left },
            _ => Error::Unranked { row },
        })
    }

    fn key_of(&self, slot: Slot) -> Option<String> {
        self.keys.name(self.ranking.store.head(slot).key).map(str::to_owned)
    }

    /// Stores and counts nothing: a synopsis may rely on rows being resolved only when it asks.
    fn blocks_of(&mut self, slot: Slot) -> Vec<Block> {
        let Self { scoring, ranking, inquiry, .. } = self;
        View { scoring, store: &mut ranking.store, inquiry, stats: &mut Stats::default() }
            .blocks(slot)
    }

    fn scores_of(&mut self, slot: Slot) -> Distribution {
        if let Some(resolved) = self.ranking.store.resolved(slot) {
            return resolved.scores.clone();
        }
        let blocks = self.blocks_of(slot);
        let cells = self.ranking.store.cells(slot);
        instances(&self.scoring.scorer, cells, &blocks, self.scoring.max_instances).scores
    }

    fn rivals_of(
        &mut self,
        own: Slot,
        scores: &Distribution,
        rivalry: &mut Rivalry,
    ) -> Vec<RivalRow> {
        let live = self.ranking.window.rows().map(|&slot| self.ranking.store.head(slot).live);
        let in_reach: Vec<_> =
            live.filter(|row| row.slot != own && row.bounds.high >= scores.range().low).collect();
        let mut rivals = Vec::new();
        for row in in_reach {
            let scores = self.scores_of(row.slot);
            rivals.extend(rivalry.meet(row.number, &scores).map(|p_above| RivalRow {
                number: row.number,
                p_above,
                score: rounded_mean(&scores),
                key: self.key_of(row.slot),
                attachment: self.ranking.store.extras(row.slot).attachment.clone(),
            }));
        }
        rivals.sort_by(|a, b| {
            let by_chance = b.p_above.total_cmp(&a.p_above);
            by_chance.then(b.score.total_cmp(&a.score)).then(b.number.cmp(&a.number))
        });
        rivals
    }

    fn contributions_of(&mut self, slot: Slot) -> Vec<Contribution> {
        let blocks = self.blocks_of(slot);
        let Self { scoring, ranking, inquiry, schema, .. } = self;
        let (cells, extras) = (ranking.store.cells(slot), ranking.store.extras(slot));
        let holes = inquiry.open(&scoring.scorer, cells, &extras.uncertain).0.holes;
        let row =
            IncompleteRow::new(cells, holes, ranking.store.head(slot).key).with_memo(&extras.memo);
        let contribution = |term: &Term| {
            let column = term.column;
            let values = match blocks.iter().find_map(|block| block.marginal(column)) {
                Some(values) => values.reduce(scoring.max_instances),
                None => Distribution::certain(cells[column]),
            };
            let adds = rounded_mean(&values.map(|value| term.of(value)));
            let is_hole = holes.contains(&column);
            Contribution {
                column,
                mean: rounded_mean(&values),
                values,
                adds: decimal::round(adds, adds.abs()),
                imputation: is_hole.then(|| scoring.imputer.explain(&row, column, schema)),
            }
        };
        scoring.scorer.terms().iter().map(contribution).collect()
    }
}
