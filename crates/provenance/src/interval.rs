use std::fmt;

/// The time points from one to another, both included. Intervals are ordered by start, then by end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Interval {
    start: u64,
    /// Not before `start`.
    end: u64,
}

impl Interval {
    /// From `start` to `end`.
    ///
    /// # Panics
    /// If `end` is before `start`.
    #[inline]
    pub fn new(start: u64, end: u64) -> Self {
        assert!(start <= end, "an interval cannot end before it starts");
        Self { start, end }
    }

    /// One time point.
    #[inline]
    pub fn at(time: u64) -> Self {
        Self { start: time, end: time }
    }

    /// Its first time point.
    #[inline]
    pub fn start(self) -> u64 {
        self.start
    }

    /// Its last time point.
    #[inline]
    pub fn end(self) -> u64 {
        self.end
    }

    /// The shortest interval that contains both.
    #[inline]
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// Whether all of `other` lies in it.
    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{},{}]", self.start, self.end)
    }
}
