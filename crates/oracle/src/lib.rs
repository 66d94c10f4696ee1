//! The possible-worlds oracle: Definitions 5 and 7 of the Topk-iDS paper, taken literally.
//!
//! It lists every world, ranks the rows in each, and adds up exact fractions. It depends on no other
//! crate of topk-ids, so it shares no ranking code with what it checks.
//!
//! ```
//! use topk_ids_oracle::{Fraction, top_k_probabilities};
//!
//! let older = vec![(22, 3.0), (10, 7.0)];
//! let newer = vec![(20, 1.0), (10, 9.0)];
//! let p = top_k_probabilities(&[older, newer], 1)?;
//! assert_eq!(p[1], Fraction::new(7.into(), 10.into()));
//! # Ok::<(), topk_ids_oracle::TooManyWorlds>(())
//! ```
//!
//! This crate serves `topk-ids` and promises no stable API of its own.

mod dominance;
mod semantics;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

pub use dominance::dominating;
pub use semantics::{Chosen, expected_rank, pk_topk, u_kranks, u_topk};

/// An exact probability.
pub type Fraction = num_rational::BigRational;

/// The most worlds that the oracle lists for one window.
pub const MAX_WORLDS: u32 = 1_000_000;

/// A window with more than [`MAX_WORLDS`] possible worlds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the window has {} possible worlds, and the oracle lists at most {MAX_WORLDS}", readable(.worlds))]
pub struct TooManyWorlds {
    worlds: BigUint,
}

fn readable(count: &BigUint) -> String {
    let digits = count.to_string();
    match digits.len() {
        ..=20 => digits,
        length => format!("about {}.{}e{}", &digits[..1], &digits[1..3], length - 1),
    }
}

/// Each row's probability of having fewer than `k` rows above it.
///
/// `window` lists the rows oldest first, each as its `(score, weight)` pairs. A row takes each score
/// in proportion to its weight. Of equal scores, the newer row ranks higher. A score that has no order,
/// such as NaN, means that the row is absent from that world.
///
/// # Panics
/// If a row has no positive weight, or a weight is not finite.
pub fn top_k_probabilities<S: PartialOrd>(
    window: &[Vec<(S, f64)>],
    k: usize,
) -> Result<Vec<Fraction>, TooManyWorlds> {
    let mut on_top = vec![BigInt::zero(); window.len()];
    let total = for_each_world(window, |ranking, weight| {
        for &row in ranking.iter().take(k) {
            on_top[row] += weight;
        }
    })?;
    Ok(on_top.into_iter().map(|weight| Fraction::new(weight, total.clone())).collect())
}

/// Shows `visit` each world's rows, highest first, and its weight. Returns the sum of the weights.
fn for_each_world<S: PartialOrd>(
    window: &[Vec<(S, f64)>],
    mut visit: impl FnMut(&[usize], &BigInt),
) -> Result<BigInt, TooManyWorlds> {
    for_each_choice(window, |world, weight| {
        let score = |row: usize| &window[row][world[row]].0;
        let mut ranking: Vec<usize> = (0..window.len()).rev().collect();
        ranking.retain(|&row| score(row).partial_cmp(score(row)).is_some());
        // The sort is stable, so equal scores stay newest first.
        ranking.sort_by(|&a, &b| score(b).partial_cmp(score(a)).expect("scores are ordered"));
        visit(&ranking, weight);
    })
}

/// Shows `visit` each world, as the instance that each row takes, and its weight. Returns the sum of the weights.
fn for_each_choice<S>(
    window: &[Vec<(S, f64)>],
    mut visit: impl FnMut(&[usize], &BigInt),
) -> Result<BigInt, TooManyWorlds> {
    let worlds: BigUint = window.iter().map(|row| BigUint::from(row.len())).product();
    if worlds > MAX_WORLDS.into() {
        return Err(TooManyWorlds { worlds });
    }
    let weights: Vec<Vec<BigInt>> = window.iter().map(|row| whole_weights(row)).collect();
    let mut total = BigInt::zero();
    let mut world = vec![0; window.len()];
    loop {
        let weight: BigInt = weights.iter().zip(&world).map(|(row, &pick)| &row[pick]).product();
        visit(&world, &weight);
        total += weight;

        let Some(row) = (0..window.len()).find(|&row| world[row] + 1 < window[row].len()) else {
            break;
        };
        world[..row].fill(0);
        world[row] += 1;
    }
    Ok(total)
}

/// The PT-k answer: the position and probability of each row whose probability exceeds `alpha` by
/// more than 1e-9. The `window` is as for [`top_k_probabilities`].
pub fn answer<S: PartialOrd>(
    window: &[Vec<(S, f64)>],
    k: usize,
    alpha: f64,
) -> Result<Vec<(usize, f64)>, TooManyWorlds> {
    let threshold = exact(alpha) + tolerance();
    let probabilities = top_k_probabilities(window, k)?.into_iter().enumerate();
    let answers = probabilities.filter(|(_, p)| *p > threshold);
    Ok(answers.map(|(row, p)| (row, rounded(&p))).collect())
}

/// Values this close count as equal.
fn tolerance() -> Fraction {
    Fraction::new(BigInt::one(), 1_000_000_000.into())
}

fn rounded(value: &Fraction) -> f64 {
    value.to_f64().expect("a probability or a rank is small")
}

/// The shortest decimal that reads as `number`, so that 0.1 is one tenth.
fn exact(number: f64) -> Fraction {
    let text = number.to_string();
    let (whole, places) = text.split_once('.').unwrap_or((&text, ""));
    let digits: BigInt = format!("{whole}{places}").parse().expect("the number is finite");
    Fraction::new(digits, BigInt::from(10).pow(places.len() as u32))
}

/// Whole numbers in the same proportions as the row's weights.
fn whole_weights<S>(row: &[(S, f64)]) -> Vec<BigInt> {
    let weights = row.iter().map(|&(_, weight)| exact(weight));
    let mut scale = BigInt::one();
    for weight in weights.clone() {
        scale *= (weight * &scale).denom();
    }
    weights.map(|weight| (weight * &scale).to_integer()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_table_4() {
        let o3 = vec![(7, 1.0), (8, 1.0)];
        let o4 = vec![(7, 1.0)];
        let o5 = vec![(16, 2.0), (19, 6.0), (17, 1.0), (20, 3.0)];
        let window = [o3, o4, o5];
        assert_eq!(answer(&window, 2, 0.0), Ok(vec![(0, 0.5), (1, 0.5), (2, 1.0)]));
        assert_eq!(answer(&window, 2, 0.5), Ok(vec![(2, 1.0)]));
    }

    #[test]
    fn typed_probabilities_are_exact() {
        let window = [vec![(2, 0.1), (0, 0.9)], vec![(1, 0.25), (-1, 0.75)]];
        let p = top_k_probabilities(&window, 1).unwrap();
        assert_eq!(p[1], Fraction::new(9.into(), 40.into()));
    }

    #[test]
    fn a_large_window_is_refused_with_its_count() {
        let refusal = |rows| answer(&vec![vec![(0, 1.0), (1, 1.0)]; rows], 1, 0.5).unwrap_err();
        assert!(refusal(20).to_string().contains("has 1048576 possible worlds"));
        assert!(refusal(100).to_string().contains("about 1.26e30"));
    }
}
