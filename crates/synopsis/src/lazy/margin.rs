use topk_ids_model::Query;

/// Covers the instances under a full cut, and rounding.
const ERROR: f64 = 1e-11;

/// How much can come and go before any row's probability could cross `alpha`, or a rival's.
///
/// Take the window `W` of the last refresh. In a world where no arrival since would be in the top k
/// of `W`, every row on top of `W` still is. In a world where no row that has expired was in the top k
/// of `W`, no other row has joined them. So the arrivals' probabilities against `W`, summed, bound
/// every fall, and the expired rows' probabilities, summed, bound every rise.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    /// How far the least likely answer can still fall.
    fall: f64,
    /// How far a row with no chance can still rise.
    rise: f64,
    /// The highest probability against `W` of a row that is no answer.
    outsider: f64,
}

impl Margin {
    pub(super) const SPENT: Self = Self { fall: 0.0, rise: 0.0, outsider: 0.0 };

    /// The margin of a window whose rows have these probabilities above the cut. Whatever is, comes or
    /// goes under it adds at most the `shortfall`.
    pub(super) fn new(
        query: &Query,
        probabilities: impl Iterator<Item = f64>,
        shortfall: f64,
    ) -> Self {
        let rise = query.threshold() - shortfall - ERROR;
        let mut margin = Self { fall: f64::INFINITY, rise, outsider: 0.0 };
        for p in probabilities {
            if query.admits(p) {
                margin.fall = margin.fall.min(p - query.threshold() - ERROR);
            } else {
                margin.outsider = margin.outsider.max(p);
            }
        }
        margin
    }

    /// The margin of a choice whose winners are ahead by `lead`.
    ///
    /// The top k, in order, differ from those of `W` only in the worlds that are charged for. So no
    /// probability of a row, a rank or a list moves by more than the two sums together. With each under
    /// a quarter of the lead, a winner and a loser cannot meet.
    pub(super) fn of_lead(lead: f64) -> Self {
        let share = (lead - Query::TOLERANCE) / 4.0 - ERROR;
        Self { fall: share, rise: share, outsider: 0.0 }
    }

    /// A row arrives whose probability against `W` is at most `p`.
    pub(super) fn arrival(&mut self, p: f64) {
        self.fall -= p;
        self.outsider = self.outsider.max(p);
    }

    /// A row of `W` expires. If it was an answer, its `p` alone spends the margin.
    pub(super) fn expiry(&mut self, p: f64) {
        self.rise -= p;
    }

    #[inline]
    pub(super) fn is_spent(&self) -> bool {
        self.fall <= 0.0 || self.rise <= self.outsider
    }
}
