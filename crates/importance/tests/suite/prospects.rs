//! The plain twin counts each row's rivals at each moment of its life, and integrates numerically.

use proptest::prelude::*;
use proptest::{collection::vec, option};
use topk_ids_importance::Prospects;
use topk_ids_model::{Distribution, Query};

use crate::seeded;

const LENGTH: u64 = 8;

struct Row {
    number: u64,
    expiry: u64,
    scores: Option<Distribution>,
}

fn by_definition(row: &Row, rows: &[Row], query: Query) -> f64 {
    let Some(scores) = &row.scores else { return -1.0 };
    let rivals = |score: f64, low: &dyn Fn(&Distribution) -> f64| -> Vec<u64> {
        let is_above = |it: &&Row| {
            it.scores.as_ref().is_some_and(|own| (low(own), it.number) > (score, row.number))
        };
        rows.iter().filter(is_above).map(|it| it.expiry).collect()
    };
    let top = scores.range().high;
    let sure = rivals(top, &|it| it.range().low);
    if !query.counts(top) || sure.iter().filter(|&&it| it >= row.expiry).count() >= query.k {
        return -1.0;
    }
    let now = rows.iter().map(|it| it.expiry).max().unwrap() - LENGTH;
    let at_score = |score: f64| {
        let above = rivals(score, &|it| it.clone().reduce(3).range().low);
        let steps = 200 * (row.expiry - now);
        let chance = |step: u64| {
            let ahead = (step as f64 + 0.5) / 200.0;
            let left = above.iter().filter(|&&it| it as f64 > now as f64 + ahead).count();
            let pressure = above.len() as f64 / query.k as f64 * ahead / LENGTH as f64;
            f64::from(left < query.k) * (1.0 + pressure).powi(-3)
        };
        f64::from(above.len() < query.k) + (0..steps).map(chance).sum::<f64>() / steps as f64
    };
    let bins = scores.clone().reduce(3);
    let counted = bins.instances().iter().filter(|bin| query.counts(bin.value));
    counted.map(|bin| bin.p * at_score(bin.value)).sum()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_sweep_finds_what_the_definition_says(
        k in 1..4_usize,
        min_score in option::of(0..6_i32),
        rows in vec((0..LENGTH, prop_oneof![3 => vec(0..12_i32, 1), 1 => vec(0..12_i32, 0..7)]), 1..14),
        removed in 0..20_u64,
    ) {
        let mut query = Query::new(k, 0.5);
        query.min_score = min_score.map(f64::from);
        let row = |(number, (time, scores)): (u64, (u64, Vec<i32>))| Row {
            number,
            expiry: time + LENGTH,
            scores: Distribution::uniform(scores.into_iter().map(f64::from)),
        };
        let mut rows: Vec<_> = (1..).zip(rows).map(row).collect();
        let mut prospects = Prospects::new(query, LENGTH);
        rows.iter().for_each(|row| prospects.insert(row.number, row.expiry, row.scores.as_ref()));
        prospects.remove(removed);
        rows.retain(|row| row.number != removed);

        let outlook = prospects.outlook();
        for row in &rows {
            let (found, expected) = (outlook.of(row.number), by_definition(row, &rows, query));
            prop_assert!((found - expected).abs() < 1e-4, "row {}: {found}, not {expected}", row.number);
            prop_assert_eq!(outlook.beaten().contains(&row.number), expected < 0.0);
        }
    }
}
