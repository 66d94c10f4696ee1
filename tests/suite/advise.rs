//! `topk-ids advise`, against running the query again with each shorter window.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use topk_ids_logic::{FactLine, Program, Stream, Value};

use crate::workdir;

/// Negation is harmless in a helper rule.
const RULES: &str = "h(X) :- [time 2] sometime p(X) and not b. calm :- [time 1] always not a.";

fn formula() -> impl Strategy<Value = String> {
    let atoms = &["a", "b", "p(X)", "p(X)", "p(_)", "h(X)", "calm", "1 < 2", "(p(Y) and Y > 1)"];
    let windows = &[
        "[time 1]",
        "[time 2, original]",
        "[time 1, ahead 1]",
        "[time 2, step 3]",
        "[rows 2]",
        "[rows 1 of a, 2 of p]",
        "[rows 1 of p by 1, original]",
    ];
    let moves = &["sometime", "sometime", "sometime", "at T", "at 4", ""];
    let atom = (select(moves), select(atoms)).prop_map(|(op, atom)| format!("{op} {atom}"));
    atom.prop_recursive(3, 8, 2, move |inner| {
        prop_oneof![
            (select(moves), select(windows), inner.clone())
                .prop_map(|(op, window, f)| format!("{op} {window} {f}")),
            (inner.clone(), select(&["and", "and", "or"]), inner)
                .prop_map(|(f, op, g)| format!("({f} {op} {g})")),
        ]
    })
    .prop_filter("unsafe", |f| Program::parse(&format!("{RULES} [time 1] {f}")).is_ok())
}

/// Each binding at each time point, by the direct evaluator.
fn rerun(points: &[Vec<&str>], query: &str) -> BTreeSet<(u64, Vec<Value>)> {
    let mut stream = Stream::default();
    for (facts, time) in points.iter().zip(0..) {
        let fact = |text| FactLine::parse(&format!("0 {text}")).unwrap().unwrap().fact.unwrap().0;
        stream.push(time, None, &facts.iter().map(fact).collect::<Vec<_>>()).unwrap();
    }
    let program = Program::parse(&format!("{RULES} {query}")).unwrap();
    let at = |time| stream.evaluate(&program, program.outputs().next().unwrap(), time);
    (0..=stream.end()).flat_map(|time| at(time).into_iter().map(move |it| (time, it))).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn shares_equal_a_rerun_with_the_shorter_window(
        points in vec(vec(select(&["a", "b", "p(1)", "p(2)"]), 0..3), 6..24),
        formula in formula(),
        back in 0..8_usize,
        options in select(&["", "", ", original", ", ahead 2", ", step 3", ", ahead 1, step 4"]),
        kind in select(&["every", "every", "starts"]),
    ) {
        let query = |back| format!("[time {back}{options}] {formula}");
        let all = rerun(&points, &query(back));
        let mut results = all.clone();
        results.retain(|(time, it)| kind == "every" || *time == 0 || !all.contains(&(time - 1, it.clone())));

        let lines = |(time, facts): (usize, &Vec<&str>)| -> String {
            facts.iter().chain(&[""]).map(|fact| format!("{time} {fact}\n")).collect()
        };
        let records = workdir()
            .file("facts.txt", points.iter().enumerate().map(lines).collect::<String>())
            .run(&format!("advise facts.txt --query '{RULES} {}' --results {kind} --format jsonl", query(back)))
            .ok()
            .records();
        prop_assert_eq!(records.len(), if results.is_empty() { 0 } else { back + 1 });
        let kept = |query: String| {
            let shorter = rerun(&points, &query);
            assert!(shorter.is_subset(&all), "{query} gains results");
            shorter.intersection(&results).count()
        };
        for (shorter, record) in records.iter().enumerate() {
            prop_assert_eq!(&record["window"], shorter);
            prop_assert_eq!(&record["results"], results.len());
            let sliding = kept(query(shorter));
            prop_assert_eq!(&record["sliding"], sliding);
            prop_assert_eq!(&record["sliding_share"], sliding as f64 / results.len() as f64);
            let block = format!("[time 0, ahead {shorter}, step {}]", shorter + 1);
            let inner = format!("[time {back}{}] {formula}", options.replace(", original", ""));
            let tumbling = (!options.contains("step")).then(|| kept(format!("{block} {inner}")));
            prop_assert_eq!(&record["tumbling"], &serde_json::json!(tumbling));
        }
    }
}

