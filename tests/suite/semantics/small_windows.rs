//! Against the oracle.

use proptest::collection::vec;
use proptest::prelude::*;
use topk_ids::{Engine, Semantics};
use topk_ids_tests::seeded;

use super::{Scores, compare, supporting};

fn against_the_oracle(k: usize, window: u64, rows: &[Scores]) {
    for &semantics in Semantics::ALL {
        let builder = Engine::builder(["a"]).k(k).window(window).semantics(semantics);
        let mut subjects = supporting(semantics);
        subjects.retain(|name| name != "oracle");
        compare(&builder, &subjects, "oracle", rows);
    }
}

/// Few scores and few weights, so that both scores and probabilities often tie.
fn scores(instances: std::ops::Range<usize>) -> impl Strategy<Value = Scores> {
    vec(
        ((-2..5).prop_map(|tenths| f64::from(tenths) / 10.0), (1..4).prop_map(f64::from)),
        instances,
    )
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn answers_their_order_and_changes_are_the_oracles(
        k in prop_oneof![9 => 1..7_usize, 1 => Just(usize::MAX)],
        window in 1..6_u64,
        rows in vec(prop_oneof![12 => scores(1..4), 1 => Just(Vec::new())], 1..16),
    ) {
        against_the_oracle(k, window, &rows);
    }

    /// Probabilities that differ by less than the tolerance, and by a little more.
    #[test]
    fn near_ties_go_to_the_newest_row(
        k in 1..4_usize,
        rows in vec((0..3, 0..3, -3..4), 1..10),
    ) {
        let row = |&(high, low, nudge): &(i32, i32, i32)| {
            let nudge = f64::from(nudge) * 3.7e-10;
            vec![(f64::from(2 + high), 0.5 + nudge), (f64::from(low), 0.5 - nudge)]
        };
        let rows: Vec<_> = rows.iter().map(row).collect();
        for &semantics in &Semantics::ALL[1..] {
            let builder = Engine::builder(["a"]).k(k).window(4).semantics(semantics);
            compare(&builder, &["lazy", "recompute"].map(String::from), "oracle", &rows);
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    /// Mostly certain rows keep the worlds few in a window that has rows far under the cut.
    #[test]
    fn wider_windows_with_few_uncertain_rows(
        k in 1..6_usize,
        window in 12..24_u64,
        rows in vec(prop_oneof![5 => scores(1..2), 1 => scores(2..3)], 30..70),
    ) {
        against_the_oracle(k, window, &rows);
    }
}

#[test]
fn the_plain_and_the_tuned_synopsis_support_every_semantics() {
    for &semantics in &Semantics::ALL[1..] {
        assert_eq!(supporting(semantics), ["lazy", "recompute", "oracle"]);
    }
}
