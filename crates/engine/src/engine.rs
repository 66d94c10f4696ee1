use std::fmt;

use topk_ids_impute::IncompleteRow;
use topk_ids_model::{Keys, Query, Schema};
use topk_ids_synopsis::{Ranked, Slot};

use crate::answer::Rows;
use crate::ranking::{Admission, Ranking};
use crate::view::{Inquiry, Scoring};
use crate::{Answers, Change, Changes, ComponentKind, EngineBuilder, Error, Row, Stats};

/// The fewest rows between two chances for the imputer to free what no memo refers to.
const RETAIN_INTERVAL: usize = 4096;

/// A continuous top-k query over a stream of rows with holes. See the [crate] for an example.
pub struct Engine {
    pub(crate) schema: Schema,
    pub(crate) query: Query,
    pub(crate) components: Vec<(ComponentKind, String)>,
    pub(crate) keys: Keys,
    pub(crate) scoring: Scoring,
    pub(crate) inquiry: Inquiry,
    pub(crate) ranking: Ranking,
    /// The counters of arrivals.
    pub(crate) stats: Stats,
    pub(crate) next_retain: u64,
}

impl Engine {
    /// Starts an engine for rows with these numeric columns.
    pub fn builder(columns: impl IntoIterator<Item = impl Into<String>>) -> EngineBuilder {
        EngineBuilder::new(Schema::new(columns))
    }

    /// Adds the next row of the stream.
    ///
    /// # Errors
    /// If the row is malformed. It then gets no number, and the engine is as it was.
    #[inline]
    pub fn push<'a>(&mut self, row: impl Into<Row<'a>>) -> Result<(), Error> {
        let row = row.into();
        row.check(&self.schema)?;
        self.accept(&row);
        Ok(())
    }

    fn accept(&mut self, row: &Row<'_>) {
        self.stats.rows += 1;
        let number = self.stats.rows;
        self.ranking.advance(number, &self.scoring);
        if number >= self.next_retain {
            self.retain();
        }

        let key = self.keys.id(row.key);
        let Scoring { imputer, scorer, .. } = &mut self.scoring;
        let (unobserved, forecast) = self.inquiry.open(scorer, row.cells, row.uncertain);
        imputer.arrive(&IncompleteRow::new(row.cells, unobserved.holes, key), forecast);
        self.stats.holes += unobserved.holes.len() as u64;
        self.stats.rows_incomplete += u64::from(!unobserved.holes.is_empty());

        match scorer.bounds(row.cells, unobserved.all, |column| forecast.range(column)) {
            Some(bounds) => {
                let admission = Admission { row, number, key, bounds, memo: forecast.memo() };
                self.ranking.admit(&admission, &self.scoring);
            }
            None => self.stats.rows_unranked += 1,
        }
    }

    #[cold]
    fn retain(&mut self) {
        self.scoring.imputer.retain(&mut self.ranking.memos());
        // Waiting in proportion to the rows walked keeps the cost a row constant.
        self.next_retain = self.t() + (2 * self.ranking.len()).max(RETAIN_INTERVAL) as u64;
    }

    /// Adds a batch of rows, and calls `on_change` with `t` and each change that each row brings.
    ///
    /// ```
    /// # use topk_ids::{Change, Engine};
    /// let mut engine = Engine::builder(["a", "b"]).k(1).build()?;
    /// let mut leaders = Vec::new();
    /// engine.push_batch([1.0, 1.0, 0.0, 1.0, 2.0, 3.0].chunks(2), |t, change| {
    ///     if let Change::Enter(answer) = change {
    ///         leaders.push((t, answer.score));
    ///     }
    /// })?;
    /// assert_eq!(leaders, [(1, 2.0), (3, 5.0)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// At the first row that is rejected or cannot be answered. The rows before it stay.
    pub fn push_batch<'a>(
        &mut self,
        rows: impl IntoIterator<Item = impl Into<Row<'a>>>,
        mut on_change: impl FnMut(u64, Change<'_>),
    ) -> Result<(), Error> {
        for row in rows {
            self.push(row)?;
            let t = self.t();
            self.changes()?.for_each(|change| on_change(t, change));
        }
        Ok(())
    }

    /// The rows that are probably among the `k` highest now.
    ///
    /// # Errors
    /// If the synopsis refuses the window, as `oracle` does a large one, or `u-topk` one that is past
    /// its search limit.
    pub fn answer(&mut self) -> Result<Answers<'_>, Error> {
        let t = self.t();
        (self.ranking.answer(&self.scoring)).map_err(|reason| Error::Unanswerable { t, reason })?;
        Ok(self.answers(&self.ranking.listed))
    }

    /// The rows that have left and entered the answer since this was last called.
    ///
    /// After most rows there are none, and finding that out costs almost nothing.
    ///
    /// # Errors
    /// As for [`answer`](Self::answer).
    #[inline]
    pub fn changes(&mut self) -> Result<Changes<'_>, Error> {
        let (mut left, mut entered): (&[Slot], &[Ranked]) = (&[], &[]);
        if self.ranking.has_unreported_changes() {
            let t = self.t();
            (self.ranking.report(&self.scoring, self.query.semantics.assigns_ranks()))
                .map_err(|reason| Error::Unanswerable { t, reason })?;
            (left, entered) = (&self.ranking.left, &self.ranking.listed);
        }
        Ok(Changes { left: left.iter(), entered: self.answers(entered) })
    }

    #[inline]
    fn answers<'a>(&'a self, ranked: &'a [Ranked]) -> Answers<'a> {
        let rows = Rows { store: &self.ranking.store, keys: &self.keys };
        Answers { rows, ranked: ranked.iter() }
    }

    /// The number of the newest row; 0 before the first.
    #[inline]
    pub fn t(&self) -> u64 {
        self.stats.rows
    }

    /// The columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The question that it answers.
    pub fn query(&self) -> Query {
        self.query
    }

    /// The names of the components of one `kind` that are at work, chosen or by default.
    pub fn components(&self, kind: ComponentKind) -> impl Iterator<Item = &str> {
        let of_kind = self.components.iter().filter(move |component| component.0 == kind);
        of_kind.map(|component| &*component.1)
    }

    /// What it has done so far.
    pub fn stats(&self) -> Stats {
        let pruners = self.components(ComponentKind::Pruner).map(str::to_owned);
        let on_demand = &self.ranking.stats;
        Stats {
            rows_tightened: on_demand.rows_tightened,
            rows_imputed: on_demand.rows_imputed,
            rows_reduced: on_demand.rows_reduced,
            pruned: pruners.zip(self.ranking.pruned().iter().copied()).collect(),
            imputer: self.scoring.imputer.measures().into_iter().collect(),
            ..self.stats.clone()
        }
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Engine"))
            .field("t", &self.t())
            .field("query", &self.query)
            .field("components", &self.components)
            .finish_non_exhaustive()
    }
}
