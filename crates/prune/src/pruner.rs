use topk_ids_model::{Instance, Query, Standing};

/// Proves that a row can never be an answer, so that a synopsis may stop asking.
pub trait Pruner: Send + Sync {
    /// Returns `true` only if `candidate` is not an answer now and cannot become one before it
    /// expires, whatever arrives later.
    ///
    /// `rivals` are some of the other rows in the window, not always all. Only those that
    /// [outlive](Rival::outlives_candidate) the candidate say anything about its future.
    fn never_answers(&self, query: &Query, candidate: &Contender<'_>, rivals: &[Rival<'_>])
    -> bool;
}

/// A row as a pruner sees it.
///
/// A row that is not yet imputed has one instance: its upper bound if it is the candidate, its lower
/// bound if it is a rival. Either can only raise the candidate's probability, so a lemma about
/// instances holds for bounds as well (Appendix B.3).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Contender<'a> {
    /// The row's number, which breaks ties.
    pub number: u64,
    /// Its possible scores, highest first; never empty.
    pub instances: &'a [Instance],
}

impl<'a> Contender<'a> {
    /// The row numbered `number`, with its possible scores highest first.
    #[inline]
    pub fn new(number: u64, instances: &'a [Instance]) -> Self {
        Self { number, instances }
    }

    /// Where the row stands if it scores `instance`.
    #[inline]
    pub fn standing(&self, instance: &Instance) -> Standing {
        Standing::new(instance.value, self.number)
    }

    /// The standing of its top instance.
    #[inline]
    pub fn top(&self) -> Standing {
        self.standing(&self.instances[0])
    }

    /// The standing of its bottom instance.
    #[inline]
    pub fn bottom(&self) -> Standing {
        self.standing(&self.instances[self.instances.len() - 1])
    }

    /// The probability that the row ranks above `standing`: the mass of its condensed instance
    /// (§5.2). It is exactly 1 if all its instances do.
    #[inline]
    pub fn chance_above(&self, standing: Standing) -> f64 {
        if self.bottom() > standing {
            return 1.0;
        }
        let above = self.instances.iter().take_while(|i| self.standing(i) > standing);
        above.fold(0.0, |chance, instance| chance + instance.p).min(1.0)
    }
}

/// Another row in the candidate's window.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rival<'a> {
    /// The row.
    pub row: Contender<'a>,
    /// Whether it is sure to stay in the window for as long as the candidate does.
    pub outlives_candidate: bool,
}

impl<'a> Rival<'a> {
    /// `row` as the rival of a candidate that it does or does not outlive.
    #[inline]
    pub fn new(row: Contender<'a>, outlives_candidate: bool) -> Self {
        Self { row, outlives_candidate }
    }
}

/// The rivals that the lemmas may count on: those that outlive the candidate.
pub(crate) fn lasting<'r, 'a>(rivals: &'r [Rival<'a>]) -> impl Iterator<Item = &'r Contender<'a>> {
    rivals.iter().filter(|rival| rival.outlives_candidate).map(|rival| &rival.row)
}

/// Whether a row whose probability is at most `bound` is surely no answer. The allowance for rounding
/// is far inside the query's tolerance.
pub(crate) fn rules_out(query: &Query, bound: f64) -> bool {
    bound <= query.alpha + 1e-12
}

#[cfg(test)]
pub(crate) mod testing {
    use topk_ids_model::Distribution;

    use super::*;

    /// Asks about the first of `rows`, each given as `(score, probability)` pairs, with the others as
    /// later rivals.
    pub(crate) fn prunes(
        pruner: impl Pruner,
        k: usize,
        alpha: f64,
        rows: &[&[(f64, f64)]],
    ) -> bool {
        let scores: Vec<_> =
            rows.iter().map(|row| Distribution::weighted(row.iter().copied()).unwrap()).collect();
        let rows: Vec<_> = (1..)
            .zip(&scores)
            .map(|(number, scores)| Contender::new(number, scores.instances()))
            .collect();
        let rivals: Vec<_> = rows[1..].iter().map(|&row| Rival::new(row, true)).collect();
        pruner.never_answers(&Query::new(k, alpha), &rows[0], &rivals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_that_is_wholly_above_has_a_chance_of_exactly_one() {
        let tenths: Vec<_> =
            (1..11).rev().map(|value| Instance { value: value.into(), p: 0.1 }).collect();
        assert_eq!(Contender::new(1, &tenths).chance_above(Standing::new(0.0, 2)), 1.0);
    }
}
