mod dormant;
mod expected_rank;
mod holders;
mod ladder;
mod margin;
mod pruning;
mod sweep;

use topk_ids_model::{ComponentError, Merit, Query, Semantics, Standing};
use topk_ids_prune::Pruners;

use self::dormant::Dormant;
use self::expected_rank::ExpectedRanks;
use self::ladder::Ladder;
use self::margin::Margin;
use self::pruning::Pruning;
use self::sweep::Sweep;
use crate::choice::{likeliest_holders, likeliest_rows};
use crate::likeliest_list::likeliest_list;
use crate::{Effect, LiveRow, LiveRows, Ranked, Slot, WindowSynopsis};

/// The tuned path: almost no row ever matters, so do almost nothing for it.
///
/// It keeps a *cut*: a standing that, but for a chance below 1e-12, at least `k` rows reach. Nothing
/// under the cut can be an answer or move one's probability.
///
/// 1. A row whose upper bound is under the cut lies *dormant*, unimputed. Its arrival and its expiry
///    cost one comparison each.
/// 2. A row that comes or goes above the cut uses up some of the *margin* between the rows'
///    probabilities and `alpha`. While any is left, the same rows are answers.
/// 3. Only then, or when asked for current probabilities, does it find the cut anew, best bound
///    first, and sweep the instances above it.
///
/// It needs no pruners. Given some, it asks them about the rows above the cut that are no answers, and
/// keeps no margin for those that they rule out.
///
/// Under `pk-topk`, `u-topk` and `u-kranks` the margin is the winners' lead. Under `expected-rank` the cut
/// serves only for the top-k probabilities, and every row is imputed.
pub struct Lazy {
    query: Query,
    /// Every live row is in exactly one of `dormant` and `ladder`.
    dormant: Dormant,
    ladder: Ladder,
    /// As of the last refresh, as are `sweep` and the probabilities in `ladder`.
    cut: Standing,
    sweep: Sweep,
    margin: Margin,
    pruning: Pruning,
    /// Whether nothing has come or gone above the cut since the last refresh.
    fresh: bool,
    /// What the last refresh chose, under the semantics that choose among the rows above the cut.
    chosen: Result<Vec<(Slot, Merit)>, ComponentError>,
    expected_ranks: Option<Box<ExpectedRanks>>,
}

impl Lazy {
    /// An empty window.
    pub fn new(query: Query, pruners: Pruners) -> Self {
        Self {
            query,
            dormant: Dormant::default(),
            ladder: Ladder::default(),
            cut: query.floor(),
            sweep: Sweep::default(),
            margin: Margin::SPENT,
            pruning: Pruning::new(pruners),
            fresh: false,
            chosen: Ok(Vec::new()),
            expected_ranks: (query.semantics == Semantics::ExpectedRank)
                .then(|| Box::new(ExpectedRanks::new(query.k))),
        }
    }

    /// Learns as little of an arrival as will show it to be under the cut, and charges the margin
    /// if it is not. Returns its bound.
    fn examine(&mut self, row: &LiveRow, rows: &mut dyn LiveRows) -> Standing {
        while let Some(bounds) = rows.tighten(row.slot) {
            let bound = Standing::new(bounds.high, row.number);
            if bound < self.cut {
                return bound;
            }
        }
        let scores = rows.resolve(row.slot);
        let top = Standing::new(scores.range().high, row.number);
        if top >= self.cut {
            let chance = |score| self.sweep.chance_at(Standing::new(score, row.number));
            let counted = scores.instances().iter().filter(|i| self.query.counts(i.value));
            self.margin.arrival(counted.map(|i| i.p * chance(i.value)).sum());
            self.fresh = false;
        }
        top
    }

    fn refresh(&mut self, rows: &mut dyn LiveRows) {
        // Each round can only raise the cut. Doubling keeps the rounds few and wakes at most twice
        // the rows that are needed.
        let mut batch = 1;
        let above_cut = loop {
            let (cut, above_cut) = self.ladder.cut(self.query.k, self.query.floor());
            self.cut = cut;
            if (0..batch).take_while(|_| self.wake_best(rows)).count() == 0 {
                break above_cut;
            }
            batch *= 2;
        };
        self.ladder.shed_below(self.cut, |slot, top| self.dormant.insert(slot, top));
        let (k, steps) = (self.query.k, &self.ladder.steps()[..above_cut]);
        let mut holders = Vec::new();
        if self.query.semantics == Semantics::UKRanks {
            holders = holders::of_each_rank(k, steps, &mut self.sweep);
        } else {
            self.sweep.run(k, steps);
        }
        self.ladder.set_probabilities(self.sweep.chances());
        self.margin = self.choose(above_cut, &holders, rows);
        self.fresh = true;
    }

