//! The language and its two evaluators.

mod language;
mod limits;
mod random;
mod slides;

use topk_ids_logic::{Fact, FactLine, Monitor, Program, Stream, Time, Value};

type Point = (u64, Option<Time>, Vec<Fact>);
type Bindings = Vec<Vec<Value>>;

/// Lines of facts with `;` between them. Each point is stamped with its time in seconds.
fn points(lines: &str) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for line in lines.split(';').filter_map(|line| FactLine::parse(line).unwrap()) {
        if points.last().is_none_or(|last| last.0 != line.time) {
            points.push((line.time, Some(Time::from_secs(line.time as i64)), Vec::new()));
        }
        points.last_mut().unwrap().2.extend(line.fact.map(|fact| fact.0));
    }
    points
}

fn stream(points: &[Point]) -> Stream {
    let mut stream = Stream::default();
    points.iter().for_each(|(time, stamp, facts)| stream.push(*time, *stamp, facts).unwrap());
    stream
}

fn spelled(bindings: &Bindings) -> String {
    let values =
        |values: &Vec<Value>| values.iter().map(Value::to_string).collect::<Vec<_>>().join(",");
    bindings.iter().map(|binding| format!("({})", values(binding))).collect()
}

/// When the first output holds by the monitor, as in `2-7(i1)(i2) 9(i3)`.
fn monitored(query: &str, lines: &str) -> String {
    let mut monitor = Monitor::new(&Program::parse(query).unwrap());
    let mut verdicts = Vec::new();
    for (time, stamp, facts) in points(lines) {
        monitor.push(time, stamp, &facts).unwrap();
        verdicts.extend(std::iter::from_fn(|| monitor.next_verdict()).take(1000));
    }
    monitor.finish();
    verdicts.extend(std::iter::from_fn(|| monitor.next_verdict()).take(1000));
    assert!(verdicts.len() < 1000, "{query} goes point by point");
    verdicts.dedup_by(|next, last| {
        (next.bindings == last.bindings).then(|| last.to = next.to).is_some()
    });
    let held = verdicts.iter().filter(|verdict| !verdict.bindings.is_empty()).map(|verdict| {
        let to = if verdict.to > verdict.from { format!("-{}", verdict.to) } else { String::new() };
        format!("{}{to}{}", verdict.from, spelled(&verdict.bindings))
    });
    held.collect::<Vec<_>>().join(" ")
}

/// Asserts when a query holds, by both evaluators.
#[track_caller]
fn assert_holds(query: &str, lines: &str, expected: &str) {
    assert_eq!(monitored(query, lines), expected, "{query}");
    let (program, stream) = (Program::parse(query).unwrap(), stream(&points(lines)));
    let mut by_time = vec![String::new(); stream.end() as usize + 1];
    for stretch in expected.split_whitespace() {
        let (times, bindings) = stretch.split_at(stretch.find('(').unwrap());
        let (from, to) = times.split_once('-').unwrap_or((times, times));
        by_time[from.parse().unwrap()..=to.parse().unwrap()].fill(bindings.to_owned());
    }
    for (time, expected) in (0..).zip(by_time) {
        let found = stream.evaluate(&program, program.outputs().next().unwrap(), time);
        assert_eq!(spelled(&found), expected, "{query}, directly at {time}");
    }
}
