//! AHBA, AMSA and TSA may miss a row, but what they report is true.

use proptest::prelude::*;
use topk_ids_datagen::{Correlation, Recipe};
use topk_ids_dominance::paper::{AdaOptions, Events, Hoeffding};
use topk_ids_dominance::{Dominating, Scan, Scored};
use topk_ids_model::{Cloud, Interval};
use topk_ids_synopsis::{LiveRow, Slot};

use super::options;
use crate::script::{assert_same, scripts, seeded};

fn approximate(ahba: Option<(f64, f64)>, amsa: bool, tsa: bool, per_cell: usize) -> AdaOptions {
    let (_, mut options) = options(per_cell);
    options.ahba = ahba.map(|(epsilon, delta)| {
        let mut bound = Hoeffding::default();
        (bound.epsilon, bound.delta) = (epsilon, delta);
        bound
    });
    (options.amsa, options.tsa) = (amsa, tsa);
    options
}

/// Checks each answer of `method` against all scores, and gives the exact answer in its place.
struct Audited {
    k: usize,
    method: Events,
    all: Scan,
    /// For each answer, the share of the exact one that it has, and how far its last score falls short.
    marks: Vec<(f64, f64)>,
}

impl Audited {
    fn new(k: usize, options: AdaOptions) -> Self {
        Self { k, method: Events::ada(k, options).unwrap(), all: Scan::new(1000), marks: vec![] }
    }
}

impl Dominating for Audited {
    fn insert(&mut self, row: &LiveRow, cloud: Cloud) {
        self.method.insert(row, cloud.clone());
        self.all.insert(row, cloud);
    }

    fn remove(&mut self, slot: Slot) {
        self.method.remove(slot);
        self.all.remove(slot);
    }

    fn top(&mut self, top: &mut Vec<Scored>) {
        let mut found = Vec::new();
        self.method.top(&mut found);
        self.all.top(top);
        let in_true_order: Vec<_> = top.iter().copied().filter(|row| found.contains(row)).collect();
        assert_eq!(found, in_true_order);
        top.truncate(self.k);
        assert_eq!(found.len(), top.len());
        let hits = found.iter().filter(|row| top.contains(row)).count();
        let shortfall = top[top.len() - 1].score - found[top.len() - 1].score;
        self.marks.push((hits as f64 / top.len() as f64, shortfall.value()));
    }
}

const WINDOW: usize = 400;

fn marks(correlation: Correlation, options: AdaOptions) -> Vec<(f64, f64)> {
    let mut recipe = Recipe::default();
    (recipe.correlation, recipe.dims) = (correlation, 3);
    let mut audited = Audited::new(5, options);
    for (at, row) in recipe.generator().unwrap().stream().take(5 * WINDOW).enumerate() {
        let slot = Slot::new(at % WINDOW);
        if at >= WINDOW {
            audited.remove(slot);
        }
        let live = LiveRow::new(slot, at as u64, Interval::ALL, Some((at + WINDOW) as u64));
        audited.insert(&live, Cloud::certain(row.truth));
        audited.top(&mut Vec::new());
    }
    audited.marks
}

fn accuracy(marks: &[(f64, f64)]) -> f64 {
    marks.iter().map(|&(hits, _)| hits).sum::<f64>() / marks.len() as f64
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn answers_are_full_and_their_scores_exact(
        script in scripts(40, 200),
        ahba in prop::option::of(Just((0.5, 0.5))),
        amsa: bool,
        tsa: bool,
    ) {
        assert_same(&script, |k| Audited::new(k, approximate(ahba, amsa, tsa, 1)), Scan::new);
    }
}

#[test]
fn ahba_falls_short_by_more_than_its_bound_no_more_often_than_delta() {
    let (epsilon, delta) = (0.15, 0.1);
    let marks = Correlation::ALL
        .map(|correlation| {
            marks(correlation, approximate(Some((epsilon, delta)), false, false, 16))
        })
        .concat();
    let beyond = marks.iter().filter(|&&(_, shortfall)| shortfall > epsilon * WINDOW as f64);
    assert!(beyond.count() as f64 <= delta * marks.len() as f64);
    assert!(accuracy(&marks) < 1.0, "so loose a bound should miss some row");
}

#[test]
fn amsa_and_tsa_miss_few_rows() {
    for (amsa, tsa, least) in [(true, false, 0.95), (false, true, 0.97)] {
        let accuracies = Correlation::ALL
            .map(|correlation| accuracy(&marks(correlation, approximate(None, amsa, tsa, 16))));
        assert!(accuracies.iter().all(|&accuracy| accuracy >= least), "{accuracies:?}");
    }
}

#[test]
fn a_bound_out_of_range_is_refused() {
    for (bound, name) in
        [((0.0, 0.1), "epsilon"), ((f64::NAN, 0.1), "epsilon"), ((0.1, 1.0), "delta")]
    {
        let error = Events::ada(1, approximate(Some(bound), false, false, 16)).unwrap_err();
        assert!(error.to_string().starts_with(&format!("the {name} of ahba")), "{error}");
    }
}
