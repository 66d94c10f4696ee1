//! Random streams with duplicates, ties, drift and holes, whose rows come and go in any order.

use std::collections::VecDeque;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use topk_ids_dominance::{Dominating, Quadratic};
use topk_ids_model::{Cloud, Interval};
use topk_ids_synopsis::{LiveRow, Slot};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// A window of so many rows, with an answer after each.
    Plain,
    /// A window in time, with equal times, late rows and silences.
    Timed,
    /// Rows that do not know when they will leave.
    Churn,
}

#[derive(Clone, Debug)]
pub(crate) struct Script {
    k: usize,
    window: usize,
    kind: Kind,
    /// Each row, and a die that decides what else happens.
    steps: Vec<(Cloud, u16)>,
}

/// Points on a grid with so many `levels`. Some dimensions of a share of them are in doubt.
pub(crate) fn clouds(dims: usize, levels: u32, uncertain: f64) -> impl Strategy<Value = Cloud> {
    let point = move || vec((0..levels).prop_map(f64::from), dims);
    let others = vec((point(), 1..4_u32), 1..4);
    let parts = (point(), prop::bool::weighted(uncertain), vec(any::<bool>(), dims), others);
    parts.prop_map(|(first, is_uncertain, varies, others)| {
        let mixed = |(other, weight): (Vec<f64>, u32)| {
            let pick = |d: usize| if is_uncertain && varies[d] { other[d] } else { first[d] };
            ((0..first.len()).map(pick).collect(), f64::from(weight))
        };
        Cloud::weighted(others.into_iter().map(mixed).chain([(first.clone(), 1.0)])).unwrap()
    })
}

pub(crate) fn scripts(window: usize, rows: usize) -> impl Strategy<Value = Script> {
    let levels = prop::sample::select(&[1, 2, 5, 1000, 1000][..]);
    let uncertain = prop::sample::select(&[0.0, 0.0, 0.02, 0.5][..]);
    let drift = prop::sample::select(&[0.0, 0.0, 1.0, -0.25][..]);
    (1..5_usize, levels, uncertain, drift).prop_flat_map(move |(dims, levels, uncertain, drift)| {
        let kind = prop::sample::select(&[Kind::Plain, Kind::Timed, Kind::Churn][..]);
        let steps = vec((clouds(dims, levels, uncertain), any::<u16>()), rows / 2..rows);
        (1..8_usize, window / 20..=window, kind, steps).prop_map(move |(k, window, kind, steps)| {
            let moved = |(t, (cloud, die)): (u32, (Cloud, u16))| {
                let shift =
                    |point: Vec<f64>| point.iter().map(|x| x + drift * f64::from(t)).collect();
                (Cloud::weighted(cloud.points().map(|(point, p)| (shift(point), p))).unwrap(), die)
            };
            Script { k, window: window.max(1), kind, steps: (0..).zip(steps).map(moved).collect() }
        })
    })
}

#[track_caller]
pub(crate) fn assert_exact<M: Dominating>(script: &Script, method: impl Fn(usize) -> M) {
    assert_same(script, method, Quadratic::new);
}

#[track_caller]
pub(crate) fn assert_same<M: Dominating, T: Dominating>(
    script: &Script,
    method: impl Fn(usize) -> M,
    twin: impl Fn(usize) -> T,
) {
    let (&Script { k, window, kind, .. }, mut now) = (script, 0);
    let (mut method, mut twin, is_plain) = (method(k), twin(k), kind == Kind::Plain);
    let (mut live, mut free, mut found, mut expected) = (VecDeque::new(), vec![], vec![], vec![]);
    for (t, (cloud, die)) in (0_u64..).zip(&script.steps) {
        let die = if is_plain { 1 } else { usize::from(*die) };
        let is_silence = die % (3 * window) == 0;
        now += if is_silence { 2 * window / 3 } else { die % 3 };
        let room = if is_silence { window / 3 } else { window - 1 };
        while let Some(at) = match kind {
            Kind::Churn => {
                (live.len() > room).then(|| if die % 3 == 0 { die % live.len() } else { 0 })
            }
            _ => live.front().filter(|&&(expiry, _)| expiry <= now).map(|_| 0),
        } {
            let (_, slot) = live.remove(at).unwrap();
            method.remove(slot);
            twin.remove(slot);
            free.push(slot);
        }
        let slot = free.pop().unwrap_or(Slot::new(live.len()));
        let lateness = if kind == Kind::Timed && die % 7 == 0 { die % window } else { 0 };
        let (number, expiry) =
            (if is_plain { t + 1 } else { (t ^ 3) + 1 }, now + window - lateness);
        let row = LiveRow::new(
            slot,
            number,
            Interval::ALL,
            (kind != Kind::Churn).then_some(expiry as u64),
        );
        live.insert(live.partition_point(|&(other, _)| other <= expiry), (expiry, slot));
        method.insert(&row, cloud.clone());
        twin.insert(&row, cloud.clone());
        if die % 5 != 0 && (is_plain || t / 50 % 4 != 1) {
            method.top(&mut found);
            twin.top(&mut expected);
            assert_eq!(found, expected, "after row {}", t + 1);
        }
    }
}
