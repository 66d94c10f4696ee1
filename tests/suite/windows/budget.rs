//! Budgets against the model: which rows are kept, and that answers are the oracle's over those.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use topk_ids::{ComponentKind, Engine, EngineBuilder, Error, Semantics};
use topk_ids_tests::{built_in, seeded};

use super::model::{Question, Reading, Span};
use super::restoring::due;
use super::small_streams::{GROUPS, builder, check, entries, push, questions, streams};

type Budget = (usize, &'static str);

const PAPERS: &[&str] =
    &["fifo", "lfu", "lru", "fifo-dl", "-arrival", "origin(2,0),-generation", "trust(y),lfu"];

pub(super) fn budgets() -> impl Strategy<Value = Budget> {
    (1..5_usize, prop_oneof![select(PAPERS), select(&["likely", "origin(1),likely", "-likely"])])
}

pub(super) fn within(question: &Question, (rows, policy): Budget) -> EngineBuilder {
    let builder = builder(question).budget(rows);
    let is_refused = question.rank_keys.is_some() && policy.contains("likely");
    if is_refused { builder } else { builder.evict(policy) }
}

/// Windows that are longer than most budgets.
fn cases() -> impl Strategy<Value = (Question, Vec<Reading>)> {
    questions().prop_flat_map(|mut question| {
        question.per_key = None;
        question.window = Some(match question.window {
            Some(Span::Seconds(length)) => Span::Seconds(length + 3),
            Some(Span::Rows(rows)) => Span::Rows(rows + 3),
            None => Span::Rows(20),
        });
        (Just(question.clone()), streams(&question))
    })
}

fn holds(engine: &mut Engine, row: u64) -> bool {
    !matches!(engine.explain(row), Err(Error::Expired { .. } | Error::NotArrived { .. }))
}

/// A row that is kept, and each moment at which it was in the answer.
type Kept<'a> = ((u64, &'a Reading), Vec<usize>);

