use std::collections::BTreeSet;

use topk_ids::Query;
use topk_ids::component::{
    ComponentError, Contender, Effect, LiveRow, LiveRows, Ranked, Slot, Standing, WindowSynopsis,
};

/// A synopsis that imputes and ranks only the rows whose upper bounds reach the k-th best lower bound.
/// Any other row has `k` rows above it in every world, so it can push no row out of the top.
pub struct Shortlist {
    query: Query,
    lows: BTreeSet<(Standing, Slot)>,
    highs: BTreeSet<(Standing, Slot)>,
    /// The entries of the row in each slot, which bounds that tighten would otherwise lose.
    entries: Vec<Option<(Standing, Standing)>>,
}

impl Shortlist {
    pub fn new(query: Query) -> Self {
        Self { query, lows: BTreeSet::new(), highs: BTreeSet::new(), entries: Vec::new() }
    }

    fn bar(&self) -> Standing {
        self.lows.iter().nth_back(self.query.k - 1).map_or(Standing::LOWEST, |entry| entry.0)
    }

    fn effect_of(&self, high: Standing) -> Effect {
        if high < self.bar() { Effect::SameMembers } else { Effect::MembersMayDiffer }
    }

    fn list(&mut self, row: &LiveRow) -> Standing {
        self.unlist(row.slot);
        let (low, high) =
            (Standing::new(row.bounds.low, row.number), Standing::new(row.bounds.high, row.number));
        self.lows.insert((low, row.slot));
        self.highs.insert((high, row.slot));
        *row.slot.entry(&mut self.entries) = Some((low, high));
        high
    }

    fn unlist(&mut self, slot: Slot) -> Option<Standing> {
        let (low, high) = slot.entry(&mut self.entries).take()?;
        self.lows.remove(&(low, slot));
        self.highs.remove(&(high, slot));
        Some(high)
    }

    fn shortlist(&self) -> impl Iterator<Item = Slot> {
        self.highs.range((self.bar(), Slot::new(0))..).rev().map(|entry| entry.1)
    }

    /// The chance that fewer than `k` of `others` are above `standing`.
    fn chance_of_a_place<'a>(
        &self,
        standing: Standing,
        others: impl Iterator<Item = &'a Contender<'a>>,
    ) -> f64 {
        let mut exactly = vec![1.0];
        for p in others.map(|other| other.chance_above(standing)) {
            exactly.push(0.0);
            exactly.truncate(self.query.k);
            for count in (0..exactly.len()).rev() {
                exactly[count] = exactly[count] * (1.0 - p)
                    + if count > 0 { exactly[count - 1] * p } else { 0.0 };
            }
        }
        exactly.iter().sum()
    }
}

impl WindowSynopsis for Shortlist {
    fn insert(&mut self, row: &LiveRow, _: &mut dyn LiveRows) -> Effect {
        let high = self.list(row);
        self.effect_of(high)
    }

    fn remove(&mut self, slot: Slot, _: &mut dyn LiveRows) -> Effect {
        let high = self.unlist(slot).expect("only a live row is removed");
        self.effect_of(high)
    }

    fn answer(
        &mut self,
        rows: &mut dyn LiveRows,
        answers: &mut Vec<Ranked>,
    ) -> Result<(), ComponentError> {
        // Resolving a row makes its bounds exact, which can only raise the bar.
        loop {
            let Some(slot) = self.shortlist().find(|&slot| rows.resolved(slot).is_none()) else {
                break;
            };
            rows.resolve(slot);
            self.list(&rows.row(slot));
        }
        let contender =
            |slot| Some(Contender::new(rows.row(slot).number, rows.resolved(slot)?.instances()));
        let contenders: Vec<_> = self.shortlist().filter_map(contender).collect();
        for (slot, row) in self.shortlist().zip(&contenders) {
            let others = || contenders.iter().filter(|other| other.number != row.number);
            let p = row
                .instances
                .iter()
                .map(|i| i.p * self.chance_of_a_place(row.standing(i), others()))
                .sum();
            answers.extend(self.query.admits(p).then_some(Ranked::new(slot, p)));
        }
        Ok(())
    }
}