    /// Settles the answer from a swept ladder, and returns its margin.
    fn choose(
        &mut self,
        above_cut: usize,
        holders: &[Vec<(Slot, f64)>],
        rows: &dyn LiveRows,
    ) -> Margin {
        let k = self.query.k;
        let choice = match self.query.semantics {
            Semantics::PtK => {
                self.pruning.ask(&self.query, &self.ladder, rows);
                return Margin::new(&self.query, self.candidates(rows).map(|row| row.p));
            }
            Semantics::PkTopk => Ok(likeliest_rows(
                k,
                self.ladder.probabilities().map(|row| (row.slot, row.p)),
                rows,
            )),
            Semantics::UTopk => likeliest_list(k, &self.ladder.steps()[..above_cut], rows),
            Semantics::UKRanks => Ok(likeliest_holders(k, holders, rows)),
            _ => return Margin::SPENT,
        };
        let margin = choice.as_ref().map_or(Margin::SPENT, |choice| Margin::of_lead(choice.lead));
        self.chosen = choice.map(|choice| choice.rows);
        margin
    }

    /// Moves the dormant row with the highest score to the ladder, if that score reaches the cut.
    fn wake_best(&mut self, rows: &mut dyn LiveRows) -> bool {
        while let Some((slot, bound)) = self.dormant.best_from(self.cut) {
            let number = rows.row(slot).number;
            if let Some(bounds) = rows.tighten(slot) {
                self.dormant.insert(slot, Standing::new(bounds.high, number));
                continue;
            }
            let scores = rows.resolve(slot);
            let top = Standing::new(scores.range().high, number);
            if top < bound {
                self.dormant.insert(slot, top);
                continue;
            }
            self.dormant.remove(slot);
            self.ladder.add(slot, number, scores);
            return true;
        }
        false
    }

    /// The rows above the cut that may yet be answers.
    fn candidates(&self, rows: &dyn LiveRows) -> impl Iterator<Item = Ranked> {
        self.ladder.probabilities().filter(|row| !self.pruning.has_ruled_out(row.slot, rows))
    }

    /// A tie leaves no margin at all, but holds for as long as nothing comes or goes above the cut.
    fn is_in_doubt(&self) -> bool {
        self.margin.is_spent() && !self.fresh
    }

    fn effect(&self) -> Effect {
        if self.is_in_doubt() { Effect::MembersMayDiffer } else { Effect::SameMembers }
    }
}

impl WindowSynopsis for Lazy {
    fn insert(&mut self, row: &LiveRow, rows: &mut dyn LiveRows) -> Effect {
        let mut bound = Standing::new(row.bounds.high, row.number);
        if bound >= self.cut && !self.is_in_doubt() {
            bound = self.examine(row, rows);
        }
        self.dormant.insert(row.slot, bound);
        match &mut self.expected_ranks {
            None => self.effect(),
            Some(ranks) => ranks.insert(row.slot, rows),
        }
    }

    fn remove(&mut self, slot: Slot, rows: &mut dyn LiveRows) -> Effect {
        // A dormant row above the cut arrived after the last refresh, and has been paid for.
        if !self.dormant.remove(slot) {
            self.margin.expiry(self.ladder.remove(slot));
            self.fresh = false;
        }
        match &mut self.expected_ranks {
            None => self.effect(),
            Some(ranks) => ranks.remove(slot, rows),
        }
    }

    fn answer(
        &mut self,
        rows: &mut dyn LiveRows,
        answers: &mut Vec<Ranked>,
    ) -> Result<(), ComponentError> {
        if !self.fresh {
            self.refresh(rows);
        }
        if self.query.semantics == Semantics::PtK {
            answers.extend(self.candidates(rows).filter(|row| self.query.admits(row.p)));
            return Ok(());
        }
        if let Some(ranks) = &mut self.expected_ranks {
            self.chosen = Ok(ranks.choose(rows));
        }
        for &(slot, merit) in self.chosen.as_ref().map_err(Clone::clone)? {
            answers.push(Ranked::new(slot, self.ladder.probability(slot)).with_merit(merit));
        }
        Ok(())
    }

    fn supports(&self, semantics: Semantics) -> bool {
        use Semantics::{ExpectedRank, PkTopk, PtK, UKRanks, UTopk};
        matches!(semantics, PtK | PkTopk | ExpectedRank | UTopk | UKRanks)
    }

    fn applies_min_score(&self) -> bool {
        true
    }

    fn pruned(&self) -> &[u64] {
        self.pruning.counts()
    }
}
