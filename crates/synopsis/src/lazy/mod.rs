mod dormant;
mod ladder;
mod margin;
mod pruning;
mod sweep;

use topk_ids_model::{ComponentError, Query, Standing};
use topk_ids_prune::Pruners;

use self::dormant::Dormant;
use self::ladder::Ladder;
use self::margin::Margin;
use self::pruning::Pruning;
use self::sweep::Sweep;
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
}

impl Lazy {
    /// An empty window.
    pub fn new(query: Query, pruners: Pruners) -> Self {
        Self {
            query,
            dormant: Dormant::default(),
            ladder: Ladder::default(),
            cut: Standing::LOWEST,
            sweep: Sweep::default(),
            margin: Margin::SPENT,
            pruning: Pruning::new(pruners),
            fresh: false,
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
            self.margin.arrival(scores.instances().iter().map(|i| i.p * chance(i.value)).sum());
            self.fresh = false;
        }
        top
    }

    fn refresh(&mut self, rows: &mut dyn LiveRows) {
        // Each round can only raise the cut. Doubling keeps the rounds few and wakes at most twice
        // the rows that are needed.
        let mut batch = 1;
        let above_cut = loop {
            let (cut, above_cut) = self.ladder.cut(self.query.k);
            self.cut = cut;
            if (0..batch).take_while(|_| self.wake_best(rows)).count() == 0 {
                break above_cut;
            }
            batch *= 2;
        };
        self.ladder.shed_below(self.cut, |slot, top| self.dormant.insert(slot, top));
        self.sweep.run(self.query.k, &self.ladder.steps()[..above_cut]);
        self.ladder.set_probabilities(self.sweep.chances());
        self.pruning.ask(&self.query, &self.ladder, rows);
        self.margin = Margin::new(&self.query, self.candidates(rows).map(|row| row.p));
        self.fresh = true;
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

    fn effect(&self) -> Effect {
        if self.margin.is_spent() { Effect::MembersMayDiffer } else { Effect::SameMembers }
    }
}

impl WindowSynopsis for Lazy {
    fn insert(&mut self, row: &LiveRow, rows: &mut dyn LiveRows) -> Effect {
        let mut bound = Standing::new(row.bounds.high, row.number);
        if bound >= self.cut {
            if self.margin.is_spent() {
                self.fresh = false;
            } else {
                bound = self.examine(row, rows);
            }
        }
        self.dormant.insert(row.slot, bound);
        self.effect()
    }

    fn remove(&mut self, slot: Slot, _: &mut dyn LiveRows) -> Effect {
        // A dormant row above the cut arrived after the last refresh, and has been paid for.
        if !self.dormant.remove(slot) {
            self.margin.expiry(self.ladder.remove(slot));
            self.fresh = false;
        }
        self.effect()
    }

    fn answer(
        &mut self,
        rows: &mut dyn LiveRows,
        answers: &mut Vec<Ranked>,
    ) -> Result<(), ComponentError> {
        if !self.fresh {
            self.refresh(rows);
        }
        answers.extend(self.candidates(rows).filter(|row| self.query.admits(row.p)));
        Ok(())
    }

    fn pruned(&self) -> &[u64] {
        self.pruning.counts()
    }
}
