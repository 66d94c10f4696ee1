//! The budgeted monitor against the direct evaluator, and what each metric keeps.

#[path = "../provenance/random.rs"]
mod random;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use topk_ids_logic::{BudgetedMonitor, Fact, FactLine, Program, Stream, Verdict};

use crate::random::{Point, points, program};

const POLICIES: &[&str] = &["fifo", "fifo-dl", "lfu", "lru", "-trust(1),-arrival", "origin(b,2)"];

fn stream_of(facts: &[(u64, Fact)], end: u64) -> Stream {
    let mut stream = Stream::default();
    for time in 0..=end {
        let own = facts.iter().filter(|it| it.0 == time).map(|it| it.1.clone());
        stream.push(time, None, &own.collect::<Vec<_>>()).unwrap();
    }
    stream
}

/// Shows each verdict to `check`, with the monitor and the last time point that it has been given.
fn follow(
    monitor: &mut BudgetedMonitor,
    points: &[Point],
    mut check: impl FnMut(&Verdict, &BudgetedMonitor, u64),
) {
    let (mut end, mut next) = (0, 0);
    for point in points.iter().map(Some).chain([None]) {
        match point {
            Some((time, _, facts)) => (end, ()) = (*time, monitor.push(*time, facts).unwrap()),
            None => monitor.finish(),
        }
        while let Some(verdict) = monitor.next_verdict() {
            assert_eq!(std::mem::replace(&mut next, verdict.to + 1), verdict.from);
            check(&verdict, monitor, end);
        }
    }
    assert_eq!(next, end + 1);
}

#[track_caller]
fn assert_direct(verdict: &Verdict, program: &Program, stream: &Stream) {
    for time in verdict.from..=verdict.to {
        let expected = stream.evaluate(program, program.outputs().next().unwrap(), time);
        assert_eq!(verdict.bindings, expected, "{} at {time}", program.text());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn with_room_for_all_no_verdict_changes(program in program(false), points in points()) {
        let mut whole = Stream::default();
        points.iter().for_each(|(time, _, facts)| whole.push(*time, None, facts).unwrap());
        let mut monitor = BudgetedMonitor::new(&program, 100, "lfu".parse().unwrap());
        follow(&mut monitor, &points, |verdict, _, _| assert_direct(verdict, &program, &whole));
        prop_assert_eq!(monitor.evicted(), 0);
    }

    #[test]
    fn verdicts_are_the_direct_ones_over_the_facts_kept(
        program in program(false),
        points in points(),
        budget in 1..6_usize,
        policy in select(POLICIES),
    ) {
        let mut monitor = BudgetedMonitor::new(&program, budget, policy.parse().unwrap());
        follow(&mut monitor, &points, |verdict, monitor, end| {
            assert!(monitor.kept().len() <= budget);
            assert_direct(verdict, &program, &stream_of(monitor.kept(), end));
        });
    }
}

/// The facts that are left after these lines, and how many were evicted.
fn kept(query: &str, budget: usize, policy: &str, lines: &str) -> (String, u64) {
    let program = Program::parse(query).unwrap();
    let mut monitor = BudgetedMonitor::new(&program, budget, policy.parse().unwrap());
    for line in lines.split("; ") {
        let FactLine { time, fact, .. } = FactLine::parse(line).unwrap().unwrap();
        time.checked_sub(1).into_iter().for_each(|before| _ = monitor.push(before, &[]));
        while monitor.next_verdict().is_some() {}
        monitor.push(time, &[fact.unwrap().0]).unwrap();
        while monitor.next_verdict().is_some() {}
    }
    let facts: Vec<_> = monitor.kept().iter().map(|(_, fact)| fact.to_string()).collect();
    (facts.join(" "), monitor.evicted())
}

#[test]
fn each_metric_keeps_what_it_says() {
    let pairs = "[time 9] (sometime a(X) and sometime b(X))";
    let hot = "[time 9] sometime (t(S,V) and V > 30)";
    let two_windows = "[time 9] sometime a(X) or [time 2] sometime b(X)";
    // `a(1)` is used at 1 and 2, and `a(2)` only at 4.
    let asked = "ask(X) and [time 9] sometime a(X)";
    let asks = "0 a(1); 1 ask(1); 2 ask(1); 3 a(2); 4 ask(2); 5 a(3); 6 a(4)";
    for (query, budget, policy, lines, expected) in [
        (pairs, 2, "fifo", "1 a(1); 2 b(1); 3 a(2)", "b(1) a(2)"),
        (pairs, 2, "lru", "1 a(1); 2 b(1); 3 a(2)", "a(1) b(1)"),
        (asked, 3, "query-frequency", asks, "a(1) a(2) a(4)"),
        (asked, 3, "-query-recency", asks, "a(1) a(3) a(4)"),
        (asked, 3, "-query-frequency", asks, "a(2) a(3) a(4)"),
        (hot, 1, "fifo", "1 t(x,31); 2 t(y,20)", "t(y,20)"),
        (hot, 1, "fifo-dl", "1 t(x,31); 2 t(y,20)", "t(x,31)"),
        ("[time 9] sometime t(x,V)", 1, "fifo-dl", "1 t(x,31); 2 t(y,20)", "t(x,31)"),
        (hot, 1, "trust(2)", "1 t(x,5); 2 t(y,7.5); 3 t(z,none); 4 t(z,6)", "t(y,7.5)"),
        (hot, 2, "origin(z,x)", "1 t(x,5); 2 t(z,7); 3 t(y,6)", "t(x,5) t(z,7)"),
        (two_windows, 1, "fifo", "1 a(1); 2 b(2)", "a(1)"),
        (two_windows, 1, "generation", "1 a(1); 2 b(2)", "b(2)"),
    ] {
        assert_eq!(kept(query, budget, policy, lines).0, expected, "{query} by {policy}");
    }
}

/// The paper's soccer case: neither half of an offence takes part in the query until both are there.
#[test]
fn a_helper_rule_saves_the_first_half_of_a_result() {
    let offence = "plays(P) and [time 9] sometime at_line(P,off)";
    let decomposed = format!("offside(P) :- at_line(P,off). {offence}");
    let lines = "1 at_line(ann,off); 2 at_line(bo,on); 3 at_line(cy,on); 4 plays(ann)";
    assert_eq!(kept(offence, 2, "lfu", lines).0, "at_line(cy,on) plays(ann)");
    assert_eq!(kept(&decomposed, 2, "lfu", lines).0, "at_line(ann,off) plays(ann)");
    assert_eq!(kept(&decomposed, 2, "query-frequency", lines).0, "at_line(cy,on) plays(ann)");
}

#[test]
fn facts_out_of_reach_take_no_room_and_silence_takes_no_time() {
    let lines = "1700000000 a(1); 1700000001 b(1); 1700000002 a(2); 1700000003 a(3)";
    assert_eq!(kept("[time 1] always a(_)", 2, "lfu", lines), ("a(2) a(3)".to_owned(), 0));
    assert_eq!(kept("[rows 2 of a] sometime a(1)", 3, "lfu", lines), ("a(2) a(3)".to_owned(), 0));
}
