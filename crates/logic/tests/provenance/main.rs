//! Derivations against the direct evaluator, and the reading of each operator.

mod random;

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use random::{Point, points, program};
use topk_ids_logic::{Fact, FactLine, History, Monitor, Program, Stream, Value};
use topk_ids_provenance::{How, Interval, Semiring, Why};

fn whole(program: &Program, points: &[Point]) -> (Stream, History) {
    let (mut stream, mut history) = (Stream::default(), History::new(program));
    for (time, stamp, facts) in points {
        stream.push(*time, *stamp, facts).unwrap();
        history.push(*time, *stamp, facts).unwrap();
    }
    (stream, history)
}

fn holding(stream: &Stream, program: &Program, time: u64) -> Vec<Vec<Value>> {
    stream.evaluate(program, program.outputs().next().unwrap(), time)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_result_has_a_derivation_exactly_when_it_holds(program in program(false), points in points()) {
        let (stream, history) = whole(&program, &points);
        let arity = program.outputs().next().unwrap().variables.len();
        let mut bindings = BTreeSet::from([1, 2, 3].map(|value| vec![Value::Integer(value); arity]));
        bindings.extend((0..=stream.end()).flat_map(|time| holding(&stream, &program, time)));
        for time in 0..=stream.end() + 1 {
            let holding = holding(&stream, &program, time);
            for binding in &bindings {
                let (why, how): (Why, How) =
                    (history.derive(0, time, binding), history.derive(0, time, binding));
                prop_assert_eq!(!why.is_zero(), holding.contains(binding), "{} at {}", program.text(), time);
                prop_assert_eq!(why, Why::from(&how));
            }
        }
    }

    /// A `rows` window is left out, since it reaches further when facts are taken away.
    #[test]
    fn the_facts_of_a_stretch_suffice_exactly_when_it_holds_an_interval(
        program in program(true).prop_filter("rows", |program| !program.text().contains("rows")),
        points in points(),
        (start, length) in (0..8_u64, 0..10_u64),
    ) {
        let stretch = Interval::new(start, start + length);
        let mut fewer = points.clone();
        fewer.iter_mut().filter(|point| !stretch.contains(Interval::at(point.0))).for_each(|point| point.2.clear());
        let ((stream, history), (fewer, _)) = (whole(&program, &points), whole(&program, &fewer));
        for time in 0..=stream.end() {
            let mut kept = holding(&stream, &program, time);
            kept.retain(|binding| history.derive::<bool>(0, time, binding).within(stretch));
            prop_assert_eq!(kept, holding(&fewer, &program, time), "{} at {}", program.text(), time);
        }
    }

    #[test]
    fn releasing_and_saving_lose_no_derivation(program in program(false), points in points()) {
        let (_, all) = whole(&program, &points);
        let (mut monitor, mut history) = (Monitor::new(&program), History::new(&program));
        for point in points.iter().map(Some).chain([None]) {
            match point {
                Some((time, stamp, facts)) => {
                    monitor.push(*time, *stamp, facts).unwrap();
                    history.push(*time, *stamp, facts).unwrap();
                }
                None => monitor.finish(),
            }
            while let Some(verdict) = monitor.next_verdict() {
                for time in verdict.from..=verdict.to {
                    for binding in &verdict.bindings {
                        let how: How = history.derive(0, time, binding);
                        prop_assert_eq!(how, all.derive(0, time, binding), "{} at {}", program.text(), time);
                    }
                }
                history.release(&verdict);
            }
            history = postcard::from_bytes(&postcard::to_stdvec(&history).unwrap()).unwrap();
        }
    }
}

#[test]
fn each_operator_has_its_stated_reading() {
    let mut points: Vec<Point> = (0..=6).map(|time| (time, None, Vec::new())).collect();
    for line in ["1 p(1)", "1 p(2)", "2 a", "3 a", "4 a", "4 b", "6 b"] {
        let FactLine { time, fact, .. } = FactLine::parse(line).unwrap().unwrap();
        points[time as usize].2.push(fact.unwrap().0);
    }
    let deep = format!("{}a", "[time 2, original] sometime ".repeat(25));
    for (query, time, expected) in [
        ("sometime p(_)", 6, "[1,1]x2"),
        ("a or b", 4, "[4,4]x2"),
        ("[time 3] (sometime a and sometime b)", 6, "[3,4] [3,6] [4,4] [4,6]"),
        ("[time 2] always a", 4, "[2,4]"),
        ("[time 2] always (a or b)", 4, "[2,4]x2"),
        ("not a", 6, "[]"),
        ("b and not a", 6, "[6,6]"),
        ("not not b", 6, "[]"),
        ("a -> b", 6, "[]"),
        ("b -> at 2 a", 6, "[2,6]"),
        ("b -> a", 6, ""),
        ("[rows 3] sometime a", 6, "[4,4]"),
        ("[rows 1] sometime a or [rows 2] sometime a", 4, "[4,4]"),
        (
            "seen :- [time 1] sometime p(X). [time 0] (b and [time 9, original] at 2 seen)",
            6,
            "[1,6]x2",
        ),
        (&deep, 2, "[2,2]"),
    ] {
        let (_, history) = whole(&Program::parse(query).unwrap(), &points);
        assert_eq!(history.derive::<u64>(0, time, &[]).to_string(), expected, "{query}");
    }
}

#[test]
fn a_history_holds_no_more_than_twice_what_the_windows_reach() {
    let program = Program::parse("h :- [rows 3] sometime a. [time 5] always h").unwrap();
    let (mut monitor, mut history) = (Monitor::new(&program), History::new(&program));
    let facts = [Fact::new("a", [])];
    for time in 0..200 {
        monitor.push(time, None, &facts).unwrap();
        history.push(time, None, &facts).unwrap();
        while let Some(verdict) = monitor.next_verdict() {
            history.release(&verdict);
        }
        assert!(history.retained() <= 2 * 9, "{} at {time}", history.retained());
    }
}
