//! Each method against the quadratic twin, at every answer.

mod paper;
mod script;

use proptest::prelude::*;
use proptest::test_runner::Config;
use topk_ids_dominance::{Bitmap, Scan};
use topk_ids_model::Cloud;

use self::script::{assert_exact, clouds, scripts, seeded};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_chance_is_that_of_all_pairs_of_points(
        (own, other) in (1..4_usize).prop_flat_map(|dims| (clouds(dims, 3, 0.8), clouds(dims, 3, 0.8))),
    ) {
        let dominates = |a: &[f64], b: &[f64]| a != b && a.iter().zip(b).all(|(a, b)| a >= b);
        let beaten_by = |a: &[f64]| other.points().filter(|b| dominates(a, &b.0)).map(|b| b.1).sum::<f64>();
        let expected: f64 = own.points().map(|(a, p)| p * beaten_by(&a)).sum();
        prop_assert!((Cloud::dominates(&own, &other) - expected).abs() < 1e-14);
    }

    #[test]
    fn small_windows(script in scripts(40, 200)) {
        assert_exact(&script, Scan::new);
        assert_exact(&script, Bitmap::new);
    }
}

proptest! {
    #![proptest_config(Config { max_shrink_iters: 0, ..seeded(12) })]

    /// Rows sleep, and bitmaps have several lines, only in windows too large for the quadratic twin.
    #[test]
    fn large_windows(script in scripts(2500, 6000)) {
        script::assert_same(&script, Bitmap::new, Scan::new);
    }
}
