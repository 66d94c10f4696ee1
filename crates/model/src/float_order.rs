//! Floats as integers in the same order, which compare and sort several times faster.

const SIGN: u64 = 1 << 63;

/// -0 gets the place of 0.
#[inline]
pub(crate) fn place_of(value: f64) -> u64 {
    // A positive float has its sign bit flipped, and a negative one all its bits.
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | SIGN)
}

#[inline]
pub(crate) fn value_at(place: u64) -> f64 {
    f64::from_bits(place ^ ((!place as i64 >> 63) as u64 | SIGN))
}