/// The priority vector of a row under one of the paper's policies.
fn priority(question: &Question, policy: &str, ((number, row), uses): &Kept<'_>) -> Vec<f64> {
    let arrival = *number as f64;
    let time = if question.is_timed() { row.second as f64 } else { arrival };
    let (frequency, recency) = (uses.len() as f64, uses.last().map_or(-1.0, |&t| t as f64));
    let alone = Question { k: 1, alpha: 0.0, semantics: Semantics::PtK, ..question.clone() };
    let weights: f64 = row.cells[1].iter().map(|it| it.1).sum();
    let trust = row.cells[1].iter().map(|it| it.0 as f64 * it.1).sum::<f64>() / weights;
    match policy {
        "fifo" => vec![time, arrival],
        "lfu" => vec![frequency, time, arrival],
        "lru" => vec![recency, time, arrival],
        "fifo-dl" => vec![alone.answer(&[(*number, row)]).len() as f64, time, arrival],
        "-arrival" => vec![-arrival],
        "origin(2,0),-generation" => vec![[1.0, 0.0, 2.0][row.key], -time, arrival],
        _ => vec![if trust.is_nan() { -9.0 } else { trust }, frequency, time, arrival],
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn answers_are_the_oracles_over_the_rows_kept((question, rows) in cases(), budget in budgets()) {
        let builder = within(&question, budget);
        let (mut engine, mut expected) = (builder.build().unwrap(), BTreeMap::new());
        for t in 1..=rows.len() + 1 {
            match rows.get(t - 1) {
                Some(row) => push(&mut engine, row),
                None => engine.finish(),
            }
            while let Some(report) = engine.next_answer().unwrap().map(|it| it.report()) {
                let group = *GROUPS.iter().find(|&&group| group == report.group).unwrap();
                let (end, at) = (report.end.map(|end| end.as_nanos() / 1_000_000_000), report.t as i64);
                let so_far = &rows[..t.min(rows.len())];
                let now = end.map_or(so_far.iter().map(|row| row.second).max().unwrap(), |end| end - 1);
                let mut kept = question.window(so_far, group, now);
                kept.retain(|row| holds(&mut engine, row.0));
                let held = (1..).zip(so_far).filter(|it| it.1.group == group && holds(&mut engine, it.0));
                prop_assert_eq!(held.count(), kept.len(), "a row has outstayed its window");
                prop_assert!(kept.len() <= budget.0);
                expected.insert((end.unwrap_or(at), group), (question.answer(&kept), true));
            }
        }
        let mut builders: Vec<_> = built_in(ComponentKind::Synopsis).iter().map(|name| builder.clone().synopsis(name)).collect();
        builders.push(builder.pruners(built_in(ComponentKind::Pruner)));
        builders.retain(|builder| builder.build().is_ok());
        prop_assert!(builders.len() >= 3);
        builders.iter().for_each(|builder| check(builder, &question, &rows, &expected));
    }

    #[test]
    fn the_papers_policies_keep_what_their_definitions_say(
        (mut question, rows) in cases().prop_filter("each row is reported", |it| it.0.period().is_none()),
        budget in 1..5_usize,
        policy in select(PAPERS),
    ) {
        question.slide = None;
        let mut engine = within(&question, (budget, policy)).build().unwrap();
        let (mut kept, mut evicted): (Vec<Kept<'_>>, u64) = (Vec::new(), 0);
        for (t, row) in (1..).zip(&rows) {
            push(&mut engine, row);
            let now = rows[..t].iter().map(|row| row.second).max().unwrap();
            let is_alive = |it: &(u64, &Reading)| question.window(&rows[..t], it.1.group, now).iter().any(|row| row.0 == it.0);
            kept.retain(|it| is_alive(&it.0));
            if is_alive(&(t as u64, row)) {
                kept.push(((t as u64, row), Vec::new()));
                let own: Vec<_> = kept.iter().map(|it| it.0).filter(|it| it.1.group == row.group).collect();
                let answer = question.answer(&own);
                for ((number, reading), uses) in kept.iter_mut().filter(|it| it.0.1.group == row.group) {
                    let stands_for = |first: u64| match question.rank_keys {
                        None => first == *number,
                        Some(_) => rows[first as usize - 1].key == reading.key && reading.cells.iter().all(|it| !it.is_empty()),
                    };
                    uses.extend(answer.iter().any(|it| stands_for(it.0)).then_some(t));
                }
                if own.len() > budget {
                    let vectors = kept.iter().filter(|it| it.0.1.group == row.group).map(|it| (priority(&question, policy, it), it.0.0));
                    let least = vectors.min_by(|a, b| a.partial_cmp(b).unwrap()).unwrap().1;
                    kept.retain(|it| it.0.0 != least);
                    evicted += 1;
                }
            }
            let held: Vec<_> = (1..=t as u64).filter(|&row| holds(&mut engine, row)).collect();
            prop_assert_eq!(held, kept.iter().map(|it| it.0.0).collect::<Vec<_>>());
        }
        prop_assert_eq!(engine.stats().rows_evicted, evicted);
    }
}

#[test]
fn evicting_beaten_rows_changes_no_answer() {
    let beaten = std::cell::Cell::new(0);
    proptest!(seeded(600), |((mut question, rows) in cases(), budget in 2..7_usize)| {
        question.rank_keys = None;
        if question.semantics == Semantics::ExpectedRank {
            question.semantics = Semantics::PkTopk;
        }
        let [mut whole, mut budgeted] =
            [builder(&question), within(&question, (budget, "likely"))].map(|it| it.build().unwrap());
        for row in &rows {
            let [expected, found] = [&mut whole, &mut budgeted].map(|engine| {
                push(engine, row);
                due(engine, false);
                GROUPS.map(|group| match group {
                    None => entries(&question, engine.answer().unwrap()),
                    Some(name) => engine.answer_of(name).unwrap().map_or(Vec::new(), |it| entries(&question, it)),
                })
            });
            let stats = budgeted.stats();
            if stats.rows_evicted > stats.rows_beaten {
                break;
            }
            found.iter().zip(&expected).for_each(|it| super::small_streams::assert_same(it.0, it.1, "beaten"));
            beaten.set(beaten.get() + u64::from(stats.rows_beaten > 0));
        }
    });
    assert!(beaten.get() > 300, "only {} answers followed an eviction", beaten.get());
}
