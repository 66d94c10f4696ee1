use std::ops::Range;

use topk_ids_model::Standing;

use crate::step::Step;

/// Finds, for each step above the cut, the chance that fewer than `k` other rows are above it.
///
/// The number of rows above a step follows a Poisson-binomial law, with one factor for each other row.
/// Dividing the step's own row out of a running product is unstable, so the sweep halves the ladder
/// instead: a row with no step in a half has one factor all through it, which is multiplied in once.
#[derive(Default)]
pub(super) struct Sweep {
    k: usize,
    links: Vec<Link>,
    /// Each step's chance of having fewer than `k` other rows above it.
    chances: Vec<f64>,
    /// Each step's standing, and at least the chance of fewer than `k` rows at or above it.
    profile: Vec<(Standing, f64)>,
    /// The steps before this one have at most `k` rows among them, so their chance is 1.
    first_contested: usize,
    /// For each open call of `descend`, the chances of exactly 0, 1, ... of its outside rows being
    /// above. Rows that surely are above are counted in [`Link::surely_above`] instead.
    stack: Vec<f64>,
    /// For each slot, the latest step of its row. Scratch for `link`.
    latest: Vec<u32>,
}

/// A step's place among the steps of its row.
#[derive(Clone, Copy)]
struct Link {
    /// One past the row's previous step, or 0.
    previous_end: u32,
    /// The row's next step, or `u32::MAX`.
    next: u32,
    /// The number of rows whose bottom instance is above this step; less than `k`.
    surely_above: u32,
}

impl Sweep {
    pub(super) fn run(&mut self, k: usize, steps: &[Step]) {
        self.k = k;
        self.link(steps);
        self.sweep(steps, &mut |_, _, _| {});
    }

    /// Also shows `visit` every step in turn, with the number of rows that are surely above it and the
    /// chances that exactly 0, 1, ... more are.
    pub(super) fn run_with_laws(
        &mut self,
        k: usize,
        steps: &[Step],
        mut visit: impl FnMut(&Step, usize, &[f64]),
    ) {
        self.k = k;
        self.link(steps);
        self.first_contested = 0;
        self.sweep(steps, &mut visit);
    }

    fn sweep(&mut self, steps: &[Step], visit: &mut impl FnMut(&Step, usize, &[f64])) {
        self.chances.clear();
        self.chances.resize(steps.len(), 1.0);
        self.profile.clear();
        self.profile.extend(steps.iter().map(|step| (step.standing, 1.0)));
        self.stack.clear();
        self.stack.push(1.0);
        if self.first_contested < steps.len() {
            self.descend(steps, 0..steps.len(), 0, visit);
        }
    }

    pub(super) fn chances(&self) -> &[f64] {
        &self.chances
    }

    /// At least the chance that a new row at `standing` would be in the top k of the swept window.
    pub(super) fn chance_at(&self, standing: Standing) -> f64 {
        let above = self.profile.partition_point(|point| point.0 > standing);
        above.checked_sub(1).map_or(1.0, |lowest| self.profile[lowest].1)
    }

    fn link(&mut self, steps: &[Step]) {
        self.links.clear();
        self.first_contested = steps.len();
        let (mut started, mut surely_above) = (0, 0);
        for (at, step) in (0..).zip(steps) {
            let previous = std::mem::replace(step.slot.entry(&mut self.latest), at);
            let mut link = Link { previous_end: 0, next: u32::MAX, surely_above };
            if step.is_top() {
                if started == self.k {
                    self.first_contested = at as usize;
                }
                started += 1;
            } else {
                self.links[previous as usize].next = at;
                link.previous_end = previous + 1;
            }
            self.links.push(link);
            surely_above += u32::from(step.is_bottom());
        }
    }

    /// The stack from `law` on holds the factors of all rows with no step in `span`.
    fn descend(
        &mut self,
        steps: &[Step],
        span: Range<usize>,
        law: usize,
        visit: &mut impl FnMut(&Step, usize, &[f64]),
    ) {
        if span.len() == 1 {
            let surely_above = self.links[span.start].surely_above as usize;
            visit(&steps[span.start], surely_above, &self.stack[law..]);
            return self.settle(&steps[span.start], span.start, law);
        }
        let middle = span.start.midpoint(span.end);
        let inner = self.stack.len();
        if self.first_contested < middle {
            let needed = self.push_copy(law, span.start);
            for (at, step) in (middle..).zip(&steps[middle..span.end]) {
                if self.links[at].previous_end as usize <= span.start && !step.is_top() {
                    self.multiply(inner, needed, step.before);
                }
            }
            self.descend(steps, span.start..middle, inner, visit);
            self.stack.truncate(inner);
        }
        let needed = self.push_copy(law, middle);
        for (at, step) in (span.start..).zip(&steps[span.start..middle]) {
            if self.links[at].next as usize >= span.end && !step.is_bottom() {
                self.multiply(inner, needed, step.after);
            }
        }
        self.descend(steps, middle..span.end, inner, visit);
        self.stack.truncate(inner);
    }

    /// Copies the top law as far as steps from `first` on can need it, and returns how far that is.
    fn push_copy(&mut self, law: usize, first: usize) -> usize {
        let needed = self.needed_at(first);
        let terms = needed.min(self.stack.len() - law);
        self.stack.extend_from_within(law..law + terms);
        needed
    }

    /// How many more rows above the step would push it out of the top k.
    fn needed_at(&self, at: usize) -> usize {
        self.k - self.links[at].surely_above as usize
    }

    /// Adds to the top law a row that is above with probability `p`.
    #[inline]
    fn multiply(&mut self, law: usize, needed: usize, p: f64) {
        if self.stack.len() - law < needed {
            self.stack.push(0.0);
        }
        let mut one_fewer = 0.0;
        for exactly in &mut self.stack[law..] {
            let old = *exactly;
            *exactly = old * (1.0 - p) + one_fewer * p;
            one_fewer = old;
        }
    }

    fn settle(&mut self, step: &Step, at: usize, law: usize) {
        let exactly = &self.stack[law..];
        let chance: f64 = exactly.iter().sum();
        let one_place_left = exactly.get(self.needed_at(at) - 1).unwrap_or(&0.0);
        self.chances[at] = chance;
        self.profile[at].1 = (chance - one_place_left * step.after).max(0.0);
    }
}
