//! Time and memory, counted in verdicts and bytes.

use topk_ids_logic::{Fact, MAX_TIME, Monitor, Program, Time, Value};

use crate::monitored;

#[test]
fn silence_is_not_walked() {
    let facts = "0 a; 0 p(1); 1 b; 1000000000000 a";
    for (query, expected) in [
        ("[time 2] sometime a", "0-2() 1000000000000()"),
        ("not a", "1-999999999999()"),
        ("[time 500000000000] sometime p(X)", "0-500000000000(1)"),
        ("[time 500000000000] always not b", "0() 500000000002-1000000000000()"),
        ("[time 500000000000] at U b", "1-500000000001(1)"),
        ("[time 3, ahead 2, step 5] sometime a", "0-4() 1000000000000()"),
        ("[time 500000000000] always [time 5] sometime a", "0-5()"),
        ("[time 500000000000] sometime [time 1] (b and sometime a)", "1-500000000000()"),
        ("[rows 3] sometime (a and sometime b)", "1-1000000000000()"),
        ("[rows 1] sometime not [rows 2] sometime b", "0() 1000000000000()"),
        ("[rows 1 of p by 1, 1 of b] always not b", "0()"),
        ("[rows 2 of a] always (a -> [time 0, ahead 5, original] sometime b)", "0-999999999999()"),
        ("h :- not a. [time 9] always h", "10-999999999999()"),
        ("b and sometime (a and at U a)", "1(0)(1000000000000)"),
        ("b and [time 1] at U not a", "1(1)"),
        ("at 1 b and a", "0() 1000000000000()"),
    ] {
        assert_eq!(monitored(query, facts), expected, "{query}");
    }
}

#[test]
fn memory_does_not_grow_with_the_stream() {
    for query in [
        "hot(K) :- [time 20s] always p(K,_)",
        "[time 20] always [time 5] sometime p(_,V)",
        "[time 20, ahead 7, step 3] at U p(K,V)",
        "[rows 20] sometime (p(K,V) and [time 3, original] always not q(V))",
        "[rows 3 of q] sometime [rows 2 of p, original] sometime p(K,V)",
        "[rows 2 of p by 1] sometime p(K,V)",
        "[time 30] [rows 2 of p by 1, 1 of q] sometime p(K,V)",
        "h(V) :- q(V). g(V) :- [time 9] sometime h(V). [time 9] always g(V)",
    ] {
        let mut monitor = Monitor::new(&Program::parse(query).unwrap());
        let mut peaks = [0; 2];
        for time in 20_000..24_000 {
            // Values never return, and the first key falls silent.
            let key = Value::from(if time == 20_000 { 9 } else { time % 3 });
            let facts = [Fact::new("p", [key, time.into()]), Fact::new("q", [(time - 9).into()])];
            monitor.push(time as u64, Some(Time::from_secs(time)), &facts).unwrap();
            while monitor.next_verdict().is_some() {}
            let peak = &mut peaks[usize::from(time >= 20_400)];
            *peak = postcard::to_allocvec(&monitor).unwrap().len().max(*peak);
        }
        assert!(peaks[1] < peaks[0] * 5 / 4, "{query}: {peaks:?}");
    }
}

#[test]
fn a_point_is_decided_as_soon_as_its_window_has_passed() {
    for (query, decided) in [
        ("[time 1, ahead 2] sometime a", [0, 0, 1, 2, 3, 4]),
        ("[time 0, ahead 2, step 3] sometime a", [0, 0, 3, 3, 3, 6]),
        ("[time 1] sometime [time 0, ahead 2] sometime a", [1, 2, 3, 4, 5, 6]),
        ("h :- [time 0, ahead 1] always a. [time 0, ahead 1] sometime h", [0, 0, 1, 2, 3, 4]),
        ("[time 0, ahead 1s] sometime a", [0, 0, 1, 2, 3, 4]),
        ("at 3 a", [0, 0, 0, 4, 5, 6]),
        ("sometime a", [0; 6]),
    ] {
        let (mut monitor, mut count) = (Monitor::new(&Program::parse(query).unwrap()), 0);
        for (time, expected) in (0..).zip(decided) {
            monitor.push(time, Some(Time::from_secs(time as i64)), &[]).unwrap();
            while let Some(verdict) = monitor.next_verdict() {
                count = verdict.to + 1;
            }
            assert_eq!(count, expected, "{query} at {time}");
        }
    }
}

#[test]
fn time_points_rise_and_end() {
    let query =
        format!("[time {MAX_TIME}, ahead {MAX_TIME}] always [time 1, ahead {MAX_TIME}] at U a");
    let mut monitor = Monitor::new(&Program::parse(&query).unwrap());
    monitor.push(5, None, &[]).unwrap();
    assert_eq!(monitor.push(5, None, &[]).unwrap_err().earliest, Some(6));
    assert!(monitor.push(MAX_TIME + 1, None, &[]).is_err());
    monitor.push(MAX_TIME, None, &[Fact::new("a", [])]).unwrap();
    monitor.finish();
    assert_eq!(monitor.next_verdict().unwrap().bindings, [[Value::Integer(i64::MAX)]]);
    assert_eq!(monitor.push(6, None, &[]).unwrap_err().earliest, None);
}
