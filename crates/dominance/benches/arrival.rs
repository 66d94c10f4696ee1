//! What an arrival and its answer cost at w=10,000, d=4 and k=10, against two simpler designs.

use std::hint::black_box;
use std::time::Instant;

use topk_ids_datagen::{Correlation, Recipe};
use topk_ids_dominance::{Bitmap, Dominating, Quadratic};
use topk_ids_model::{Cloud, Interval};
use topk_ids_synopsis::{LiveRow, Slot};

const WINDOW: usize = 10_000;
const K: usize = 10;
const ARRIVALS: usize = 40_000;
const ROUNDS: usize = 3;

/// Single precision lets the scan compare twice as many rows at once.
type Point = [f32; 4];

/// Keeps every score current by one pass over the columns, which the compiler vectorises. It is not
/// asked to find the top k.
struct ColumnScan {
    columns: [Vec<f32>; 4],
    scores: Vec<i32>,
}

impl ColumnScan {
    fn new() -> Self {
        // NaN neither dominates nor is dominated.
        Self { columns: [(); 4].map(|()| vec![f32::NAN; WINDOW]), scores: vec![0; WINDOW] }
    }

    #[inline(never)]
    fn replace(&mut self, slot: usize, new: Point) {
        let old = self.columns.each_mut().map(|it| std::mem::replace(&mut it[slot], f32::NAN));
        let no_worse = |a: Point, b: Point| (0..4).fold(true, |all, at| all & (a[at] >= b[at]));
        let ([a, b, c, d], mut own) = (&self.columns, 0);
        for ((((score, &a), &b), &c), &d) in self.scores.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            let row = [a, b, c, d];
            let (above, below) = (no_worse(row, new), no_worse(new, row));
            *score +=
                i32::from(above & !below) - i32::from(no_worse(row, old) & !no_worse(old, row));
            own += i32::from(below & !above);
        }
        self.scores[slot] = own;
        self.columns.iter_mut().zip(new).for_each(|(column, value)| column[slot] = value);
    }
}

fn arrive(method: &mut impl Dominating, t: usize, point: Point) {
    let slot = Slot::new(t % WINDOW);
    if t >= WINDOW {
        method.remove(slot);
    }
    method.insert(
        &LiveRow::new(slot, t as u64 + 1, Interval::ALL, None),
        Cloud::certain(point.map(f64::from)),
    );
}

/// Microseconds a step, for the `points` that follow a full window.
fn timed(points: &[Point], mut step: impl FnMut(usize, Point)) -> f64 {
    (0..WINDOW).for_each(|t| step(t, points[t]));
    let start = Instant::now();
    (WINDOW..points.len()).for_each(|t| step(t, points[t]));
    start.elapsed().as_secs_f64() * 1e6 / (points.len() - WINDOW) as f64
}

fn main() {
    println!(
        "{:<16}{:>10}{:>13}{:>7}{:>14}{:>9}",
        "µs an arrival", "bitmap", "column scan", "ratio", "recompute", "ratio"
    );
    for correlation in [Correlation::Uniform, Correlation::Correlated, Correlation::AntiCorrelated]
    {
        let mut recipe = Recipe::default();
        recipe.correlation = correlation;
        let generator = recipe.generator().unwrap();
        let stream = generator.stream().map(|row| std::array::from_fn(|at| row.truth[at] as f32));
        let points: Vec<Point> = stream.take(WINDOW + ARRIVALS).collect();

        let [mut bitmap, mut scan, mut recompute] = [f64::INFINITY; 3];
        let mut top = Vec::new();
        for _ in 0..ROUNDS {
            let (mut method, mut columns) = (Bitmap::new(K), ColumnScan::new());
            bitmap = bitmap.min(timed(&points, |t, point| {
                arrive(&mut method, t, point);
                method.top(black_box(&mut top));
            }));
            scan = scan.min(timed(&points, |t, point| columns.replace(t % WINDOW, point)));
            columns.scores.sort_unstable();
            let best = columns.scores.iter().rev().take(K).map(|&score| i64::from(score));
            assert!(top.iter().map(|row| row.score.ceil()).eq(best), "the two disagree");

            let mut method = Quadratic::new(K);
            recompute = recompute.min(timed(&points[..=WINDOW], |t, point| {
                arrive(&mut method, t, point);
                if t == WINDOW {
                    method.top(black_box(&mut top));
                }
            }));
        }
        let (name, by_scan, by_recompute) =
            (correlation.to_string(), scan / bitmap, recompute / bitmap);
        println!(
            "{name:<16}{bitmap:>10.2}{scan:>13.2}{by_scan:>7.1}{recompute:>14.0}{by_recompute:>9.0}"
        );
    }
}
