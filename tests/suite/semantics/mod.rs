//! Every semantics on every synopsis that supports it.

mod command_line;
mod long_streams;
mod small_windows;

use topk_ids::{
    Answer, Change, ComponentKind, Distribution, Engine, EngineBuilder, MISSING, Merit, Row,
    Semantics,
};
use topk_ids_tests::built_in;

/// A row's scores and their weights. With none, the row cannot be ranked.
type Scores = Vec<(f64, f64)>;

#[derive(Clone, Copy, Debug)]
struct Entry {
    row: u64,
    p: f64,
    merit: Merit,
}

impl Entry {
    fn of(answer: Answer<'_>) -> Self {
        Self { row: answer.row.number(), p: answer.p, merit: answer.merit }
    }
}

fn supporting(semantics: Semantics) -> Vec<String> {
    let builder = Engine::builder(["a"]).semantics(semantics);
    let mut synopses = built_in(ComponentKind::Synopsis);
    synopses.retain(|name| builder.clone().synopsis(name).build().is_ok());
    synopses
}

#[track_caller]
fn assert_same(found: &[Entry], expected: &[Entry], context: &str) {
    let same = |(a, b): (&Entry, &Entry)| {
        let value = |entry: &Entry| entry.merit.value().unwrap_or(-1.0);
        (a.row, a.merit.rank()) == (b.row, b.merit.rank())
            && (a.p - b.p).abs() <= 1e-9
            && (value(a) - value(b)).abs() <= 1e-9
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(same),
        "{context}\n   found {found:?}\nexpected {expected:?}"
    );
}

/// Asserts that the engine's changes are those from the answer `before` to the answer `after`.
#[track_caller]
fn assert_changes(engine: &mut Engine, before: &[Entry], after: &[Entry], context: &str) {
    let ranks = |answer: &[Entry], row| -> Vec<_> {
        answer.iter().filter(|entry| entry.row == row).map(|entry| entry.merit.rank()).collect()
    };
    let moved = |entry: &&Entry| ranks(before, entry.row) != ranks(after, entry.row);
    let mut gone: Vec<_> = before.iter().filter(moved).map(|entry| entry.row).collect();
    gone.sort_unstable();
    gone.dedup();

    let (mut left, mut entered) = (Vec::new(), Vec::new());
    for change in engine.changes().unwrap() {
        match change {
            Change::Leave(row) => left.push(row.number()),
            Change::Enter(answer) => entered.push(Entry::of(answer)),
        }
    }
    assert_eq!(left, gone, "{context}: the rows that left");
    assert_same(&entered, &after.iter().filter(moved).copied().collect::<Vec<_>>(), context);
}

/// Holds each of the `subjects` to the `reference` at every arrival. Each runs three times: asked for
/// answers, for changes, and for changes now and then, which lets it put off the most.
fn compare(builder: &EngineBuilder, subjects: &[String], reference: &str, rows: &[Scores]) {
    let build = |synopsis: &str| builder.clone().synopsis(synopsis).build().unwrap();
    let answer = |engine: &mut Engine| engine.answer().unwrap().map(Entry::of).collect::<Vec<_>>();
    let mut subjects: Vec<_> =
        subjects.iter().map(|name| [name; 3].map(|name| build(name))).collect();
    let (mut reference, mut before, mut long_before) = (build(reference), Vec::new(), Vec::new());
    for (t, scores) in (1..).zip(rows) {
        let given =
            Vec::from_iter(Distribution::weighted(scores.clone()).map(|scores| (0, scores)));
        for engine in subjects.iter_mut().flatten().chain([&mut reference]) {
            engine.push(Row::new(&[MISSING]).uncertain(&given)).unwrap();
        }
        let after = answer(&mut reference);
        for [asked, followed, seldom] in &mut subjects {
            let context = format!("{asked:?}");
            assert_same(&answer(asked), &after, &context);
            assert_changes(followed, &before, &after, &context);
            if t % 5 == 0 {
                assert_changes(seldom, &long_before, &after, &context);
            }
        }
        if t % 5 == 0 {
            long_before.clone_from(&after);
        }
        before = after;
    }
}
