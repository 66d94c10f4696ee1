//! Makes `f64` sums compare as the decimals that were typed.
//!
//! A sum of short decimals is a short decimal, and its `f64` error is far below the 14th digit of
//! its terms' summed magnitudes. Rounding there gives back the `f64` nearest to the true sum.

use crate::Interval;

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// Rounds `sum`, whose terms' absolute values add up to `magnitude`, to the decimal it stands for.
///
/// ```
/// use topk_ids_model::decimal;
///
/// assert_ne!(0.1 + 0.2 + 0.4, 0.7);
/// assert_eq!(decimal::round(0.1 + 0.2 + 0.4, 0.7), 0.7);
/// ```
#[inline]
pub fn round(sum: f64, magnitude: f64) -> f64 {
    let binary_exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
    // 78913 / 2^18 is log10(2). Being one too low for a leading digit of 1 keeps a 15th digit.
    let places = 13 - ((binary_exponent * 78913) >> 18);
    match POWERS.get(places as usize) {
        Some(power) => nearest_integer(sum * power) / power,
        None => round_extreme(sum, places),
    }
}

/// Rounds a `value` that need be no short decimal, such as a mean, to 12 significant digits. Two ways
/// to compute it then agree, whatever their terms' `magnitude`.
#[inline]
pub fn round_computed(value: f64, magnitude: f64) -> f64 {
    round(value, magnitude.max(100.0 * value.abs()))
}

/// Adds two decimals.
#[inline]
pub fn add(a: f64, b: f64) -> f64 {
    round(a + b, a.abs() + b.abs())
}

/// More than rounding can move a sum of this magnitude. Bounds on unrounded sums are padded by it.
#[inline]
pub fn slack(magnitude: f64) -> f64 {
    magnitude * 2e-11
}

/// The values at most `distance` from `centre`.
#[inline]
pub fn around(centre: f64, distance: f64) -> Interval {
    // A centre with more than 14 digits must not be rounded out of its own interval.
    Interval::new(add(centre, -distance).min(centre), add(centre, distance).max(centre))
}

/// Exact below 2^51, never gives -0, and unlike `f64::round` is no library call on plain x86-64.
#[inline]
fn nearest_integer(value: f64) -> f64 {
    const NO_FRACTION_BITS: f64 = (3_u64 << 51) as f64;
    (value + NO_FRACTION_BITS) - NO_FRACTION_BITS
}

/// Beyond [`POWERS`] a division is not correctly rounded, but parsing is.
#[cold]
fn round_extreme(sum: f64, places: i32) -> f64 {
    if sum == 0.0 || places > f64::MAX_10_EXP {
        return sum + 0.0;
    }
    let digits = nearest_integer(sum * 10_f64.powi(places));
    format!("{digits}e{}", -places).parse().unwrap_or(sum)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn typed(digits: i64, exponent: i32) -> f64 {
        format!("{digits}e{exponent}").parse().unwrap()
    }

    #[test]
    fn distances_are_inclusive() {
        assert_eq!(around(0.8, 0.2), Interval::new(0.6, 1.0));
        assert_eq!(around(0.6, 0.2), Interval::new(0.4, 0.8));
    }

    #[test]
    fn a_long_value_is_within_zero_of_itself() {
        assert!(around(5.827000141143799, 0.0).contains(5.827000141143799));
    }

    #[test]
    fn zero_has_one_sign() {
        assert!(round(-1e-20, 1.0).is_sign_positive());
        assert!(round(-0.0, 0.0).is_sign_positive());
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn sums_equal_integer_sums(
            terms in prop::collection::vec(-99_999_999_999_i64..99_999_999_999, 1..10),
            exponent in -40..30,
        ) {
            let values = terms.iter().map(|&digits| typed(digits, exponent));
            let sum: f64 = values.clone().sum();
            let magnitude: f64 = values.map(f64::abs).sum();
            prop_assert_eq!(round(sum, magnitude), typed(terms.iter().sum(), exponent));
        }

        #[test]
        fn rounding_stays_within_the_slack(share in -1.0..1.0, lead in 1.0..10.0, exponent in -40..30) {
            let magnitude = lead * 10_f64.powi(exponent);
            let sum = share * magnitude;
            for rounded in [round(sum, magnitude), round_computed(sum, magnitude)] {
                prop_assert!((rounded - sum).abs() <= slack(magnitude) / 2.0);
            }
        }
    }
}
