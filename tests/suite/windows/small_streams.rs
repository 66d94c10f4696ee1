//! Every kind of window, score and key ranking against the model.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::prelude::*;
use proptest::{option, sample};
use topk_ids::{
    Answer, Answers, Change, Combine, ComponentKind, Distribution, Engine, EngineBuilder, Extent,
    KeyScore, MISSING, RankedRow, Row, Semantics, Time,
};
use topk_ids_tests::{built_in, seeded};

use super::model::{Entry, MOST_ROWS, Question, Reading, Span, Values};

pub(super) const GROUPS: [Option<&str>; 3] = [None, Some("a"), Some("b")];

pub(super) fn questions() -> impl Strategy<Value = Question> {
    let span =
        || prop_oneof![(1..6_usize).prop_map(Span::Rows), (1..7_i64).prop_map(Span::Seconds)];
    let windows = (
        option::weighted(0.9, span()),
        option::weighted(0.3, 1..3_usize),
        option::of(span()),
        0..3_i64,
        option::of(0..4_i64),
    );
    let term = || (sample::select(&[1, 2, -1]), any::<bool>());
    let rank_keys = option::of(sample::select(&[KeyScore::Last, KeyScore::Max, KeyScore::Mean]));
    let scores = (rank_keys, [term(), term()], any::<bool>(), option::weighted(0.4, -2..5_i64));
    let semantics = prop_oneof![Just(Semantics::PtK), sample::select(Semantics::ALL)];
    (1..4_usize, sample::select(&[0.0, 0.3, 0.5]), semantics, windows, scores).prop_map(
        |(
            k,
            alpha,
            semantics,
            (window, per_key, slide, align, lateness),
            (rank_keys, terms, takes_max, min_score),
        )| {
            let takes_minimum = !matches!(semantics, Semantics::ExpectedRank | Semantics::UTopk);
            let (per_key, min_score) =
                (per_key.or(window.is_none().then_some(1)), min_score.filter(|_| takes_minimum));
            let mut question = Question {
                k,
                alpha,
                semantics,
                window,
                per_key,
                slide,
                align,
                lateness,
                rank_keys,
                terms,
                takes_max,
                min_score,
            };
            question.lateness.take_if(|_| {
                !matches!(
                    (window, slide),
                    (Some(Span::Seconds(_)), _) | (_, Some(Span::Seconds(_)))
                )
            });
            question
        },
    )
}

/// Rows with equal times, gaps and disorder. No row doubts a jump of the clock; `order.rs` has those.
pub(super) fn streams(question: &Question) -> impl Strategy<Value = Vec<Reading>> + use<> {
    let cell = || {
        let value = || (-3..4_i64, 1..4).prop_map(|(value, weight)| (value, f64::from(weight)));
        prop_oneof![14 => value().prop_map(|it| vec![it]), 4 => prop::collection::vec(value(), 2), 1 => Just(Values::new())]
    };
    let (step, lag) =
        (sample::select(&[0, 0, 1, 1, 1, 2, 3, 40]), sample::select(&[0, 0, 0, 0, 1, 2, 5]));
    let rows =
        prop::collection::vec((step, lag, 0..3_usize, 0..3_usize, [cell(), cell()]), 1..=MOST_ROWS);
    // The order in which a slide lets rows into a count window is defined for rows in order.
    let may_lag = question.length().is_some() || question.period().is_none();
    let shortest_jump = question.length().unwrap_or(1);
    (rows, 1..=3_usize).prop_map(move |(rows, groups)| {
        let (mut now, mut has_jumped) = (-7, true);
        let mut readings = Vec::new();
        for (step, lag, key, group, cells) in rows {
            let lag = if may_lag && !has_jumped { lag } else { 0 };
            let second = if lag > 0 { now - lag } else { now + step };
            has_jumped = readings.is_empty()
                || second - now >= shortest_jump
                || (has_jumped && second == now);
            now = now.max(second);
            readings.push(Reading { second, key, group: GROUPS[group % groups], cells });
        }
        readings
    })
}

