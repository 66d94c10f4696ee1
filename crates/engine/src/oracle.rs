use topk_ids_model::{ComponentError, Query};
use topk_ids_synopsis::{Effect, LiveRow, LiveRows, Ranked, Slot, WindowSynopsis};

/// The possible-worlds oracle in the place of a synopsis.
pub(crate) struct Oracle {
    query: Query,
    /// Oldest first, which is how the oracle breaks ties.
    window: Vec<Slot>,
}

impl Oracle {
    pub(crate) fn new(query: Query) -> Self {
        Self { query, window: Vec::new() }
    }
}

impl WindowSynopsis for Oracle {
    fn insert(&mut self, row: &LiveRow, _: &mut dyn LiveRows) -> Effect {
        self.window.push(row.slot);
        Effect::MembersMayDiffer
    }

    fn remove(&mut self, slot: Slot, _: &mut dyn LiveRows) -> Effect {
        self.window.retain(|&live| live != slot);
        Effect::MembersMayDiffer
    }

    fn answer(
        &mut self,
        rows: &mut dyn LiveRows,
        answers: &mut Vec<Ranked>,
    ) -> Result<(), ComponentError> {
        let scores =
            |&slot: &Slot| rows.resolve(slot).instances().iter().map(|i| (i.value, i.p)).collect();
        let window: Vec<Vec<_>> = self.window.iter().map(scores).collect();
        let exact = topk_ids_oracle::answer(&window, self.query.k, self.query.alpha).map_err(
            |refusal| {
                ComponentError::refused(format!(
                    "{refusal}; use a smaller window, fewer instances or another synopsis"
                ))
            },
        )?;
        answers.extend(exact.into_iter().map(|(row, p)| Ranked::new(self.window[row], p)));
        Ok(())
    }
}
