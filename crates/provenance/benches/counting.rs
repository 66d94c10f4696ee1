//! How the time of a range count grows with the intervals, as ratios within one run.
//!
//! A window that is asked again and again finds its path through the tree in the cache, and so shows
//! the steps. Fresh windows add the wait for memory, which a plain binary search for their edges
//! pays too.

use std::hint::black_box;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_provenance::{How, Interval, RangeCounter};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];
const QUERIES: usize = 20_000;
const REPEATS: usize = 500;
const SCANS: usize = 8;
const ROUNDS: usize = 15;

/// Nanoseconds a window.
fn time(windows: &[Interval], count: impl Fn(Interval) -> u64) -> f64 {
    let start = Instant::now();
    black_box(windows.iter().map(|&window| count(black_box(window))).sum::<u64>());
    start.elapsed().as_secs_f64() * 1e9 / windows.len() as f64
}

fn interval(rng: &mut ChaCha8Rng) -> Interval {
    let [a, b] = rng.random::<[u32; 2]>().map(u64::from);
    Interval::new(a.min(b), a.max(b))
}

/// The milliseconds to build, and the best times of cached and fresh counts, a search and a scan.
fn measure(size: usize, most: u64, rng: &mut ChaCha8Rng) -> (f64, [f64; 4]) {
    let all: How = (0..size).map(|_| (interval(rng), rng.random_range(1..=most))).collect();
    let starts: Vec<_> = all.terms().map(|(interval, _)| interval.start()).collect();
    let place = |edge| starts.partition_point(|&start| start < edge) as u64;
    let start = Instant::now();
    let counter = RangeCounter::new(all.terms());
    let build = start.elapsed().as_secs_f64() * 1e3;
    let mut best = [f64::INFINITY; 4];
    for _ in 0..ROUNDS {
        let fresh: Vec<_> = (0..QUERIES).map(|_| interval(rng)).collect();
        let cached: Vec<_> = (0..QUERIES).map(|at| fresh[at / REPEATS]).collect();
        let few = &fresh[..SCANS];
        assert!(few.iter().all(|&window| counter.within(window) == all.within(window)));
        let times = [
            time(&cached, |window| counter.within(window)),
            time(&fresh, |window| counter.within(window)),
            time(&fresh, |window| place(window.end()) - place(window.start())),
            time(few, |window| all.within(window)),
        ];
        best = [0, 1, 2, 3].map(|at| best[at].min(times[at]));
    }
    (build, best)
}

fn main() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for most in [1, 9] {
        println!("multiplicities up to {most}");
        let names = ["cached ns", "fresh ns", "search ns", "scan ns"];
        println!("intervals  build ms  log n{}", names.map(|name| format!("{name:>18}")).concat());
        let rows = SIZES.map(|size| (size, measure(size, most, &mut rng)));
        let first = rows[0].1.1;
        for (size, (build, times)) in rows {
            let bound = (size as f64).ln() / (SIZES[0] as f64).ln();
            let cell = |at: usize| format!("{:10.0} {:6.2}x", times[at], times[at] / first[at]);
            println!("{size:9} {build:9.1} {bound:5.2}x{}", [0, 1, 2, 3].map(cell).concat());
        }
    }
}