pub(super) fn builder(question: &Question) -> EngineBuilder {
    let seconds = |seconds: i64| Duration::from_secs(seconds as u64);
    let extent = |span| match span {
        Span::Rows(rows) => Extent::Rows(rows as u64),
        Span::Seconds(length) => seconds(length).into(),
    };
    let weights =
        ["x", "y"].into_iter().zip(question.terms).map(|(name, (weight, is_absolute))| {
            (if is_absolute { format!("abs({name})") } else { name.to_owned() }, weight as f64)
        });
    let mut builder =
        Engine::builder(["x", "y"]).weights(weights).imputer("none").max_instances(10_000);
    builder = builder.k(question.k).semantics(question.semantics);
    builder = builder.combine(if question.takes_max { Combine::Max } else { Combine::Sum });
    let is_pt_k = question.semantics == Semantics::PtK;
    builder =
        Some(question.alpha).filter(|_| is_pt_k).into_iter().fold(builder, EngineBuilder::alpha);
    builder = question.window.map(extent).into_iter().fold(builder, EngineBuilder::window);
    builder = question.slide.map(extent).into_iter().fold(builder, EngineBuilder::slide);
    builder = question
        .period()
        .map(|_| Time::from_secs(question.align))
        .into_iter()
        .fold(builder, EngineBuilder::align);
    builder =
        question.per_key.map(|rows| rows as u64).into_iter().fold(builder, EngineBuilder::per_key);
    builder = question.lateness.map(seconds).into_iter().fold(builder, EngineBuilder::lateness);
    builder = question.rank_keys.into_iter().fold(builder, EngineBuilder::rank_keys);
    question.min_score.map(|least| least as f64).into_iter().fold(builder, EngineBuilder::min_score)
}

pub(super) fn push(engine: &mut Engine, row: &Reading) {
    let (mut cells, mut uncertain) = ([MISSING; 2], Vec::new());
    for (column, values) in row.cells.iter().enumerate() {
        match values[..] {
            [(only, _)] => cells[column] = only as f64,
            _ => uncertain.extend(
                Distribution::weighted(values.iter().map(|&(v, p)| (v as f64, p)))
                    .map(|it| (column, it)),
            ),
        }
    }
    let key = row.key.to_string();
    let pushed = Row::new(&cells).uncertain(&uncertain).key(&*key).group(row.group);
    engine.push(pushed.time(Time::from_secs(row.second))).unwrap();
}

pub(super) fn entries(question: &Question, answers: Answers<'_>) -> Vec<Entry> {
    let mut entries: Vec<_> =
        answers.map(|answer| (answer.row.number(), answer.p, answer.score)).collect();
    if !question.semantics.assigns_ranks() {
        entries.sort_by_key(|entry| entry.0);
    }
    entries
}

#[track_caller]
pub(super) fn assert_same(found: &[Entry], expected: &[Entry], context: &str) {
    let same = |(a, b): (&Entry, &Entry)| {
        a.0 == b.0 && (a.1 - b.1).abs() <= 1e-9 && (a.2 - b.2).abs() <= 1e-9
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(same),
        "{context}\n   found {found:?}\nexpected {expected:?}"
    );
}

