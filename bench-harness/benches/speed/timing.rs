use std::hint::black_box;
use std::time::Instant;

use topk_ids::{Engine, EngineBuilder, Row};

pub(crate) type Filter<'a> = dyn Fn(&str) -> bool + 'a;

pub(crate) fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Takes two measurements in turn, so that a busy spell of the machine slows both, and returns the pair with
/// the median ratio.
pub(crate) fn median_pair(
    pairs: usize,
    mut first: impl FnMut() -> f64,
    mut second: impl FnMut() -> f64,
) -> [f64; 2] {
    let mut all: Vec<_> = (0..pairs).map(|_| [first(), second()]).collect();
    all.sort_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
    all[pairs / 2]
}

/// Pushes the `rows` and reads every change.
pub(crate) fn push<'a>(engine: &mut Engine, rows: impl Iterator<Item = impl Into<Row<'a>>>) {
    let read = engine.push_batch(rows, |changes| changes.for_each(|change| _ = black_box(change)));
    read.expect("the rows are valid");
}

/// Nanoseconds for each of the `rows` after the first `untimed`, whose changes are read only once.
pub(crate) fn nanos_a_row<'a>(
    builder: &EngineBuilder,
    mut rows: impl ExactSizeIterator<Item = impl Into<Row<'a>>>,
    untimed: usize,
) -> f64 {
    let mut engine = builder.build().expect("the settings are valid");
    for row in rows.by_ref().take(untimed) {
        engine.push(row).expect("the row is valid");
    }
    engine.changes().expect("the window is answerable");
    let count = rows.len();
    seconds(|| push(&mut engine, rows)) * 1e9 / count as f64
}