/// The query of Example 1 in Labbe et al., on invented records: the first of each four only repeats a result.
#[test]
fn a_self_join_shows_that_its_tumbling_window_is_too_long() {
    let facts = "1 r(a,1,x)\n2 r(a,1,x)\n3 r(b,1,x)\n4 r(a,1,y)\n\
                 5 r(c,2,z)\n6 r(d,3,z)\n7 r(c,2,z)\n8 r(c,2,z)\n11\n";
    let query = "pair(A,C) :- [time 3, step 4] (sometime r(A,B,_) and sometime r(_,B,C))";
    let outcome = (workdir().file("facts.txt", facts))
        .run(&format!("advise facts.txt --query '{query}' --keep 100% --format jsonl"))
        .ok()
        .says(&["24 results", "keeps 100% is [time 2, step 4], with 100.0%"]);
    let kept: Vec<_> = outcome.records().iter().map(|it| it["sliding"].as_u64().unwrap()).collect();
    // Six pairs, each for the four time points until the next window closes.
    assert_eq!(kept, [2 * 4, 5 * 4, 6 * 4, 6 * 4]);
}

#[test]
fn counts_add_up_over_batches_and_a_long_window_is_sampled() {
    let facts: String =
        (0..70_000).map(|time| format!("{time} {}\n", ["a", "b"][time % 2])).collect();
    let dir = workdir().file("facts.txt", facts).file("far.txt", "0 a\n700 b\n");
    let query = "[time 2] (b and sometime a or a and sometime b)";
    let table =
        dir.run(&format!("advise facts.txt --query '{query}' --format jsonl")).ok().records();
    let column = |name| table.iter().map(|it| it[name].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!(column("sliding"), [0, 69_999, 69_999]);
    assert_eq!(column("tumbling"), [0, 35_000, 46_666]);

    dir.run("advise far.txt --query '[time 300000] (b and sometime a)'")
        .ok()
        .says(&["is [time 702]", "[time 0, ahead 702, step 703] [time 300000]"])
        .says(&["Only multiples of 3 were tried"]);
}

#[test]
fn a_share_that_is_met_exactly_is_enough_and_is_drawn() {
    let gap = |pair| if pair == 0 { 5 } else { 1 };
    let facts: String =
        (0..20).map(|pair| format!("{} a\n{} b\n", 10 * pair, 10 * pair + gap(pair))).collect();
    let dir = workdir().file("facts.txt", facts);
    let advise = "advise facts.txt --query '[time 6] (b and sometime a)'";
    dir.run(&format!("{advise} --keep 95.1%")).ok().says(&["is [time 5], with 100.0%"]);
    dir.run(&format!("{advise} --keep 0.95 --plot a.svg")).ok().says(&["is [time 1], with 95.0%"]);
    let svg = dir.read("a.svg");
    assert!(svg.starts_with("<svg") && svg.contains("tumbling") && svg.contains("is [time 1]"));
    // The axis starts near the lowest share.
    dir.run("advise facts.txt --query '[time 1] a' --plot b.svg").ok();
    assert!(dir.read("b.svg").contains("92%") && !dir.read("b.svg").contains("40%"));
}

#[test]
fn what_cannot_be_advised_on_is_refused_with_the_reason() {
    let dir = workdir().file("facts.txt", "1 a\n2 a\n3 (\n");
    for (arguments, part) in [
        ("'[time 3] sometime not a'", "with `not` a shorter window can gain results"),
        ("'[time 3] always a'", "with `always`"),
        ("'[time 3] sometime (a -> b)'", "with `->`"),
        ("'[time 3] sometime a and sometime b'", "as in `[time 100] (...)`"),
        ("'[rows 3] sometime a'", "as in `[time 100] (...)`"),
        ("'[time 3] [rows 1 of p by 1] sometime a'", "add `original`"),
        ("'q :- [time 3] a. q :- [time 2] b.'", "a second rule"),
        ("'[time 3] a' --keep 95", "such as 95% or 0.95"),
        ("'[time 3] a' --plot facts.txt", "would overwrite the input"),
        ("'[time 3] a' --plot a.png", "ends in .svg"),
    ] {
        dir.run(&format!("advise facts.txt --query {arguments}")).fails(2, &[part]);
    }
    let broken = dir.run("advise facts.txt --query '[time 0] a'").fails(1, &["line 3"]);
    assert!(broken.stdout.ends_with("\n0,1,1,1,1,1,both\n"), "{}", broken.stdout);
    let dir = dir.file("facts.txt", "1 a\n");
    dir.run("advise facts.txt --query '[time 3] b' --plot a.svg").ok().says(&["never holds"]);
}
