use std::collections::BTreeSet;
use std::num::NonZeroU64;

use topk_ids_model::{ComponentError, Interval, KeyId, Merit};
use topk_ids_synopsis::{Effect, LiveRow, LiveRows, Ranked, Slot, WindowSynopsis};
use topk_ids_window::CountWindow;

use crate::order::best_first;
use crate::store::Store;
use crate::view::{Inquiry, Scoring, View};
use crate::{Row, Stats};

/// A row on its way into a window.
pub(crate) struct Admission<'a> {
    pub(crate) row: &'a Row<'a>,
    pub(crate) number: u64,
    pub(crate) key: KeyId,
    pub(crate) bounds: Interval,
    pub(crate) memo: &'a [f64],
}

/// One window, its rows, its synopsis, and the answer that was last reported.
pub(crate) struct Ranking {
    pub(crate) window: CountWindow<Slot>,
    synopsis: Box<dyn WindowSynopsis>,
    pub(crate) store: Store,
    inquiry: Inquiry,
    /// The counters of imputation on demand.
    pub(crate) stats: Stats,
    /// Whether the answer's rows may differ from `reported`.
    unreported: bool,
    /// The rows whose `reported` flag is set. Where ranks are assigned, the holder of each in turn.
    reported: Vec<Slot>,
    /// Reported rows that have expired. They keep their slots until their leaving is reported.
    departed: Vec<Slot>,
    /// The output of the last [`answer`](Self::answer) or [`report`](Self::report).
    pub(crate) listed: Vec<Ranked>,
    /// The other output of the last [`report`](Self::report).
    pub(crate) left: Vec<Slot>,
}

impl Ranking {
    pub(crate) fn new(width: usize, window: NonZeroU64, synopsis: Box<dyn WindowSynopsis>) -> Self {
        Self {
            window: CountWindow::new(window),
            synopsis,
            store: Store::new(width),
            inquiry: Inquiry::new(width),
            stats: Stats::default(),
            unreported: false,
            reported: Vec::new(),
            departed: Vec::new(),
            listed: Vec::new(),
            left: Vec::new(),
        }
    }

    #[inline]
    fn split<'a>(&'a mut self, scoring: &'a Scoring) -> (&'a mut dyn WindowSynopsis, View<'a>) {
        let Self { synopsis, store, inquiry, stats, .. } = self;
        (&mut **synopsis, View { scoring, store, inquiry, stats })
    }

    /// Removes the rows that are gone at time `t`.
    #[inline]
    pub(crate) fn advance(&mut self, t: u64, scoring: &Scoring) {
        while let Some(slot) = self.window.expire(t) {
            let (synopsis, mut view) = self.split(scoring);
            self.unreported |= synopsis.remove(slot, &mut view) == Effect::MembersMayDiffer;
            if self.store.head(slot).reported {
                self.departed.push(slot);
            } else {
                self.store.release(slot);
            }
        }
    }

    #[inline]
    pub(crate) fn admit(&mut self, admission: &Admission<'_>, scoring: &Scoring) {
        let slot = self.store.allocate();
        let expiry = self.window.admit(admission.number, slot);
        let live = LiveRow::new(slot, admission.number, admission.bounds, Some(expiry));
        self.store.fill(live, admission.key, admission.row, admission.memo);
        let (synopsis, mut view) = self.split(scoring);
        self.unreported |= synopsis.insert(&live, &mut view) == Effect::MembersMayDiffer;
    }

    /// Lists the current answer, best first.
    pub(crate) fn answer(&mut self, scoring: &Scoring) -> Result<(), ComponentError> {
        self.list(scoring)?;
        best_first(&mut self.listed, &self.store);
        Ok(())
    }

    fn list(&mut self, scoring: &Scoring) -> Result<(), ComponentError> {
        let mut listed = std::mem::take(&mut self.listed);
        listed.clear();
        let (synopsis, mut view) = self.split(scoring);
        synopsis.answer(&mut view, &mut listed)?;
        for answer in &mut listed {
            view.resolve(answer.slot);
            answer.p = rounded(answer.p).min(1.0);
            match &mut answer.merit {
                Merit::ExpectedRank(above) => *above = rounded(*above),
                Merit::List { p, .. } | Merit::Rank { p, .. } => *p = rounded(*p).min(1.0),
                _ => {}
            }
        }
        self.listed = listed;
        Ok(())
    }

    #[inline]
    pub(crate) fn has_unreported_changes(&self) -> bool {
        self.unreported
    }

    /// Lists the rows that have entered the answer since the last report, best first, and those that
    /// have left it, oldest first. If the semantics `assigns_ranks`, a row whose ranks changed does both.
    pub(crate) fn report(
        &mut self,
        scoring: &Scoring,
        assigns_ranks: bool,
    ) -> Result<(), ComponentError> {
        self.list(scoring)?;
        let store = &mut self.store;
        self.left.clear();
        std::mem::swap(&mut self.left, &mut self.reported);
        self.reported.extend(self.listed.iter().map(|answer| answer.slot));
        if assigns_ranks {
            self.left.iter().for_each(|&slot| store.head_mut(slot).reported = false);
            let moved = moved(&self.left, &self.reported);
            self.listed.retain(|answer| moved.contains(&answer.slot));
            let mut leaving = moved;
            self.left.retain(|slot| leaving.remove(slot));
        } else {
            // Clearing the flags of the current answers leaves them set on just the rows that left.
            self.listed.retain(|answer| !std::mem::take(&mut store.head_mut(answer.slot).reported));
            self.left.retain(|&slot| std::mem::take(&mut store.head_mut(slot).reported));
        }
        for &slot in &self.reported {
            store.head_mut(slot).reported = true;
        }
        for slot in self.departed.drain(..) {
            store.release(slot);
        }
        self.left.sort_by_key(|&slot| store.head(slot).live.number);
        best_first(&mut self.listed, store);
        self.unreported = false;
        Ok(())
    }

    /// The number of rows that are ranked now.
    pub(crate) fn len(&self) -> usize {
        self.window.rows().len()
    }

    /// The memos of the rows that may yet be imputed or explained, which a resolved row may too.
    pub(crate) fn memos(&self) -> impl Iterator<Item = &[f64]> {
        let extras = self.window.rows().map(|&slot| self.store.extras(slot));
        extras.map(|extras| &extras.memo[..]).filter(|memo| !memo.is_empty())
    }

    pub(crate) fn pruned(&self) -> &[u64] {
        self.synopsis.pruned()
    }
}

/// Digits past the 12th are rounding error, and would show a sure row as 0.9999999999999999.
fn rounded(figure: f64) -> f64 {
    (figure * 1e12).round() / 1e12
}

/// The rows that have lost or won a rank. A reported row keeps its slot, so slots tell rows apart.
fn moved(before: &[Slot], after: &[Slot]) -> BTreeSet<Slot> {
    let ranks = (0..before.len().max(after.len())).map(|at| [before.get(at), after.get(at)]);
    ranks.filter(|[old, new]| old != new).flatten().flatten().copied().collect()
}
