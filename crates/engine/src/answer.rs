use std::{fmt, slice};

use topk_ids_model::{Distribution, Interval, Keys, Merit};
use topk_ids_synopsis::{Ranked, Slot};

use crate::store::{Resolved, Store};

/// A row that is probably among the `k` highest.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The row.
    pub row: RankedRow<'a>,
    /// Its probability of being among the `k` highest, to within 1e-9.
    pub p: f64,
    /// Its expected score.
    pub score: f64,
    /// What the [semantics](crate::EngineBuilder::semantics) chose it for.
    pub merit: Merit,
}

/// A row that is, or has just stopped being, an answer.
#[derive(Clone, Copy)]
pub struct RankedRow<'a> {
    rows: Rows<'a>,
    slot: Slot,
}

impl<'a> RankedRow<'a> {
    /// Its place in the stream, counted from 1.
    pub fn number(&self) -> u64 {
        self.rows.store.head(self.slot).live.number
    }

    /// The source that it [came from](crate::Row::key).
    pub fn key(&self) -> Option<&'a str> {
        self.rows.keys.name(self.rows.store.head(self.slot).key)
    }

    /// Its cells as they were pushed.
    pub fn cells(&self) -> &'a [f64] {
        self.rows.store.cells(self.slot)
    }

    /// The bytes that were [attached](crate::Row::attachment) to it.
    pub fn attachment(&self) -> &'a [u8] {
        &self.rows.store.extras(self.slot).attachment
    }

    /// Its possible scores.
    pub fn scores(&self) -> &'a Distribution {
        &self.resolved().scores
    }

    /// Its ranked cells that were missing or uncertain, in column order.
    pub fn imputed(&self) -> &'a [ImputedCell] {
        &self.resolved().imputed
    }

    fn resolved(&self) -> &'a Resolved {
        self.rows.store.resolved(self.slot).expect("answers are resolved")
    }
}

impl fmt::Debug for RankedRow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("RankedRow"))
            .field("number", &self.number())
            .field("key", &self.key())
            .field("cells", &self.cells())
            .field("imputed", &self.imputed())
            .finish_non_exhaustive()
    }
}

/// What stood in for a cell that was not observed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImputedCell {
    /// The position of its column.
    pub column: usize,
    /// From its lowest possible value to its highest, in the column's own units.
    pub range: Interval,
    /// Its expected value.
    pub mean: f64,
}

/// A difference between two successive answers.
///
/// Under a semantics that [assigns ranks](crate::Semantics::assigns_ranks), a row whose ranks change
/// leaves once, and then enters once for each rank that it now holds.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// The row is no longer an answer.
    Leave(RankedRow<'a>),
    /// The row has become an answer.
    Enter(Answer<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub(crate) store: &'a Store,
    pub(crate) keys: &'a Keys,
}

/// The current answers, best first: by probability, then expected score, then newer first.
///
/// Under a semantics with a [`Merit`] of its own they come by expected rank, or by rank.
#[derive(Clone)]
pub struct Answers<'a> {
    pub(crate) rows: Rows<'a>,
    pub(crate) ranked: slice::Iter<'a, Ranked>,
}

impl<'a> Iterator for Answers<'a> {
    type Item = Answer<'a>;

    #[inline]
    fn next(&mut self) -> Option<Answer<'a>> {
        let &Ranked { slot, p, merit, .. } = self.ranked.next()?;
        let row = RankedRow { rows: self.rows, slot };
        let score = row.resolved().expected_score;
        Some(Answer { row, p, score, merit })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ranked.size_hint()
    }
}

impl ExactSizeIterator for Answers<'_> {}

/// The rows that left the answer, oldest first, and then those that entered it, best first.
#[derive(Clone)]
pub struct Changes<'a> {
    pub(crate) left: slice::Iter<'a, Slot>,
    pub(crate) entered: Answers<'a>,
}

impl<'a> Iterator for Changes<'a> {
    type Item = Change<'a>;

    #[inline]
    fn next(&mut self) -> Option<Change<'a>> {
        match self.left.next() {
            Some(&slot) => Some(Change::Leave(RankedRow { rows: self.entered.rows, slot })),
            None => self.entered.next().map(Change::Enter),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.left.len() + self.entered.len();
        (len, Some(len))
    }
}

impl ExactSizeIterator for Changes<'_> {}

impl fmt::Debug for Answers<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl fmt::Debug for Changes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
