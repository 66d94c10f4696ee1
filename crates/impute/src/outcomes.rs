/// The ways in which the holes of a [joint block](crate::Block::Joint) can turn out. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcomes {
    /// The number of values in each.
    width: usize,
    /// Each one's values and then its weight, side by side to spare an allocation an outcome.
    numbers: Vec<f64>,
}

impl Outcomes {
    /// Those of the `outcomes` that have some weight.
    pub(crate) fn new(
        width: usize,
        outcomes: impl Iterator<Item = (impl AsRef<[f64]>, f64)>,
    ) -> Self {
        let mut numbers = Vec::with_capacity(outcomes.size_hint().0 * (width + 1));
        for (values, weight) in outcomes.filter(|outcome| outcome.1 > 0.0) {
            assert!(values.as_ref().len() == width, "an outcome has one value for each column");
            numbers.extend_from_slice(values.as_ref());
            numbers.push(weight);
        }
        assert!(!numbers.is_empty(), "a block needs an outcome of positive weight");
        Self { width, numbers }
    }

    /// Each outcome's values, one for each column of the block, and its weight. The weights need not sum to 1.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[f64], f64)> + Clone {
        let width = self.width;
        self.numbers.chunks_exact(width + 1).map(move |own| (&own[..width], own[width]))
    }
}
