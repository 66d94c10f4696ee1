use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_model::{Keys, MISSING};

use super::*;

/// The value of each hole among the `(key, cell)` rows that gets one.
fn fill<'a>(repository: &[f64], rows: impl IntoIterator<Item = (&'a str, f64)>) -> Vec<f64> {
    let repository = Repository::from_rows(repository.iter().map(|&cell| [cell]));
    let (mut constraint, mut keys) = (Constraint::new(&[0], Some(&repository)), Keys::default());
    let mut forecast = Forecast::new(1);
    for (key, cell) in rows {
        let holes: &[usize] = if cell.is_nan() { &[0] } else { &[] };
        constraint.arrive(&IncompleteRow::new(&[cell], holes, keys.id(Some(key))), &mut forecast);
    }
    memos(forecast.memo()).iter().map(|memo| memo[0]).collect()
}

fn of_one_key(repository: &[f64], cells: &[f64]) -> Vec<f64> {
    fill(repository, cells.iter().map(|&cell| ("a", cell)))
}

fn ramp() -> Vec<f64> {
    (0..100).map(f64::from).collect()
}

#[test]
fn too_few_readings_give_nothing_the_mean_or_the_reading() {
    assert_eq!(of_one_key(&[], &[MISSING]), []);
    assert_eq!(of_one_key(&[0.1, 0.2], &[MISSING, 7.0, MISSING]), [0.15, 7.0]);
}

#[test]
fn a_trend_is_followed_for_three_rows() {
    let cells = [[20.1, 20.3].as_slice(), &[MISSING; 5]].concat();
    assert_eq!(of_one_key(&ramp(), &cells), [20.5, 20.7, 20.9, 20.3, 20.3]);
}

#[test]
fn a_steady_acceleration_is_learnt() {
    let squares: Vec<f64> = ramp().iter().map(|x| x * x).collect();
    assert_eq!(of_one_key(&squares, &[9.0, 16.0, MISSING, MISSING]), [25.0, 36.0]);
}

#[test]
fn the_speed_constraint_overrules_the_most_likely_change() {
    // Speeds of 1, 2, 3, 1, 2, 3: they mostly rise by 1, but 4 has never been seen.
    let values = [0.0, 1.0, 3.0, 6.0, 7.0, 9.0, 12.0, 13.0, 15.0, 18.0];
    assert_eq!(of_one_key(&values, &[0.0, 2.0, MISSING]), [5.0]);
    assert_eq!(of_one_key(&values, &[0.0, 3.0, MISSING]), [4.0]);
}

#[test]
fn each_key_has_its_own_sequence() {
    let rows = [("a", 10.0), ("b", 50.0), ("a", 11.0), ("b", 48.0), ("a", MISSING), ("b", MISSING)];
    assert_eq!(fill(&ramp(), rows), [12.0, 46.0]);
}

#[test]
fn a_smooth_signal_is_filled_better_than_by_its_last_value() {
    let wave = |row: usize| (row as f64 / 20.0).sin();
    let is_hole = |row: &usize| row % 7 == 6 && *row > 200;
    let cell = |row| if is_hole(&row) { MISSING } else { wave(row) };
    let filled = of_one_key(&[], &(0..3000).map(cell).collect::<Vec<_>>());
    let (mut error, mut error_of_last) = (0.0, 0.0);
    for (row, value) in (0..3000).filter(is_hole).zip(filled) {
        error += (value - wave(row)).abs();
        error_of_last += (wave(row - 1) - wave(row)).abs();
    }
    assert!(error < error_of_last / 5.0, "{error} against {error_of_last}");
}

#[test]
fn noise_stays_in_the_range_and_the_state_stays_small() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let cell = |_| if rng.random_bool(0.5) { MISSING } else { rng.random::<f64>() };
    let cells: Vec<f64> = (0..20_000).map(cell).collect();
    let range = Interval::spanning(cells.iter().copied());
    let filled = of_one_key(&[], &cells);
    assert!(filled.len() > 9000 && filled.iter().all(|&value| range.contains(value)));

    let repository = Repository::from_rows(cells.iter().map(|&cell| [cell]));
    assert!(Constraint::new(&[0], Some(&repository)).save().unwrap().len() < 10_000);
}

#[test]
fn it_says_when_a_key_had_no_reading_or_only_one() {
    let (constraint, schema) = (Constraint::new(&[0], None), Schema::new(["a"]));
    let why = |memo: Memo| {
        let row = IncompleteRow::new(&[MISSING], &[0], KeyId::NONE).with_memo(&memo);
        constraint.explain(&row, 0, &schema).concat()
    };
    assert!(why([1.0, 0.0, 0.0, 0.0]).contains("no reading yet"));
    assert!(why([1.0, 1.0, 1.0, 0.0]).contains("the only one"));
}
