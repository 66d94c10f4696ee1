/// A commutative semiring: `plus` collects alternatives, and `times` joins what is needed together.
///
/// Both are associative and commutative, `times` distributes over `plus`, and zero annihilates.
pub trait Semiring: Clone + PartialEq {
    /// No derivation.
    fn zero() -> Self;

    /// One derivation, which needs no fact.
    fn one() -> Self;

    /// The derivations of either.
    #[must_use]
    fn plus(&self, other: &Self) -> Self;

    /// Each derivation of one, joined with each of the other.
    #[must_use]
    fn times(&self, other: &Self) -> Self;

    /// Whether there is no derivation.
    fn is_zero(&self) -> bool {
        *self == Self::zero()
    }

    /// The sum of `count` copies, in O(log `count`) additions.
    #[must_use]
    fn repeated(&self, count: u64) -> Self {
        by_doubling(self, count, Self::zero(), Self::plus)
    }

    /// The product of `count` copies, in O(log `count`) multiplications.
    #[must_use]
    fn power(&self, count: u64) -> Self {
        by_doubling(self, count, Self::one(), Self::times)
    }
}

fn by_doubling<S>(value: &S, count: u64, neutral: S, combine: fn(&S, &S) -> S) -> S {
    (0..u64::BITS - count.leading_zeros()).rev().fold(neutral, |half, bit| {
        let even = combine(&half, &half);
        if count >> bit & 1 == 1 { combine(&even, value) } else { even }
    })
}

/// Whether there is a derivation.
impl Semiring for bool {
    fn zero() -> Self {
        false
    }

    fn one() -> Self {
        true
    }

    fn plus(&self, other: &Self) -> Self {
        *self || *other
    }

    fn times(&self, other: &Self) -> Self {
        *self && *other
    }
}

/// How many derivations there are. [`u64::MAX`] stands for that many or more: every smaller count is
/// exact, and the laws still hold.
impl Semiring for u64 {
    fn zero() -> Self {
        0
    }

    fn one() -> Self {
        1
    }

    fn plus(&self, other: &Self) -> Self {
        self.saturating_add(*other)
    }

    fn times(&self, other: &Self) -> Self {
        self.saturating_mul(*other)
    }
}
