//! U-Topk by branch and bound. No list is more probable than its first rows are to lead in their order,
//! so a prefix that is less probable than the best list so far is not extended.

use topk_ids_model::{ComponentError, Merit, Query};

use crate::choice::Choice;
use crate::step::Step;
use crate::{LiveRows, Slot};

/// The most prefixes that one search extends, beyond the `k` that any list takes.
const SEARCH_LIMIT: usize = 100_000;

/// A best list below this would tie with lists that are all but impossible.
const FAINTEST: f64 = 2e-9;

/// Once the chance that no other row has come up is below this, lower steps add less than it.
const NEGLIGIBLE: f64 = 1e-15;

/// A list's first rows: those on the path to it, and then the one in `slot`.
#[derive(Clone, Copy)]
struct Prefix {
    slot: Slot,
    length: usize,
    /// The chance that its rows are the highest, in its order.
    p: f64,
    /// One past the highest step at which its last row can follow the others.
    start: usize,
    /// The chance that no row outside it is above `start`.
    clear: f64,
}

/// Rising positions, each one past a step of a prefix's last row, with the chance that the prefix is in
/// order and ends at that step or above.
type Ends = Vec<(usize, f64)>;

/// What the search keeps for the row in one slot.
#[derive(Clone, Default)]
struct Row {
    steps: Vec<usize>,
    is_on_path: bool,
    /// Its place in `pending`, while a prefix is being extended.
    extension: Option<usize>,
}

struct Search<'a> {
    steps: &'a [Step],
    rows: Vec<Row>,
    path: Vec<(Slot, Ends)>,
    /// A stack, on which the likeliest of each prefix's extensions lies uppermost.
    pending: Vec<Prefix>,
}

/// The most probable list of `k` rows, or of all if there are fewer.
///
/// `steps` fall, and may stop where `k` rows are all but surely above.
pub(crate) fn likeliest_list(
    k: usize,
    steps: &[Step],
    rows: &dyn LiveRows,
) -> Result<Choice, ComponentError> {
    let length = k.min(steps.iter().filter(|step| step.is_top()).count());
    if length == 0 {
        return Ok(Choice { rows: Vec::new(), lead: 0.0 });
    }
    let mut search = Search::new(steps);
    let mut finalists: Vec<(f64, Vec<Slot>)> = Vec::new();
    let (mut best, mut dismissed, mut extended) = (FAINTEST, 0.0, 0);
    while let Some(prefix) = search.pending.pop() {
        if prefix.p < best - Query::TOLERANCE {
            dismissed = prefix.p.max(dismissed);
            continue;
        }
        search.walk_to(&prefix);
        if prefix.length == length {
            finalists.push((prefix.p, search.path.iter().map(|row| row.0).collect()));
            // Faint lists tie by the thousand, so they are only gone through when the bar rises.
            if prefix.p > best {
                best = prefix.p;
                for (p, _) in finalists.extract_if(.., |list| list.0 < best - Query::TOLERANCE) {
                    dismissed = p.max(dismissed);
                }
            }
        } else {
            search.extend(prefix.start, prefix.clear);
        }
        extended += 1;
        if extended > SEARCH_LIMIT + length {
            return Err(refusal(format_args!(
                "tried {SEARCH_LIMIT} partial lists, its limit, without settling the most probable list of {length} rows"
            )));
        }
    }

    let numbers =
        |list: &[Slot]| list.iter().map(|&slot| rows.row(slot).number).collect::<Vec<_>>();
    let is_clear = finalists.iter().any(|list| list.0 >= FAINTEST);
    let Some((p, list)) = finalists.iter().max_by_key(|list| numbers(&list.1)).filter(|_| is_clear)
    else {
        return Err(refusal(format_args!(
            "found no list of {length} rows with a probability of {FAINTEST:e} or more"
        )));
    };
    Ok(Choice {
        rows: (1..).zip(list).map(|(rank, &slot)| (slot, Merit::List { rank, p: *p })).collect(),
        lead: if finalists.len() > 1 { 0.0 } else { p - dismissed },
    })
}

fn refusal(outcome: std::fmt::Arguments<'_>) -> ComponentError {
    ComponentError::refused(format!(
        "u-topk {outcome}, because too many rows overlap at the top; use a smaller k, or the semantics u-kranks or pk-topk"
    ))
}

impl<'a> Search<'a> {
    /// With every prefix of one row pending.
    fn new(steps: &'a [Step]) -> Self {
        let mut rows: Vec<Row> = Vec::new();
        for (at, step) in steps.iter().enumerate() {
            step.slot.entry(&mut rows).steps.push(at);
        }
        let mut search = Self { steps, rows, path: Vec::new(), pending: Vec::new() };
        search.extend(0, 1.0);
        search
    }

    /// Makes `prefix` the path. The search is depth first, so the path begins with its other rows.
    fn walk_to(&mut self, prefix: &Prefix) {
        for (slot, _) in self.path.drain(prefix.length - 1..) {
            self.rows[slot.index()].is_on_path = false;
        }
        let row = &mut self.rows[prefix.slot.index()];
        row.is_on_path = true;
        let (mut in_order, mut so_far) = (in_order_above(&self.path), 0.0);
        let ends = row.steps.iter().map(|&at| {
            so_far += self.steps[at].p() * in_order(at);
            (at + 1, so_far)
        });
        let ends = ends.collect();
        drop(in_order);
        self.path.push((prefix.slot, ends));
    }

    /// Makes pending each prefix that adds one row to the path.
    fn extend(&mut self, start: usize, mut clear: f64) {
        let (first, length) = (self.pending.len(), self.path.len() + 1);
        let mut in_order = in_order_above(&self.path);
        for (at, step) in (start..).zip(&self.steps[start..]) {
            let row = &mut self.rows[step.slot.index()];
            if row.is_on_path {
                continue;
            }
            // This takes out the very factor that was put in, which is not 0, so nothing cancels.
            let others_clear = clear / (1.0 - step.before);
            let extension = *row.extension.get_or_insert_with(|| {
                let slot = step.slot;
                self.pending.push(Prefix {
                    slot,
                    length,
                    p: 0.0,
                    start: at + 1,
                    clear: others_clear,
                });
                self.pending.len() - 1
            });
            self.pending[extension].p += in_order(at) * step.p() * others_clear;
            clear = others_clear * (1.0 - step.after);
            if clear < NEGLIGIBLE {
                break;
            }
        }
        for prefix in &self.pending[first..] {
            self.rows[prefix.slot.index()].extension = None;
        }
        self.pending[first..].sort_unstable_by(|a, b| a.p.total_cmp(&b.p));
    }
}

/// For rising steps, the chance that the rows on the `path` are in order and all above the step.
fn in_order_above(path: &[(Slot, Ends)]) -> impl FnMut(usize) -> f64 {
    let mut ends = path.last().map_or(&[(0, 1.0)][..], |last| &last.1);
    let mut chance = 0.0;
    move |at| {
        while let [(end, so_far), lower @ ..] = ends
            && *end <= at
        {
            (chance, ends) = (*so_far, lower);
        }
        chance
    }
}
