//! Samples that are the same on every run and platform.

/// Scatters the numbers over all of `u64`, one to one. It is SplitMix64's output function.
pub(crate) fn scatter(number: u64) -> u64 {
    let mut bits = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// Up to `wanted` numbers below `total`, in rising order, one from each of as many equal stretches.
/// A fixed stride could fall in step with a period of the data.
pub(crate) fn spread(total: u64, wanted: u64) -> impl Iterator<Item = u64> {
    let wanted = wanted.min(total);
    let start = move |nth: u64| (u128::from(total) * u128::from(nth) / u128::from(wanted)) as u64;
    (0..wanted).map(move |nth| start(nth) + scatter(nth) % (start(nth + 1) - start(nth)))
}

/// Up to `wanted` of the `items`, from all along them and in their order.
pub(crate) fn of<T: Copy>(items: &[T], wanted: usize) -> Vec<T> {
    spread(items.len() as u64, wanted as u64).map(|at| items[at as usize]).collect()
}

pub(crate) fn shuffle(rows: &mut [usize]) {
    rows.sort_unstable_by_key(|&row| scatter(row as u64));
}

/// The least of the `values` that at least this `share` of them do not exceed.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let last = values.len().checked_sub(1)?;
    let rank = ((share * values.len() as f64).ceil() as usize).saturating_sub(1).min(last);
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_that_is_large_enough_is_everything() {
        assert!(spread(5, 9).eq(0..5));
        assert_eq!(spread(0, 9).count(), 0);
        assert!(spread(1000, 10).map(|number| number / 100).eq(0..10));
    }
}
