/// The chances that exactly 0, 1, 2, ... of some independent events happen, as far as they are needed.
/// These are the `H` of Eq. 4 and 5.
#[derive(Clone, Debug)]
pub(crate) struct PoissonBinomial {
    exactly: Vec<f64>,
}

impl Default for PoissonBinomial {
    /// Of no events.
    fn default() -> Self {
        Self { exactly: vec![1.0] }
    }
}

impl PoissonBinomial {
    /// Adds an event of probability `p`, keeping the counts below `limit`.
    #[inline]
    pub(crate) fn add(&mut self, p: f64, limit: usize) {
        if self.exactly.len() < limit {
            self.exactly.push(0.0);
        }
        let mut one_fewer = 0.0;
        for exactly in &mut self.exactly {
            let old = *exactly;
            *exactly = old * (1.0 - p) + one_fewer * p;
            one_fewer = old;
        }
    }

    /// Becomes `other` with an event of probability `p` [added](Self::add), in one pass.
    #[inline]
    pub(crate) fn set_to_sum(&mut self, other: &Self, p: f64, limit: usize) {
        let old = &other.exactly;
        self.exactly.clear();
        self.exactly.push(old[0] * (1.0 - p));
        self.exactly.extend(
            old.iter().zip(&old[1..]).map(|(one_fewer, same)| same * (1.0 - p) + one_fewer * p),
        );
        if old.len() < limit {
            self.exactly.push(old[old.len() - 1] * p);
        }
    }

    /// The chances of exactly 0, 1, 2, ... events.
    pub(crate) fn exactly(&self) -> &[f64] {
        &self.exactly
    }

    /// The chance of fewer than `count` events, which must not exceed the limit.
    pub(crate) fn fewer_than(&self, count: usize) -> f64 {
        self.exactly.iter().take(count).sum()
    }
}

/// The probability that fewer than `k` of some independent events happen.
pub(crate) fn chance_of_fewer_than(k: usize, events: impl Iterator<Item = f64>) -> f64 {
    let mut law = PoissonBinomial::default();
    events.for_each(|p| law.add(p, k));
    law.fewer_than(k)
}
