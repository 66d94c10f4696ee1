//! Seeded streams of score distributions.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_model::{Distribution, Query, Semantics};

#[derive(Clone)]
pub(crate) struct Arrival {
    pub(crate) number: u64,
    /// It leaves just before the arrival with this place in the stream.
    pub(crate) expiry: u64,
    pub(crate) scores: Distribution,
    /// How often its bounds can be tightened.
    pub(crate) slack: u8,
}

/// The most that a stream may have.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) rows: u64,
    pub(crate) window: u64,
    pub(crate) k: usize,
    pub(crate) instances: u32,
}

pub(crate) struct Stream {
    pub(crate) query: Query,
    pub(crate) arrivals: Vec<Arrival>,
}

impl Stream {
    pub(crate) fn new(seed: u64, semantics: Semantics, size: Size) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut one_of = |choices: &[f64]| choices[random.random_range(0..choices.len())];
        let (alpha, drift) = (one_of(&[0.0, 0.05, 0.25, 0.5, 0.9]), one_of(&[0.0, 0.0, 0.3, -0.3]));
        // Rows lie apart or overlap, and some have unlikely instances.
        let (spread, reach) = (one_of(&[4.0, 30.0, 300.0]), one_of(&[5.0, 40.0]));
        let (skew, share_certain) = (one_of(&[1.0, 2.0, 10.0]), one_of(&[0.0, 0.0, 0.3, 0.9]));
        let mut query = Query::new(random.random_range(1..=size.k), alpha);
        query.semantics = semantics;
        let takes_minimum = !matches!(semantics, Semantics::ExpectedRank | Semantics::UTopk);
        query.min_score = (takes_minimum && random.random_bool(0.2)).then_some(spread);
        let (window, is_orderly) =
            (random.random_range(size.window / 2..=size.window), !seed.is_multiple_of(3));

        let arrival = |t: u64| {
            let centre = random.random_range(0.0..spread) + drift * t as f64;
            let count = if random.random_bool(share_certain) { 1 } else { size.instances };
            let instance = |_| {
                let score: f64 = centre + random.random_range(-reach..reach);
                (score.round(), skew.powi(random.random_range(0..3)))
            };
            let scores = Distribution::weighted((0..count).map(instance)).unwrap();
            let [overtaken, early] =
                [(); 2].map(|()| if is_orderly { 0 } else { random.random_range(0..window) });
            // Each `t` has its own remainder, so no two rows share a number.
            let number = t.saturating_sub(overtaken) * (size.rows + 1) + t;
            Arrival { number, expiry: t + window - early, scores, slack: random.random_range(0..3) }
        };
        Self { query, arrivals: (1..=size.rows).map(arrival).collect() }
    }
}