/// The `t` or the end of a report, and its group.
pub(super) type Place = (i64, Option<&'static str>);

/// The answers of all windows that a report may be of, and whether there must be one.
fn expected(question: &Question, rows: &[Reading]) -> BTreeMap<Place, (Vec<Entry>, bool)> {
    let now = |t: usize| rows[..t].iter().map(|row| row.second).max().unwrap();
    let (mut expected, last) = (BTreeMap::new(), rows.len());
    for group in GROUPS {
        if let Some(slide) = question.period() {
            let first = question.end_after(rows[0].second - 9).unwrap();
            for end in (first..=question.end_after(now(last)).unwrap()).step_by(slide as usize) {
                let window = question.window(rows, group, end - 1);
                let has_news = question.length().is_some()
                    || window.iter().any(|row| row.1.second >= end - slide);
                expected.insert(
                    (end, group),
                    (question.answer(&window), has_news && !window.is_empty()),
                );
            }
            continue;
        }
        let mut before = Vec::new();
        for t in 1..=last {
            let window = question.window(&rows[..t], group, now(t));
            let numbers: Vec<_> = window.iter().map(|row| row.0).collect();
            let own = rows[..t].iter().filter(|row| row.group == group).count();
            let is_due = match (question.slide, question.length()) {
                (Some(Span::Rows(n)), Some(_)) => !window.is_empty() && (t % n == 0 || t == last),
                (Some(Span::Rows(n)), None) if own % n == 0 => rows[t - 1].group == group,
                (Some(_), _) => t == last,
                (None, _) => numbers != before,
            };
            expected.insert((t as i64, group), (question.answer(&window), is_due));
            before = numbers;
        }
    }
    expected
}

/// Follows the stream on two engines, of which one gives answers and the other changes.
pub(super) fn check(
    builder: &EngineBuilder,
    question: &Question,
    rows: &[Reading],
    expected: &BTreeMap<Place, (Vec<Entry>, bool)>,
) {
    let [mut asked, mut followed] = [(); 2].map(|()| builder.build().unwrap());
    let synopsis = format!("{asked:?}");
    let place = |report: topk_ids::Report<'_>| {
        let at = report.end.map_or(report.t as i64, |end| end.as_nanos() / 1_000_000_000);
        (at, *GROUPS.iter().find(|&&group| group == report.group).unwrap())
    };
    let identity = |row: RankedRow<'_>| {
        question.rank_keys.map_or(row.number(), |_| row.key().unwrap().parse().unwrap())
    };
    let (mut reported, mut entered_with) = (BTreeSet::new(), BTreeMap::new());
    let (mut by_answers, mut by_changes) = (BTreeMap::new(), BTreeMap::<_, BTreeSet<u64>>::new());
    for row in rows.iter().map(Some).chain([None]) {
        for engine in [&mut asked, &mut followed] {
            match row {
                Some(row) => push(engine, row),
                None => engine.finish(),
            }
        }
        while let Some(answers) = asked.next_answer().unwrap() {
            let at = place(answers.report());
            assert!(reported.insert(at), "{at:?} is reported twice");
            by_answers.insert(
                at.1,
                answers.clone().map(|answer| identity(answer.row)).collect::<BTreeSet<_>>(),
            );
            assert_same(
                &entries(question, answers),
                &expected[&at].0,
                &format!("{at:?} on {synopsis:?}"),
            );
        }
        while let Some(changes) = followed.next_changes().unwrap() {
            let group = place(changes.report()).1;
            let members = by_changes.entry(group).or_default();
            for change in changes {
                match change {
                    Change::Leave(row) => {
                        assert_eq!(entered_with[&(group, identity(row))], row.number())
                    }
                    Change::Enter(Answer { row, .. }) => {
                        _ = entered_with.insert((group, identity(row)), row.number())
                    }
                }
                match change {
                    Change::Leave(row) => {
                        assert!(members.remove(&identity(row)) && row.scores().mean().is_finite())
                    }
                    Change::Enter(answer) => assert!(
                        members.insert(identity(answer.row)) || question.semantics.assigns_ranks()
                    ),
                }
            }
        }
        [&mut by_answers, &mut by_changes]
            .into_iter()
            .for_each(|groups| groups.retain(|_, it| !it.is_empty()));
        assert_eq!(by_changes, by_answers, "{followed:?}");
    }
    let missed: Vec<_> =
        expected.iter().filter(|(at, (_, is_due))| *is_due && !reported.contains(at)).collect();
    assert!(missed.is_empty(), "not reported: {missed:?}");
    assert_eq!(asked.stats().rows_late as usize, rows.len() - question.on_time(rows).len());
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn all_reports_are_the_oracles(
        (question, rows) in questions().prop_flat_map(|question| (Just(question.clone()), streams(&question))),
    ) {
        let (builder, expected) = (builder(&question), expected(&question, &rows));
        let mut builders: Vec<_> = built_in(ComponentKind::Synopsis).iter().map(|name| builder.clone().synopsis(name)).collect();
        builders.push(builder.pruners(built_in(ComponentKind::Pruner)));
        builders.retain(|builder| builder.build().is_ok());
        prop_assert!(builders.len() >= 3);
        builders.iter().for_each(|builder| check(builder, &question, &rows, &expected));
    }
}
