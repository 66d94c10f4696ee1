use topk_ids_model::{Distribution, Keys};

use super::*;

/// The distribution of the last of the `(key, cell)` rows, which is a hole.
fn last_hole<'a>(rows: impl IntoIterator<Item = (&'a str, f64)>) -> Option<Distribution> {
    let (mut last, mut keys) = (Last::new(&[0], 64, None), Keys::default());
    let mut forecast = Forecast::new(1);
    for (key, cell) in rows {
        let holes: &[usize] = if cell.is_nan() { &[0] } else { &[] };
        forecast.reset(&[0]);
        last.arrive(&IncompleteRow::new(&[cell], holes, keys.id(Some(key))), &mut forecast);
    }
    let row = IncompleteRow::new(&[MISSING], &[0], KeyId::NONE).with_memo(forecast.memo());
    last.impute(&row).blocks().first()?.marginal(0)
}

fn of_one_key(cells: impl IntoIterator<Item = f64>) -> Option<Distribution> {
    last_hole(cells.into_iter().map(|cell| ("a", cell)))
}

#[test]
fn the_last_value_is_spread_by_the_changes() {
    assert_eq!(of_one_key([MISSING]), None);
    assert_eq!(of_one_key([20.1, MISSING]), Distribution::uniform([20.1]));
    assert_eq!(of_one_key([20.1, 20.3, 20.2, MISSING]), Distribution::uniform([20.4, 20.1]));
}

#[test]
fn each_key_has_its_own_last_value() {
    let rows = [("a", 10.0), ("b", 50.0), ("b", 51.0)];
    let hole_of = |key| last_hole(rows.into_iter().chain([(key, MISSING)]));
    assert_eq!(hole_of("a"), Distribution::uniform([11.0]));
    assert_eq!(hole_of("new"), Distribution::uniform([10.0, 50.0, 51.0]));
}

#[test]
fn a_longer_gap_takes_longer_changes() {
    let ramp = (0..200).map(f64::from).chain([MISSING; 4]);
    assert_eq!(of_one_key(ramp), Distribution::uniform([203.0]));
}

#[test]
fn rain_is_never_negative_but_frost_is() {
    assert_eq!(of_one_key([3.0, 0.0, MISSING]), Distribution::uniform([0.0]));
    assert_eq!(of_one_key([3.0, -1.0, MISSING]), Distribution::uniform([-5.0]));
}

#[test]
fn a_gap_beyond_the_longest_span_takes_the_longest_that_is_known() {
    let cells = (0..100).map(f64::from).chain([MISSING; 1500]);
    assert_eq!(of_one_key(cells), Distribution::uniform([103.0]));
}

#[test]
fn the_range_of_a_rising_column_holds_its_values() {
    let hole = Hole { base: 5.0, floor: 0.0, snapshot: 0, gap: 1, span: 0 };
    let range = hole.range(Interval::new(1.0, 2.0));
    assert!(range.contains(hole.value(1.0)) && range.contains(hole.value(2.0)));
}
