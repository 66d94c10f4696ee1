//! The traits under joint imputation, removal out of order, many windows and checkpoints.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use topk_ids::component::{
    Block, Effect, Forecast, Imputation, Imputer, IncompleteRow, KeyId, LiveRow, LiveRows, Slot,
    WindowSynopsis,
};
use topk_ids::{Distribution, Engine, Interval, MISSING, Query, Registry};
use topk_ids_impute::Last;
use topk_ids_synopsis::Lazy;
use topk_ids_tests::{Probabilities, assert_same, probabilities, seeded};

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

/// Rows whose bounds are loose until they are resolved.
#[derive(Default)]
struct Rows(BTreeMap<Slot, (LiveRow, Distribution)>);

impl LiveRows for Rows {
    fn row(&self, slot: Slot) -> LiveRow {
        self.0[&slot].0
    }

    fn tighten(&mut self, _: Slot) -> Option<Interval> {
        None
    }

    fn resolve(&mut self, slot: Slot) -> &Distribution {
        let (row, scores) = self.0.get_mut(&slot).unwrap();
        row.bounds = scores.range();
        scores
    }

    fn resolved(&self, slot: Slot) -> Option<&Distribution> {
        let (row, scores) = &self.0[&slot];
        (row.bounds == scores.range()).then_some(scores)
    }
}

impl Rows {
    fn oldest_first(&self) -> Vec<(LiveRow, Distribution)> {
        let mut rows: Vec<_> = self.0.values().cloned().collect();
        rows.sort_by_key(|row| row.0.number);
        rows
    }

    fn expected(&self, query: Query) -> Probabilities {
        let rows = self.oldest_first();
        let window: Vec<Vec<_>> = rows
            .iter()
            .map(|row| row.1.instances().iter().map(|i| (i.value, i.p)).collect())
            .collect();
        let answer = topk_ids_oracle::answer(&window, query.k, query.alpha).unwrap();
        answer.into_iter().map(|(row, p)| (rows[row].0.number, p)).collect()
    }

    fn answer_of(&mut self, synopsis: &mut impl WindowSynopsis) -> Probabilities {
        let mut answers = Vec::new();
        synopsis.answer(self, &mut answers).unwrap();
        answers.iter().map(|answer| (self.row(answer.slot).number, answer.p)).collect()
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Each step empties a slot, and most put a new row there.
    #[test]
    fn rows_can_leave_in_any_order_and_a_replay_gives_the_same_bits(
        steps in vec((0..6_usize, vec((0..8, 1..5), 0..4)), 1..30),
        k in 1..4_usize,
        alpha in prop::sample::select(vec![0.0, 0.3, 0.7]),
    ) {
        let query = Query::new(k, alpha);
        let (mut rows, mut synopsis, mut members) = (Rows::default(), Lazy::new(query), Probabilities::new());
        for (number, (slot, scores)) in (1..).zip(steps) {
            let (slot, mut effects) = (Slot::new(slot), Vec::new());
            if rows.0.contains_key(&slot) {
                effects.push(synopsis.remove(slot, &mut rows));
                rows.0.remove(&slot);
            }
            if let Some(scores) = Distribution::weighted(scores.iter().map(|&(score, weight)| (f64::from(score), f64::from(weight)))) {
                let row = LiveRow::new(slot, number, Interval::new(-1.0, scores.range().high + 1.0), None);
                rows.0.insert(slot, (row, scores));
                effects.push(synopsis.insert(&row, &mut rows));
            }
            if effects.contains(&Effect::MembersMayDiffer) {
                members = rows.answer_of(&mut synopsis);
                assert_same(&members, &rows.expected(query), "");
            }
            prop_assert!(members.keys().eq(rows.expected(query).keys()));
        }

        let mut replayed = Lazy::new(query);
        for (row, _) in rows.oldest_first() {
            let _ = replayed.insert(&row, &mut rows);
        }
        prop_assert_eq!(rows.answer_of(&mut replayed), rows.answer_of(&mut synopsis));
    }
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
