//! How the cost of a range count grows with the intervals, as ratios within one run.
//!
//! Every window is new. The instructions, counted by callgrind, show the steps without noise. The
//! times add the wait for memory, which a plain binary search for a window's edges pays too.

use std::env;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use topk_ids_provenance::{How, Interval, RangeCounter};

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];
const QUERIES: usize = 20_000;
const SCANS: usize = 8;
const ROUNDS: usize = 15;
/// Followed by a size and the greatest multiplicity, it makes this program the one that callgrind runs.
const TRACED: &str = "--traced";

struct Sample {
    rng: ChaCha8Rng,
    all: How,
}

fn interval(rng: &mut ChaCha8Rng) -> Interval {
    let [a, b] = rng.random::<[u32; 2]>().map(u64::from);
    Interval::new(a.min(b), a.max(b))
}

impl Sample {
    fn new(size: usize, most: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let all = (0..size).map(|_| (interval(&mut rng), rng.random_range(1..=most))).collect();
        Self { rng, all }
    }

    fn windows(&mut self, count: usize) -> Vec<Interval> {
        (0..count).map(|_| interval(&mut self.rng)).collect()
    }
}

#[inline(never)]
fn ask_each(windows: &[Interval], count: impl Fn(Interval) -> u64) {
    black_box(windows.iter().map(|&window| count(black_box(window))).sum::<u64>());
}

/// Nanoseconds a window.
fn time(windows: &[Interval], count: impl Fn(Interval) -> u64) -> f64 {
    let start = Instant::now();
    ask_each(windows, count);
    start.elapsed().as_secs_f64() * 1e9 / windows.len() as f64
}

/// Instructions a count; `None` without valgrind.
fn instructions(size: usize, most: u64) -> Option<f64> {
    let output = Command::new("valgrind")
        .args(["--tool=callgrind", "--toggle-collect=*ask_each*"])
        .arg(concat!("--callgrind-out-file=", env!("CARGO_TARGET_TMPDIR"), "/counting.callgrind"))
        .arg(env::current_exe().unwrap())
        .args([TRACED, &size.to_string(), &most.to_string()])
        .output()
        .ok()?;
    let log = String::from_utf8_lossy(&output.stderr);
    let collected = log.lines().find_map(|line| line.split_once("Collected :"));
    let collected = collected.and_then(|(_, count)| count.trim().parse::<f64>().ok());
    assert!(output.status.success() && collected > Some(0.0), "{log}");
    Some(collected? / QUERIES as f64)
}

/// The milliseconds to build, the instructions of a count, and the best times of a count, a search and a scan.
fn measure(size: usize, most: u64) -> [f64; 5] {
    let mut sample = Sample::new(size, most);
    let starts: Vec<_> = sample.all.terms().map(|(interval, _)| interval.start()).collect();
    let place = |edge| starts.partition_point(|&start| start < edge) as u64;
    let start = Instant::now();
    let counter = RangeCounter::new(sample.all.terms());
    let build = start.elapsed().as_secs_f64() * 1e3;
    let mut best = [f64::INFINITY; 3];
    for _ in 0..ROUNDS {
        let few = sample.windows(SCANS);
        assert!(few.iter().all(|&window| counter.within(window) == sample.all.within(window)));
        let times = [
            time(&sample.windows(QUERIES), |window| counter.within(window)),
            time(&sample.windows(QUERIES), |window| place(window.end()) - place(window.start())),
            time(&few, |window| sample.all.within(window)),
        ];
        best = [0, 1, 2].map(|at| best[at].min(times[at]));
    }
    [build, instructions(size, most).unwrap_or(f64::NAN), best[0], best[1], best[2]]
}

fn main() {
    if let [_, flag, size, most] = &env::args().collect::<Vec<_>>()[..]
        && flag == TRACED
    {
        let mut sample = Sample::new(size.parse().unwrap(), most.parse().unwrap());
        let counter = RangeCounter::new(sample.all.terms());
        return ask_each(&sample.windows(QUERIES), |window| counter.within(window));
    }
    println!("Instructions are NaN if valgrind is not installed.");
    for most in [1, 9] {
        println!("multiplicities up to {most}");
        let names = ["build ms", "instructions", "count ns", "search ns", "scan ns"];
        println!("intervals  log n{}", names.map(|name| format!("{name:>20}")).concat());
        let rows = SIZES.map(|size| (size, measure(size, most)));
        for (size, figures) in rows {
            let bound = (size as f64).ln() / (SIZES[0] as f64).ln();
            let cell =
                |at: usize| format!("{:12.1} {:6.2}x", figures[at], figures[at] / rows[0].1[at]);
            println!("{size:9} {bound:5.2}x{}", [0, 1, 2, 3, 4].map(cell).concat());
        }
    }
}
