//! The time and accuracy of the paper's methods, with an answer after each row.
//!
//! `cargo bench -p topk-ids-dominance --bench paper -- [WINDOW [COLUMNS [K]]]`

use std::time::Instant;

use topk_ids_datagen::{Correlation, Recipe};
use topk_ids_dominance::Dominating;
use topk_ids_dominance::paper::{AdaOptions, Events, Grid, GridOptions, Hoeffding};
use topk_ids_model::{Cloud, Interval};
use topk_ids_synopsis::{LiveRow, Slot};

/// The windows that are timed, after one that fills it.
const TURNS: usize = 2;

fn generated(correlation: Correlation, columns: usize, rows: usize) -> Vec<Vec<f64>> {
    let mut recipe = Recipe::default();
    (recipe.correlation, recipe.dims) = (correlation, columns);
    let generator = recipe.generator().expect("2 to 26 columns");
    generator.stream().take(rows).map(|row| row.truth).collect()
}

/// Each column is a moving average of uniform rows, so it drifts as a sensor does.
fn drifting(mut points: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for at in 1..points.len() {
        let steps = points[at - 1].iter().zip(&points[at]);
        points[at] = steps.map(|(last, step)| 0.999 * last + 0.001 * step).collect();
    }
    points
}

/// Microseconds an arrival, and each answer's row numbers.
fn run(method: &mut dyn Dominating, points: &[Vec<f64>], window: usize) -> (f64, Vec<Vec<u64>>) {
    let (mut top, mut answers, mut start) = (Vec::new(), Vec::new(), Instant::now());
    for (at, point) in points.iter().enumerate() {
        let slot = Slot::new(at % window);
        if at >= window {
            method.remove(slot);
        }
        let row = LiveRow::new(slot, at as u64, Interval::ALL, Some((at + window) as u64));
        method.insert(&row, Cloud::certain(point.iter().copied()));
        method.top(&mut top);
        if at < window {
            start = Instant::now();
        } else {
            answers.push(top.iter().map(|row| row.number).collect());
        }
    }
    (start.elapsed().as_secs_f64() * 1e6 / answers.len() as f64, answers)
}

fn methods(k: usize) -> [(&'static str, Box<dyn Dominating>); 8] {
    let ada = |ahba: bool, amsa, tsa| {
        let mut options = AdaOptions::default();
        (options.ahba, options.amsa, options.tsa) = (ahba.then(Hoeffding::default), amsa, tsa);
        Box::new(Events::ada(k, options).expect("the default bound is in range"))
    };
    [
        ("ada", ada(false, false, false)),
        ("grid", Box::new(Grid::regular(k, GridOptions::default()))),
        ("adaptive-grid", Box::new(Grid::adaptive(k, GridOptions::default()))),
        ("eva", Box::new(Events::eva(k, GridOptions::default()))),
        ("ahba", ada(true, false, false)),
        ("amsa", ada(false, true, false)),
        ("ahba,amsa", ada(true, true, false)),
        ("tsa", ada(false, false, true)),
    ]
}

fn main() {
    let mut numbers = std::env::args().filter_map(|argument| argument.parse().ok());
    let [window, columns, k] = [10_000, 4, 10].map(|default| numbers.next().unwrap_or(default));
    let points = |correlation| generated(correlation, columns, (1 + TURNS) * window);
    let steady = Correlation::ALL.map(|correlation| (correlation.to_string(), points(correlation)));
    let drift = ("drifting".to_owned(), drifting(points(Correlation::Uniform)));
    println!("w = {window}, d = {columns}, k = {k}");
    println!(
        "{:16}{:14}{:>10}{:>10}{:>10}",
        "stream", "method", "µs a row", "speed-up", "accuracy"
    );
    for (stream, points) in steady.into_iter().chain([drift]) {
        let mut ada = None;
        for (name, mut method) in methods(k) {
            let (time, answers) = run(method.as_mut(), &points, window);
            let (ada_time, exact) = &*ada.get_or_insert_with(|| (time, answers.clone()));
            let hits = |(found, exact): (&Vec<u64>, &Vec<u64>)| {
                found.iter().filter(|row| exact.contains(row)).count() as f64 / exact.len() as f64
            };
            let accuracy =
                100.0 * answers.iter().zip(exact).map(hits).sum::<f64>() / exact.len() as f64;
            println!("{stream:16}{name:14}{time:10.1}{:10.2}{accuracy:9.2}%", ada_time / time);
        }
    }
}
