use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use topk_ids_model::{Interval, MAX_MAGNITUDE, Repository, Schema, decimal};

use crate::BuildError;

/// How ranked columns are brought to a common unit before they are weighted.
///
/// A scale is fitted on the repository. A column that is constant there is left unscaled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scale {
    /// Columns keep their own units.
    #[default]
    None,
    /// The repository's least value becomes 0 and its greatest 1.
    MinMax,
    /// The repository's mean becomes 0 and its population standard deviation 1.
    ZScore,
}

impl Scale {
    const NAMES: [(Self, &str); 3] =
        [(Self::None, "none"), (Self::MinMax, "minmax"), (Self::ZScore, "zscore")];

    /// The origin and the unit of a column with these values, or `None` if there are none.
    fn fit(self, values: impl Iterator<Item = f64> + Clone) -> Option<(f64, f64)> {
        let range = Some(Interval::spanning(values.clone())).filter(|range| !range.is_empty())?;
        let count = values.clone().count() as f64;
        let mean = values.clone().sum::<f64>() / count;
        Some(match self {
            _ if range.high - range.low < 1.0 / MAX_MAGNITUDE => (0.0, 1.0),
            Self::None => (0.0, 1.0),
            Self::MinMax => (range.low, range.high - range.low),
            Self::ZScore => {
                (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
            }
        })
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

impl FromStr for Scale {
    type Err = BuildError;

    fn from_str(text: &str) -> Result<Self, BuildError> {
        let named = Self::NAMES.iter().find(|(_, name)| *name == text);
        let unknown = || BuildError::setting("scale", "none, minmax or zscore", text);
        named.map(|&(scale, _)| scale).ok_or_else(unknown)
    }
}

/// The ranking function (Eq. 2): a weighted sum of scaled cells.
#[derive(Debug)]
pub(crate) struct Scorer {
    /// One for each column whose weight is not 0, in column order.
    terms: Vec<Term>,
    pub(crate) is_scaled: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub(crate) column: usize,
    factor: f64,
    origin: f64,
}

impl Term {
    /// What a cell adds to the score.
    #[inline]
    pub(crate) fn of(&self, cell: f64) -> f64 {
        self.factor * (cell - self.origin)
    }
}

impl Scorer {
    /// `weights` has one weight for each column of `schema`.
    pub(crate) fn new(
        schema: &Schema,
        weights: &[f64],
        scale: Scale,
        repository: Option<&Repository>,
    ) -> Result<Self, BuildError> {
        let mut terms = Vec::new();
        for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let (origin, unit) = match (scale, repository) {
                (Scale::None, _) => (0.0, 1.0),
                (_, None) => return Err(BuildError::NeedsRepository(format!("the scale {scale}"))),
                (_, Some(repository)) => scale.fit(repository.observed(column)).ok_or_else(|| {
                    BuildError::Repository(format!(
                        "has no value of {:?} to fit a scale on; give one that has, or do not rank that column",
                        schema.names()[column]
                    ))
                })?,
            };
            terms.push(Term { column, factor: weight / unit, origin });
        }
        Ok(Self { terms, is_scaled: scale != Scale::None })
    }

    #[inline]
    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// Lists the ranked columns that have no value in `cells`, in `buffer`, which is as wide.
    #[inline]
    pub(crate) fn unobserved<'a>(&self, cells: &[f64], buffer: &'a mut [usize]) -> &'a mut [usize] {
        // Holes fall at random, so a branch here would be mispredicted.
        let mut count = 0;
        for term in &self.terms {
            buffer[count] = term.column;
            count += usize::from(cells[term.column].is_nan());
        }
        &mut buffer[..count]
    }

    /// Bounds the score of `cells`, given the range of each of its `unobserved` columns. `None` if one
    /// of those ranges is empty.
    #[inline]
    pub(crate) fn bounds(
        &self,
        cells: &[f64],
        unobserved: &[usize],
        range_of: impl Fn(usize) -> Interval,
    ) -> Option<Interval> {
        let (mut sum, mut magnitude) = (0.0, 0.0);
        for term in &self.terms {
            let part = term.of(cells[term.column]);
            let part = f64::from_bits(part.to_bits() & u64::from(part.is_nan()).wrapping_sub(1));
            sum += part;
            magnitude += part.abs();
        }
        let mut bounds = Interval::point(sum);
        for &column in unobserved {
            let range = Some(range_of(column)).filter(|range| !range.is_empty())?;
            let term = self.term(column);
            let parts =
                Interval::point(term.of(range.low)).hull(Interval::point(term.of(range.high)));
            bounds = Interval::new(bounds.low + parts.low, bounds.high + parts.high);
            // Bin means are computed from cells, so their error scales with the origin too.
            magnitude += parts.low.abs() + parts.high.abs() + (term.factor * term.origin).abs();
        }
        let slack = decimal::slack(magnitude);
        // An imputer may promise no more than an infinite range.
        Some(if slack.is_finite() {
            Interval::new(bounds.low - slack, bounds.high + slack)
        } else {
            Interval::ALL
        })
    }

    /// The term of a ranked column.
    #[inline]
    pub(crate) fn term(&self, column: usize) -> &Term {
        &self.terms[self.terms.partition_point(|term| term.column < column)]
    }
}
