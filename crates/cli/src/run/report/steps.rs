//! A series over the rows of a stream, in memory that does not grow with it.

use std::ops::Range;

/// The most steps of a series. It is even, so that they merge in pairs.
pub(super) const MOST_STEPS: u64 = 512;

/// What a series knows of some successive rows. The default knows of none.
pub(super) trait Summary: Default {
    /// Takes in the rows that follow.
    fn merge(&mut self, later: Self);
}

/// The rows in each step of a series that reaches row `t`.
pub(super) fn step_length(t: u64) -> u64 {
    t.div_ceil(MOST_STEPS).next_power_of_two()
}

/// Step `i` sums up the rows after the first `i * length`.
pub(super) struct Steps<T> {
    length: u64,
    steps: Vec<T>,
}

impl<T> Default for Steps<T> {
    fn default() -> Self {
        Self { length: 1, steps: Vec::new() }
    }
}

impl<T: Summary> Steps<T> {
    /// Merges steps until row `t` has one. Series that reach the same row have the same steps.
    pub(super) fn reach(&mut self, t: u64) {
        while t > self.length * MOST_STEPS {
            let mut old = std::mem::take(&mut self.steps).into_iter();
            while let Some(mut step) = old.next() {
                step.merge(old.next().unwrap_or_default());
                self.steps.push(step);
            }
            self.length *= 2;
        }
    }

    /// The step of a row, counted from 1.
    pub(super) fn at(&mut self, row: u64) -> &mut T {
        self.reach(row);
        let index = ((row - 1) >> self.length.ilog2()) as usize;
        if index >= self.steps.len() {
            self.steps.resize_with(index + 1, T::default);
        }
        &mut self.steps[index]
    }

    /// Shows `add` each step that has some of these `rows`, and how many.
    pub(super) fn spread(&mut self, mut rows: Range<u64>, mut add: impl FnMut(&mut T, u64)) {
        self.reach(rows.end - 1);
        while !rows.is_empty() {
            let next = rows.end.min(((rows.start - 1) | (self.length - 1)) + 2);
            add(self.at(rows.start), next - rows.start);
            rows.start = next;
        }
    }

    /// Merges in another series that reaches the same row, step by step.
    pub(super) fn overlay(&mut self, other: Self) {
        debug_assert_eq!(self.length, other.length);
        self.steps.resize_with(self.steps.len().max(other.steps.len()), T::default);
        self.steps.iter_mut().zip(other.steps).for_each(|(own, other)| own.merge(other));
    }

    /// Each step, with its rows in a stream that ended at row `t`.
    pub(super) fn up_to(&self, t: u64) -> impl Iterator<Item = (Range<u64>, &T)> + Clone {
        let starts = (0..).map(|index| 1 + index * self.length);
        starts.map(move |start| start..(start + self.length).min(t + 1)).zip(&self.steps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Summary for u64 {
        fn merge(&mut self, later: Self) {
            *self += later;
        }
    }

    #[test]
    fn each_row_counts_once_in_its_own_step() {
        let (mut steps, mut t) = (Steps::<u64>::default(), 0);
        for stride in [1, 510, 1, 1, 3, 700, 1 << 20, 5, 1 << 50] {
            steps.spread(t + 1..t + 1 + stride, |step, rows| *step += rows);
            t += stride;
            assert!(steps.steps.len() as u64 <= MOST_STEPS && steps.length == step_length(t));
            assert!(steps.up_to(t).all(|(rows, &count)| count == rows.end - rows.start));
            assert_eq!(steps.steps.iter().sum::<u64>(), t);
        }
    }
}
