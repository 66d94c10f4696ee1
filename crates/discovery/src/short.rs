//! Distances that a person would write.

use topk_ids_model::MAX_MAGNITUDE;

/// The leading digits of a coarse series of distances, in tenths.
pub(crate) const COARSE: &[u8] = &[10, 20, 50];

/// The same for a fine one.
pub(crate) const FINE: &[u8] = &[10, 15, 20, 25, 30, 40, 50, 60, 80];

/// The members of a series from the first that is at least `low`, which is positive, up to the
/// greatest distance that a rule may have.
pub(crate) fn series(digits: &'static [u8], low: f64) -> impl Iterator<Item = f64> {
    let written = format!("{low:e}");
    let exponent = written.split_once('e').and_then(|(_, exponent)| exponent.parse().ok());
    let decades = exponent.unwrap_or(i32::MAX - 1)..i32::MAX;
    decades
        .flat_map(move |decade| digits.iter().map(move |lead| format!("{lead}e{}", decade - 1)))
        .map(|text| parsed(&text))
        .skip_while(move |&distance| distance < low)
        .take_while(|&distance| distance <= MAX_MAGNITUDE)
}

/// `distance` to two significant digits.
pub(crate) fn rounded(distance: f64) -> f64 {
    parsed(&format!("{:.1e}", distance.min(MAX_MAGNITUDE)))
}

/// Only parsing gives the nearest `f64` at every magnitude.
fn parsed(text: &str) -> f64 {
    text.parse().expect("it was written as a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_short_at_any_magnitude() {
        assert!(series(COARSE, 0.00003).take(3).eq([0.00005, 0.0001, 0.0002]));
        assert!(series(FINE, 8e-31).take(3).eq([8e-31, 1e-30, 1.5e-30]));
        assert!(series(COARSE, 3e99).eq([5e99, 1e100]));
        assert_eq!([0.1 + 0.2, 1234.0, 7e100].map(rounded), [0.3, 1200.0, 1e100]);
    }
}
