//! The traits under joint imputation, many windows and checkpoints. The conformance kit removes rows
//! out of order.

use topk_ids::component::{Block, Forecast, Imputation, Imputer, IncompleteRow, KeyId};
use topk_ids::{Distribution, Engine, Interval, MISSING, Registry, Row};
use topk_ids_impute::Last;
use topk_ids_tests::{Probabilities, probabilities};

/// Fills two holes with (0, 10) or (10, 0), never with (0, 0) or (10, 10).
struct Seesaw;

impl Imputer for Seesaw {
    fn arrive(&mut self, row: &IncompleteRow<'_>, forecast: &mut Forecast) {
        row.holes.iter().for_each(|&hole| forecast.bound(hole, Interval::new(0.0, 10.0)));
    }

    fn impute(&self, row: &IncompleteRow<'_>) -> Imputation {
        Imputation::from_iter([Block::joint(
            row.holes.to_vec(),
            [(vec![0.0, 10.0], 1.0), (vec![10.0, 0.0], 3.0)],
        )])
    }
}

#[test]
fn holes_can_be_imputed_jointly() {
    let registry = Registry::new().imputer("seesaw", "", |_, _| Ok(Seesaw));
    let builder = Engine::builder(["a", "b", "c"]).weights([("a", 2.0), ("b", 1.0), ("c", 1.0)]);
    let mut engine = builder.registry(registry).imputer("seesaw").k(1).alpha(0.0).build().unwrap();
    engine.push(&[MISSING, 1.0, MISSING]).unwrap();
    engine.push(&[0.0, 15.0, 0.0]).unwrap();
    assert_eq!(probabilities(&mut engine), Probabilities::from([(1, 0.75), (2, 0.25)]));
}

/// A checkpoint holds the live rows, and replaying them rebuilds the synopsis.
#[test]
fn replaying_the_window_gives_the_same_bits() {
    let cell =
        |t: i32| [(0, Distribution::uniform((1..6).map(|n| f64::from(t * t * n % 37))).unwrap())];
    let answer_of = |times: std::ops::Range<i32>| -> Vec<_> {
        let mut engine = Engine::builder(["a"]).k(3).alpha(0.0).window(200).build().unwrap();
        for t in times {
            engine.push(Row::new(&[MISSING]).uncertain(&cell(t))).unwrap();
            engine.changes().unwrap();
        }
        engine.answer().unwrap().map(|answer| (answer.score, answer.p.to_bits())).collect()
    };
    assert_eq!(answer_of(0..700), answer_of(500..700));
}

/// Shows the imputer a wavering column, and returns the memo of each hole.
fn arrive(imputer: &mut Last, times: std::ops::Range<i32>) -> Vec<Vec<f64>> {
    let mut forecast = Forecast::new(1);
    let memo = |t: i32| {
        let (cell, holes): (f64, &[usize]) =
            if t % 4 == 3 { (MISSING, &[0]) } else { ((t * t % 17).into(), &[]) };
        forecast.reset(holes);
        imputer.arrive(&IncompleteRow::new(&[cell], holes, KeyId::NONE), &mut forecast);
        cell.is_nan().then(|| forecast.memo().to_vec())
    };
    times.filter_map(memo).collect()
}

fn impute_all(imputer: &dyn Imputer, memos: &[Vec<f64>]) -> Vec<Imputation> {
    memos
        .iter()
        .map(|memo| {
            imputer.impute(&IncompleteRow::new(&[MISSING], &[0], KeyId::NONE).with_memo(memo))
        })
        .collect()
}

#[test]
fn a_restored_imputer_serves_old_memos_and_goes_on_alike() {
    let (mut unbroken, mut restored) = (Last::new(&[0], 8, None), Last::new(&[0], 8, None));
    let mut memos = arrive(&mut unbroken, 0..300);
    restored.restore(&unbroken.save().unwrap()).unwrap();
    memos.extend(arrive(&mut restored, 300..600));
    assert_eq!(arrive(&mut unbroken, 300..600), memos[75..]);
    assert_eq!(impute_all(&restored, &memos), impute_all(&unbroken, &memos));
    assert!(restored.restore(&[0xff; 3]).is_err());
}

#[test]
fn one_imputer_serves_windows_on_several_threads() {
    let mut imputer = Last::new(&[0], 8, None);
    let memos = arrive(&mut imputer, 0..400);
    let shared: &dyn Imputer = &imputer;
    let in_parallel: Vec<_> = std::thread::scope(|scope| {
        let groups: Vec<_> =
            memos.chunks(30).map(|group| scope.spawn(move || impute_all(shared, group))).collect();
        groups.into_iter().flat_map(|group| group.join().unwrap()).collect()
    });
    assert_eq!(in_parallel, impute_all(shared, &memos));
}
