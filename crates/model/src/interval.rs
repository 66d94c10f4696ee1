use serde::{Deserialize, Serialize};

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The least number.
    pub low: f64,
    /// The greatest number.
    pub high: f64,
}

impl Interval {
    /// No number; the starting point of a [`hull`](Self::hull).
    pub const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);
    /// Every number.
    pub const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    /// The interval is empty if `low > high`.
    #[inline]
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    /// One number.
    #[inline]
    pub const fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    /// The least interval that holds all the `values`, holes aside.
    #[inline]
    pub fn spanning(values: impl IntoIterator<Item = f64>) -> Self {
        (values.into_iter()).fold(Self::EMPTY, |span, value| span.hull(Self::point(value)))
    }

    /// Whether it holds no number.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Whether it holds `value`. No interval holds a hole.
    #[inline]
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    /// The least interval that holds both.
    #[inline]
    #[must_use]
    pub fn hull(self, other: Self) -> Self {
        // Plain comparisons are single instructions, which `f64::min` and `f64::max` are not.
        Self::new(
            if other.low < self.low { other.low } else { self.low },
            if other.high > self.high { other.high } else { self.high },
        )
    }

    /// The numbers in both.
    #[inline]
    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(
            if other.low > self.low { other.low } else { self.low },
            if other.high < self.high { other.high } else { self.high },
        )
    }
}
