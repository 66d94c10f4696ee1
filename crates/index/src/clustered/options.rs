use std::ops::RangeInclusive;

use serde::Deserialize;
use topk_ids_model::ComponentError;

/// A bucket's place on one axis is stored in a byte.
const MAX_BUCKETS: usize = 256;
/// These two only keep a mistyped number from stalling the set-up.
const MAX_ROUNDS: usize = 100_000;
const MAX_SAMPLES: usize = 1_000_000;

/// The parameters of [`Clustered`](crate::Clustered). They affect speed and the tightness of
/// summaries, never what a search finds.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ClusteredOptions {
    /// The bytes in a cluster's page (Algorithm 4, line 1); a point counts as 8 bytes for each axis
    /// and 8 for its value, and a page must hold two. By default it is 4096, or what two points need.
    pub page_size: Option<usize>,
    /// The cluster sets that Algorithm 4 tries, from 1 to 100,000; 10 by default.
    pub rounds: usize,
    /// The query ranges that Eq. 11 sums over, from 1 to 1,000,000; 256 by default.
    pub samples: usize,
    /// The intervals into which a histogram cuts each axis (λ in §6.1), from 1 to 256.
    /// By default it is 16, 8, 4 or 3 as one, two, three or four axes are indexed.
    pub buckets: Option<usize>,
    /// Seeds the choice of pivots and samples; 0 by default.
    pub seed: u64,
}

impl Default for ClusteredOptions {
    fn default() -> Self {
        Self { page_size: None, rounds: 10, samples: 256, buckets: None, seed: 0 }
    }
}

impl ClusteredOptions {
    /// Refuses options that cannot index points with this many `axes`.
    pub(super) fn check(&self, axes: usize) -> Result<(), ComponentError> {
        for (name, value, most) in [
            ("rounds", self.rounds, MAX_ROUNDS),
            ("samples", self.samples, MAX_SAMPLES),
            ("buckets", self.buckets.unwrap_or(1), MAX_BUCKETS),
        ] {
            if !(1..=most).contains(&value) {
                let reason = format!("`{name}` is {value}; give a number from 1 to {most}");
                return Err(ComponentError::refused(reason));
            }
        }
        let (page, point) = (self.page(axes), point_size(axes));
        if page < 2 * point {
            return Err(ComponentError::refused(format!(
                "`page_size` is {page}, too small for two rows of {point} bytes; give at least {}",
                2 * point
            )));
        }
        Ok(())
    }

    fn page(&self, axes: usize) -> usize {
        self.page_size.unwrap_or(4096.max(2 * point_size(axes)))
    }

    /// λ for histograms on this many `axes`. The default keeps λ^d under 100, since a finer
    /// histogram costs more to read than the search that it might spare.
    pub(super) fn intervals(&self, axes: usize) -> usize {
        self.buckets.unwrap_or(match axes {
            1 => 16,
            2 => 8,
            3 => 4,
            _ => 3,
        })
    }

    /// The points that one cluster may hold (Algorithm 4, lines 1 and 2).
    pub(super) fn cluster_sizes(&self, axes: usize) -> RangeInclusive<usize> {
        // Positions are `u32`s, so no larger page could fill.
        let max = (self.page(axes) / point_size(axes)).min(u32::MAX as usize);
        max / 2..=max
    }
}

/// The `obj_size` of Appendix B.2, whose attributes here are the axes and the dependent.
fn point_size(axes: usize) -> usize {
    8 * (axes + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_the_option_and_the_remedy() {
        let default = ClusteredOptions::default;
        for (options, reason) in [
            (ClusteredOptions { rounds: 0, ..default() }, "`rounds` is 0; give a number from 1"),
            (ClusteredOptions { samples: 0, ..default() }, "`samples` is 0; give a number from 1"),
            (
                ClusteredOptions { buckets: Some(0), ..default() },
                "`buckets` is 0; give a number from 1",
            ),
            (ClusteredOptions { buckets: Some(257), ..default() }, "from 1 to 256"),
            (ClusteredOptions { page_size: Some(31), ..default() }, "give at least 32"),
        ] {
            let refusal = options.check(1).unwrap_err().to_string();
            assert!(refusal.contains(reason), "{refusal}");
        }
        assert!(default().check(1000).is_ok());
    }
}
