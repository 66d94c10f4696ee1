//! The parser against its printer, and the store and the prospects against plain twins.

mod policies;
mod prospects;
mod store;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
